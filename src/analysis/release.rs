//! Air release: how the gas decays over time. The field names are the JSON's keys, and a promise.

use serde::Serialize;

use crate::model::Level;

const LEAST_FRAMES: usize = 3;
/// Of the gas, from the first frame to the last. A smaller loss is no decay worth a half-life.
const LEAST_LOSS: f64 = 0.1;
/// With less of the variance explained, the curve is not a decay at all.
const LEAST_FIT: f64 = 0.3;

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Release {
    pub time_zero_s: f64,
    /// Of the exponential that fits best. `None` if the gas does not fall.
    pub half_life_s: Option<f64>,
    /// The share of the gas's variance that this exponential explains.
    pub r_squared: Option<f64>,
    /// Whether the recording is shorter than the half-life.
    pub is_extrapolated: bool,
    pub level: Level,
    pub outcome: Outcome,
    /// From time zero.
    pub time_to_level_s: Option<f64>,
    /// The last frame's time, from time zero.
    pub observed_s: f64,
    /// In the gas's own unit.
    #[serde(skip)]
    pub level_amount: Option<f64>,
    /// A time from the first frame, and the fitted gas then.
    #[serde(skip)]
    anchor: [f64; 2],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    Reached,
    NeverReached,
    BelowFromTheStart,
    /// The level is in vol-%, which needs a scale and a depth.
    NoGasFraction,
}

impl Release {
    /// `gas` holds each frame's time and gas: its fraction if `is_fraction`, or else any measure of its volume.
    pub fn of(gas: &[[f64; 2]], is_fraction: bool, time_zero: f64, level: Option<Level>) -> Option<Self> {
        let gas = &gas[gas.partition_point(|&[time, _]| time < time_zero)..];
        let (&[start, _], &[end, _]) = gas.first().zip(gas.last()).filter(|_| gas.len() >= LEAST_FRAMES)?;
        let level = level.unwrap_or(if is_fraction { Level::VolPercent(0.2) } else { Level::PercentOfStart(10.0) });
        let falling = never_rising(gas);
        let level_amount = match level {
            Level::VolPercent(percent) => is_fraction.then_some(percent / 100.0),
            Level::PercentOfStart(percent) => Some(falling[0] * percent / 100.0),
        };
        let (outcome, time) =
            match level_amount.map(|amount| (amount, falling.partition_point(|&value| value > amount))) {
                None => (Outcome::NoGasFraction, None),
                Some((_, 0)) => (Outcome::BelowFromTheStart, None),
                Some((_, below)) if below == gas.len() => (Outcome::NeverReached, None),
                Some((amount, below)) => {
                    let part = (falling[below - 1] - amount) / (falling[below - 1] - falling[below]);
                    (Outcome::Reached, Some(gas[below - 1][0] + part * (gas[below][0] - gas[below - 1][0]) - time_zero))
                }
            };
        let decay = Decay::fit(gas).filter(|decay| decay.r_squared >= LEAST_FIT);
        let half_life_s = decay.as_ref().map(|decay| std::f64::consts::LN_2 / decay.rate);
        Some(Self {
            time_zero_s: time_zero,
            half_life_s,
            r_squared: decay.as_ref().map(|decay| decay.r_squared),
            is_extrapolated: half_life_s > Some(end - start),
            level,
            outcome,
            time_to_level_s: time,
            observed_s: end - time_zero,
            level_amount,
            anchor: [start, decay.map_or(0.0, |decay| decay.start)],
        })
    }

    /// The fitted gas at a time from the first frame.
    pub fn fitted(&self, time: f64) -> Option<f64> {
        let [start, gas] = self.anchor;
        self.half_life_s.filter(|_| time >= start).map(|half_life| gas * ((start - time) / half_life).exp2())
    }
}

struct Decay {
    start: f64,
    /// Per second.
    rate: f64,
    r_squared: f64,
}

