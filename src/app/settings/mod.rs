//! The tabs of the right panel. Each control edits a copy, and a changed copy is sent as an edit.

mod clip;
mod details;
mod histograms;
mod picture;
mod queue;
mod region;
mod rig;
mod scale;
mod statistics;
mod teaching;
mod thresholds;
mod validating;

use eframe::egui::{Button, ScrollArea, Ui};

use super::context::PanelContext;
use super::session::SessionAction;
use super::widgets;
use crate::model::SampleId;
use crate::store::{Edit, Sample, SharedSetting};
use clip::clip_settings;
use details::{Level, detail_settings};
use histograms::Histograms;
use picture::{display_settings, picture_settings};
use queue::queue_section;
use region::region_settings;
use rig::rig_settings;
use statistics::statistics_settings;
use teaching::teaching_section;
use validating::validation_section;

pub use statistics::depth_setting;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum SettingsTab {
    #[default]
    Thresholds,
    Setup,
    Video,
    Details,
    Review,
}

#[derive(Default)]
pub struct Settings {
    pub tab: SettingsTab,
    /// Whether a missing pixel size or depth takes the caret when it is next shown.
    pub wants_focus: bool,
    histograms: Histograms,
    /// The lens name that is being typed, for a scale that is about to be kept.
    lens_name: String,
    /// The sample whose next scale is not to go to the others.
    own_scale_for: Option<SampleId>,
    level: Level,
}

impl Settings {
    pub fn show(&mut self, cx: &PanelContext, ui: &mut Ui) {
        let Some(sample) = cx.workspace.current().cloned() else { return };
        let mut tabs = vec![
            (SettingsTab::Thresholds, "Thresholds"),
            (SettingsTab::Setup, "Setup"),
            (SettingsTab::Video, "Video"),
            (SettingsTab::Details, "Details"),
            (SettingsTab::Review, "Review"),
        ];
        tabs.retain(|&(tab, _)| tab != SettingsTab::Video || sample.is_clip());
        if self.tab == SettingsTab::Video && !sample.is_clip() {
            self.tab = SettingsTab::Thresholds;
        }
        ui.horizontal(|ui| {
            ui.spacing_mut().button_padding.x = if sample.is_clip() { 4.0 } else { 8.0 };
            widgets::switch(ui, &mut self.tab, &tabs)
        });
        if self.tab != SettingsTab::Review && cx.session.review.mode.is_some() {
            cx.send(SessionAction::SetReviewMode(None));
        }
        ui.spacing_mut().item_spacing = [6.0, 4.0].into();
        ui.separator();
        ScrollArea::vertical().id_salt(self.tab).auto_shrink(false).show(ui, |ui| {
            // What was typed for one sample must never land on the next.
            ui.push_id(sample.id, |ui| match self.tab {
                SettingsTab::Thresholds => self.threshold_settings(
                    cx,
                    ui,
                    cx.workspace.current_analysis().as_deref(),
                    cx.workspace.display_unit(),
                ),
                SettingsTab::Setup => {
                    let recipe = cx.workspace.recipe();
                    let wants_focus = widgets::take_focus_request(ui, &mut self.wants_focus);
                    let has_scale = sample.scale(recipe).is_some();
                    self.scale_settings(cx, ui, &sample, wants_focus && !has_scale);
                    statistics_settings(cx, ui, wants_focus && has_scale && recipe.depth.is_none());
                    rig_settings(cx, ui, &sample);
                    region_settings(cx, ui, &sample);
                    picture_settings(cx, ui, &sample);
                    display_settings(cx, ui);
                }
                SettingsTab::Video => clip_settings(cx, ui, &sample),
                SettingsTab::Details => detail_settings(cx, ui, &sample, &mut self.level),
                SettingsTab::Review => {
                    if cx.session.review.mode.is_none() {
                        queue_section(cx, ui);
                    }
                    teaching_section(cx, ui);
                    gap(ui);
                    validation_section(cx, ui);
                }
            });
        });
    }
}

/// Heads a section whose settings belong to one sample. Returns whether the user gave them to all.
fn own_section(ui: &mut Ui, title: &str, others_differ: bool) -> bool {
    let apply = |ui: &mut Ui| {
        others_differ
            && ui
                .add(Button::new("Apply to all").small())
                .accessible_name(format!("Apply {} to all", title.to_lowercase()))
                .on_hover_text("These settings belong to this sample. This gives them to the others too.")
                .clicked()
    };
    widgets::row(ui, |ui| widgets::section_title(ui, title), apply)
}

fn gap(ui: &mut Ui) {
    ui.add_space(4.0);
    ui.separator();
}

/// Heads a section whose setting can be given to all samples. Returns whether the user did so.
fn shared_section(cx: &PanelContext, ui: &mut Ui, title: &str, sample: &Sample, setting: SharedSetting) -> bool {
    let is_shared = own_section(ui, title, setting.differing(cx.workspace.study(), sample) > 0);
    if is_shared {
        cx.send(Edit::Share(sample.id, setting));
    }
    is_shared
}
