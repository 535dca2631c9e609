//! The list of open samples, each with its count.

use eframe::egui::{Atom, AtomExt, Button, RichText, ScrollArea, Ui, vec2};
use lucide_icons::Icon;

use crate::app::commands::Command;
use crate::app::theme::{self, ROW_HEIGHT};
use crate::app::widgets;
use crate::app::window::App;
use crate::model::grouped;

const ROW_GAP: f32 = 2.0;

#[derive(Default)]
pub struct SampleList {
    /// The sample that was last scrolled into sight.
    followed: usize,
    offset: f32,
}

impl App {
    pub(in crate::app) fn sample_panel(&mut self, ui: &mut Ui) {
        widgets::row(
            ui,
            |ui| widgets::section_title(ui, "Samples"),
            |ui| {
                ui.spacing_mut().item_spacing.x = 0.0;
                self.tool_button(ui, Command::OpenFolder, None);
                self.tool_button(ui, Command::OpenPictures, None);
            },
        );
        ui.spacing_mut().item_spacing.y = ROW_GAP;
        let mut area = ScrollArea::vertical().auto_shrink(false);
        let current = self.workspace.current_index();
        if std::mem::replace(&mut self.sample_list.followed, current) != current {
            let top = current as f32 * (ROW_HEIGHT + ROW_GAP);
            area = area
                .vertical_scroll_offset(self.sample_list.offset.min(top).max(top + ROW_HEIGHT - ui.available_height()));
        }
        let rows = area.show_rows(ui, ROW_HEIGHT, self.workspace.samples().len(), |ui, rows| {
            rows.for_each(|index| self.sample_row(ui, index));
        });
        self.sample_list.offset = rows.state.clamped_offset().y;
    }

    fn sample_row(&mut self, ui: &mut Ui, index: usize) {
        let palette = theme::palette(ui);
        let result = self
            .workspace
            .measurement(index)
            .map(|result| (result.selection.count(), !result.found.warnings.is_empty()));
        let Some(sample) = self.workspace.samples().get(index) else { return };
        let (mark, state) = match (result, &sample.failure) {
            (_, Some(_)) => (theme::icon(Icon::CircleAlert).color(palette.error), "failed".to_owned()),
            (Some((count, true)), _) => {
                (RichText::new(grouped(count)).color(palette.warning), format!("{count}, with a warning"))
            }
            (Some((count, false)), _) => (RichText::new(grouped(count)), count.to_string()),
            (None, None) => (RichText::new("…").weak(), "waiting".to_owned()),
        };
        let name = sample.name();
        let button = Button::selectable(
            index == self.workspace.current_index(),
            (name.as_str().atom_shrink(true), Atom::grow(), mark),
        );
        let row = ui.add(button.truncate().min_size(vec2(ui.available_width(), ROW_HEIGHT)));
        let help = sample.failure.as_ref().map_or_else(|| sample.path.display().to_string(), ToString::to_string);
        if row.accessible_name(format!("{name}: {state}")).on_hover_text(help).clicked() {
            self.workspace.go_to(index);
            ui.ctx().request_repaint();
        }
    }
}
