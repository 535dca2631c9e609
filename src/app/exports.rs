//! What the window can export, and the work of each export.

use std::path::{Path, PathBuf};

use super::App;
use super::background::Task;
use crate::export::{self, MISSES_ENDING, Output, PNG_ENDING, Plan};
use crate::study::{self, Study, Validation};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Export {
    Picture,
    Table,
    TableOfAll,
    Summary,
    Json,
    Frames,
    Tracks,
    Video,
    /// Offered while a validation is shown.
    Misses,
}

impl Export {
    pub const ALL: [Self; 5] = [Self::Picture, Self::Table, Self::TableOfAll, Self::Summary, Self::Json];
    pub const OF_CLIPS: [Self; 3] = [Self::Frames, Self::Tracks, Self::Video];

    pub fn name(self) -> &'static str {
        match self {
            Self::Picture => "Annotated picture (PNG)…",
            Self::Table => "Bubbles of this sample (CSV)…",
            Self::TableOfAll => "Bubbles of all samples (CSV)…",
            Self::Summary => "Statistics of all samples (CSV)…",
            Self::Misses => "Picture of the misses (PNG)…",
            Self::Json => "Everything, with settings (JSON)…",
            Self::Frames => "Frames of this clip (CSV)…",
            Self::Tracks => "Tracks of this clip (CSV)…",
            Self::Video => "Annotated video (MP4)…",
        }
    }

    /// A video takes its clip's name, in a folder.
    pub fn extension(self) -> Option<&'static str> {
        match self {
            Self::Picture | Self::Misses => Some("png"),
            Self::Json => Some("json"),
            Self::Video => None,
            _ => Some("csv"),
        }
    }

    /// Beside the sample, under its name.
    pub fn suggested_path(self, sample: &Path) -> PathBuf {
        let stem = sample.file_stem().unwrap_or_default().to_string_lossy();
        sample.with_file_name(match self {
            Self::Picture => format!("{stem}{PNG_ENDING}"),
            Self::Misses => format!("{stem}{MISSES_ENDING}"),
            Self::Table => format!("{stem}-bubbles.csv"),
            Self::Frames => format!("{stem}-frames.csv"),
            Self::Tracks => format!("{stem}-tracks.csv"),
            Self::Video => String::new(),
            Self::TableOfAll => "all-bubbles.csv".to_owned(),
            Self::Summary => "statistics.csv".to_owned(),
            Self::Json => "results.json".to_owned(),
        })
    }
}

impl App {
    /// An outdated result is shown, but never exported.
    pub(super) fn can_export(&mut self, export: Export) -> bool {
        let workspace = &mut self.workspace;
        let shown = workspace.current_measurement().filter(|shown| !workspace.needs_detection(&shown.sample));
        let has_picture = workspace.current_picture().is_some();
        match export {
            Export::TableOfAll | Export::Summary | Export::Json => {
                workspace.samples().iter().any(|sample| sample.current_result(workspace.recipe()).is_some())
            }
            Export::Table => shown.is_some(),
            Export::Picture => shown.is_some() && has_picture,
            Export::Misses => shown.is_some_and(|shown| self.settings.validation(&shown).is_some()) && has_picture,
            Export::Frames | Export::Video => shown.is_some_and(|shown| shown.found.is_clip()),
            Export::Tracks => shown.is_some_and(|shown| shown.found.is_clip() && shown.sample.clip.is_tracked),
        }
    }

    /// Writes a snapshot of the results, so the user can carry on meanwhile. Frames that it lacks are analysed first.
    pub(super) fn export(&mut self, export: Export, path: PathBuf) {
        let (output, study) = match export {
            Export::Picture | Export::Misses => return self.export_picture(export, path),
            Export::TableOfAll => (Output::Bubbles, self.workspace.study().clone()),
            Export::Summary => (Output::Summary, self.workspace.study().clone()),
            Export::Json => (Output::Json, self.workspace.study().clone()),
            Export::Table => (Output::Bubbles, self.current_as_study()),
            Export::Frames => (Output::Frames, self.current_as_study()),
            Export::Tracks => (Output::Tracks, self.current_as_study()),
            Export::Video => (Output::Mp4, self.current_as_study()),
        };
        let news = Some(format!("Saved {}{}", if output.is_folder() { "in " } else { "" }, path.display()));
        let plan = Plan { outputs: vec![(output, path)], inputs: self.workspace.study().inputs() };
        self.background.add(Task { study, plan, news });
    }

    pub(super) fn current_as_study(&self) -> Study {
        Study {
            recipe: self.workspace.recipe().clone(),
            samples: self.workspace.current().cloned().into_iter().collect(),
        }
    }

    fn export_picture(&mut self, export: Export, path: PathBuf) {
        let Some((picture, Some(shown))) = self.workspace.shown() else { return };
        let truth = self.settings.validation(&shown).filter(|_| export == Export::Misses).map(|(truth, _)| truth);
        let (inputs, news) = (self.workspace.study().inputs(), format!("Saved {}", path.display()));
        let write = move || match truth.map(|truth| Validation::new(&shown, truth)).transpose()? {
            Some(validation) => {
                study::write_file(&path, &inputs, |out| export::write_misses_png(out, picture.frame(), &validation))
            }
            None => study::write_file(&path, &inputs, |out| export::write_png(out, picture.frame(), &shown)),
        };
        self.errands.write(write, |app, written| {
            if let Some(()) = app.notices.unless_failed(written) {
                app.notices.success(news)
            }
        });
    }
}
