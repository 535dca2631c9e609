//! Validation: the detector and the recipe, held against the user's corrections or truth files.

use std::path::{Path, PathBuf};

use eframe::egui::{Button, RichText, Ui};

use super::Review;
use crate::analysis::Agreement;
use crate::app::commands::Command;
use crate::app::dialogs::Purpose;
use crate::app::exports::Export;
use crate::app::{App, theme, widgets};
use crate::export::{self, AGREEMENT_HELP, AGREEMENT_TITLES, CORRECTIONS_CAVEAT};
use crate::model::{Problem, counted};
use crate::study::{Study, Validation};

type Outcome = Result<(Validation, Agreement), Problem>;

pub struct Validated {
    /// In the study's order.
    samples: Vec<(PathBuf, Outcome)>,
    pooled: Option<Agreement>,
}

impl Validated {
    fn new(study: &Study) -> Self {
        let validate = |measurement: Result<_, _>| {
            let validation = Validation::new(&measurement?)?;
            let agreement = Agreement::of([&validation.comparison].into_iter());
            Ok((validation, agreement))
        };
        let paths = study.samples.iter().map(|sample| sample.path.clone());
        let mut all = Self { samples: paths.zip(study.measurements().map(validate)).collect(), pooled: None };
        let comparisons = all.usable().map(|(_, (validation, _))| &validation.comparison);
        let pooled = all.usable().next().map(|_| Agreement::of(comparisons));
        all.pooled = pooled;
        all
    }

    fn usable(&self) -> impl Iterator<Item = (&PathBuf, &(Validation, Agreement))> + Clone {
        self.samples.iter().filter_map(|(path, result)| Some((path, result.as_ref().ok()?)))
    }

    pub fn of(&self, path: &Path) -> Option<&Outcome> {
        self.samples.iter().find(|(own, _)| own == path).map(|(_, result)| result)
    }

    /// With tabs between the cells.
    fn as_text(&self) -> String {
        let each = self.usable().map(|(_, (validation, agreement))| (validation.uncorrected.sample.name(), agreement));
        let rows = each.chain(self.pooled.as_ref().map(|pooled| ("In all".to_owned(), pooled)));
        let row = |(name, agreement): (String, _)| {
            format!("{}\t{}\n", export::clipboard_text(&name), export::agreement_cells(agreement).join("\t"))
        };
        format!("Sample\t{}\n{}", AGREEMENT_TITLES.join("\t"), rows.map(row).collect::<String>())
    }
}

impl App {
    pub(super) fn validation_section(&mut self, ui: &mut Ui) {
        widgets::section_title(ui, "Validate");
        if self.settings.review != Some(Review::Validation) {
            ui.weak(
                "How well the detector and these settings do alone, against samples that you corrected fully, \
                 or against NAME.csv (x, y, r) beside each photo.",
            );
            return self.plain_button(ui, Command::Validate);
        }
        let validated = self.derive(|app| &mut app.settings.validated, Validated::new);
        if let Some(validated) = &validated {
            self.agreement_table(ui, validated);
        }
        ui.horizontal(|ui| {
            if ui.button("Done").clicked() {
                self.settings.review = None;
            }
            let Some(validated) = validated.filter(|validated| validated.pooled.is_some()) else { return };
            if ui.button("Copy table").on_hover_text("A row for each sample, to paste into a spreadsheet").clicked() {
                self.ctx.copy_text(validated.as_text());
                self.notices.success("Copied the validation".into());
            }
            let save = Button::new("Save picture…");
            self.offer(ui, Command::Choose(Purpose::Export(Export::Misses)), save).accessible_name("Save picture…");
        });
    }

    fn agreement_table(&self, ui: &mut Ui, validated: &Validated) {
        let own = self.workspace.current().and_then(|sample| validated.of(&sample.path));
        if let Some(Err(problem)) = own {
            let text = format!("This sample is left out: {}. {}.", problem.cause, problem.remedy);
            ui.label(RichText::new(widgets::visual(&text)).color(theme::palette(ui).warning));
        }
        let Some(pooled) = &validated.pooled else { return };
        let own = own.and_then(|own| own.as_ref().ok()).map(|(_, agreement)| export::agreement_cells(agreement));
        let names = std::array::from_fn(|row| (AGREEMENT_TITLES[row], AGREEMENT_HELP[row]));
        widgets::own_and_all(ui, names, own.unwrap_or(["–"; 8].map(String::from)), export::agreement_cells(pooled));

        let mut remark =
            format!("From {} of {}.", validated.usable().count(), counted(validated.samples.len(), "sample"));
        if validated.usable().any(|(_, (validation, _))| validation.is_against_corrections) {
            remark = format!("{remark} {CORRECTIONS_CAVEAT}");
        }
        if self.workspace.recipe().lesson.is_some() {
            remark += " A lesson flatters the samples that it was learned from.";
        }
        ui.label(RichText::new(remark).small().weak());
    }
}
