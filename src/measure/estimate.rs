//! Any of a summary's statistics with its 95% interval.

use serde::Serialize;

use super::intervals::count_interval;
use super::replicates::Scatter;
use super::{Basis, Summary};

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Estimate {
    pub value: f64,
    pub interval: Option<[f64; 2]>,
}

impl Estimate {
    pub fn bare(value: f64) -> Self {
        Self { value, interval: None }
    }

    /// Adds an independent error to the interval, in quadrature. It is a share of the value.
    pub fn widened(self, share: f64) -> Self {
        let Some([low, high]) = self.interval.filter(|_| share > 0.0) else { return self };
        let [below, above] = [low, high].map(|end| (end - self.value).hypot(share * self.value));
        Self { interval: Some([(self.value - below).max(0.0), self.value + above]), ..self }
    }

    /// Ends the interval at the largest value that is possible. It still holds the estimate.
    pub fn capped(self, maximum: f64) -> Self {
        Self { interval: self.interval.map(|[low, high]| [low, high.min(maximum.max(self.value))]), ..self }
    }

    pub fn times(self, factor: f64) -> Self {
        Self { value: factor * self.value, interval: self.interval.map(|ends| ends.map(|end| factor * end)) }
    }
}

impl Summary {
    /// Estimates the mean diameter of beads of one size. No rare large one can be hiding, so Student's interval holds.
    pub fn mean_of_uniform(&self) -> Estimate {
        let diameters = self.sizes.all().iter().flat_map(|size| std::iter::repeat_n(size.diameter, size.count));
        Scatter::new(diameters).map_or(Estimate::bare(0.0), Scatter::estimate)
    }

    /// Estimates the count per picture or frame, from `count` of the summary's bubbles.
    pub(super) fn count_estimate(&self, count: usize) -> Estimate {
        let design_effect = self.sampling.design_effect.by_number;
        let independent = count as f64 / design_effect;
        Estimate { value: independent, interval: Some(count_interval(independent)) }
            .times(design_effect / self.frames as f64)
    }

    /// Estimates the mean diameter D[power + 1, power].
    pub(super) fn mean_estimate(&self, power: usize) -> Option<Estimate> {
        let value = self.sizes.mean(power + 1, power)?;
        Some(Estimate { value, interval: self.sampling.mean_interval(value, power as i32) })
    }

    /// Adds the interval to a `value` that is in proportion to the sum of this power of the diameter.
    pub(super) fn total_estimate(&self, value: f64, power: i32) -> Estimate {
        Estimate { value, interval: self.sampling.total_interval(value, power) }
    }

    pub(super) fn percentile_estimate(&self, basis: Basis, share: f64) -> Option<Estimate> {
        let value = self.sizes.percentiles(basis, [share])[0]?;
        Some(Estimate { value, interval: self.sampling.percentile_interval(value, share, basis.power()) })
    }

    pub(super) fn share_estimate(&self, basis: Basis, [from, below]: [f64; 2]) -> Option<Estimate> {
        self.sizes.all().first()?;
        let value = self.sizes.share(self.sizes.between(from, below), basis).min(1.0);
        Some(Estimate { value, interval: self.sampling.share_interval(value, [from, below], basis.power()) })
    }
}
