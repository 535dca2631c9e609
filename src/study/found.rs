//! What the detector found in one picture, and what the settings make of it.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::analysis::{self, Selection};
use crate::model::{Bubble, Problem, Thresholds};

#[derive(Clone, Debug, PartialEq)]
pub struct Found {
    pub frame_size: [usize; 2],
    pub bubbles: Vec<Bubble>,
    pub engine: String,
    pub warnings: Vec<Problem>,
}

/// One sample's result. The window shows it and every export writes it, so they cannot disagree.
#[derive(Clone, Debug)]
pub struct Measurement {
    pub path: PathBuf,
    pub found: Arc<Found>,
    pub thresholds: Thresholds,
    pub selection: Selection,
}

impl Measurement {
    pub fn new(path: &Path, found: Arc<Found>, thresholds: &Thresholds) -> Self {
        let selection = Selection::new(analysis::candidates(&found.bubbles, found.frame_size), thresholds);
        Self { path: path.to_owned(), found, thresholds: *thresholds, selection }
    }

    pub fn with_thresholds(&self, thresholds: &Thresholds) -> Self {
        let selection = Selection::new(self.selection.candidates().clone(), thresholds);
        Self { path: self.path.clone(), found: self.found.clone(), thresholds: *thresholds, selection }
    }
}
