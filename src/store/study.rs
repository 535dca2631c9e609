//! A study: a recipe and its samples.
//!
//! Samples and results are shared, so a copy of a study is cheap enough for every step of undo.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{AuditTrail, Reason, Role, Sample, absolute};
use crate::model::{ClipSettings, Cover, Details, Method, Recipe, Rig, SampleId};

/// A clip with so many analysed frames is worth a question before it is closed.
const MANY_FRAMES: usize = 50;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Study {
    pub recipe: Recipe,
    /// No two samples have the same id or the same path.
    pub samples: Vec<Arc<Sample>>,
    /// The method as it was loaded. Where the recipe or a sample differs from it, that is a deviation.
    pub method: Option<Arc<Method>>,
    pub reasons: Vec<Reason>,
    pub cover: Cover,
    pub audit: AuditTrail,
}

impl Study {
    pub fn index_of(&self, id: SampleId) -> Option<usize> {
        self.samples.iter().position(|sample| sample.id == id)
    }

    pub fn sample(&self, id: SampleId) -> Option<&Arc<Sample>> {
        self.samples.iter().find(|sample| sample.id == id)
    }

    pub fn sample_at(&self, path: &Path) -> Option<&Arc<Sample>> {
        self.samples.iter().find(|sample| sample.path.as_os_str() == path.as_os_str())
    }

    pub fn sample_mut(&mut self, id: SampleId) -> Option<&mut Sample> {
        self.samples.iter_mut().find(|sample| sample.id == id).map(Arc::make_mut)
    }

    /// Returns a study of these samples alone, with all else the same.
    pub fn with_samples(&self, samples: impl IntoIterator<Item = Arc<Sample>>) -> Self {
        let Self { recipe, samples: _, method, reasons, cover, audit } = self;
        Self {
            recipe: recipe.clone(),
            samples: samples.into_iter().collect(),
            method: method.clone(),
            reasons: reasons.clone(),
            cover: cover.clone(),
            audit: audit.clone(),
        }
    }

    pub fn samples_mut(&mut self) -> impl Iterator<Item = &mut Sample> {
        self.samples.iter_mut().map(Arc::make_mut)
    }

    /// Returns the pictures that are no samples.
    pub fn roles(&self) -> HashMap<SampleId, Role> {
        let blanks: HashSet<_> = self.samples.iter().filter_map(|sample| sample.background.as_ref()).collect();
        let blanks: HashSet<_> = blanks.into_iter().map(|path| absolute(path)).collect();
        // A method keeps a copy of its blank, and the original may lie among the photos.
        let of_method = self.method.as_ref().and_then(|method| method.blank.as_ref()).map(|blank| &blank.sha256);
        let is_copied = |sample: &Sample| sample.info.as_ref().is_some_and(|info| Some(&info.sha256) == of_method);
        let mut roles = HashMap::new();
        for sample in &self.samples {
            if sample.is_ruler {
                roles.insert(sample.id, Role::Ruler);
            } else if is_copied(sample) || (!blanks.is_empty() && blanks.contains(&absolute(&sample.path))) {
                roles.insert(sample.id, Role::Blank);
            }
        }
        roles
    }

    /// Returns the samples without the rulers and the blanks.
    pub fn measured_samples(&self) -> Vec<&Sample> {
        let roles = self.roles();
        self.samples.iter().filter(|sample| !roles.contains_key(&sample.id)).map(|sample| &**sample).collect()
    }

    /// Clears the review of each sample whose settings have changed, since a review vouches for one result only.
    pub fn clear_outdated_reviews(&mut self, before: &Self) {
        let has_same_recipe = Recipe { display: before.recipe.display, ..self.recipe.clone() } == before.recipe;
        let reviewed: HashMap<_, _> =
            before.samples.iter().filter(|old| old.is_reviewed).map(|old| (old.id, old)).collect();
        for sample in self.samples.iter_mut().filter(|sample| sample.is_reviewed) {
            let Some(old) = reviewed.get(&sample.id) else { continue };
            let is_same = has_same_recipe
                && old.scale == sample.scale
                && old.region == sample.region
                && old.background == sample.background
                && old.clip == sample.clip
                && old.info == sample.info;
            if !is_same {
                Arc::make_mut(sample).is_reviewed = false;
            }
        }
    }

