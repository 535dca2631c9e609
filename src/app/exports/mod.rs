//! From the user's choices to a plan of files, which the background writes.

mod dialog;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::action::Action;
use super::background::Order;
use super::context::PanelContext;
use super::notices::Notice;
use crate::export::{self, Annotation, Dialect};
use crate::model::Problem;
use crate::pipeline::Validation;
use crate::store::{self, Inputs, Study};
use crate::workflow::{Output, Plan};

pub use dialog::ExportDialog;

const RESULTS_FOLDER: &str = "results";

/// The user's export choices, which are remembered from one export to the next.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Choices {
    outputs: BTreeSet<Output>,
    is_of_all: bool,
    dialect: Dialect,
    annotation: Annotation,
    /// The folder to export to. `None` means a folder beside the photos, wherever they are that day.
    folder: Option<PathBuf>,
}

impl Default for Choices {
    fn default() -> Self {
        Self {
            outputs: [Output::Pdf].into(),
            is_of_all: true,
            dialect: Dialect::default(),
            annotation: Annotation::default(),
            folder: None,
        }
    }
}

/// An export that is ready to start.
struct PreparedExport {
    study: Study,
    plan: Plan,
    folder: PathBuf,
}

impl PreparedExport {
    /// Moves the export to the first numbered folder of the same name that does not exist yet.
    fn in_new_folder(mut self) -> Self {
        let name = self.folder.file_name().unwrap_or(RESULTS_FOLDER.as_ref()).to_string_lossy().into_owned();
        let free = (2..)
            .map(|number| self.folder.with_file_name(format!("{name}-{number}")))
            .find(|folder| !folder.exists())
            .unwrap_or_default();
        for (output, path) in &mut self.plan.outputs {
            *path = if output.is_folder() { free.clone() } else { free.join(path.file_name().unwrap_or_default()) };
        }
        Self { folder: free, ..self }
    }
}

fn exported_study(cx: &PanelContext, choices: &Choices) -> Study {
    if choices.is_of_all { cx.workspace.study().clone() } else { cx.workspace.current_as_study() }
}

/// Returns the folder of the first sample, or that of a whole tree.
fn home_folder(study: &Study) -> Option<&Path> {
    study.common_folder().filter(|_| study.is_release()).or(study.samples.first()?.path.parent())
}

fn default_folder(cx: &PanelContext) -> PathBuf {
    home_folder(cx.workspace.study()).map(|folder| folder.join(RESULTS_FOLDER)).unwrap_or_default()
}

/// Returns the export's default name: the study's, or its folder's, or a lone sample's.
fn default_name(cx: &PanelContext, choices: &Choices) -> String {
    let name = match (&exported_study(cx, choices).samples[..], cx.session.save_state.path()) {
        ([only], study_file) if study_file.is_none() || !choices.is_of_all => {
            return names(cx).stem_for(&only.path);
        }
        (_, Some(study_file)) => study_file.file_stem().map(ToOwned::to_owned),
        (_, None) => home_folder(cx.workspace.study()).and_then(Path::file_name).map(ToOwned::to_owned),
    };
    name.map_or(RESULTS_FOLDER.into(), |name| name.to_string_lossy().into_owned())
}

/// Gives the samples their file names in the study's order, so that a sample has the same name in every export.
fn names(cx: &PanelContext) -> export::UniqueNames {
    let mut names = export::UniqueNames::default();
    for sample in cx.workspace.samples() {
        names.stem_for(&sample.path);
    }
    names
}

fn prepare(cx: &PanelContext, choices: &Choices, folder: &Path, name: &str) -> PreparedExport {
    let study = exported_study(cx, choices);
    let place = |output: Output| {
        if output.is_folder() { folder.to_owned() } else { folder.join(format!("{name}{}", output.ending())) }
    };
    let plan = Plan {
        outputs: choices
            .outputs
            .iter()
            .filter(|&&output| output.applies_to(&study))
            .map(|&output| (output, place(output)))
            .collect(),
        study_file: None,
        inputs: cx.workspace.study().inputs(),
        dialect: choices.dialect,
        annotation: choices.annotation,
        contrast: cx.session.contrast.clone(),
        letterhead: cx.preferences.letterhead.clone(),
        is_excerpt: study.samples.len() < cx.workspace.samples().len(),
        user: String::new(),
        names: names(cx),
        chosen_frames: Some(
            study.samples.iter().map(|sample| (sample.id, cx.workspace.status(sample).frame)).collect(),
        ),
        repeats: false,
    };
    PreparedExport { study, plan, folder: folder.to_owned() }
}

fn start_export(cx: &PanelContext, export: impl FnOnce() -> PreparedExport + Send + 'static) {
    cx.send(Action::read("Preparing the export", move || {
        let PreparedExport { study, plan, folder } = export();
        std::fs::create_dir_all(&folder).map_err(|error| Problem::writing(&folder, &error))?;
        let place = if let [(_, only)] = &plan.outputs[..] { only.clone() } else { folder };
        Ok(vec![Order::Export(study, Box::new(plan), place).into()])
    }));
}

pub fn save_misses(cx: &PanelContext, path: PathBuf) {
    let Some((picture, Some(shown))) = cx.workspace.shown() else { return };
    let Some((truth, _)) = cx.session.review.validation(&shown) else { return };
    let inputs = cx.workspace.study().inputs();
    cx.send(Action::write("Saving the picture", move || {
        let validation = Validation::new(&shown, truth)?;
        store::write_file(&path, &Inputs::new(&inputs), |out| {
            export::write_misses_png(out, picture.frame(), &validation)
        })?;
        Ok(vec![Notice::saved(format!("Saved {}", path.display()), path).into()])
    }));
}
