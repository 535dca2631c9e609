//! What all samples add up to: their verdicts, their comparison, and the review queue.

use std::collections::HashMap;
use std::sync::Arc;

use super::Session;
use crate::app::action::{ActionSender, ViewAction};
use crate::app::results::ResultsTab;
use crate::measure::LimitResult;
use crate::model::{Problem, Recipe, SampleId};
use crate::pipeline::{SampleResult, Stop, TaskContext};
use crate::report::{Assessment, Compared, Comparison, ReviewReason};
use crate::store::{Edit, OilFigures, Role, Sample, SampleEdit, Study};

pub struct Overview {
    /// The results of the samples that are fully analysed.
    results: HashMap<SampleId, Arc<SampleResult>>,
    review_reasons: HashMap<SampleId, ReviewReason>,
    /// The roles of the pictures that are not samples.
    pub roles: HashMap<SampleId, Role>,
    pub comparison: Result<Comparison, Problem>,
    pub assessment: Assessment,
    pub audit_fault: Option<String>,
    pub bar_to_signing: Option<String>,
}

impl Overview {
    /// Adds up the study, and reuses from `earlier` the results of the samples that have not changed.
    /// The audit trail is held against `recorded`, or a change that is still being typed would pass for an alteration.
    pub(super) fn new(
        study: &Study,
        recorded: &Study,
        earlier: Option<&Self>,
        task: &TaskContext,
    ) -> Result<Self, Stop> {
        let (roles, mut all) = (study.roles(), Vec::new());
        for sample in &study.samples {
            if roles.contains_key(&sample.id) || sample.current_result(&study.recipe).is_none() || !sample.is_complete()
            {
                continue;
            }
            if let Some(kept) = earlier.and_then(|earlier| earlier.result_of(sample, &study.recipe)) {
                all.push(kept.clone());
                continue;
            }
            match SampleResult::follow(sample, &study.recipe, |_| task.check()) {
                Ok(result) => all.push(Arc::new(result)),
                Err(Stop::Failed(_)) => {}
                Err(Stop::Cancelled) => return Err(Stop::Cancelled),
            }
        }
        let assessment = Assessment::new(study, &all);
        Ok(Self {
            audit_fault: recorded.audit_fault(),
            bar_to_signing: assessment.bar_to_signing(recorded.audit_fault()),
            comparison: assessment.compare(&all),
            assessment,
            roles,
            review_reasons: all
                .iter()
                .filter_map(|one| Some((one.first_frame.sample.id, ReviewReason::new(one)?)))
                .collect(),
            results: all.into_iter().map(|one| (one.first_frame.sample.id, one)).collect(),
        })
    }

    /// Returns the oils' figures for the study's file, or `None` if a clip would have to be added up, for which a save does not wait.
    pub fn figures_to_save(study: &Study, known: Option<&Self>) -> Option<Vec<OilFigures>> {
        let (mut results, mut rest) = (Vec::new(), Vec::new());
        for sample in &study.samples {
            match known.and_then(|known| known.result_of(sample, &study.recipe)) {
                Some(result) => results.push(result.clone()),
                None if sample.is_clip() => return None,
                None => rest.push(sample.clone()),
            }
        }
        results.extend(SampleResult::of_study(&study.with_samples(rest)));
        Some(Assessment::new(study, &results).figures())
    }

    /// Returns the sample's result, or `None` unless it holds for the sample as it is now.
    fn result_of(&self, sample: &Arc<Sample>, recipe: &Recipe) -> Option<&Arc<SampleResult>> {
        self.results
            .get(&sample.id)
            .filter(|known| known.first_frame.sample == *sample && known.first_frame.recipe == *recipe)
    }

    /// Returns the number of samples that have a result, but belong to a broken replicate.
    pub fn in_broken_replicates(&self) -> usize {
        self.assessment.left_out().iter().filter(|id| self.results.contains_key(id)).count()
    }

    pub fn analysed(&self) -> usize {
        self.results.len()
    }
}

