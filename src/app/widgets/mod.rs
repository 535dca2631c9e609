//! Small controls that the panels share.

mod number_field;
mod range_slider;

use eframe::egui::text::{CCursor, CCursorRange};
use eframe::egui::{
    Align, Button, Context, Id, IntoAtoms, Layout, Modal, Response, RichText, TextEdit, Ui, Vec2, vec2,
};
use lucide_icons::Icon;

use super::theme;
pub use number_field::NumberField;
pub use range_slider::{Axis, BINS, Bars, RangeSlider};

pub fn icon_button(ui: &mut Ui, icon: Icon, name: &str) -> Response {
    ui.scope(|ui| {
        ui.spacing_mut().button_padding = Vec2::splat(3.0);
        ui.add(Button::new(theme::icon(icon)).frame_when_inactive(false)).accessible_name(name).on_hover_text(name)
    })
    .inner
}

/// The one main action in view.
pub fn primary_button<'a>(ui: &Ui, icon: Option<Icon>, text: &str) -> Button<'a> {
    let palette = theme::palette(ui);
    let mut atoms = RichText::new(text).color(palette.on_accent).into_atoms();
    if let Some(icon) = icon {
        atoms.push_left(theme::icon(icon).color(palette.on_accent));
    }
    Button::new(atoms).fill(palette.accent)
}

/// A row with a name on the left. `right` adds its widgets from the right edge inwards.
pub fn row<T>(ui: &mut Ui, left: impl FnOnce(&mut Ui), right: impl FnOnce(&mut Ui) -> T) -> T {
    ui.horizontal(|ui| {
        left(ui);
        ui.with_layout(Layout::right_to_left(Align::Center), right).inner
    })
    .inner
}

pub fn section_title(ui: &mut Ui, title: &str) {
    ui.label(RichText::new(title).strong());
}

/// Returns the content's answer, and whether the user dismissed the box.
pub fn modal<T>(ctx: &Context, title: &str, content: impl FnOnce(&mut Ui) -> T) -> (T, bool) {
    let frame = eframe::egui::Frame::popup(&ctx.global_style()).inner_margin(20);
    let shown = Modal::new(Id::unique(title)).frame(frame).show(ctx, |ui| {
        ui.set_width(460.0);
        ui.spacing_mut().item_spacing.y = 12.0;
        ui.heading(RichText::new(title).strong());
        content(ui)
    });
    let is_dismissed = shown.should_close();
    (shown.inner, is_dismissed)
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Choice {
    Yes,
    Cancel,
}

/// The buttons at the foot of a box.
pub fn choices(ui: &mut Ui, yes: &str, is_enabled: bool) -> Option<Choice> {
    let size = vec2(80.0, 26.0);
    let buttons = |ui: &mut Ui| {
        let is_yes = ui.add_enabled(is_enabled, primary_button(ui, None, yes).min_size(size)).clicked();
        let is_cancel = ui.add(Button::new("Cancel").min_size(size)).clicked();
        is_yes.then_some(Choice::Yes).or(is_cancel.then_some(Choice::Cancel))
    };
    row(ui, |_| {}, buttons)
}

/// So that typing replaces what a field held.
pub fn select_all_on_focus(field: &Response, text: &str) {
    if let Some(mut state) = TextEdit::load_state(&field.ctx, field.id).filter(|_| field.gained_focus()) {
        state.cursor.set_char_range(Some(CCursorRange::two(CCursor::new(0), CCursor::new(text.chars().count()))));
        state.store(&field.ctx, field.id);
    }
}
