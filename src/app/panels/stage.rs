//! The middle of the window: the canvas, the progress of a slow frame, or why a sample failed.

use std::time::Duration;

use eframe::egui::{
    Align2, Area, Button, FontId, Id, Label, ProgressBar, Rect, RichText, Stroke, StrokeKind, Ui, vec2,
};
use lucide_icons::Icon;

use crate::app::commands::Command;
use crate::app::theme;
use crate::app::window::App;
use crate::model::Problem;

/// Quick work ends before a progress bar could flash up.
const PATIENCE: Duration = Duration::from_millis(200);

impl App {
    pub(in crate::app) fn stage(&mut self, ui: &mut Ui) {
        let area = ui.max_rect();
        if let Some(problem) = self.workspace.current().and_then(|sample| sample.failure.clone()) {
            return self.failure(ui, &problem);
        }
        if let Some((picture, measurement)) = self.workspace.shown() {
            self.canvas.show(ui, &picture, measurement);
        }
        let Some(ticket) = self.workspace.current_ticket() else { return };
        ui.ctx().request_repaint_after(Duration::from_millis(80));
        if ticket.since.elapsed() > PATIENCE {
            let doing = if self.workspace.current_picture().is_some() {
                "Finding bubbles…"
            } else {
                "Reading the picture…"
            };
            progress(ui, area, doing, ticket.progress());
        }
    }

    fn failure(&mut self, ui: &mut Ui, problem: &Problem) {
        let area = ui.max_rect();
        let card = Rect::from_center_size(area.center(), vec2(area.width().min(460.0) - 24.0, 200.0));
        ui.scope_builder(eframe::egui::UiBuilder::new().max_rect(card), |ui| {
            theme::card(ui).inner_margin(20).show(ui, |ui| {
                ui.set_width(ui.available_width());
                ui.horizontal(|ui| {
                    ui.label(theme::icon(Icon::CircleAlert).color(theme::palette(ui).error));
                    ui.heading(RichText::new("This sample was not measured").strong());
                });
                ui.add(Label::new(problem.to_string()).wrap().selectable(true));
                ui.horizontal(|ui| {
                    for command in [Command::ReadAgain, Command::CloseSample] {
                        self.offer(ui, command, Button::new(command.spec().name));
                    }
                });
            });
        });
    }
}

fn progress(ui: &Ui, area: Rect, doing: &str, fraction: f32) {
    let card =
        Area::new(Id::unique("progress")).pivot(Align2::CENTER_TOP).fixed_pos(area.center_top() + vec2(0.0, 24.0));
    card.interactable(false).show(ui.ctx(), |ui| {
        theme::card(ui).show(ui, |ui| {
            ui.label(doing);
            let bar =
                ProgressBar::new(fraction).desired_width(220.0).desired_height(4.0).fill(theme::palette(ui).accent);
            ui.add(bar).accessible_name("Progress");
        });
    });
}

/// Shown while files are dragged over the window.
pub fn drop_hint(ui: &Ui, area: Rect) {
    if ui.input(|input| !input.raw.hovered_files.is_empty()) {
        let (palette, area) = (theme::palette(ui), area.shrink(12.0));
        ui.painter().rect(
            area,
            8,
            palette.panel.gamma_multiply(0.92),
            Stroke::new(2.0, palette.accent),
            StrokeKind::Inside,
        );
        ui.painter().text(
            area.center(),
            Align2::CENTER_CENTER,
            "Drop to open",
            FontId::proportional(20.0),
            palette.strong_text,
        );
    }
}
