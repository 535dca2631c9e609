//! Small controls that the panels share.

mod bidi;
mod field;
mod range_slider;

use eframe::egui::text::{CCursor, CCursorRange};
use eframe::egui::{
    Align, Button, ComboBox, Context, Id, IntoAtoms, Key, Layout, Modal, Modifiers, Response, RichText, TextEdit,
    TextStyle, TextWrapMode, Ui, UiBuilder, Vec2, vec2,
};
use lucide_icons::Icon;

use super::theme;

pub use bidi::{Lines, text_box, visual};
pub use field::{
    Field, number_in, optional, plain_number, real_length, take_entry, take_focus_request, whole_number_in,
};
pub use range_slider::{Axis, BINS, Bars, RangeSlider};

/// The width of the controls in a column of settings.
pub const FIELD_WIDTH: f32 = 160.0;
const SWITCH_GAP: f32 = 2.0;

pub fn icon_button(ui: &mut Ui, icon: Icon, name: &str) -> Response {
    ui.scope(|ui| {
        ui.spacing_mut().button_padding = Vec2::splat(3.0);
        ui.add(Button::new(theme::icon(icon)).frame_when_inactive(false)).accessible_name(name).on_hover_text(name)
    })
    .inner
}

/// Returns a button for the one main action in view.
pub fn primary_button<'a>(ui: &Ui, icon: Option<Icon>, text: &str) -> Button<'a> {
    let palette = theme::palette(ui);
    let mut atoms = RichText::new(text).color(palette.on_accent).into_atoms();
    if let Some(icon) = icon {
        atoms.push_left(theme::icon(icon).color(palette.on_accent));
    }
    Button::new(atoms).fill(palette.accent)
}

/// Adds a row with a name on the left. `right` adds its widgets from the right edge inwards.
pub fn row<L, T>(ui: &mut Ui, left: impl FnOnce(&mut Ui) -> L, right: impl FnOnce(&mut Ui) -> T) -> T {
    ui.horizontal(|ui| {
        // A text that is cut shows whole in its tooltip.
        ui.style_mut().wrap_mode = Some(TextWrapMode::Truncate);
        left(ui);
        ui.with_layout(Layout::right_to_left(Align::Center), right).inner
    })
    .inner
}

/// Adds a setting's name, with its help on hover, and its controls on the right.
pub fn property<T>(ui: &mut Ui, name: &str, help: &str, controls: impl FnOnce(&mut Ui) -> T) -> T {
    row(ui, |ui| ui.label(name).on_hover_text(help), controls)
}

pub fn drop_down<'a, T: Copy + PartialEq>(
    ui: &mut Ui,
    name: &str,
    value: &mut T,
    options: impl IntoIterator<Item = T>,
    text: impl Fn(T) -> &'a str,
) {
    let list = ComboBox::from_id_salt(name).width(FIELD_WIDTH).truncate().selected_text(text(*value));
    let shown = list.show_ui(ui, |ui| {
        for option in options {
            ui.selectable_value(value, option, text(option));
        }
    });
    shown.response.accessible_name(name);
}

/// Adds a row of buttons, of which one is on.
pub fn switch<T: Copy + PartialEq>(ui: &mut Ui, value: &mut T, options: &[(T, &str)]) {
    ui.scope(|ui| {
        ui.spacing_mut().item_spacing.x = SWITCH_GAP;
        let mut options = options.to_vec();
        if ui.layout().prefer_right_to_left() {
            options.reverse();
        }
        for (option, text) in options {
            ui.selectable_value(value, option, text);
        }
    });
}

pub fn switch_width<T>(ui: &Ui, options: &[(T, &str)]) -> f32 {
    options.iter().map(|(_, text)| text_width(ui, text) + 2.0 * ui.spacing().button_padding.x + SWITCH_GAP).sum()
}

/// Gives `content` all the room that is left, and no more. So no text in it can push a neighbouring panel away.
pub fn contained<T>(ui: &mut Ui, content: impl FnOnce(&mut Ui) -> T) -> T {
    let room = ui.available_rect_before_wrap();
    let result = content(&mut ui.new_child(UiBuilder::new().max_rect(room)));
    ui.advance_cursor_after_rect(room);
    result
}

pub fn section_title(ui: &mut Ui, title: &str) {
    ui.label(RichText::new(title).strong());
}

