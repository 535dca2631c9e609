//! A replicate: the photos of one filling of the cell, pooled.

use std::borrow::Cow;
use std::collections::HashMap;

use super::pool::{Unpooled, pool};
use crate::measure::{self, Estimate, Evidence, LimitResult, ScaleQuality, Scatter, Summary};
use crate::model::{Criterion, Statistic};
use crate::pipeline::SampleResult;
use crate::store::Sample;

pub(super) struct Replicate<'a> {
    pub members: Vec<&'a SampleResult>,
    pub summary: Cow<'a, Summary>,
}

/// Sorts items by a name, in the order of their first appearance. Each item with no name stands alone.
pub(super) fn by_name<T>(items: impl IntoIterator<Item = T>, name: impl Fn(&T) -> &str) -> Vec<Vec<T>> {
    let (mut sets, mut places) = (Vec::<Vec<T>>::new(), HashMap::new());
    for item in items {
        let place = match name(&item).trim() {
            "" => sets.len(),
            name => *places.entry(name.to_owned()).or_insert(sets.len()),
        };
        match sets.get_mut(place) {
            Some(set) => set.push(item),
            None => sets.push(vec![item]),
        }
    }
    sets
}

pub(super) fn replicate_name(sample: &Sample) -> String {
    Some(sample.details.replicate.trim()).filter(|name| !name.is_empty()).map_or_else(|| sample.name(), String::from)
}

impl<'a> Replicate<'a> {
    /// Pools the samples, or returns `None` if there are none.
    pub fn new(members: Vec<&'a SampleResult>) -> Result<Option<Self>, Unpooled> {
        let summary = match members[..] {
            [only] => only.summary.as_ref().map(Cow::Borrowed),
            _ => pool(members.iter().copied())?.map(Cow::Owned),
        };
        Ok(summary.map(|summary| Self { members, summary }))
    }

    pub fn evidence(&self) -> Evidence<'_> {
        Evidence {
            summary: &self.summary,
            um_per_px: self.members.first().and_then(|first| first.first_frame.um_per_px()),
            release: self.members.first().and_then(|first| first.release.as_ref()),
            is_whole: self.members.iter().all(|one| one.is_whole),
        }
    }

    /// Returns each clip's evidence. Times cannot be pooled, so a replicate of several clips has their mean.
    fn of_each_clip(&self) -> impl Iterator<Item = Evidence<'_>> {
        self.members.iter().map(|one| Evidence { release: one.release.as_ref(), ..self.evidence() })
    }

    pub fn value(&self, statistic: Statistic) -> Option<f64> {
        if !statistic.is_a_time() {
            return self.evidence().value(statistic);
        }
        let times = self.of_each_clip().map(|clip| clip.value(statistic)).collect::<Option<Vec<_>>>()?;
        Some(Scatter::new(times.into_iter())?.mean)
    }

    pub fn estimate(&self, statistic: Statistic) -> Option<Estimate> {
        self.evidence().estimate(statistic).filter(|_| !statistic.is_a_time() || self.members.len() == 1)
    }

    pub fn judge(&self, limit: Criterion) -> LimitResult {
        if !limit.statistic.is_a_time() {
            return self.evidence().judge_one(limit);
        }
        let clips: Vec<_> = self.of_each_clip().map(|clip| clip.judge_one(limit)).collect();
        measure::judge_replicates(limit, &clips, ScaleQuality::default())
    }
}
