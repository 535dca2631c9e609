//! The sample's statistics and their warnings.

use eframe::egui::{Label, RichText, ScrollArea, Ui};

use crate::app::{theme, widgets};
use crate::export::{Line, Wording, clipboard_text};
use crate::study::Measurement;

const LEAST_COLUMN_WIDTH: f32 = 225.0;

/// Those about the sample's files and then those about its statistics, each as a title and advice.
pub fn warnings(measurement: &Measurement) -> Vec<(String, String)> {
    let of_files = measurement
        .warnings()
        .into_iter()
        .map(|problem| (format!("Note that {}", problem.cause), format!("{}.", problem.remedy)));
    of_files
        .chain(measurement.summary().warnings.iter().map(|caution| (caution.title.to_owned(), caution.advice.clone())))
        .collect()
}

pub fn show(ui: &mut Ui, measurement: &Measurement) {
    ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
        ui.spacing_mut().item_spacing = [24.0, 2.0].into();
        ui.spacing_mut().interact_size.y = 15.0;
        for (title, advice) in warnings(measurement) {
            ui.add(Label::new(RichText::new(format!("{title}. {advice}")).color(theme::palette(ui).warning)).wrap());
        }
        let count = ((ui.available_width() / LEAST_COLUMN_WIDTH) as usize).clamp(1, 5);
        for groups in Wording::of(measurement).groups().chunks(count) {
            ui.add_space(4.0);
            ui.columns(count, |columns| {
                for (ui, (title, lines)) in columns.iter_mut().zip(groups) {
                    widgets::section_title(ui, title);
                    for Line { name, value, help } in lines {
                        widgets::row(
                            ui,
                            |ui| ui.weak(name).on_hover_text(*help),
                            |ui| ui.label(value).on_hover_text(*help),
                        );
                    }
                }
            });
        }
    });
}

/// With tabs between the cells.
pub fn as_text(measurement: &Measurement) -> String {
    let mut text = format!("Sample\t\t{}\n", clipboard_text(&measurement.sample.name()));
    for (title, lines) in Wording::of(measurement).groups() {
        text.extend(lines.iter().map(|line| format!("{title}\t{}\t{}\n", line.name, line.value)));
    }
    text.extend(warnings(measurement).iter().map(|(title, advice)| format!("Warning\t{title}\t{advice}\n")));
    text
}