impl Decay {
    /// The exponential with the gas's own sum and mean time. That is the best fit where the scatter is a count's,
    /// and unlike a line through the logarithms it takes frames with no gas in its stride.
    fn fit(gas: &[[f64; 2]]) -> Option<Self> {
        let (first, span) = (gas[0][0], gas[gas.len() - 1][0] - gas[0][0]);
        let sums = |amount: &dyn Fn(f64, f64) -> f64| {
            let terms = gas.iter().map(|&[time, gas]| (time - first, amount(time - first, gas)));
            terms.fold([0.0; 2], |[sum, moment], (time, amount)| [sum + amount, moment + amount * time])
        };
        let [total, moment] = sums(&|_, gas| gas);
        let falls_faster = |rate: f64| {
            let [sum, own_moment] = sums(&|time, _| (-rate * time).exp());
            moment / total < own_moment / sum
        };
        let mut rates = [-(1.0 - LEAST_LOSS).ln() / span, 1e7 / span];
        falls_faster(rates[0]).then_some(())?;
        for _ in 0..40 {
            let middle = (rates[0] * rates[1]).sqrt();
            rates[usize::from(!falls_faster(middle))] = middle;
        }
        let (rate, mean) = (rates[0], total / gas.len() as f64);
        let start = total / sums(&|time, _| (-rate * time).exp())[0];
        let misfit = sums(&|time, gas| (gas - start * (-rate * time).exp()).powi(2))[0];
        // With all the gas in the first frame, any rate that is high enough fits.
        (moment > 0.0).then(|| Self { start, rate, r_squared: 1.0 - misfit / sums(&|_, gas| (gas - mean).powi(2))[0] })
    }
}

/// The closest curve that never rises, so that one chance dip does not count as reaching the level.
fn never_rising(gas: &[[f64; 2]]) -> Vec<f64> {
    let mut runs: Vec<(f64, usize)> = Vec::new();
    for &[_, amount] in gas {
        let (mut sum, mut length) = (amount, 1);
        while let Some(earlier) = runs.pop_if(|earlier| earlier.0 / (earlier.1 as f64) < sum / length as f64) {
            (sum, length) = (sum + earlier.0, length + earlier.1);
        }
        runs.push((sum, length));
    }
    runs.into_iter().flat_map(|(sum, length)| std::iter::repeat_n(sum / length as f64, length)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn series(gas: impl Fn(f64) -> f64) -> Vec<[f64; 2]> {
        (0..100).map(f64::from).map(|time| [time, gas(time)]).collect()
    }

    #[test]
    fn an_exponential_gives_its_half_life_and_its_time_from_time_zero() {
        let gas = series(|time| 0.016 * (-(time - 10.0).max(0.0) / 12.0).exp2());
        let release = Release::of(&gas, true, 10.0, None).unwrap();
        assert!((release.half_life_s.unwrap() - 12.0).abs() < 1e-6 && release.r_squared > Some(0.999_999));
        assert!((release.time_to_level_s.unwrap() - 36.0).abs() < 1e-6);
        assert!((release.fitted(22.0).unwrap() - 0.008).abs() < 1e-9);
    }

    #[test]
    fn a_level_that_is_not_reached_says_why_and_a_dip_does_not_reach_it() {
        let outcome = |gas: fn(f64) -> f64, is_fraction| {
            let release = Release::of(&series(gas), is_fraction, 0.0, Some(Level::VolPercent(0.2))).unwrap();
            (release.outcome, release.time_to_level_s, release.half_life_s.is_some())
        };
        assert_eq!(outcome(|time| if time == 50.0 { 0.0 } else { 0.01 }, true), (Outcome::NeverReached, None, false));
        assert_eq!(outcome(|time| 0.01 - 5e-5 * time, true), (Outcome::NeverReached, None, true));
        assert_eq!(outcome(|_| 0.0, true), (Outcome::BelowFromTheStart, None, false));
        assert_eq!(outcome(|time| time, false), (Outcome::NoGasFraction, None, false));
    }
}
