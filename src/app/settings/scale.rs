//! The scale, where it came from, and the named scales of the lab's lenses.

use std::sync::Arc;

use eframe::egui::containers::menu::{MenuButton, MenuConfig};
use eframe::egui::{Button, Key, Label, PopupCloseBehavior, RichText, Ui};
use lucide_icons::Icon;

use crate::app::commands::Command;
use crate::app::dialogs::Purpose;
use crate::app::tools::Tool;
use crate::app::widgets::{self, Field, Lines, number_in, optional, plain_number};
use crate::app::{App, theme};
use crate::model::{Problem, Scale, counted};
use crate::study::Sample;

/// Names those of the samples whose pictures have another size in pixels, turned or not.
pub fn of_another_size(samples: &[Arc<Sample>], size: [usize; 2]) -> Option<String> {
    let differs = |[width, height]: [usize; 2]| [width, height] != size && [height, width] != size;
    let mut odd = samples.iter().filter(|sample| sample.found.as_ref().is_some_and(|found| differs(found.frame_size)));
    let first = odd.next()?.name();
    Some(match odd.count() {
        0 => first,
        others => format!("{first} and {}", counted(others, "other")),
    })
}

impl App {
    pub(super) fn scale_settings(&mut self, ui: &mut Ui, sample: &Sample) {
        let recipe = self.workspace.recipe();
        let scale = sample.scale(recipe);
        let um_per_px = scale.as_ref().map(|scale| scale.um_per_px);
        let others_differ =
            self.workspace.samples().iter().any(|other| other.scale(recipe).map(|scale| scale.um_per_px) != um_per_px);
        if super::own_section(ui, "Scale", others_differ) {
            self.share_scale(scale.clone());
        }
        let typed = widgets::property(
            ui,
            "Size of a pixel",
            "Type it, or measure a ruler. Without it, sizes are in pixels.",
            |ui| {
                ui.weak("µm");
                let shown = um_per_px.map(|value| plain_number(value, 0)).unwrap_or_default();
                Field { name: "Micrometres a pixel", shown, hint: "unknown", width: 80.0 }
                    .show(ui, optional(number_in(Scale::RANGE)))
            },
        );
        if typed.is_some() {
            self.notices.withdraw("Scale");
        }
        match typed {
            // Only by leaving the recipe can its scale stop standing in.
            Some(None) if sample.scale.is_none() || !others_differ => self.share_scale(None),
            // The first scale of a study is most likely that of all its samples.
            Some(Some(value)) if um_per_px.is_none() && !others_differ => {
                self.share_scale(Scale::new(value, "Typed"));
                self.say_that_all_took_the_scale(sample);
            }
            Some(typed) => self
                .workspace
                .edit_current("the scale", |sample| sample.scale = typed.and_then(|value| Scale::new(value, "Typed"))),
            None => {}
        }
        let origin =
            scale.as_ref().map_or("Not calibrated: sizes are in pixels".into(), |scale| widgets::visual(&scale.origin));
        ui.add(Label::new(RichText::new(origin).small().weak()).truncate());
        if others_differ && self.workspace.samples().iter().any(|other| other.scale(self.workspace.recipe()).is_none())
        {
            ui.label(RichText::new("Only some samples have a scale.").small().color(theme::palette(ui).warning));
        } else if others_differ {
            ui.label(RichText::new("Other samples have another scale.").small().weak());
        }
        ui.horizontal(|ui| {
            self.offer(ui, Command::Tool(Tool::Ruler), Button::new("Ruler here")).accessible_name("Ruler here");
            self.offer(ui, Command::Choose(Purpose::RulerPhoto), Button::new("In another photo…"));
            let stays_open = MenuConfig::new().close_behavior(PopupCloseBehavior::CloseOnClickOutside);
            MenuButton::new("Lenses").config(stays_open).ui(ui, |ui| self.lenses(ui, scale));
        });
        super::gap(ui);
    }

    fn say_that_all_took_the_scale(&mut self, typed_for: &Sample) {
        let size = typed_for.found.as_ref().map(|found| found.frame_size);
        if let Some(odd) = size.and_then(|size| of_another_size(self.workspace.samples(), size)) {
            let cause = format!("it went to all samples, but {odd} came in another size");
            self.notices.warning(&Problem::new("Scale", cause, "Give a sample from another camera or lens its own"));
        } else if self.workspace.samples().len() > 1 {
            self.notices.success("All samples have this scale now".into());
        }
    }

    /// Gives it to every sample, and through the recipe to those that are opened later.
    pub(in crate::app) fn share_scale(&mut self, scale: Option<Scale>) {
        self.workspace.history.edit("the scale", |study| {
            study.recipe.um_per_px = scale.as_ref().map(|scale| scale.um_per_px);
            study.samples_mut().for_each(|sample| sample.scale = scale.clone());
        });
    }

    fn lenses(&mut self, ui: &mut Ui, current: Option<Scale>) {
        ui.set_width(270.0);
        for (name, scale) in self.preferences.scales.clone() {
            let text = format!("{}: {} µm/px", widgets::visual(&name), plain_number(scale.um_per_px, 0));
            let mut is_chosen = false;
            let forget = |ui: &mut Ui| widgets::icon_button(ui, Icon::X, &format!("Forget {name}")).clicked();
            if widgets::row(ui, |ui| is_chosen = ui.button(text).on_hover_text(&scale.origin).clicked(), forget) {
                self.change_preferences(move |preferences| {
                    preferences.scales.remove(&name);
                });
            } else if is_chosen {
                let origin = format!("Lens {name}: {}", scale.origin);
                self.workspace.edit_current("the scale", |sample| sample.scale = Some(Scale { origin, ..scale }));
                ui.close();
            }
        }
        let Some(scale) = current else {
            ui.weak("Set a scale, and keep it here under its lens's name.");
            return;
        };
        ui.weak("Keep this scale under its lens's name");
        ui.horizontal(|ui| {
            let field = widgets::text_box(ui, "Lens name", &mut self.settings.lens_name, Lines::One, 200.0);
            let is_entered = field.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter));
            if ui.memory(|memory| memory.focused().is_none()) {
                field.request_focus();
            }
            let name = self.settings.lens_name.trim().to_owned();
            if ui.add_enabled(!name.is_empty(), widgets::primary_button(ui, None, "Keep")).clicked()
                || (is_entered && !name.is_empty())
            {
                self.settings.lens_name.clear();
                self.change_preferences(move |preferences| {
                    preferences.scales.insert(name, scale);
                });
            }
        });
    }
}
