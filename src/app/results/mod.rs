//! The panel below the canvas: the distribution, the statistics and the table.

mod bins;
mod plot;
mod statistics;
mod table;

use eframe::egui::{Button, Event, Ui};
use lucide_icons::Icon;

use super::commands::Command;
use super::{App, theme, widgets};
use crate::analysis::Basis;
use crate::export;
use crate::model::counted;
use crate::study::Measurement;
use bins::Bins;
pub use statistics::warnings;
use table::Table;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Tab {
    Distribution,
    Statistics,
    Table,
}

pub struct Results {
    pub is_open: bool,
    tab: Tab,
    basis: Basis,
    is_logarithmic: bool,
    table: Table,
}

impl Default for Results {
    fn default() -> Self {
        Self {
            is_open: true,
            tab: Tab::Distribution,
            basis: Basis::Number,
            is_logarithmic: false,
            table: Table::default(),
        }
    }
}

impl Results {
    fn bins(&self, measurement: &Measurement) -> Bins {
        Bins::new(measurement, self.basis, self.is_logarithmic)
    }

    pub fn show_statistics(&mut self) {
        (self.is_open, self.tab) = (true, Tab::Statistics);
    }
}

impl App {
    pub(super) fn results_panel(&mut self, ui: &mut Ui) {
        let measurement = self.workspace.current_measurement();
        ui.spacing_mut().item_spacing.y = 4.0;
        let mut tab = self.results.is_open.then_some(self.results.tab);
        let (tabs, before) =
            ([(Tab::Distribution, "Distribution"), (Tab::Statistics, "Statistics"), (Tab::Table, "Table")], tab);
        let wants_copy = widgets::row(
            ui,
            |ui| widgets::switch(ui, &mut tab, &tabs.map(|(tab, name)| (Some(tab), name))),
            |ui| self.result_options(ui),
        );
        if let Some(tab) = tab.filter(|_| tab != before) {
            (self.results.is_open, self.results.tab) = (true, tab);
        }
        if before.is_none() || !self.results.is_open {
            return;
        }
        ui.set_min_size(ui.available_size());
        let Some(measurement) = measurement else { return };
        match self.results.tab {
            Tab::Distribution => plot::show(ui, &measurement, &self.results.bins(&measurement), &mut self.picked),
            Tab::Statistics => statistics::show(ui, &measurement),
            Tab::Table => {
                let centred = self.results.table.show(ui, &measurement, &mut self.picked, self.canvas.shows_left_out);
                if let Some(outline) = centred {
                    self.canvas.view.centre_on([outline.x, outline.y].into(), outline.radius())
                }
            }
        }
        if wants_copy || (ui.input(|input| input.events.contains(&Event::Copy)) && !ui.ctx().text_edit_focused()) {
            self.copy_results(&measurement);
        }
    }

    /// Added from right to left. Returns whether the user asked for a copy.
    fn result_options(&mut self, ui: &mut Ui) -> bool {
        let icon = if self.results.is_open { Icon::ChevronDown } else { Icon::ChevronUp };
        self.offer(ui, Command::ToggleResults, Button::new(theme::icon(icon)).frame_when_inactive(false))
            .on_hover_text("Fold or unfold (T)");
        if !self.results.is_open {
            return false;
        }
        let copy =
            ui.add(Button::new((theme::icon(Icon::Copy), "Copy")).frame_when_inactive(false)).accessible_name("Copy");
        if self.results.tab == Tab::Distribution {
            ui.separator();
            widgets::switch(ui, &mut self.results.is_logarithmic, &[(false, "Linear"), (true, "Log")]);
            ui.separator();
            widgets::switch(ui, &mut self.results.basis, &[(Basis::Number, "By number"), (Basis::Volume, "By volume")]);
        }
        copy.on_hover_text("Copies these numbers, to paste into a spreadsheet (Ctrl+C)").clicked()
    }

    fn copy_results(&mut self, measurement: &Measurement) {
        let (text, what) = match self.results.tab {
            Tab::Distribution => (self.results.bins(measurement).as_text(), "the distribution".to_owned()),
            Tab::Statistics => (statistics::as_text(measurement), "the statistics".to_owned()),
            Tab::Table => {
                let is_wanted = |index: &usize| self.picked.indices.is_empty() || self.picked.indices.contains(index);
                let rows: Vec<_> = self.results.table.rows().iter().copied().filter(is_wanted).collect();
                (export::clipboard_table(measurement, rows.iter().copied()), counted(rows.len(), "row"))
            }
        };
        self.ctx.copy_text(text);
        self.notices.success(format!("Copied {what}"));
    }
}
