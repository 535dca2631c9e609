//! A box for a typed value. It says what is wrong while the user types, and changes nothing until they finish.

use std::ops::RangeInclusive;

use eframe::egui::{Align2, Context, Id, Key, TextEdit, Ui, vec2};

use super::select_all_on_focus;
use crate::app::theme;
use crate::model::{Code, Length, Problem, Unit, parse_number_in};

pub struct Field<'a> {
    pub name: &'a str,
    pub shown: String,
    /// What an empty box means, or an example.
    pub hint: &'a str,
    pub width: f32,
}

impl Field<'_> {
    pub fn focus(&self, ui: &Ui) {
        ui.memory_mut(|memory| memory.request_focus(ui.make_persistent_id(self.name)));
    }

    /// Shows the field, and returns the new value when the user has entered one that `read` accepts.
    pub fn show<T>(self, ui: &mut Ui, read: impl Fn(&str) -> Result<T, String>) -> Option<T> {
        let id = ui.make_persistent_id(self.name);
        let mut text = ui.data_mut(|data| data.remove_temp::<String>(id)).unwrap_or_else(|| self.shown.clone());
        let complaint = read(&text).err().filter(|_| text != self.shown);
        let edit = TextEdit::singleline(&mut text).id(id).hint_text(self.hint).align(Align2::RIGHT_CENTER);
        let edit = edit.text_color_opt(complaint.as_ref().map(|_| theme::palette(ui).error));
        let field = ui.add(edit.desired_width(self.width).min_size(vec2(0.0, 20.0))).accessible_name(self.name);
        select_all_on_focus(&field, &text);

        let is_entered = field.lost_focus() && !ui.input(|input| input.key_pressed(Key::Escape));
        let entered = (is_entered && text != self.shown).then(|| read(&text));
        if let Some(entered) = &entered {
            let cause = format!("\"{text}\" was not taken");
            let entry = entered.as_ref().map(|_| ()).map_err(|why| Problem::new(Code::BadValue, self.name, cause, why));
            ui.data_mut(|data| data.insert_temp(Id::NULL, Some(entry)));
        }
        if field.has_focus() {
            if let Some(complaint) = complaint {
                field.show_tooltip_text(complaint)
            }
            ui.data_mut(|data| data.insert_temp(id, text));
        }
        entered?.ok()
    }
}

/// Takes a wish for the focus. It waits out a frame with a press, since the quick click that asked would take the focus away again.
pub fn take_focus_request(ui: &Ui, wants_focus: &mut bool) -> bool {
    !ui.input(|input| input.pointer.any_pressed()) && std::mem::take(wants_focus)
}

/// Returns whether the value that was entered in a field since the last call was accepted.
/// A field that is left shows its old value again, so the window must say why.
pub fn take_entry(ctx: &Context) -> Option<Result<(), Problem>> {
    ctx.data_mut(|data| data.remove_temp::<Option<Result<(), Problem>>>(Id::NULL))?
}

/// Returns a parser for a number in `range`, with a decimal point or a decimal comma.
pub fn number_in(range: RangeInclusive<f64>) -> impl Fn(&str) -> Result<f64, String> {
    move |text| {
        parse_number_in(text, range.clone(), &format!("Type a number from {} to {}", range.start(), range.end()))
    }
}

pub fn whole_number_in(range: RangeInclusive<usize>) -> impl Fn(&str) -> Result<usize, String> {
    move |text| {
        let wanted = format!("Type a whole number from {} to {}", range.start(), range.end());
        let number = parse_number_in(text, *range.start() as f64..=*range.end() as f64, &wanted)?;
        // As a whole number, 1.000 can only have been meant as a thousand.
        if number.fract() == 0.0 && !text.contains('.') { Ok(number as usize) } else { Err(wanted) }
    }
}

/// Wraps a parser, so that an empty box gives `None`.
pub fn optional<T>(read: impl Fn(&str) -> Result<T, String>) -> impl Fn(&str) -> Result<Option<T>, String> {
    move |text| if text.trim().is_empty() { Ok(None) } else { read(text).map(Some) }
}

/// Formats a number with as many decimals beyond `least_decimals` as five significant digits need.
pub fn plain_number(value: f64, least_decimals: usize) -> String {
    let is_near = |text: &String| text.parse().is_ok_and(|read: f64| (read - value).abs() <= 5e-5 * value.abs());
    (least_decimals..12)
        .map(|decimals| format!("{value:.decimals$}"))
        .find(is_near)
        .unwrap_or_else(|| format!("{value:.2e}"))
}

/// Parses a length in µm or mm.
pub fn real_length(text: &str) -> Result<Length, String> {
    Length::parse(text, Unit::Px)
        .and_then(|length| length.in_um().map(|_| length).ok_or("Give its unit: µm or mm".into()))
}
