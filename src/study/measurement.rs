//! What a sample's settings make of what was found in it.

use std::sync::{Arc, OnceLock};

use super::{Found, Sample, Study};
use crate::analysis::{self, Area, Part, Selection, Summary};
use crate::model::{Measure, Problem, Recipe, Scale};

/// One sample's result. The window shows it and every export writes it, so they cannot disagree.
#[derive(Debug)]
pub struct Measurement {
    pub sample: Arc<Sample>,
    pub recipe: Recipe,
    pub found: Arc<Found>,
    pub scale: Option<Scale>,
    pub area: Arc<Area>,
    pub selection: Selection,
    summary: OnceLock<Summary>,
}

impl Measurement {
    /// Takes from `earlier` whatever still holds, so that a drag of a threshold only selects again.
    pub fn new(sample: &Arc<Sample>, recipe: &Recipe, earlier: Option<&Self>) -> Result<Self, Problem> {
        let refuse = |cause: &str, remedy| Problem::file(&sample.path, cause, remedy);
        let found = sample.found.clone().ok_or_else(|| refuse("it has not been measured", "Wait for the detector"))?;
        let scale = sample.scale(recipe);
        let limits = recipe.thresholds.limits(scale.as_ref().map(|scale| scale.um_per_px)).map_err(|limit| {
            let cause = format!("the diameter limit of {limit} needs a scale, and it has none");
            refuse(&cause, "Set its scale (--um-per-px), or give the limit in pixels")
        })?;

        let earlier = earlier
            .filter(|earlier| earlier.found.frame_size == found.frame_size && earlier.sample.region == sample.region);
        let area = earlier
            .map_or_else(|| Arc::new(Area::new(found.frame_size, &sample.region)), |earlier| earlier.area.clone());
        if area.square_pixels() < 1.0 {
            return Err(refuse(
                "its region leaves nothing of the picture",
                "Move or remove some of the region's shapes",
            ));
        }
        let earlier = earlier.filter(|earlier| {
            earlier.found == found
                && earlier.recipe.edge_rule == recipe.edge_rule
                && earlier.recipe.lesson == recipe.lesson
                && earlier.sample.corrections == sample.corrections
        });
        let candidates = match earlier {
            Some(earlier) => earlier.selection.candidates().clone(),
            None => {
                let untaught = analysis::candidates(&found.bubbles, &sample.corrections, &area, recipe.edge_rule);
                match &recipe.lesson {
                    Some(lesson) if lesson.detector == found.detector => analysis::rescored(&untaught, lesson),
                    _ => untaught,
                }
            }
        };
        let selection = Selection::new(candidates, limits);
        Ok(Self {
            sample: sample.clone(),
            recipe: recipe.clone(),
            found,
            scale,
            area,
            selection,
            summary: OnceLock::new(),
        })
    }

    /// About its files and its recipe. Those about its statistics are the summary's.
    pub fn warnings(&self) -> Vec<Problem> {
        let foreign_lesson = self.recipe.lesson.as_ref().filter(|lesson| lesson.detector != self.found.detector);
        let unused = foreign_lesson.map(|lesson| {
            let cause = format!("the recipe's lesson is for another detector, {}, and is not used", lesson.detector);
            Problem::file(&self.sample.path, cause, "Learn from the corrections again, or forget the lesson")
        });
        self.found.warnings.iter().cloned().chain(unused).collect()
    }

    pub fn um_per_px(&self) -> Option<f64> {
        self.scale.as_ref().map(|scale| scale.um_per_px)
    }

    pub fn measure(&self) -> Measure {
        Measure::new(self.um_per_px(), self.recipe.display.unit)
    }

    fn part(&self) -> Part<'_> {
        Part { selection: &self.selection, square_pixels: self.area.square_pixels(), um_per_px: self.um_per_px() }
    }

    /// Worked out when first asked for: a list of samples needs only their counts.
    pub fn summary(&self) -> &Summary {
        self.summary.get_or_init(|| Summary::of(self.part(), &self.recipe))
    }

    /// Of samples that share a recipe. It is `Ok(None)` for none at all.
    pub fn pooled(measurements: &[Arc<Self>]) -> Result<Option<Summary>, Problem> {
        let Some(first) = measurements.first() else { return Ok(None) };
        let parts: Vec<_> = measurements.iter().map(|measurement| measurement.part()).collect();
        Summary::pooled(&parts, &first.recipe).map(Some).ok_or_else(|| {
            let unscaled = measurements.iter().find(|measurement| measurement.scale.is_none()).unwrap_or(first);
            Problem::file(
                &unscaled.sample.path,
                "it has no scale and others have one, so the samples are not pooled",
                "Give each a scale",
            )
        })
    }
}

impl Study {
    /// One for each sample, in order.
    pub fn measurements(&self) -> impl Iterator<Item = Result<Measurement, Problem>> {
        self.samples.iter().map(|sample| Measurement::new(sample, &self.recipe, None))
    }
}
