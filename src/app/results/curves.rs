//! A clip's tabs: its curves over time, and its tracks' speeds.

use eframe::egui::{Label, RichText, Stroke, Ui, vec2};

use super::chart;
use crate::app::commands::Command;
use crate::app::context::PanelContext;
use crate::app::session::SessionAction;
use crate::app::theme;
use crate::pipeline::SampleResult;
use crate::report::{self, Line, TimeAxis};
use crate::store::SampleEdit;

/// Each chart's share of the width. The gas chart has a legend beside its title, and gets the most room.
const WIDTHS: [f32; 3] = [0.29, 0.29, 0.42];

fn figures_row(ui: &mut Ui, scope: &str, lines: &[Line], hint: &str) {
    ui.horizontal(|ui| {
        ui.spacing_mut().item_spacing.x = 5.0;
        ui.label(RichText::new(scope).strong());
        for Line { name, value, help } in lines {
            ui.add_space(8.0);
            (ui.add(Label::new(RichText::new(name).weak()).truncate()) | ui.add(Label::new(value).truncate()))
                .on_hover_text(*help);
        }
        ui.add_space(8.0);
        ui.add(Label::new(RichText::new(hint).weak()).truncate());
    });
}

fn invite(ui: &mut Ui, text: &str, button: impl FnOnce(&mut Ui)) {
    ui.vertical_centered(|ui| {
        ui.add_space(ui.available_height() / 2.0 - 30.0);
        ui.weak(text);
        button(ui);
    });
}

fn invite_to_analyse(cx: &PanelContext, ui: &mut Ui, text: &str) {
    let is_busy = cx.background.has_orders();
    invite(ui, if is_busy { "Analysing…" } else { text }, |ui| {
        if !is_busy {
            cx.plain_button(ui, Command::Analyse)
        }
    });
}

pub(super) fn over_time(cx: &PanelContext, ui: &mut Ui) {
    let Some(clip_summary) = cx.session.clip_summary().filter(|clip_summary| clip_summary.result.frame_stats.len() > 1)
    else {
        return invite_to_analyse(cx, ui, "Analyse the clip to see the count, the size and the gas over time.");
    };
    let (result, axis) = (&clip_summary.result, TimeAxis::new(&clip_summary.result));
    let (lines, hint) = match result.release.as_ref().map(report::release_headline) {
        _ if !result.first_frame.sample.is_complete() => {
            (Vec::new(), "Air release follows once the range is analysed.")
        }
        Some(lines) => (lines, ""),
        None if result.is_timed() => (Vec::new(), "Air release needs three frames after time zero."),
        None => (Vec::new(), "For air release, state the rate or the interval under Video."),
    };
    // A row of figures that does not fit would widen the room.
    let width = ui.available_width();
    figures_row(ui, if lines.is_empty() { "Per frame" } else { "Air release" }, &lines, hint);
    let room = vec2(width, ui.available_height());
    ui.horizontal(|ui| {
        ui.spacing_mut().item_spacing.x = 0.0;
        for (curve, share) in clip_summary.over_time.iter().zip(WIDTHS) {
            let plotted = chart::show(ui, curve, vec2((share * room.x).floor(), room.y));
            let x_of = |frame: usize| plotted.transform.position_from_point_x(axis.place(frame));
            if let Some(pointer) = plotted
                .response
                .interact_pointer_pos()
                .filter(|_| ui.input(|input| input.pointer.primary_down() || input.pointer.primary_clicked()))
            {
                let frames = result.first_frame.sample.clip.frames(&result.first_frame.info.timeline);
                let nearest =
                    frames.min_by(|&a, &b| (x_of(a) - pointer.x).abs().total_cmp(&(x_of(b) - pointer.x).abs()));
                cx.send(SessionAction::PauseAt(nearest.unwrap_or(0)));
            }
            let now = Stroke::new(1.0, theme::palette(ui).weak_text);
            ui.painter().with_clip_rect(plotted.response.rect.expand(1.0)).vline(
                x_of(cx.workspace.frame()),
                plotted.response.rect.y_range(),
                now,
            );
        }
    });
}

pub(super) fn speeds(cx: &PanelContext, ui: &mut Ui) {
    if cx.workspace.current().is_some_and(|sample| !sample.clip.is_tracked) {
        return invite(ui, "Track each bubble from frame to frame, to count it once and see its speed.", |ui| {
            if ui.button("Track bubbles").clicked() {
                cx.edit_current(SampleEdit::Track);
                cx.send(Command::Analyse);
            }
        });
    }
    let clip_summary = cx.session.clip_summary();
    let shown = clip_summary.as_ref().and_then(|clip_summary| {
        Some((&clip_summary.result, clip_summary.result.tracking.as_ref()?, clip_summary.speeds.as_ref()?))
    });
    let Some((result, tracking, speeds)) = shown.filter(|(_, tracking, _)| !tracking.tracks.is_empty()) else {
        return invite_to_analyse(
            cx,
            ui,
            "No tracks so far. A track needs a bubble in three analysed frames in a row.",
        );
    };
    let mut lines = report::track_lines(result, tracking);
    lines.retain(|line| ["Median speed", "Crossings", "Flux"].contains(&line.name.as_str()));
    let width = ui.available_width();
    figures_row(ui, "Per track", &lines, stokes_hint(result));
    chart::show(ui, speeds, vec2(width, ui.available_height()));
}

fn stokes_hint(result: &SampleResult) -> &'static str {
    match (result.mm_s_per_speed(), result.liquid()) {
        (None, _) if result.is_timed() => "Stokes' law needs a scale, under Setup.",
        (None, _) => "Stokes' law needs the capture rate, under Video.",
        (_, None) => "For Stokes' law, give the oil under Video.",
        _ if result.outruns_stokes() => "Re is above 1, where Stokes' law is too fast.",
        _ => "",
    }
}