impl Session {
    /// Returns the latest overview, which may lag behind the study.
    pub fn overview(&self) -> Option<&Arc<Overview>> {
        self.overview.get()
    }

    /// Returns the latest overview without asking for a newer one.
    pub fn known_overview(&self) -> Option<Arc<Overview>> {
        self.overview.peek().cloned()
    }

    /// Returns the latest assessment, which may lag behind the study.
    pub fn assessment(&self) -> Option<&Assessment> {
        Some(&self.overview()?.assessment)
    }

    /// Whether the assessment has today's results. Typing on the cover changes none, and must not hold up a signature.
    pub fn is_assessment_current(&self) -> bool {
        let study = self.workspace.study();
        self.overview.peek().is_some_and(|overview| {
            let assessed = &overview.assessment.study;
            *study == Study { cover: study.cover.clone(), audit: study.audit.clone(), ..assessed.clone() }
        })
    }

    pub fn compared(&self) -> Option<Compared<'_>> {
        Some(Compared::new(
            self.overview()?.comparison.as_ref().ok()?,
            &self.contrast,
            self.workspace.recipe().display.unit,
        ))
    }

    /// Returns the sample's limit results, or none unless they hold for the sample as it is now.
    pub fn limit_results(&self, index: usize) -> Vec<LimitResult> {
        let recipe = self.workspace.recipe();
        let Some(sample) = self.workspace.samples().get(index) else { return Vec::new() };
        let results = if recipe.limits.is_empty() || self.workspace.needs_detection(sample) {
            None
        } else if sample.is_clip() {
            self.overview()
                .and_then(|overview| overview.result_of(sample, recipe))
                .map(|known| known.limit_results.clone())
        } else {
            self.workspace.analysis(index).and_then(Result::ok).map(|still| still.limit_results().to_vec())
        };
        results.unwrap_or_default()
    }

    /// Returns the samples that nobody has reviewed, with their reasons, and the most pressing first.
    pub fn review_queue(&self) -> Vec<(usize, String)> {
        let (overview, unreadable) = (self.overview(), ReviewReason::unreadable());
        let review_reason = |sample: &Sample| {
            self.workspace.failure(sample).map(|_| &unreadable).or_else(|| overview?.review_reasons.get(&sample.id))
        };
        let open = self.workspace.samples().iter().enumerate().filter(|(_, sample)| !sample.is_reviewed);
        let mut queue: Vec<_> = open.filter_map(|(index, sample)| Some((index, review_reason(sample)?))).collect();
        queue.sort_by(|a, b| b.1.rank.total_cmp(&a.1.rank));
        queue.into_iter().map(|(index, review_reason)| (index, review_reason.reason.clone())).collect()
    }

    pub(super) fn review_next(&mut self, actions: &ActionSender) {
        let Some(id) = self.workspace.current().map(|sample| sample.id) else { return };
        let is_queue_known = self.overview.is_of(self.workspace.study());
        self.workspace.document.apply(Edit::Sample(id, SampleEdit::Reviewed(true)));
        if is_queue_known {
            self.go_to_next_in_queue(actions);
        } else {
            self.reviewed = Some(id);
        }
    }

    /// Goes on from a sample that was marked as reviewed before the queue was worked out.
    pub(super) fn follow_review_queue(&mut self, actions: &ActionSender, gains_results: bool) {
        if self.reviewed != self.workspace.current().map(|sample| sample.id) {
            self.reviewed = None;
        }
        if self.reviewed.is_some()
            && self.overview().is_some()
            && (gains_results || self.overview.is_of(self.workspace.study()))
        {
            self.reviewed = None;
            self.go_to_next_in_queue(actions);
        }
    }

    fn go_to_next_in_queue(&mut self, actions: &ActionSender) {
        if let Some(&(index, _)) = self.review_queue().first() {
            self.workspace.go_to(index);
            actions.send(ViewAction::ShowResults(ResultsTab::Gallery));
        }
    }
}
