//! Any statistic with its 95% interval. Those that the summary has no interval for get an approximate one here.

use serde::Serialize;

use super::distribution::Size;
use super::intervals::{count_interval, mean_interval};
use super::{Basis, Summary};

const Z: f64 = 1.959_964;

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Estimate {
    pub value: f64,
    pub interval: Option<[f64; 2]>,
}

impl Estimate {
    pub fn bare(value: f64) -> Self {
        Self { value, interval: None }
    }

    pub fn times(self, factor: f64) -> Self {
        Self { value: factor * self.value, interval: self.interval.map(|ends| ends.map(|end| factor * end)) }
    }
}

impl Summary {
    pub fn d32_estimate(&self) -> Option<Estimate> {
        Some(Estimate { value: self.d32?, interval: self.d32_interval })
    }

    /// Of so many of its bubbles, in a picture or a frame.
    pub(super) fn count_estimate(&self, count: usize) -> Estimate {
        let independent = count as f64 / self.repeats;
        Estimate { value: independent, interval: Some(count_interval(independent)) }
            .times(self.repeats / self.frames as f64)
    }

    /// D[power + 1, power].
    pub(super) fn mean_estimate(&self, power: usize) -> Option<Estimate> {
        let value = self.sizes.mean(power + 1, power)?;
        let widened = |end: f64| (value + (end - value) * self.repeats.sqrt()).max(0.0);
        Some(Estimate { value, interval: mean_interval(&self.sizes, power).map(|ends| ends.map(widened)) })
    }

    /// How many equal and independent bubbles would make the sum of this power of the diameter as certain.
    fn effective_count(&self, power: i32) -> f64 {
        let squares: f64 = self.sizes.all().iter().map(|size| size.moment(power).powi(2)).sum();
        self.sizes.moment(power as usize).powi(2) / squares.max(f64::MIN_POSITIVE) / self.repeats
    }

    /// For a `value` that is in proportion to the sum of this power of the diameter.
    pub(super) fn total_estimate(&self, value: f64, power: i32) -> Estimate {
        let count = self.effective_count(power);
        Estimate { value, interval: (count > 0.0).then(|| count_interval(count).map(|end| end / count * value)) }
    }

    /// The variance of the share of those bubbles that are members.
    fn share_variance(&self, basis: Basis, share: f64, is_member: impl Fn(&Size) -> bool) -> f64 {
        let pulls = self.sizes.all().iter().map(|size| size.amount(basis) * (f64::from(is_member(size)) - share));
        self.repeats * pulls.map(|pull| (pull / self.sizes.total(basis)).powi(2)).sum::<f64>()
    }

    /// Woodruff's interval: that of the share below the percentile, read back as diameters.
    pub(super) fn percentile_estimate(&self, basis: Basis, share: f64) -> Option<Estimate> {
        let value = self.sizes.percentiles(basis, [share])[0]?;
        let margin = Z * self.share_variance(basis, share, |size| size.diameter < value).sqrt();
        let [low, high] = self.sizes.percentiles(basis, [share - margin, share + margin]);
        // Past the last bubble, the sample says nothing of where the percentile ends.
        let is_bounded = share - margin > 0.0 && share + margin < 1.0;
        Some(Estimate { value, interval: low.zip(high).filter(|_| is_bounded).map(Into::into) })
    }

    /// Wilson's interval, for as many equal bubbles as would give the share its variance.
    pub(super) fn share_estimate(&self, basis: Basis, [from, below]: [f64; 2]) -> Option<Estimate> {
        self.sizes.all().first()?;
        let value = self.sizes.share(self.sizes.between(from, below), basis).min(1.0);
        let variance = self.share_variance(basis, value, |size| (from..below).contains(&size.diameter));
        let power = if basis == Basis::Volume { 3 } else { 0 };
        let count = if variance > 1e-20 { value * (1.0 - value) / variance } else { self.effective_count(power) };
        let (centre, margin) = (value + Z * Z / (2.0 * count), Z * (variance + (Z / (2.0 * count)).powi(2)).sqrt());
        Some(Estimate {
            value,
            interval: Some([centre - margin, centre + margin].map(|end| (end / (1.0 + Z * Z / count)).clamp(0.0, 1.0))),
        })
    }
}
