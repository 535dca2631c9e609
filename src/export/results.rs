//! All that a run has come to. Each file that covers every sample is written from it.

use super::comparison::Compared;
use crate::analysis::Summary;
use crate::model::{Problem, Recipe};
use crate::study::{Comparison, Findings};

pub struct Results<'a> {
    pub recipe: &'a Recipe,
    pub findings: &'a [Findings],
    pub failures: &'a [Problem],
    /// `None` when nothing was measured, or when only some samples have a scale.
    pub pooled: Option<Summary>,
    /// Why there is no pooled summary and no comparison.
    pub warning: Option<Problem>,
    comparison: Option<Comparison>,
    reference: Option<&'a str>,
}

impl<'a> Results<'a> {
    pub fn new(
        recipe: &'a Recipe,
        findings: &'a [Findings],
        failures: &'a [Problem],
        reference: Option<&'a str>,
    ) -> Self {
        let (pooled, warning) =
            Findings::pooled(findings.iter()).map_or_else(|problem| (None, Some(problem)), |pooled| (pooled, None));
        Self {
            recipe,
            findings,
            failures,
            pooled,
            warning,
            comparison: Comparison::of(findings.iter()).ok(),
            reference,
        }
    }

    pub fn compared(&self) -> Option<Compared<'_>> {
        Some(Compared::new(self.comparison.as_ref()?, self.reference, self.recipe.display.unit))
    }

    /// Whether there is more to compare than the summary of the samples says.
    pub fn worth_comparing(&self) -> Option<Compared<'_>> {
        let has_groups = self.findings.iter().any(|one| !one.cover.sample.details.group.trim().is_empty());
        self.compared()
            .filter(|compared| self.findings.len() > 1 && (has_groups || compared.sets().len() <= super::SET_RGB.len()))
    }
}
