//! What a study says of its oils: their verdicts, the deviations from the method, and who has signed for these results.

use std::collections::HashSet;
use std::sync::Arc;

use serde_json::json;

use super::Comparison;
use super::oil::{Oil, Results};
use super::replicate::by_name;
use crate::measure::{Evidence, SampleVerdict};
use crate::model::{Problem, SampleId, Statistic, counted};
use crate::pipeline::SampleResult;
use crate::store::{self, AuditEntry, Deviation, OilFigures, Sample, SignerRole, Study};

/// What a sign-off shows and what it does not. It is printed wherever one is.
pub const SIGN_OFF_MEANING: &str = "A sign-off records the name that was typed, the computer's time and the fingerprint of these results, \
    and lapses when they change. It does not prove who typed the name. The audit trail shows alteration, unless it was rebuilt entirely: \
    compare its last hash with an earlier printout. No compliance with a regulation is claimed.";

pub struct Assessment {
    pub study: Study,
    pub oils: Vec<Oil>,
    pub deviations: Vec<Deviation>,
    /// The hash of the settings, the inputs and the figures, which a sign-off covers.
    pub fingerprint: String,
    /// The samples that are of no oil, although others are.
    pub loose: usize,
    is_grouped: bool,
}

/// A role's latest sign-off.
pub struct Signature<'a> {
    pub entry: &'a AuditEntry,
    pub holds: bool,
}

impl Assessment {
    pub fn new(study: &Study, results: &[Arc<SampleResult>]) -> Self {
        let (roles, results): (_, Results) =
            (study.roles(), results.iter().map(|one| (one.first_frame.sample.id, &**one)).collect());
        let samples: Vec<_> = study.samples.iter().filter(|sample| !roles.contains_key(&sample.id)).cloned().collect();
        let (grouped, loose): (Vec<_>, Vec<_>) =
            samples.iter().cloned().partition(|sample| !sample.details.group.trim().is_empty());
        let is_grouped = !grouped.is_empty();
        let sets = if is_grouped {
            by_name(grouped, |sample| &sample.details.group)
        } else {
            by_name(loose.clone(), |_| "all")
        };
        let oil = |own: Vec<Arc<Sample>>| Oil::new(oil_name(&own[0]), own, !is_grouped, &study.recipe, &results);
        Self {
            study: study.clone(),
            oils: sets.into_iter().map(oil).collect(),
            deviations: study.deviations(),
            fingerprint: fingerprint(study, &samples, &results),
            loose: if is_grouped { loose.len() } else { 0 },
            is_grouped,
        }
    }

    /// Returns the samples of a release's broken replicates.
    pub fn left_out(&self) -> HashSet<SampleId> {
        if !self.study.is_release() {
            return HashSet::new();
        }
        self.oils.iter().flat_map(|oil| &oil.left_out).copied().collect()
    }

    /// Compares the oils by the very figures that their verdicts rest on.
    pub fn compare(&self, results: &[Arc<SampleResult>]) -> Result<Comparison, Problem> {
        let left_out = self.left_out();
        Comparison::new(results.iter().map(Arc::as_ref).filter(|one| !left_out.contains(&one.first_frame.sample.id)))
    }

    pub fn deviations_of<'a>(&'a self, oil: &'a Oil) -> impl Iterator<Item = &'a Deviation> {
        self.deviations.iter().filter(|deviation| oil.samples.iter().any(|sample| deviation.concerns(sample.id)))
    }

    /// Returns the verdict that gives the oil its colour. A pass that departs from the method looks like a doubtful one.
    pub fn shown_verdict(&self, oil: &Oil) -> Option<SampleVerdict> {
        let verdict = oil.verdict()?;
        Some(SampleVerdict { is_close: verdict.is_close || self.deviations_of(oil).next().is_some(), ..verdict })
    }

    /// Returns the oil's verdict in words, with the number of its deviations. It is empty if there is neither.
    pub fn verdict_text(&self, oil: &Oil) -> String {
        with_deviations(oil.verdict(), self.deviations_of(oil).count())
    }

    /// Returns the verdict that the oil would have without its corrections by hand, if that is another.
    pub fn verdict_before_corrections(&self, oil: &Oil) -> Option<SampleVerdict> {
        if oil.corrections() == 0 {
            return None;
        }
        let uncorrected = oil
            .samples
            .iter()
            .map(|sample| Arc::new(Sample { corrections: Default::default(), ..Sample::clone(sample) }));
        self.other_verdict(oil, &self.study.with_samples(uncorrected))
    }

    /// Returns the verdict that the oil would have without its deviations, if that is another and needs no new detection.
    pub fn verdict_by_method(&self, oil: &Oil) -> Option<SampleVerdict> {
        self.deviations_of(oil).next()?;
        let mut study = self.study.with_samples(oil.samples.clone());
        study.use_method(self.study.method.clone()?);
        let has_results = study.samples.iter().all(|sample| sample.current_result(&study.recipe).is_some());
        self.other_verdict(oil, &study).filter(|_| has_results)
    }

