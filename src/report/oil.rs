//! An oil: the mean, the spread and the verdict over its replicates.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::pool::{Unpooled, pool};
use super::replicate::{Replicate, by_name, replicate_name};
use crate::measure::{self, Estimate, Lack, LimitResult, MoreNeeded, SampleVerdict, ScaleQuality, Scatter, Summary};
use crate::model::{Criterion, Recipe, SampleId, Statistic, Unit, counted};
use crate::pipeline::SampleResult;
use crate::store::Sample;

/// These get an interval even from a lone replicate. The others' would cost more time than they tell.
const MAIN_STATISTICS: [Statistic; 6] = [
    Statistic::GasFraction,
    Statistic::D32,
    Statistic::Dv50,
    Statistic::Count,
    Statistic::HalvingTime,
    Statistic::HalfLife,
];

pub(super) type Results<'a> = HashMap<SampleId, &'a SampleResult>;

pub struct Oil {
    pub name: String,
    pub samples: Vec<Arc<Sample>>,
    pub replicates: Vec<ReplicateFigures>,
    /// The bubbles of all its sound replicates together.
    pub pooled: Option<Summary>,
    pub figures: Vec<Figure>,
    pub limits: Vec<(LimitResult, Option<MoreNeeded>)>,
    /// What is broken or missing, each as a sentence.
    pub gaps: Vec<String>,
    /// The samples of its broken replicates, which are in none of its figures.
    pub left_out: Vec<SampleId>,
    /// Whether it holds one photo twice.
    pub has_copies: bool,
}

pub struct ReplicateFigures {
    pub name: String,
    pub photos: usize,
    /// It has none of these if it is broken.
    pub bubbles: Option<usize>,
    pub values: Vec<(Statistic, f64)>,
}

/// A statistic's mean over the sound replicates, in [its unit](Statistic::unit).
#[derive(Clone, Copy)]
pub struct Figure {
    pub statistic: Statistic,
    pub mean: Estimate,
    pub sd: Option<f64>,
}

impl Oil {
    /// Adds up an oil's samples. With `is_one_filling`, the stills that name no replicate are one, and else each is its own.
    pub(super) fn new(
        name: String,
        samples: Vec<Arc<Sample>>,
        is_one_filling: bool,
        recipe: &Recipe,
        results: &Results,
    ) -> Self {
        let (mut replicates, mut sound, mut gaps) = (Vec::new(), Vec::new(), Vec::new());
        let mut left_out = Vec::new();
        let is_pooled =
            |sample: &Sample| is_one_filling && sample.details.replicate.trim().is_empty() && !sample.is_clip();
        for members in by_name(&samples, |sample| if is_pooled(sample) { "1" } else { &sample.details.replicate }) {
            let name = if is_pooled(members[0]) { "1".into() } else { replicate_name(members[0]) };
            let mut figures = ReplicateFigures {
                name,
                photos: members.iter().filter(|sample| !sample.is_empty_folder()).count(),
                bubbles: None,
                values: Vec::new(),
            };
            match add_up(&members, recipe, results) {
                Ok(replicate) => {
                    figures.bubbles = Some(replicate.summary.count);
                    figures.values = Statistic::plain()
                        .filter_map(|statistic| Some((statistic, replicate.value(statistic)?)))
                        .collect();
                    sound.push(replicate);
                }
                Err(cause) => {
                    gaps.push(format!("Replicate {} is incomplete: {cause}.", figures.name));
                    left_out.extend(members.iter().map(|sample| sample.id));
                }
            }
            replicates.push(figures);
        }
        if let Some(wanted) = recipe.replicates.filter(|&wanted| replicates.len() < wanted.into()) {
            gaps.push(format!("It has {} of the {wanted} required.", counted(replicates.len(), "replicate")));
        }
        let pooled = match &sound[..] {
            [only] => Some(Summary::clone(&only.summary)),
            _ => pool(sound.iter().flat_map(|one| one.members.iter().copied())).unwrap_or_else(|unpooled| {
                gaps.push(format!("Its replicates cannot be combined, because {}.", unpooled.cause()));
                None
            }),
        };
        if pooled.is_none() {
            sound.clear();
        }

        let quality = pooled.as_ref().map(|pooled| pooled.scale_quality).unwrap_or_default();
        let judge = |&limit: &Criterion| {
            if !gaps.is_empty() {
                return (LimitResult::new(limit, Err(Lack::Replicate)), None);
            }
            let own: Vec<_> = sound.iter().map(|one| one.judge(limit)).collect();
            let result = measure::judge_replicates(limit, &own, quality);
            (result, measure::more_needed(&result, &own, samples.len(), quality))
        };
        let hashes: Vec<_> = samples
            .iter()
            .filter(|sample| !sample.is_clip())
            .filter_map(|sample| Some(&sample.info.as_ref()?.sha256))
            .collect();
        Self {
            name,
            limits: recipe.limits.iter().map(judge).collect(),
            figures: Statistic::plain().filter_map(|statistic| figure(statistic, &sound, quality)).collect(),
            has_copies: HashSet::<_>::from_iter(&hashes).len() < hashes.len(),
            replicates,
            pooled,
            left_out,
            gaps,
            samples,
        }
    }

