//! The top of the right panel: the numbers that the user came for.
//!
//! Its height never changes during a drag, or the sliders below it would move under the pointer.

use eframe::egui::{Button, Label, RichText, Sense, Ui, Vec2};
use lucide_icons::Icon;

use crate::app::canvas::paint_swatch;
use crate::app::commands::Command;
use crate::app::theme::{self, FIGURE_SIZE};
use crate::app::window::App;
use crate::app::{results, widgets};
use crate::detect::detector_id;
use crate::export::{Mark, Wording};
use crate::model::{counted, grouped};
use crate::study::Measurement;

const HEIGHT: f32 = 110.0;

impl App {
    pub(in crate::app) fn headline(&mut self, ui: &mut Ui) {
        ui.scope(|ui| {
            ui.set_min_height(HEIGHT);
            ui.spacing_mut().item_spacing.y = 2.0;
            match self.workspace.measurement(self.workspace.current_index()) {
                None => {
                    ui.label(RichText::new("Counting…").weak().size(FIGURE_SIZE));
                }
                Some(Err(problem)) => {
                    ui.label(RichText::new("No result").weak().size(FIGURE_SIZE));
                    if self.workspace.current().is_some_and(|sample| self.workspace.failure(sample).is_none()) {
                        ui.colored_label(
                            theme::palette(ui).error,
                            format!("Because {}. {}.", problem.cause, problem.remedy),
                        );
                    }
                }
                Some(Ok(measurement)) => {
                    figures(ui, &measurement);
                    key(ui, &measurement);
                    self.remarks(ui, &measurement);
                }
            }
        });
    }

    fn remarks(&mut self, ui: &mut Ui, measurement: &Measurement) {
        let (palette, warnings) = (theme::palette(ui), results::warnings(measurement));
        if let Some((title, _)) = warnings.first() {
            let more = if warnings.len() > 1 { format!(" (+{})", warnings.len() - 1) } else { String::new() };
            let text = RichText::new(format!("{title}{more}")).color(palette.warning);
            let button =
                Button::new((theme::icon(Icon::TriangleAlert).color(palette.warning), text)).frame(false).truncate();
            let advice = warnings.iter().map(|(title, advice)| format!("{title}. {advice}")).collect::<Vec<_>>();
            if ui.add(button).on_hover_text(advice.join("\n\n")).clicked() {
                self.results.show_statistics();
            }
        } else {
            ui.add_space(ui.spacing().interact_size.y + ui.spacing().item_spacing.y);
        }
        if measurement.found.detector != detector_id() {
            widgets::row(ui, |ui| ui.weak("By another detector"), |ui| self.plain_button(ui, Command::MeasureAgain));
        }
    }
}

fn figures(ui: &mut Ui, measurement: &Measurement) {
    const INTERVAL: &str = "The 95% interval: how much this would vary among like photos.";
    let wording = Wording::of(measurement);
    let count = RichText::new(counted(measurement.selection.count(), "bubble")).strong().size(FIGURE_SIZE);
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

fn key(ui: &mut Ui, measurement: &Measurement) {
    let selection = &measurement.selection;
    ui.add_space(4.0);
    ui.horizontal(|ui| {
        ui.spacing_mut().item_spacing.x = 4.0;
        for (mark, count, name, help) in [
            (
                Mark::Cut,
                selection.cut(),
                "cut",
                "Cut by the frame or the region, and not counted. They keep their row in the table, with weight 0.",
            ),
            (
                Mark::LeftOut,
                selection.left_out(),
                "left out",
                "Candidates that fail a threshold, lie outside the region or were deleted. Press L to see them.",
            ),
            (
                Mark::Corrected,
                measurement.sample.corrections.len(),
                "corrected",
                "Added, deleted, restored or reshaped by hand.",
            ),
        ] {
            let centre = ui.allocate_exact_size(Vec2::splat(13.0), Sense::hover()).0.center();
            paint_swatch(ui.painter(), centre, mark);
            ui.add(Label::new(format!("{} {name}", grouped(count))).truncate()).on_hover_text(help);
            ui.add_space(6.0);
        }
    });
}
