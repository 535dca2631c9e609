//! The scale, where it came from, and the named scales of the lab's lenses.

use eframe::egui::containers::menu::{MenuButton, MenuConfig};
use eframe::egui::{Button, Key, Label, PopupCloseBehavior, RichText, Ui};
use lucide_icons::Icon;

use super::Settings;
use crate::app::commands::Command;
use crate::app::context::PanelContext;
use crate::app::dialogs::Purpose;
use crate::app::session::{ScaleAction, SessionAction, Tool};
use crate::app::theme;
use crate::app::widgets::{self, Field, Lines, number_in, optional, plain_number};
use crate::model::{Origin, Scale};
use crate::store::{Sample, SampleEdit};

impl Settings {
    pub(super) fn scale_settings(&mut self, cx: &PanelContext, ui: &mut Ui, sample: &Sample, takes_focus: bool) {
        let recipe = cx.workspace.recipe();
        let scale = sample.scale(recipe);
        let um_per_px = scale.as_ref().map(|scale| scale.um_per_px);
        let others_differ = cx.workspace.study().scales_differ(sample);
        if super::own_section(ui, "Scale", others_differ && scale.is_some()) {
            cx.send(SessionAction::Scale(ScaleAction::Share));
        }
        // A corrected scale must reach every sample that the mistyped one reached.
        let is_common = cx.workspace.study().has_common_scale(sample);
        let is_for_all = is_common && self.own_scale_for != Some(sample.id);
        let give = |scale| if is_for_all { ScaleAction::Common(scale) } else { ScaleAction::Own(scale) };
        let typed = widgets::property(
            ui,
            "Pixel size",
            "Type it, or measure a ruler. Without it, sizes are in pixels.",
            |ui| {
                ui.weak("µm");
                let shown = um_per_px.map(|value| plain_number(value.0, 0)).unwrap_or_default();
                let field = Field { name: "Micrometres a pixel", shown, hint: "unknown", width: 80.0 };
                if takes_focus {
                    field.focus(ui);
                }
                field.show(ui, optional(number_in(Scale::RANGE)))
            },
        );
        if let Some(typed) = typed {
            let typed = typed.and_then(|value| Scale::new(value, Origin::Typed));
            cx.send(SessionAction::Scale(typed.map_or(ScaleAction::Clear, give)));
        }
        let origin = scale
            .as_ref()
            .map_or("Not calibrated: sizes are in pixels".into(), |scale| widgets::visual(&scale.origin.to_string()));
        ui.add(Label::new(RichText::new(origin).small().weak()).truncate());
        if is_common && cx.workspace.samples().len() > 1 {
            let mut is_ticked = is_for_all;
            ui.checkbox(&mut is_ticked, "The same for all samples")
                .on_hover_text("Untick it to give this sample a pixel size of its own.");
            self.own_scale_for = (!is_ticked).then_some(sample.id);
        }
        if let Some(offered) = sample.offered_scale().filter(|_| scale.is_none()) {
            let text = format!("Use the file's {} µm", plain_number(offered.um_per_px.0, 0));
            let help = "The file's resolution tags may give a print size or the sensor's pitch. Use them only if the microscope was calibrated.";
            if ui.add(Button::new(text).small()).on_hover_text(help).clicked() {
                cx.send(SessionAction::Scale(ScaleAction::Own(offered.clone())));
            }
        }
        if sample.is_ruler && ui.add(Button::new("Count this ruler's photo as a sample").small()).clicked() {
            cx.edit_current(SampleEdit::CountRulerAsSample);
        }
        if others_differ && cx.workspace.study().has_unscaled_sample() {
            ui.label(RichText::new("Only some samples have a scale.").small().color(theme::palette(ui).warning));
        } else if others_differ {
            ui.label(RichText::new("Other samples have another scale.").small().weak());
        }
        ui.horizontal(|ui| {
            cx.offer(ui, Command::Tool(Tool::Ruler), Button::new("Ruler here")).accessible_name("Ruler here");
            cx.offer(ui, Command::Choose(Purpose::RulerPhoto), Button::new("In another photo…"));
            let stays_open = MenuConfig::new().close_behavior(PopupCloseBehavior::CloseOnClickOutside);
            MenuButton::new("Lenses").config(stays_open).ui(ui, |ui| self.lenses(cx, ui, scale, give));
        });
        super::gap(ui);
    }

    fn lenses(&mut self, cx: &PanelContext, ui: &mut Ui, current: Option<Scale>, give: impl Fn(Scale) -> ScaleAction) {
        ui.set_width(270.0);
        for (name, scale) in cx.preferences.scales.clone() {
            let text = format!("{}: {} µm/px", widgets::visual(&name), plain_number(scale.um_per_px.0, 0));
            let mut is_chosen = false;
            let forget = |ui: &mut Ui| widgets::icon_button(ui, Icon::X, &format!("Forget {name}")).clicked();
            if widgets::row(
                ui,
                |ui| is_chosen = ui.button(text).on_hover_text(scale.origin.to_string()).clicked(),
                forget,
            ) {
                cx.change_preferences(move |preferences| {
                    preferences.scales.remove(&name);
                });
            } else if is_chosen {
                cx.send(SessionAction::Scale(give(scale.of_lens(name))));
                ui.close();
            }
        }
        let Some(scale) = current else {
            ui.weak("Set a scale, then save it here under a lens name.");
            return;
        };
        if matches!(scale.origin, Origin::Target { .. }) {
            ui.weak("A lens would lose this calibration's corrections. A method keeps them.");
            return;
        }
        ui.weak("Save this scale under a lens name");
        ui.horizontal(|ui| {
            let field = widgets::text_box(ui, "Lens name", &mut self.lens_name, Lines::One, 200.0);
            let is_entered = field.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter));
            if ui.memory(|memory| memory.focused().is_none()) {
                field.request_focus();
            }
            let name = self.lens_name.trim().to_owned();
            if ui.add_enabled(!name.is_empty(), widgets::primary_button(ui, None, "Save lens")).clicked()
                || (is_entered && !name.is_empty())
            {
                self.lens_name.clear();
                cx.change_preferences(move |preferences| {
                    preferences.scales.insert(name, scale);
                });
            }
        });
    }
}