    /// Returns `None` if the recipe has no limits.
    pub fn verdict(&self) -> Option<SampleVerdict> {
        SampleVerdict::from_limits(&Vec::from_iter(self.limits.iter().map(|(result, _)| *result)))
    }

    pub fn figure(&self, statistic: Statistic) -> Option<Figure> {
        self.figures.iter().find(|figure| figure.statistic == statistic).copied()
    }

    pub fn length_unit(&self) -> Unit {
        self.pooled.as_ref().map_or(Unit::Px, |pooled| pooled.unit)
    }

    pub fn photos(&self) -> usize {
        self.replicates.iter().map(|replicate| replicate.photos).sum()
    }

    pub fn corrections(&self) -> usize {
        self.samples.iter().map(|sample| sample.corrections.count()).sum()
    }

    /// Returns the sample whose picture stands for the oil: of those in its figures, the one whose D[3,2] is nearest to the oil's.
    pub fn typical_sample(&self, results: &[Arc<SampleResult>]) -> Option<SampleId> {
        let (mut ids, mean) =
            (HashSet::<_>::from_iter(self.samples.iter().map(|sample| sample.id)), self.figure(Statistic::D32));
        let distance = |one: &SampleResult| {
            mean.zip(one.best_summary().d32).map_or(f64::MAX, |(mean, own)| (mean.mean.value - own).abs())
        };
        for id in &self.left_out {
            ids.remove(id);
        }
        let own = results.iter().filter(|one| ids.contains(&one.first_frame.sample.id));
        Some(own.min_by(|a, b| distance(a).total_cmp(&distance(b)))?.first_frame.sample.id)
    }
}

/// Pools a replicate, or says in a clause why it is incomplete.
fn add_up<'a>(samples: &[&Arc<Sample>], recipe: &Recipe, results: &Results<'a>) -> Result<Replicate<'a>, String> {
    let mut members = Vec::new();
    for sample in samples {
        let name = sample.name();
        if sample.is_empty_folder() {
            return Err("its folder holds no pictures".into());
        }
        let result = *results.get(&sample.id).ok_or_else(|| format!("{name} has no result"))?;
        if let Some(defect) = result.defect {
            return Err(format!("in {name}, {}", defect.explain()[0]));
        } else if !result.is_whole {
            return Err(format!("a part of {name} was not measured"));
        }
        members.push(result);
    }
    if let Some(wanted) = recipe.photos.filter(|&wanted| members.len() < wanted.into()) {
        return Err(format!("it has {} of the {wanted} required", counted(members.len(), "photo")));
    }
    let unlike = |unpooled: Unpooled| format!("its samples cannot be combined, because {}", unpooled.cause());
    Replicate::new(members).map_err(unlike)?.ok_or_else(|| "it has no statistics".into())
}

/// Returns a statistic's mean, unless a replicate lacks it.
fn figure(statistic: Statistic, replicates: &[Replicate], quality: ScaleQuality) -> Option<Figure> {
    let values = replicates.iter().map(|one| one.value(statistic)).collect::<Option<Vec<_>>>()?;
    let scatter = Scatter::new(values.into_iter())?;
    let lone = || MAIN_STATISTICS.contains(&statistic).then(|| replicates[0].estimate(statistic))?;
    Some(Figure {
        statistic,
        mean: measure::mean_of_replicates(scatter, quality.uncertainty_of(statistic), lone).capped(statistic.maximum()),
        sd: scatter.sd,
    })
}
