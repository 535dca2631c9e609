//! An oil's figures and verdicts from those of its replicates, and what more it would take to settle a close verdict.

use super::{Estimate, Lack, LimitResult, PassFail, ScaleQuality, Scatter};
use crate::model::Criterion;

/// Nobody takes more photos than this to settle a verdict.
pub const MAX_MORE_PHOTOS: usize = 1000;

/// What it would take for a limit's interval to leave its bound, if the mean and the scatter stayed as they are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MoreNeeded {
    /// The photos are those of the further replicates. With none of these, they are more of the only replicate.
    Photos {
        photos: usize,
        replicates: usize,
    },
    /// The value lies within the calibration's uncertainty of the bound.
    BetterCalibration,
    TooMany,
}

/// Returns the mean of the replicates with Student's t interval. The scale errs alike in all of them, so its share is added.
/// With no scatter to go by, the interval is that of `lone`.
pub fn mean_of_replicates(scatter: Scatter, scale_share: f64, lone: impl FnOnce() -> Option<Estimate>) -> Estimate {
    match scatter.estimate() {
        Estimate { value, interval: Some([low, high]) } => {
            Estimate { value, interval: Some([low.max(0.0), high]) }.widened(scale_share)
        }
        Estimate { value, interval: None } => Estimate { value, interval: lone().and_then(|own| own.interval) },
    }
}

/// Judges the mean of the replicates. It is not judged if any of them is not.
pub fn judge_replicates(limit: Criterion, replicates: &[LimitResult], scale_quality: ScaleQuality) -> LimitResult {
    let Some(first) = replicates.first() else { return LimitResult::new(limit, Err(Lack::Replicate)) };
    if let Some(lack) = replicates.iter().find_map(|one| one.lacks) {
        return LimitResult::new(limit, Err(lack));
    }
    let values = replicates.iter().map(|one| Some(one.measured?.value)).collect::<Option<Vec<_>>>();
    match values.and_then(|values| Scatter::new(values.into_iter())) {
        Some(scatter) => {
            let mean = mean_of_replicates(scatter, scale_quality.uncertainty_of(limit.statistic), || first.measured);
            LimitResult::new(limit, Ok(mean.capped(limit.statistic.maximum())))
        }
        // A recording that outlasted the limit has a verdict and no time, so there is no mean.
        None if replicates.iter().all(|one| one.verdict == first.verdict) => {
            LimitResult { measured: None, straddles: false, ..*first }
        }
        None => LimitResult::new(limit, Err(Lack::Decay)),
    }
}

/// Returns what would settle the oil's result, or `None` if it is not borderline. The oil has so many `photos` in all.
pub fn more_needed(
    oil: &LimitResult,
    replicates: &[LimitResult],
    photos: usize,
    scale_quality: ScaleQuality,
) -> Option<MoreNeeded> {
    let Estimate { value, interval } = oil.measured.filter(|_| oil.straddles && oil.verdict != PassFail::NotJudged)?;
    let (bound, of_scale) = (oil.limit.bound.value(), scale_quality.uncertainty_of(oil.limit.statistic) * value);
    if of_scale > 0.0 && (value - bound).abs() <= of_scale {
        return Some(MoreNeeded::BetterCalibration);
    }
    let without_scale = |margin: f64| (margin * margin - of_scale * of_scale).max(0.0).sqrt();
    let room = without_scale(value - bound);
    let scatter = Scatter::new(replicates.iter().filter_map(|one| Some(one.measured?.value)))?;
    let needed = if scatter.estimate().interval.is_some() {
        let each = photos.div_ceil(replicates.len());
        let is_enough =
            |more: &usize| scatter.margin_with(replicates.len() + more).is_some_and(|margin| margin <= room);
        (1..=MAX_MORE_PHOTOS / each.max(1))
            .find(is_enough)
            .map(|more| MoreNeeded::Photos { photos: more * each, replicates: more })
    } else {
        // A sampling interval narrows with the root of the number of photos.
        let margin = without_scale(interval?[usize::from(bound > value)] - value);
        let more = (photos as f64 * ((margin / room).powi(2) - 1.0)).ceil().max(1.0);
        (more <= MAX_MORE_PHOTOS as f64).then_some(MoreNeeded::Photos { photos: more as usize, replicates: 0 })
    };
    Some(needed.unwrap_or(MoreNeeded::TooMany))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn judged(values: &[f64], bound: f64, uncertainty: f64) -> (LimitResult, Option<MoreNeeded>) {
        let limit: Criterion = format!("d32 <= {bound} um").parse().unwrap();
        let own =
            |&value: &f64| LimitResult::new(limit, Ok(Estimate { value, interval: Some([value - 4.0, value + 4.0]) }));
        let (replicates, quality) =
            (Vec::from_iter(values.iter().map(own)), ScaleQuality { uncertainty, has_expired: false });
        let oil = judge_replicates(limit, &replicates, quality);
        (oil, more_needed(&oil, &replicates, 4 * values.len(), quality))
    }

    #[test]
    fn the_mean_is_judged_with_student_s_interval_and_the_scale_s() {
        // With two degrees of freedom t is 4.303, so the margin is 4.303 × 2 / √3.
        let (oil, more) = judged(&[98.0, 100.0, 102.0], 106.0, 0.0);
        assert!((oil.measured.unwrap().interval.unwrap()[1] - 104.968).abs() < 1e-3);
        assert_eq!((oil.verdict, oil.straddles, more), (PassFail::Pass, false, None));
        let (oil, _) = judged(&[98.0, 100.0, 102.0], 106.0, 0.04);
        assert!(
            (oil.measured.unwrap().interval.unwrap()[1] - 100.0 - 4.968_f64.hypot(4.0)).abs() < 1e-3 && oil.straddles
        );
    }

    #[test]
    fn a_borderline_verdict_says_what_would_settle_it() {
        // Six replicates give a margin of 2.10, and seven of 1.85.
        assert_eq!(judged(&[98.0, 100.0, 102.0], 102.0, 0.0).1, Some(MoreNeeded::Photos { photos: 16, replicates: 4 }));
        assert_eq!(judged(&[100.0], 102.0, 0.0).1, Some(MoreNeeded::Photos { photos: 12, replicates: 0 }));
        assert_eq!(judged(&[98.0, 100.0, 102.0], 100.01, 0.0).1, Some(MoreNeeded::TooMany));
        assert_eq!(judged(&[98.0, 100.0, 102.0], 100.5, 0.01).1, Some(MoreNeeded::BetterCalibration));
    }

    #[test]
    fn the_interval_holds_the_true_mean_nineteen_times_in_twenty() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut normal = || 100.0 + (0..12).map(|_| random.f64() - 0.5).sum::<f64>();
        let held = (0..1000).filter(|_| {
            let mean = mean_of_replicates(Scatter::new((0..3).map(|_| normal())).unwrap(), 0.0, || None);
            mean.interval.is_some_and(|[low, high]| low < 100.0 && 100.0 < high)
        });
        assert!((930..=970).contains(&held.count()));
    }
}
