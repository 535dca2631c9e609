//! The top of the right panel: the numbers that the user came for.
//!
//! Its height never changes during a drag, or the sliders below it would move under the pointer.

use eframe::egui::text::{LayoutJob, TextWrapping};
use eframe::egui::{Align, Button, FontSelection, Label, RichText, Sense, Ui, Vec2, vec2};
use lucide_icons::Icon;

use crate::app::action::ViewAction;
use crate::app::canvas::paint_swatch;
use crate::app::commands::Command;
use crate::app::context::PanelContext;
use crate::app::results::ResultsTab;
use crate::app::session::{Figures, Scope, SessionAction};
use crate::app::theme::{self, FIGURE_SIZE};
use crate::app::widgets;
use crate::detect::DETECTOR_ID;
use crate::measure::{Per, Summary};
use crate::model::{Kind, counted, grouped};
use crate::pipeline::FrameAnalysis;
use crate::report::{Mark, Wording};

const HEIGHT: f32 = 154.0;
const INTERVAL: &str = "The 95% interval: the range expected from sampling alone.";

pub fn headline(cx: &PanelContext, ui: &mut Ui) {
    scope_switch(cx, ui);
    ui.scope(|ui| {
        ui.set_min_height(HEIGHT);
        ui.spacing_mut().item_spacing.y = 2.0;
        match cx
            .session
            .figures()
            .map(Ok)
            .or_else(|| cx.workspace.analysis(cx.workspace.current_index())?.err().map(Err))
        {
            None => {
                let is_analysed = cx.workspace.current().is_some_and(|sample| sample.is_complete());
                let text =
                    if cx.session.scope() == Scope::Frame || is_analysed { "Counting…" } else { "Not analysed yet" };
                ui.label(RichText::new(text).weak().size(FIGURE_SIZE));
            }
            Some(Err(problem)) => {
                ui.label(RichText::new("No result").weak().size(FIGURE_SIZE));
                if cx.workspace.current().is_some_and(|sample| cx.workspace.failure(sample).is_none()) {
                    ui.colored_label(
                        theme::palette(ui).error,
                        format!("Because {}. {}.", problem.cause, problem.remedy),
                    );
                }
            }
            Some(Ok(shown)) => {
                figures(ui, &shown.wording());
                if gas_fraction(ui, &shown.wording()) {
                    cx.send(Command::EditScale);
                }
                match &shown {
                    Figures::Frame(analysis) => key(ui, analysis),
                    Figures::Clip(..) => basis(ui, shown.summary()),
                }
                remarks(cx, ui, &shown);
            }
        }
    });
}

fn scope_switch(cx: &PanelContext, ui: &mut Ui) {
    if !cx.workspace.current().is_some_and(|sample| sample.is_clip()) {
        return;
    }
    let mut scope = cx.session.scope();
    let scopes = [(Scope::Frame, "This frame"), (Scope::AllFrames, "All frames"), (Scope::Tracks, "Tracks")];
    ui.horizontal(|ui| widgets::switch(ui, &mut scope, &scopes));
    if scope != cx.session.scope() {
        cx.send(SessionAction::SetScope(scope));
    }
}

/// Adds the gas. Returns whether the user asked for the setting that it lacks.
pub fn gas_fraction(ui: &mut Ui, wording: &Wording) -> bool {
    let gas = RichText::new(format!("Gas {}", wording.gas_fraction().unwrap_or("–".into()))).strong().size(16.0);
    widgets::row(
        ui,
        |ui| ui.label(gas).on_hover_text("The gas fraction, through the cell's whole depth."),
        |ui| match wording.gas_lack() {
            Some(lack) => ui.link(RichText::new(lack).small()).on_hover_text("Opens Setup.").clicked(),
            None => {
                // The unit has room only once.
                let interval = wording
                    .gas_interval()
                    .map(|range| format!("95%: {}", range.trim_end_matches(" vol-%")))
                    .unwrap_or_default();
                ui.add(Label::new(RichText::new(interval).small().weak()).truncate()).on_hover_text(INTERVAL);
                false
            }
        },
    )
}

