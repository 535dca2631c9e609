//! The tabs of the right panel. Each control edits a copy, and a changed copy becomes a step of undo.

mod details;
mod histograms;
mod picture;
mod region;
mod scale;
mod statistics;
mod teaching;
mod thresholds;
mod validating;

use std::path::Path;

use eframe::egui::{Button, ScrollArea, Ui};

use super::derived::Derived;
use super::{App, widgets};
use crate::analysis::Declined;
use crate::export::{self, Group, Mark};
use crate::study::{Proposal, Validation};
use histograms::Histograms;
use validating::Validated;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
enum Tab {
    #[default]
    Thresholds,
    Setup,
    Details,
    Review,
}

/// What the Review tab shows on the picture, in place of the usual outlines.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Review {
    Lesson,
    Validation,
}

#[derive(Default)]
pub struct Settings {
    tab: Tab,
    histograms: Histograms,
    /// Being typed, for a scale that is about to be kept.
    lens_name: String,
    review: Option<Review>,
    proposal: Derived<Result<Proposal, Declined>>,
    validated: Derived<Validated>,
}

impl Settings {
    pub fn start(&mut self, review: Review) {
        (self.tab, self.review) = (Tab::Review, Some(review));
        self.proposal.forget();
        // Truth files may have changed.
        self.validated.forget();
    }

    pub fn validation(&self, path: &Path) -> Option<&Validation> {
        let validated = self.validated.latest().filter(|_| self.review == Some(Review::Validation))?;
        Some(&validated.of(path)?.as_ref().ok()?.0)
    }

    pub fn reviewed_outlines(&self, path: &Path) -> Option<[Group<'_>; 3]> {
        if self.review? == Review::Validation {
            return Some(export::agreement_groups(&self.validation(path)?.comparison));
        }
        let effect = self.proposal.latest()?.as_ref().as_ref().ok()?.effects.get(path)?;
        Some([
            (Mark::Counted, "kept", &effect.kept),
            (Mark::Corrected, "to add", &effect.added),
            (Mark::Deleted, "to drop", &effect.dropped),
        ])
    }
}

impl App {
    pub(super) fn settings_panel(&mut self, ui: &mut Ui) {
        let Some(sample) = self.workspace.current().cloned() else { return };
        let tabs = [
            (Tab::Thresholds, "Thresholds"),
            (Tab::Setup, "Setup"),
            (Tab::Details, "Details"),
            (Tab::Review, "Review"),
        ];
        ui.horizontal(|ui| widgets::switch(ui, &mut self.settings.tab, &tabs));
        self.settings.review.take_if(|_| self.settings.tab != Tab::Review);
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
                Tab::Review => {
                    self.teaching_section(ui);
                    gap(ui);
                    self.validation_section(ui);
                }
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