/// Shows a modal. Returns the content's answer, and whether the user dismissed the modal.
pub fn modal<T>(ctx: &Context, title: &str, content: impl FnOnce(&mut Ui) -> T) -> (T, bool) {
    wide_modal(ctx, title, 460.0, content)
}

pub fn wide_modal<T>(ctx: &Context, title: &str, width: f32, content: impl FnOnce(&mut Ui) -> T) -> (T, bool) {
    let frame = eframe::egui::Frame::popup(&ctx.global_style()).inner_margin(20);
    let shown = Modal::new(Id::unique(title)).frame(frame).show(ctx, |ui| {
        ui.set_width(width);
        ui.spacing_mut().item_spacing.y = 12.0;
        ui.heading(RichText::new(title).strong());
        content(ui)
    });
    let is_dismissed = shown.should_close();
    (shown.inner, is_dismissed)
}

/// Adds the buttons at the foot of a modal, the main one first. Returns the answer of the one that was clicked.
pub fn choices<T>(ui: &mut Ui, options: impl IntoIterator<Item = (&'static str, T)>) -> Option<T> {
    row(ui, |_| {}, |ui| answers(ui, options))
}

/// Adds the buttons of [`choices`] to a row of the caller's.
pub fn answers<T>(ui: &mut Ui, options: impl IntoIterator<Item = (&'static str, T)>) -> Option<T> {
    let mut chosen = None;
    for (index, (text, answer)) in options.into_iter().enumerate() {
        let button = if index == 0 { primary_button(ui, None, text) } else { Button::new(text) };
        ui.spacing_mut().button_padding = vec2(16.0, 5.0);
        if ui.add(button).clicked() {
            chosen = Some(answer);
        }
    }
    chosen
}

/// Scrolls by the arrow and page keys. Call it inside a scroll area that holds no control to take the focus.
pub fn scroll_by_keys(ui: &mut Ui) {
    let (line, page) = (ui.spacing().interact_size.y, 0.8 * ui.clip_rect().height());
    let steps = [(Key::ArrowUp, line), (Key::ArrowDown, -line), (Key::PageUp, page), (Key::PageDown, -page)];
    let ways =
        steps.map(|(key, step)| step * ui.input_mut(|input| input.count_and_consume_key(Modifiers::NONE, key)) as f32);
    ui.scroll_with_delta(vec2(0.0, ways.iter().sum()));
}

/// Selects a field's text when it gains the focus, so that typing replaces it.
pub fn select_all_on_focus(field: &Response, text: &str) {
    if let Some(mut state) = TextEdit::load_state(&field.ctx, field.id).filter(|_| field.gained_focus()) {
        state.cursor.set_char_range(Some(CCursorRange::two(CCursor::new(0), CCursor::new(text.chars().count()))));
        state.store(&field.ctx, field.id);
    }
}

/// Adds a small table of figures, each with its name and help, for the current sample and for all.
pub fn own_and_all<const N: usize>(ui: &mut Ui, names: [(&str, &str); N], own: [String; N], all: [String; N]) {
    const COLUMN: f32 = 84.0;
    let line = |ui: &mut Ui, (name, help): (&str, &str), cells: [RichText; 2]| {
        let cell = |ui: &mut Ui, text: RichText| {
            let size = vec2(COLUMN, ui.spacing().interact_size.y);
            ui.allocate_ui_with_layout(size, Layout::right_to_left(Align::Center), |ui| {
                ui.set_min_width(COLUMN);
                ui.label(text);
            });
        };
        property(ui, name, help, |ui| {
            for text in cells.into_iter().rev() {
                cell(ui, text);
            }
        });
    };
    ui.scope(|ui| {
        ui.spacing_mut().interact_size.y = 16.0;
        ui.spacing_mut().item_spacing.y = 2.0;
        line(ui, ("", ""), ["This sample", "All samples"].map(|title| RichText::new(title).weak()));
        for (name, (own, all)) in names.into_iter().zip(own.into_iter().zip(all)) {
            line(ui, name, [own, all].map(RichText::new));
        }
    });
}

pub fn text_width(ui: &Ui, text: &str) -> f32 {
    ui.painter()
        .layout_no_wrap(text.to_owned(), TextStyle::Body.resolve(ui.style()), ui.visuals().text_color())
        .size()
        .x
}

pub fn shortened(ui: &Ui, text: &str, width: f32) -> String {
    crate::model::shortened(text, |cut| text_width(ui, cut) <= width)
}
