//! Samples side by side. Those of one group stand as one set, with the scatter of its replicates.

use std::sync::OnceLock;

use super::clip_charts::release_curve;
use super::pool::{Unpooled, pool};
use super::replicate::{Replicate, by_name};
use crate::measure::{Estimate, Evidence, Known, Release, Scatter, Summary};
use crate::model::{Code, Problem, Statistic, UmPerPx};
use crate::pipeline::SampleResult;

pub struct Set {
    pub name: String,
    pub samples: usize,
    pub replicates: usize,
    pub pooled: Summary,
    /// Each timed clip's gas against the seconds from its time zero, in percent of the gas at the start.
    pub curves: Vec<Vec<[f64; 2]>>,
    /// For each statistic: its scatter among the replicates, and a lone replicate's own interval, which is worked out on demand.
    figures: Vec<(Option<Scatter>, OnceLock<Option<Estimate>>)>,
    um_per_px: Option<UmPerPx>,
    release: Option<Release>,
}

impl Set {
    fn new(mut members: Vec<&SampleResult>) -> Result<Option<Self>, Problem> {
        let Some(first) = members.first().map(|first| first.first_frame.sample.clone()) else { return Ok(None) };
        let name = Some(first.details.group.trim())
            .filter(|group| !group.is_empty())
            .map_or_else(|| first.name(), String::from);
        let refuse = |unpooled: Unpooled| {
            let cause = format!("its samples are not compared, because {}", unpooled.cause());
            Problem::new(Code::NotCompared, format!("Group {name}"), cause, "Put them into different groups")
        };
        // A picture with a defect would pass for oil with few bubbles.
        members.retain(|one| one.defect.is_none());
        let replicates = by_name(members.iter().copied(), |one| &one.first_frame.sample.details.replicate);
        let replicates = replicates.into_iter().filter_map(|own| Replicate::new(own).transpose());
        let replicates = replicates.collect::<Result<Vec<_>, _>>().map_err(refuse)?;
        let pooled = match &replicates[..] {
            [only] => Some(Summary::clone(&only.summary)),
            _ => pool(members.iter().copied()).map_err(refuse)?,
        };
        let scatter = |statistic| Scatter::new(replicates.iter().filter_map(|one| one.value(statistic)));
        Ok(pooled.map(|pooled| Self {
            name,
            samples: members.len(),
            replicates: replicates.len(),
            pooled,
            curves: members.iter().filter_map(|one| release_curve(one)).collect(),
            figures: Statistic::all().map(|statistic| (scatter(statistic), OnceLock::new())).collect(),
            um_per_px: members[0].first_frame.um_per_px(),
            release: members[0].release.clone().filter(|_| members.len() == 1),
        }))
    }

    /// Returns the statistic's scatter among the replicates, in [its unit](Statistic::unit).
    pub fn scatter(&self, statistic: Statistic) -> Option<Scatter> {
        self.figures[statistic as usize].0
    }

    fn known(&self, statistic: Statistic) -> Option<Known> {
        let (scatter, own) = &self.figures[statistic as usize];
        let scatter = (*scatter)?;
        if scatter.sd.is_some() {
            return Some(Known::FromReplicates(scatter));
        }
        let evidence = Evidence {
            summary: &self.pooled,
            um_per_px: self.um_per_px,
            release: self.release.as_ref(),
            is_whole: true,
        };
        Some(Known::FromOne(own.get_or_init(|| evidence.estimate(statistic)).unwrap_or(Estimate::bare(scatter.mean))))
    }

    pub fn difference(&self, reference: &Self, statistic: Statistic) -> Option<Estimate> {
        Some(self.known(statistic)?.minus(reference.known(statistic)?))
    }
}

/// The sets that are compared, in the order of their first samples.
pub struct Comparison(pub Vec<Set>);

impl Comparison {
    pub fn new<'a>(all: impl Iterator<Item = &'a SampleResult> + Clone) -> Result<Self, Problem> {
        let with_scale = |wanted: bool| all.clone().find(|one| one.first_frame.scale.is_some() == wanted);
        if let Some((unscaled, _)) = with_scale(false).zip(with_scale(true)) {
            let cause = "it has no scale and others have one, so the samples are not compared";
            return Err(Problem::file(
                Code::NotCompared,
                &unscaled.first_frame.sample.path,
                cause,
                "Give each a scale",
            ));
        }
        let sets = by_name(all, |one| &one.first_frame.sample.details.group)
            .into_iter()
            .filter_map(|members| Set::new(members).transpose());
        Ok(Self(sets.collect::<Result<_, _>>()?))
    }

    /// Returns the place of the set that the others are held against: the one of this name, or else the first.
    pub fn reference(&self, name: Option<&str>) -> usize {
        self.0.iter().position(|set| Some(set.name.as_str()) == name).unwrap_or(0)
    }
}
