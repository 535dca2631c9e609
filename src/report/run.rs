//! The report of a run: its samples, and what is pooled, judged and compared among them. Each file that covers every sample is written from it.

use std::sync::Arc;

use super::assessment::Assessment;
use super::comparison::{Compared, Contrast};
use super::local_paths::LocalFolders;
use super::pool::pool;
use super::{Comparison, Unpooled};
use crate::measure::{PassFail, SampleVerdict, Summary};
use crate::model::{Problem, Recipe};
use crate::pipeline::SampleResult;
use crate::store::{Deviation, Sample, Study};

pub struct Report<'a> {
    pub study: &'a Study,
    pub recipe: &'a Recipe,
    pub samples: &'a [Arc<SampleResult>],
    pub failures: &'a [Problem],
    /// The pooled summary, or `None` when nothing was measured or the samples are unlike.
    pub pooled: Option<Summary>,
    pub unpooled: Option<Unpooled>,
    /// Why there is no comparison.
    pub warning: Option<Problem>,
    comparison: Option<Comparison>,
    contrast: &'a Contrast,
    /// The oils, if the run has any. Some samples alone, out of a study, have none.
    pub assessment: Option<Assessment>,
    pub deviations: Vec<Deviation>,
    pub local_folders: LocalFolders,
}

impl<'a> Report<'a> {
    pub fn new(
        study: &'a Study,
        samples: &'a [Arc<SampleResult>],
        failures: &'a [Problem],
        contrast: &'a Contrast,
    ) -> Self {
        let all = samples.iter().map(Arc::as_ref);
        let (pooled, comparison) = (pool(all.clone()), Comparison::new(all));
        Self {
            study,
            recipe: &study.recipe,
            samples,
            failures,
            unpooled: pooled.as_ref().err().copied(),
            pooled: pooled.ok().flatten(),
            warning: comparison.as_ref().err().cloned(),
            comparison: comparison.ok(),
            contrast,
            assessment: None,
            deviations: study.deviations(),
            local_folders: LocalFolders::new(study),
        }
    }

    /// Adds the oils. The report must be of the whole study.
    pub fn with_assessment(mut self) -> Self {
        let assessment = Assessment::new(self.study, self.samples);
        if !assessment.left_out().is_empty() {
            self.comparison = assessment.compare(self.samples).ok();
        }
        Self { assessment: Some(assessment), ..self }
    }

    /// Returns the assessment if the verdicts are to be given on the oils, and not on each photo.
    pub fn release(&self) -> Option<&Assessment> {
        self.assessment.as_ref().filter(|_| self.study.is_release())
    }

    pub fn deviations_of(&self, sample: &Sample) -> impl Iterator<Item = &Deviation> {
        let id = sample.id;
        self.deviations.iter().filter(move |deviation| deviation.concerns(id))
    }

    /// Returns the worst of the samples' verdicts. An input that failed is not judged, so the run cannot pass.
    pub fn verdict(&self) -> Option<SampleVerdict> {
        let has_gap = !self.failures.is_empty() && !self.recipe.limits.is_empty();
        let mut verdicts: Vec<_> = self.samples.iter().filter_map(|one| one.verdict()).collect();
        if has_gap {
            verdicts.push(SampleVerdict { pass_fail: PassFail::NotJudged, is_close: false });
        }
        verdicts.into_iter().max_by_key(|verdict| (verdict.pass_fail, verdict.is_close))
    }

    pub fn compared(&self) -> Option<Compared<'_>> {
        Some(Compared::new(self.comparison.as_ref()?, self.contrast, self.recipe.display.unit))
    }

    /// Returns the comparison, or `None` for a lone sample.
    pub fn compared_if_several(&self) -> Option<Compared<'_>> {
        self.compared().filter(|_| self.samples.len() > 1)
    }

    /// Returns the comparison if it says more than the list of the samples does.
    pub fn worth_comparing(&self) -> Option<Compared<'_>> {
        let has_groups = self.samples.iter().any(|one| !one.first_frame.sample.details.group.trim().is_empty());
        self.compared_if_several().filter(|compared| has_groups || compared.sets().len() <= super::SET_RGB.len())
    }
}
