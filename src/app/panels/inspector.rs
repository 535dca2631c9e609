//! The right panel: the count, and the settings that decide it.

use eframe::egui::emath::TSTransform;
use eframe::egui::{Label, RichText, ScrollArea, Sense, Ui, Vec2};

use super::thresholds;
use crate::app::canvas::{Pen, paint_line};
use crate::app::theme::{self, FIGURE_SIZE};
use crate::app::widgets;
use crate::app::window::App;
use crate::export::Mark;
use crate::model::{Outline, counted, grouped};
use crate::study::Measurement;

impl App {
    pub(in crate::app) fn inspector(&mut self, ui: &mut Ui) {
        let has_failed = self.workspace.current().is_some_and(|sample| sample.failure.is_some());
        let mut limits = self.workspace.thresholds;
        let measurement = self.workspace.current_measurement();
        result(ui, measurement, has_failed);
        ui.separator();
        self.histograms.follow(measurement);
        ScrollArea::vertical().auto_shrink(false).show(ui, |ui| thresholds::show(ui, &mut limits, &self.histograms));
        if std::mem::replace(&mut self.workspace.thresholds, limits) != limits {
            // The count above was drawn before the change.
            ui.ctx().request_repaint();
        }
    }
}

fn result(ui: &mut Ui, measurement: Option<&Measurement>, has_failed: bool) {
    let selection = measurement.map(|measurement| &measurement.selection);
    let headline = match selection {
        Some(selection) => RichText::new(counted(selection.count(), "bubble")).strong(),
        None => RichText::new(if has_failed { "No result" } else { "Counting…" }).weak(),
    };
    ui.label(headline.size(FIGURE_SIZE));
    ui.scope(|ui| {
        ui.spacing_mut().item_spacing.y = 0.0;
        for (mark, name, count, help) in [
            (Mark::Counted, "Counted", selection.map(|s| s.count()), "Whole bubbles that pass every threshold."),
            (
                Mark::Cut,
                "Cut by the edge",
                selection.map(|s| s.cut()),
                "Not counted. They keep their row in the table, with weight 0.",
            ),
            (
                Mark::LeftOut,
                "Left out",
                selection.map(|s| s.left_out()),
                "Candidates that fail a threshold. Press L to see them.",
            ),
        ] {
            let key = |ui: &mut Ui| {
                swatch(ui, mark);
                ui.label(name).on_hover_text(help);
            };
            widgets::row(ui, key, |ui| ui.label(count.map_or("–".to_owned(), grouped)));
        }
    });
    for warning in measurement.iter().flat_map(|measurement| &measurement.found.warnings) {
        let text = format!("Warning: {}. {}.", warning.cause, warning.remedy);
        ui.add(Label::new(RichText::new(text).color(theme::palette(ui).warning)).wrap());
    }
}

fn swatch(ui: &mut Ui, mark: Mark) {
    let centre = ui.allocate_exact_size(Vec2::splat(14.0), Sense::hover()).0.center();
    let ring = Outline::circle(centre.x, centre.y, 5.1);
    paint_line(ui.painter(), TSTransform::IDENTITY, &ring, Pen::for_mark(mark), 1.8 * ui.pixels_per_point());
}