    /// Returns the verdict on the oil's samples as they are in `study`, unless that is the same.
    fn other_verdict(&self, oil: &Oil, study: &Study) -> Option<SampleVerdict> {
        let results = SampleResult::of_study(study);
        let results = results.iter().map(|one| (one.first_frame.sample.id, &**one)).collect();
        let before =
            Oil::new(String::new(), study.samples.clone(), !self.is_grouped, &study.recipe, &results).verdict()?;
        (Some(before.pass_fail) != oil.verdict().map(|verdict| verdict.pass_fail)).then_some(before)
    }

    /// Returns the role's latest sign-off that holds, or else its latest.
    pub fn signature(&self, role: SignerRole) -> Option<Signature<'_>> {
        let own = self.study.audit.sign_offs().filter(|(_, sign_off)| sign_off.role == role);
        own.map(|(entry, sign_off)| Signature { entry, holds: sign_off.results == self.fingerprint })
            .max_by_key(|one| one.holds)
    }

    /// Returns why these results may not be signed, as a clause.
    pub fn bar_to_signing(&self, audit_fault: Option<String>) -> Option<String> {
        if self.oils.iter().all(|oil| oil.figures.is_empty()) {
            Some("it has no result for any oil".into())
        } else if self.study.is_locked() && self.deviations.iter().any(|deviation| deviation.reason.is_none()) {
            Some("a deviation from its locked method has no reason".into())
        } else {
            audit_fault
        }
    }

    /// Returns what the study keeps for control charts.
    pub fn figures(&self) -> Vec<OilFigures> {
        let of_oil = |oil: &Oil| OilFigures {
            oil: oil.name.clone(),
            method: self.study.method.as_ref().map(|method| method.title()),
            date: oil
                .samples
                .iter()
                .map(|sample| sample.details.date.trim())
                .find(|date| !date.is_empty())
                .unwrap_or_default()
                .into(),
            measured_on: oil.samples.iter().filter_map(|sample| sample.measured_on).min(),
            started: self.study.audit.entries().first().map(|first| first.time.clone()).unwrap_or_default(),
            results: self.fingerprint.clone(),
            unit: oil.length_unit(),
            // The mean of some replicates is not the oil's.
            values: oil
                .figures
                .iter()
                .filter(|_| oil.gaps.is_empty())
                .map(|figure| (figure.statistic.key().into(), figure.mean.value))
                .collect(),
            limits: self.study.recipe.limits.clone(),
            verdict: self.verdict_text(oil),
        };
        self.oils.iter().map(of_oil).collect()
    }
}

impl Signature<'_> {
    pub fn describe(&self) -> String {
        let signed = format!("{}, {}", self.entry.who(), self.entry.when());
        if self.holds {
            signed
        } else {
            format!("No longer valid: the results changed after they were signed by {signed}")
        }
    }
}

pub fn with_deviations(verdict: Option<SampleVerdict>, deviations: usize) -> String {
    match (verdict.map(SampleVerdict::name), deviations) {
        (verdict, 0) => verdict.unwrap_or_default().into(),
        (None, count) => counted(count, "deviation"),
        (Some(verdict), count) => format!("{verdict}, with {}", counted(count, "deviation")),
    }
}

/// Returns the sample's group, or else its oil grade, or else the name of its folder.
fn oil_name(sample: &Sample) -> String {
    let folder = store::absolute(&sample.path)
        .parent()
        .and_then(|folder| Some(folder.file_name()?.to_string_lossy().into_owned()));
    let named = [&sample.details.group, &sample.details.oil_grade]
        .into_iter()
        .map(|name| name.trim())
        .find(|name| !name.is_empty());
    named.map(String::from).or(folder).unwrap_or("Oil".into())
}

fn fingerprint(study: &Study, samples: &[Arc<Sample>], results: &Results) -> String {
    // These are fixed for good. Six digits are the same on every processor.
    const COVERED: [Statistic; 9] = [
        Statistic::Count,
        Statistic::CountPerMm2,
        Statistic::MeanDiameter,
        Statistic::D32,
        Statistic::D43,
        Statistic::CoveredArea,
        Statistic::GasFraction,
        Statistic::HalvingTime,
        Statistic::TimeToLevel,
    ];
    let of_sample = |sample: &Arc<Sample>| {
        let result = results.get(&sample.id)?;
        let evidence = Evidence {
            summary: result.summary.as_ref()?,
            um_per_px: None,
            release: result.release.as_ref(),
            is_whole: true,
        };
        let (info, values) = (
            &result.first_frame.info,
            COVERED.map(|statistic| evidence.value(statistic).map(|value| format!("{value:.5e}"))),
        );
        Some(json!([sample.id, info.sha256, info.background_sha256, info.detector, values]).to_string())
    };
    let mut figures: Vec<_> = samples.iter().filter_map(of_sample).collect();
    figures.sort();
    store::digest(&(study.settings_digest(), figures))
}
