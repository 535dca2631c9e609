//! A box for a typed number. It takes a decimal comma, and changes nothing until the typing ends.

use std::ops::RangeInclusive;

use eframe::egui::{Align2, Key, TextEdit, Ui, vec2};

use super::select_all_on_focus;
use crate::app::theme;
use crate::model::parse_number;

pub struct NumberField<'a> {
    pub name: &'a str,
    pub value: Option<f64>,
    pub range: RangeInclusive<f64>,
    /// Shown at the least; a value that needs more gets more.
    pub decimals: usize,
    /// What an empty box means.
    pub hint: &'a str,
}

impl NumberField<'_> {
    /// Returns the new value when the user has entered one; `Some(None)` if they emptied the box.
    pub fn show(self, ui: &mut Ui) -> Option<Option<f64>> {
        let id = ui.make_persistent_id(self.name);
        let shown = self.value.map(|value| format_number(value, self.decimals)).unwrap_or_default();
        let mut text = ui.data_mut(|data| data.remove_temp::<String>(id)).unwrap_or_else(|| shown.clone());
        let colour = self.read(&text).is_none().then_some(theme::palette(ui).error);
        let edit = TextEdit::singleline(&mut text).id(id).hint_text(self.hint).text_color_opt(colour);
        let edit = edit.align(Align2::RIGHT_CENTER).desired_width(44.0).min_size(vec2(0.0, 20.0));
        let field = ui.add(edit).accessible_name(self.name);
        select_all_on_focus(&field, &text);
        if field.has_focus() && colour.is_some() {
            field.show_tooltip_text(self.wanted());
        }

        let is_entered = field.lost_focus() && !ui.input(|input| input.key_pressed(Key::Escape));
        let entered = self.read(&text).filter(|_| is_entered && text != shown);
        if field.has_focus() {
            ui.data_mut(|data| data.insert_temp(id, text));
        }
        entered
    }

    fn wanted(&self) -> String {
        let [least, most] = [self.range.start(), self.range.end()].map(|&end| format_number(end, 0));
        if *self.range.end() > 1e9 {
            format!("Type a number from {least} up")
        } else {
            format!("Type a number from {least} to {most}")
        }
    }

    fn read(&self, text: &str) -> Option<Option<f64>> {
        if text.trim().is_empty() {
            return Some(None);
        }
        parse_number(text).filter(|number| self.range.contains(number)).map(Some)
    }
}

fn format_number(value: f64, least_decimals: usize) -> String {
    let is_exact = |text: &String| text.parse().is_ok_and(|read: f64| (read - value).abs() <= 1e-6 * value.abs());
    (least_decimals..8)
        .map(|decimals| format!("{value:.decimals$}"))
        .find(is_exact)
        .unwrap_or_else(|| format!("{value:.2e}"))
}
