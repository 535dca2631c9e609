//! A method: a named and versioned recipe, with the settings that a plain recipe leaves to each sample.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::{ClipSettings, Date, Patch, Recipe, RunPlan, path_from_text};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Method {
    pub name: String,
    pub version: u32,
    /// Whether each departure from it needs a reason.
    #[serde(default)]
    pub locked: bool,
    #[serde(default)]
    pub author: String,
    pub date: Date,
    /// The detector that it was made with.
    #[serde(default)]
    pub detector: String,
    /// The hash of all else in its file.
    #[serde(default)]
    pub fingerprint: String,
    #[serde(default)]
    pub region: Vec<Patch>,
    pub blank: Option<MethodBlank>,
    /// Its range and its time zero are not used: they belong to each recording.
    #[serde(default)]
    pub clip: ClipSettings,
    /// The run that it offers for a camera.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub run: Option<RunPlan>,
    #[serde(default)]
    pub recipe: Recipe,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct MethodBlank {
    /// The photo's path, from [`super::path_to_text`].
    pub file: String,
    pub sha256: String,
}

impl Method {
    pub fn title(&self) -> String {
        format!("{}, version {}", self.name, self.version)
    }

    /// Returns the title with what tells it from another method of that name.
    pub fn describe(&self) -> String {
        format!("{} ({}, {:.8})", self.title(), if self.locked { "locked" } else { "not locked" }, self.fingerprint)
    }

    pub fn blank_path(&self) -> Option<PathBuf> {
        self.blank.as_ref().map(|blank| path_from_text(&blank.file))
    }

    /// Returns the method with another text for its blank's path.
    pub fn with_blank_file(&self, file: impl FnOnce(&str) -> String) -> Self {
        let blank = self.blank.as_ref().map(|blank| MethodBlank { file: file(&blank.file), ..blank.clone() });
        Self { blank, ..self.clone() }
    }
}
