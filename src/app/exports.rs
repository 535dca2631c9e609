//! What the window can export, and the work of each export.

use std::io::Write;
use std::path::{Path, PathBuf};

use super::App;
use super::workspace::Workspace;
use crate::export::{self, CsvTable, JsonReport, MISSES_ENDING, PNG_ENDING};
use crate::model::counted;
use crate::study::{self, Validation};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Export {
    Picture,
    Table,
    TableOfAll,
    Summary,
    Json,
    /// Offered while a validation is shown.
    Misses,
}

impl Export {
    pub const ALL: [Self; 5] = [Self::Picture, Self::Table, Self::TableOfAll, Self::Summary, Self::Json];

    pub fn name(self) -> &'static str {
        match self {
            Self::Picture => "Annotated picture (PNG)…",
            Self::Table => "Bubbles of this sample (CSV)…",
            Self::TableOfAll => "Bubbles of all samples (CSV)…",
            Self::Summary => "Statistics of all samples (CSV)…",
            Self::Misses => "Picture of the misses (PNG)…",
            Self::Json => "Everything, with settings (JSON)…",
        }
    }

    pub fn extension(self) -> &'static str {
        match self {
            Self::Picture | Self::Misses => "png",
            Self::Table | Self::TableOfAll | Self::Summary => "csv",
            Self::Json => "json",
        }
    }

    fn is_of_all(self) -> bool {
        !matches!(self, Self::Picture | Self::Misses | Self::Table)
    }

    /// An outdated result is shown, but never exported.
    fn is_ready(self, workspace: &mut Workspace) -> bool {
        if self.is_of_all() {
            return workspace.waiting() == 0
                && workspace.samples().iter().any(|sample| sample.current_result(workspace.recipe()).is_some());
        }
        let is_current =
            workspace.current_measurement().is_some_and(|measurement| !workspace.needs_detection(&measurement.sample));
        is_current && (self == Self::Table || workspace.current_picture().is_some())
    }

    /// Beside the sample, under its name.
    pub fn suggested_path(self, sample: &Path) -> PathBuf {
        let stem = sample.file_stem().unwrap_or_default().to_string_lossy();
        sample.with_file_name(match self {
            Self::Picture => format!("{stem}{PNG_ENDING}"),
            Self::Misses => format!("{stem}{MISSES_ENDING}"),
            Self::Table => format!("{stem}-bubbles.csv"),
            Self::TableOfAll => "all-bubbles.csv".to_owned(),
            Self::Summary => "statistics.csv".to_owned(),
            Self::Json => "results.json".to_owned(),
        })
    }
}

impl App {
    pub(super) fn can_export(&mut self, export: Export) -> bool {
        let is_validated =
            self.workspace.current().is_some_and(|sample| self.settings.validation(&sample.path).is_some());
        (export != Export::Misses || is_validated) && export.is_ready(&mut self.workspace)
    }

    /// Writes a snapshot of the results, so the user can carry on meanwhile.
    pub(super) fn export(&mut self, export: Export, path: PathBuf) {
        let workspace = &mut self.workspace;
        let (current, inputs, recipe) =
            (workspace.current_index(), workspace.study().inputs(), workspace.recipe().clone());
        let (mut measurements, mut failures) = (Vec::new(), Vec::new());
        for index in if export.is_of_all() { 0..workspace.samples().len() } else { current..current + 1 } {
            match workspace.measurement(index) {
                Some(Ok(measurement)) => measurements.push(measurement),
                Some(Err(problem)) => failures.push(problem),
                None => {}
            }
        }
        if measurements.is_empty() {
            return failures.iter().take(1).for_each(|problem| self.notices.error(problem));
        }
        let mut news = format!("Saved {}", path.display());
        if !failures.is_empty() {
            news += &format!(", without {} that failed", counted(failures.len(), "sample"));
        }
        let warned = measurements.iter().filter(|measurement| !measurement.found.warnings.is_empty()).count();
        if warned > 0 {
            news += &format!(". It holds {} with a warning about the file", counted(warned, "sample"));
        }
        if matches!(export, Export::Table | Export::TableOfAll)
            && measurements.iter().any(|measurement| measurement.selection.cut() > 0)
        {
            news += ". Rows with weight 0 are cut bubbles, which are not counted";
        }

        let picture = workspace.current_picture().cloned();
        let content = move |out: &mut dyn Write| match (export, picture) {
            (Export::Picture, Some(picture)) => export::write_png(out, picture.frame(), &measurements[0]),
            (Export::Misses, Some(picture)) => {
                let validation = Validation::new(&measurements[0]).map_err(std::io::Error::other)?;
                export::write_misses_png(out, picture.frame(), &validation)
            }
            (Export::Picture | Export::Misses, None) => Err(std::io::Error::other("the picture is no longer open")),
            (Export::Table | Export::TableOfAll, _) => {
                let mut table = CsvTable::for_spreadsheets(out)?;
                measurements.iter().try_for_each(|measurement| table.add(measurement))
            }
            (Export::Summary, _) => export::write_summary_table(out, &measurements),
            (Export::Json, _) => {
                JsonReport { recipe: &recipe, measurements: &measurements, failures: &failures }.write(out).map(drop)
            }
        };
        self.errands.write(
            move || study::write_file(&path, &inputs, content),
            |app, written| {
                if let Some(()) = app.notices.unless_failed(written) {
                    app.notices.success(news)
                }
            },
        );
    }
}
