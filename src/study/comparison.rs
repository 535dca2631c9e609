//! Samples side by side. Those of one group are replicates, and stand as one set.

use std::collections::HashMap;

use super::{Findings, Sample, Study};
use crate::analysis::{Estimate, Known, Scatter, Summary};
use crate::model::Problem;

pub struct Set {
    pub name: String,
    pub samples: usize,
    pub pooled: Summary,
    /// Among its samples.
    pub count: Option<Scatter>,
    pub d32: Option<Scatter>,
    pub dv50: Option<Scatter>,
    pub gas_fraction: Option<Scatter>,
}

impl Set {
    fn of(name: String, members: &[&Findings]) -> Option<Self> {
        let scatter = |value: fn(&Summary) -> Option<f64>| {
            Scatter::of(members.iter().filter_map(|one| value(one.summary.as_ref()?)))
        };
        let pooled = match members {
            [only] => only.summary.clone(),
            _ => Findings::pooled(members.iter().copied()).ok()?,
        };
        Some(Self {
            name,
            samples: members.len(),
            pooled: pooled?,
            count: scatter(|summary| Some(summary.mean_count())),
            d32: scatter(|summary| summary.d32),
            dv50: scatter(|summary| summary.dv50),
            gas_fraction: scatter(|summary| summary.gas_fraction),
        })
    }

    fn known_d32(&self) -> Option<Known> {
        let replicated = self.d32.filter(|scatter| scatter.sd.is_some()).map(Known::FromReplicates);
        replicated.or(self.pooled.d32_estimate().map(Known::FromOne))
    }

    pub fn d32_difference(&self, reference: &Self) -> Option<Estimate> {
        Some(self.known_d32()?.minus(reference.known_d32()?))
    }
}

/// Its sets are in the order of their first samples.
pub struct Comparison(pub Vec<Set>);

impl Comparison {
    pub fn of<'a>(all: impl Iterator<Item = &'a Findings> + Clone) -> Result<Self, Problem> {
        let with_scale = |wanted: bool| all.clone().find(|one| one.cover.scale.is_some() == wanted);
        if let Some((unscaled, _)) = with_scale(false).zip(with_scale(true)) {
            let cause = "it has no scale and others have one, so the samples are not compared";
            return Err(Problem::file(&unscaled.cover.sample.path, cause, "Give each a scale"));
        }
        let (mut sets, mut places) = (Vec::<(String, Vec<_>)>::new(), HashMap::new());
        for findings in all {
            let (sample, group) = (&findings.cover.sample, findings.cover.sample.details.group.trim());
            let place = if group.is_empty() { sets.len() } else { *places.entry(group).or_insert(sets.len()) };
            match sets.get_mut(place) {
                Some((_, members)) => members.push(findings),
                None => sets.push((if group.is_empty() { sample.name() } else { group.to_owned() }, vec![findings])),
            }
        }
        Ok(Self(sets.into_iter().filter_map(|(name, members)| Set::of(name, &members)).collect()))
    }

    /// The place of the set that the others are held against: the one of this name, or else the first.
    pub fn reference(&self, name: Option<&str>) -> usize {
        self.0.iter().position(|set| Some(set.name.as_str()) == name).unwrap_or(0)
    }
}

/// How to tell replicates from their files.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Grouping {
    /// `A-1.png` and `A-2.png` are of the group `A`.
    Name,
    Folder,
    None,
}

impl Grouping {
    pub fn group_of(self, sample: &Sample) -> String {
        let path = super::absolute(&sample.path);
        match self {
            Self::Name => {
                let stem = path.file_stem().unwrap_or_default().to_string_lossy();
                let name = Some(sample.details.name.trim()).filter(|name| !name.is_empty()).unwrap_or(&stem);
                let unnumbered = name.trim_end_matches(')').trim_end_matches(char::is_numeric);
                unnumbered.trim_end_matches([' ', '-', '_', '.', '(', '#']).to_owned()
            }
            Self::Folder => {
                path.parent().and_then(|folder| folder.file_name()).unwrap_or_default().to_string_lossy().into()
            }
            Self::None => String::new(),
        }
    }

    pub fn apply(self, study: &mut Study) {
        study.samples_mut().for_each(|sample| sample.details.group = self.group_of(sample));
    }
}