    /// Takes each result of the newer study that a sample lacks, or of which it has only some frames.
    pub fn take_results_of(&mut self, newer: &Self) {
        let newer: HashMap<_, _> = newer.samples.iter().map(|sample| (sample.id, sample)).collect();
        for sample in &mut self.samples {
            let Some(&newer) = newer.get(&sample.id).filter(|newer| **newer != &*sample) else { continue };
            let fits = newer.info.as_ref().is_some_and(|info| info.preprocessing == sample.preprocessing(&self.recipe));
            if fits && (sample.current_result(&self.recipe).is_none() || sample.info == newer.info) {
                let sample = Arc::make_mut(sample);
                sample.info = newer.info.clone();
                sample.frames = newer.frames.clone();
            }
        }
    }

    /// Returns the samples that were measured with this rig.
    pub fn samples_of_mut(&mut self, rig: &Arc<Rig>) -> impl Iterator<Item = &mut Sample> {
        let has_it = move |sample: &&mut Arc<Sample>| sample.info.as_ref().is_some_and(|info| info.rig == *rig);
        self.samples.iter_mut().filter(has_it).map(Arc::make_mut)
    }

    /// Whether verdicts are given on its oils, and not on each photo: it has replicates, a method, a cover or a sign-off.
    pub fn is_release(&self) -> bool {
        self.method.is_some()
            || self.cover != Cover::default()
            || self.samples.iter().any(|sample| !sample.details.replicate.trim().is_empty())
            || self.audit.sign_offs().next().is_some()
    }

    /// Returns the deepest folder that holds all samples.
    pub fn common_folder(&self) -> Option<&Path> {
        let holds_all = |folder: &&Path| self.samples.iter().all(|sample| sample.path.starts_with(folder));
        self.samples.first()?.path.ancestors().skip(1).find(holds_all)
    }

    pub fn inputs(&self) -> Vec<PathBuf> {
        self.samples.iter().flat_map(|sample| sample.inputs()).cloned().collect()
    }

    /// Returns the frames that teaching and validation use: each still, and each clip's corrected frames, or else its first.
    pub fn reviewed_frames(&self) -> impl Iterator<Item = (&Arc<Sample>, usize)> {
        self.samples.iter().flat_map(|sample| {
            let first = sample.corrections.is_empty().then(|| sample.frames.numbers().next().unwrap_or(0));
            sample.corrections.frames().chain(first).map(move |frame| (sample, frame))
        })
    }

    /// Whether this study has at most gained results and samples since it was `older`.
    pub fn has_only_gained_since(&self, older: &Self) -> bool {
        let is_same = |(old, new): (&Arc<Sample>, &Arc<Sample>)| {
            old == new || **old == Sample { info: old.info.clone(), frames: old.frames.clone(), ..Sample::clone(new) }
        };
        older.recipe == self.recipe
            && older.samples.len() <= self.samples.len()
            && older.samples.iter().zip(&self.samples).all(is_same)
    }

    /// Whether it holds anything that opening the same files again would not give at once.
    pub fn holds_work(&self) -> bool {
        let is_untouched = |sample: &Sample| {
            let Sample {
                id: _,
                path: _,
                number: _,
                measured_on: _,
                info: _,
                frames,
                details,
                scale,
                region,
                background,
                clip,
                corrections,
                is_reviewed,
                is_ruler,
            } = sample;
            *details == Details::default()
                && *clip == ClipSettings::default()
                && scale.is_none()
                && region.is_empty()
                && background.is_none()
                && corrections.is_empty()
                && !is_reviewed
                && !is_ruler
                && frames.count() < MANY_FRAMES
                && sample.capture().is_none_or(|capture| !capture.plan.discards_frames)
        };
        let has_own_recipe = Recipe { display: self.recipe.display, ..Recipe::default() } != self.recipe;
        self.samples.iter().any(|sample| has_own_recipe || self.is_release() || !is_untouched(sample))
    }
}
