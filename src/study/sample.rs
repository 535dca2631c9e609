//! A study and its samples, as they are held and as they are stored.
//!
//! Samples and results are shared, so a copy of a study is cheap enough for every step of undo.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::model::{Bubble, Channel, Correction, Details, Patch, Problem, Recipe, Scale};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Study {
    pub recipe: Recipe,
    /// No two have the same path.
    pub samples: Vec<Arc<Sample>>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Sample {
    pub path: PathBuf,
    pub details: Details,
    pub scale: Option<Scale>,
    pub region: Vec<Patch>,
    /// A photo with no bubbles.
    pub background: Option<PathBuf>,
    pub corrections: Vec<Correction>,
    pub found: Option<Arc<Found>>,
}

/// What the detector found, and all that it was found with.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Found {
    pub frame_size: [usize; 2],
    pub sha256: String,
    pub preparation: Preparation,
    pub background_sha256: Option<String>,
    pub detector: String,
    pub engine: String,
    pub warnings: Vec<Problem>,
    pub bubbles: Vec<Bubble>,
}

// No float in them is NaN. With `Eq`, comparing two `Arc`s of one value looks at the pointers alone.
impl Eq for Sample {}
impl Eq for Found {}

/// The only settings that need a new detection.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Preparation {
    pub channel: Channel,
    pub background: Option<PathBuf>,
}

impl Sample {
    pub fn new(path: PathBuf) -> Self {
        Self { path, ..Self::default() }
    }

    pub fn file_name(&self) -> String {
        self.path.file_name().unwrap_or(self.path.as_os_str()).to_string_lossy().into_owned()
    }

    pub fn name(&self) -> String {
        if self.details.name.trim().is_empty() { self.file_name() } else { self.details.name.clone() }
    }

    pub fn preparation(&self, recipe: &Recipe) -> Preparation {
        Preparation { channel: recipe.channel, background: self.background.clone() }
    }

    /// Its result, unless the settings have outdated it.
    pub fn current_result(&self, recipe: &Recipe) -> Option<&Arc<Found>> {
        let fits = |made: &Preparation| made.channel == recipe.channel && made.background == self.background;
        self.found.as_ref().filter(|found| fits(&found.preparation))
    }

    /// Its own, or else the recipe's.
    pub fn scale(&self, recipe: &Recipe) -> Option<Scale> {
        self.scale.clone().or_else(|| Scale::new(recipe.um_per_px?, "From the recipe"))
    }

    pub fn inputs(&self) -> impl Iterator<Item = &PathBuf> {
        [&self.path].into_iter().chain(&self.background)
    }

    pub fn with_paths(&self, map: impl Fn(&Path) -> PathBuf) -> Self {
        let mut sample =
            Self { path: map(&self.path), background: self.background.as_deref().map(&map), ..self.clone() };
        if let Some(found) = sample.found.as_mut().filter(|found| found.preparation.background.is_some()) {
            let preparation = &mut Arc::make_mut(found).preparation;
            preparation.background = preparation.background.as_deref().map(map);
        }
        sample
    }
}

impl Study {
    pub fn index_of(&self, path: &Path) -> Option<usize> {
        self.samples.iter().position(|sample| sample.path.as_os_str() == path.as_os_str())
    }

    pub fn sample_mut(&mut self, path: &Path) -> Option<&mut Sample> {
        self.index_of(path).map(|index| Arc::make_mut(&mut self.samples[index]))
    }

    pub fn samples_mut(&mut self) -> impl Iterator<Item = &mut Sample> {
        self.samples.iter_mut().map(Arc::make_mut)
    }

    pub fn inputs(&self) -> Vec<PathBuf> {
        self.samples.iter().flat_map(|sample| sample.inputs()).cloned().collect()
    }

    /// Whether it holds anything that opening the same photos again would not give.
    pub fn holds_work(&self) -> bool {
        let is_untouched = |sample: &Sample| {
            let Sample { path: _, found: _, details, scale, region, background, corrections } = sample;
            *details == Details::default()
                && scale.is_none()
                && region.is_empty()
                && background.is_none()
                && corrections.is_empty()
        };
        let has_own_recipe = Recipe { display: self.recipe.display, ..Recipe::default() } != self.recipe;
        self.samples.iter().any(|sample| has_own_recipe || !is_untouched(sample))
    }
}