fn remarks(cx: &PanelContext, ui: &mut Ui, shown: &Figures) {
    let (palette, warnings) = (theme::palette(ui), shown.warnings());
    if shown.analysis().sample.is_ruler {
        ui.horizontal(|ui| ui.weak("This photo is in no result."));
    } else if let Some((title, _)) = warnings.first() {
        let place = if warnings.len() > 1 { format!("1 of {}: ", warnings.len()) } else { String::new() };
        let mut text = LayoutJob::default();
        for part in [theme::icon(Icon::TriangleAlert), RichText::new(format!(" {place}{}", widgets::visual(title)))] {
            part.color(palette.warning).append_to(&mut text, ui.style(), FontSelection::Default, Align::Center);
        }
        // The rest is in the tooltip.
        text.wrap = TextWrapping { max_width: ui.available_width(), max_rows: 3, ..TextWrapping::default() };
        let button =
            Button::new(ui.painter().layout_job(text)).frame(false).min_size(vec2(0.0, ui.spacing().interact_size.y));
        let advice = warnings.iter().map(|(title, advice)| format!("{title}. {advice}")).collect::<Vec<_>>();
        if ui.add(button).on_hover_text(advice.join("\n\n")).clicked() {
            cx.send(ViewAction::ShowResults(ResultsTab::Statistics));
        }
    } else {
        ui.add_space(ui.spacing().interact_size.y + ui.spacing().item_spacing.y);
    }
    if shown.analysis().info.detector != DETECTOR_ID {
        widgets::row(
            ui,
            |ui| ui.weak("From another detector version"),
            |ui| cx.plain_button(ui, Command::MeasureAgain),
        );
    }
}

fn basis(ui: &mut Ui, summary: &Summary) {
    let frames = counted(summary.frames, "frame");
    let text = match summary.per {
        Per::Track => format!("Each tracked bubble once, in {frames}"),
        Per::Frame | Per::Picture => format!("Mean over {frames}"),
    };
    ui.add_space(4.0);
    ui.horizontal(|ui| ui.add(Label::new(text).truncate()));
}

pub fn figures(ui: &mut Ui, wording: &Wording) {
    let count = RichText::new(wording.count()).strong().size(FIGURE_SIZE);
    widgets::row(
        ui,
        |ui| ui.label(count),
        |ui| {
            ui.add(Label::new(RichText::new(format!("95%: {}", wording.count_interval())).small().weak()).truncate())
                .on_hover_text(INTERVAL)
        },
    );
    let d32 = RichText::new(wording.headline().unwrap_or("D[3,2] –".into())).strong().size(16.0);
    let interval =
        RichText::new(wording.d32_interval().map(|range| format!("95%: {range}")).unwrap_or_default()).small().weak();
    widgets::row(
        ui,
        |ui| ui.label(d32).on_hover_text("The Sauter mean diameter."),
        |ui| ui.add(Label::new(interval).truncate()).on_hover_text(INTERVAL),
    );
}

fn key(ui: &mut Ui, analysis: &FrameAnalysis) {
    const CUT: &str =
        "Cut by the frame or the region, and not counted. They keep their row in the table, with weight 0.";
    const LEFT_OUT: &str = "Candidates that fail a threshold, are too blurred to size, are stuck to the window, are \
                            optical artefacts, lie outside the region or were deleted. Press L to see them.";
    const CORRECTED: &str = "Changed by hand. A bubble that you added, restored or reshaped has a plus. One that you deleted is crossed out.";
    const APART: &str = "Counted separately, and not included in the gas. Select one and press B if it is a bubble.";
    let (selection, summary) = (&analysis.selection, analysis.summary());
    ui.add_space(4.0);
    key_row(
        ui,
        &[
            (Mark::Cut, format!("{} cut", grouped(selection.cut())), CUT),
            (Mark::LeftOut, format!("{} left out", grouped(selection.left_out())), LEFT_OUT),
            (Mark::Corrected, format!("{} corrected", grouped(analysis.corrections().len())), CORRECTED),
        ],
    );
    let contaminants = |mark, kind: Kind, whole: usize| {
        let drawn = selection.contaminants().filter(|(_, candidate)| candidate.bubble.kind == kind).count();
        let text = match drawn.saturating_sub(whole) {
            0 => counted(whole, kind.name()),
            cut => format!("{}, {} cut", counted(whole, kind.name()), grouped(cut)),
        };
        (mark, text, APART)
    };
    key_row(
        ui,
        &[
            contaminants(Mark::Solid, Kind::Solid, summary.solids.count),
            contaminants(Mark::Fibre, Kind::Fibre, summary.fibres.count),
        ],
    );
}

fn key_row(ui: &mut Ui, entries: &[(Mark, String, &str)]) {
    ui.horizontal(|ui| {
        ui.spacing_mut().item_spacing.x = 4.0;
        for (mark, text, help) in entries {
            let centre = ui.allocate_exact_size(Vec2::splat(13.0), Sense::hover()).0.center();
            paint_swatch(ui.painter(), centre, *mark);
            ui.add(Label::new(text).truncate()).on_hover_text(*help);
            ui.add_space(6.0);
        }
    });
}
