//! The scatter among replicates, and the difference between two sets of samples.

use statrs::distribution::{ContinuousCDF, StudentsT};

use super::Estimate;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Scatter {
    pub mean: f64,
    /// The standard deviation, or `None` with fewer than two values.
    pub sd: Option<f64>,
    count: f64,
}

impl Scatter {
    pub fn new(values: impl Iterator<Item = f64>) -> Option<Self> {
        let values: Vec<_> = values.collect();
        let count = values.len() as f64;
        let mean = values.iter().sum::<f64>() / count;
        let squares: f64 = values.iter().map(|value| (value - mean).powi(2)).sum();
        (count > 0.0).then(|| Self { mean, sd: (count > 1.0).then(|| (squares / (count - 1.0)).sqrt()), count })
    }

    /// Returns the mean with Student's t interval.
    pub fn estimate(self) -> Estimate {
        student(self.mean, self.uncertainty())
    }

    /// Returns the half-width that this interval would have with so many replicates of the same scatter.
    pub(super) fn margin_with(self, count: usize) -> Option<f64> {
        Some(Self { count: count as f64, ..self }.estimate().interval?[1] - self.mean)
    }

    /// Returns the mean's variance, and its degrees of freedom.
    fn uncertainty(self) -> Option<[f64; 2]> {
        Some([self.sd?.powi(2) / self.count, self.count - 1.0])
    }
}

/// What is known of a set's statistic.
#[derive(Clone, Copy, Debug)]
pub enum Known {
    /// The replicates' scatter also covers what differs from one filling or photo to the next.
    FromReplicates(Scatter),
    FromOne(Estimate),
}

impl Known {
    fn estimate(self) -> Estimate {
        match self {
            Self::FromOne(estimate) => estimate,
            Self::FromReplicates(scatter) => scatter.estimate(),
        }
    }

    /// Returns the difference, with Welch's interval between replicates, or else Zou and Donner's MOVER, which keeps the skew.
    pub fn minus(self, other: Self) -> Estimate {
        let (own_estimate, other_estimate) = (self.estimate(), other.estimate());
        let value = own_estimate.value - other_estimate.value;
        if let (Self::FromReplicates(own), Self::FromReplicates(other)) = (self, other) {
            let joined = |([a, a_freedom], [b, b_freedom]): ([f64; 2], [f64; 2])| {
                [a + b, (a + b).powi(2) / (a * a / a_freedom + b * b / b_freedom)]
            };
            return student(value, own.uncertainty().zip(other.uncertainty()).map(joined));
        }
        let margins = |estimate: Estimate| Some(estimate.interval?.map(|end| end - estimate.value));
        let both = margins(own_estimate).zip(margins(other_estimate));
        Estimate {
            value,
            interval: both.map(|(own, other)| [value - own[0].hypot(other[1]), value + own[1].hypot(other[0])]),
        }
    }
}

/// Adds Student's t interval to a value. Replicates that are all the same are copies, and give no interval.
fn student(value: f64, uncertainty: Option<[f64; 2]>) -> Estimate {
    let margin = uncertainty.filter(|&[variance, _]| variance > 0.0).and_then(|[variance, freedom]| {
        Some(StudentsT::new(0.0, 1.0, freedom).ok()?.inverse_cdf(0.975) * variance.sqrt())
    });
    Estimate { value, interval: margin.map(|margin| [value - margin, value + margin]) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn differences_have_the_intervals_of_the_tables() {
        let group = |values: [f64; 3]| Known::FromReplicates(Scatter::new(values.into_iter()).unwrap());
        // Four degrees of freedom, where Student's t is 2.776.
        let [low, high] = group([20.0, 22.0, 24.0]).minus(group([10.0, 12.0, 14.0])).interval.unwrap();
        assert!((low - 5.466).abs() < 1e-3 && (high - 14.534).abs() < 1e-3, "{low} to {high}");
        let one = |value, interval| Known::FromOne(Estimate { value, interval: Some(interval) });
        assert_eq!(one(50.0, [47.0, 62.0]).minus(one(30.0, [25.0, 34.0])).interval, Some([15.0, 33.0]));
    }
}
