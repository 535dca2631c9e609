//! The tabs of the right panel. Each control edits a copy, and a changed copy becomes a step of undo.

mod details;
mod histograms;
mod picture;
mod region;
mod scale;
mod statistics;
mod thresholds;

use eframe::egui::{Button, ScrollArea, Ui};

use super::{App, widgets};
use histograms::Histograms;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
enum Tab {
    #[default]
    Thresholds,
    Setup,
    Details,
}

#[derive(Default)]
pub struct Settings {
    tab: Tab,
    histograms: Histograms,
    /// Being typed, for a scale that is about to be kept.
    lens_name: String,
}

impl App {
    pub(super) fn settings_panel(&mut self, ui: &mut Ui) {
        let Some(sample) = self.workspace.current().cloned() else { return };
        let tabs = [(Tab::Thresholds, "Thresholds"), (Tab::Setup, "Setup"), (Tab::Details, "Details")];
        ui.horizontal(|ui| widgets::switch(ui, &mut self.settings.tab, &tabs));
        ui.spacing_mut().item_spacing = [6.0, 4.0].into();
        ui.separator();
        ScrollArea::vertical().id_salt(self.settings.tab).auto_shrink(false).show(ui, |ui| {
            // What was typed for one sample must never land on the next.
            ui.push_id(&sample.path, |ui| match self.settings.tab {
                Tab::Thresholds => self.threshold_settings(ui),
                Tab::Setup => {
                    self.scale_settings(ui, &sample);
                    self.region_settings(ui, &sample);
                    self.picture_settings(ui, &sample);
                    self.statistics_settings(ui);
                    self.display_settings(ui);
                }
                Tab::Details => self.detail_settings(ui, &sample),
            });
        });
    }
}

/// A section whose settings belong to one sample. Returns whether the user gave them to all.
fn own_section(ui: &mut Ui, title: &str, others_differ: bool) -> bool {
    let apply = |ui: &mut Ui| {
        others_differ
            && ui
                .add(Button::new("Apply to all").small())
                .accessible_name(format!("Apply {} to all", title.to_lowercase()))
                .clicked()
    };
    widgets::row(ui, |ui| widgets::section_title(ui, title), apply)
}

fn gap(ui: &mut Ui) {
    ui.add_space(4.0);
    ui.separator();
}
