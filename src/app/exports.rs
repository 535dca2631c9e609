//! What the window can export, and the work of each export.

use std::path::{Path, PathBuf};

use super::workspace::Workspace;
use crate::export::{self, CsvTable, PNG_ENDING};
use crate::model::{Problem, counted};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Export {
    Picture,
    Table,
    TableOfAll,
}

/// Writes a snapshot of the results to a path, and says what to tell the user.
type Writer = Box<dyn FnOnce(&Path) -> Result<String, Problem> + Send>;

impl Export {
    pub fn is_ready(self, workspace: &mut Workspace) -> bool {
        match self {
            Self::Picture => workspace.current_picture().is_some() && workspace.current_measurement().is_some(),
            Self::Table => workspace.current_measurement().is_some(),
            Self::TableOfAll => {
                workspace.waiting() == 0 && workspace.samples().iter().any(|sample| sample.failure.is_none())
            }
        }
    }

    /// Beside the sample, under its name.
    pub fn suggested_path(self, sample: &Path) -> PathBuf {
        let stem = sample.file_stem().unwrap_or_default().to_string_lossy();
        let name = match self {
            Self::Picture => format!("{stem}{PNG_ENDING}"),
            Self::Table => format!("{stem}-bubbles.csv"),
            Self::TableOfAll => "all-bubbles.csv".to_owned(),
        };
        std::path::absolute(sample).unwrap_or_else(|_| sample.to_owned()).with_file_name(name)
    }

    pub fn writer(self, workspace: &mut Workspace) -> Option<Writer> {
        let inputs: Vec<_> = workspace.samples().iter().map(|sample| sample.path.clone()).collect();
        let saved = |path: &Path| format!("Saved {}", path.display());
        if self == Self::Picture {
            let (picture, measurement) =
                (workspace.current_picture()?.clone(), workspace.current_measurement()?.clone());
            return Some(Box::new(move |path| {
                export::write_file(path, &inputs, |out| export::write_png(out, picture.frame(), &measurement))?;
                Ok(saved(path))
            }));
        }
        let current = workspace.current_index();
        let wanted = if self == Self::Table { current..current + 1 } else { 0..inputs.len() };
        let measurements: Vec<_> = wanted.clone().filter_map(|index| workspace.measurement(index).cloned()).collect();
        Some(Box::new(move |path| {
            export::write_file(path, &inputs, |out| {
                let mut table = CsvTable::for_spreadsheets(out)?;
                measurements.iter().try_for_each(|measurement| table.add(measurement))
            })?;
            Ok(match wanted.len() - measurements.len() {
                0 => saved(path),
                failed => format!("{}, without {} that failed", saved(path), counted(failed, "sample")),
            })
        }))
    }
}
