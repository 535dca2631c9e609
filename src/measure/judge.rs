//! Holds a sample against the recipe's pass/fail limits. The field names are the JSON's keys, and a promise.

use serde::Serialize;

use super::{Basis, Estimate, Release, ReleaseOutcome, Summary};
use crate::model::{Bound, Code, Criterion, Defect, Length, Statistic, UmPerPx};

/// The verdict on a limit. A sample takes the worst verdict among its limits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum PassFail {
    Pass,
    NotJudged,
    Fail,
}

/// Why a figure is missing, or a limit was not judged.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Lack {
    Scale,
    Depth,
    /// Even the largest bubbles fade before they reach a wall.
    DepthSeen,
    /// The bubbles do not lie in the cell as those did from which its depth was learned.
    Optics,
    /// The result comes to more gas than the cell holds.
    Room,
    Bubbles,
    Decay,
    /// The fitted half-life and the measured halving time lie on different sides of the limit.
    Exponential,
    /// A part of the sample was not measured.
    Whole,
    /// A replicate of the oil is broken or missing.
    Replicate,
    /// The calibration had expired when the picture was measured.
    Calibration,
    #[serde(untagged)]
    Defect(Defect),
}

impl Lack {
    pub fn code(self) -> Code {
        match self {
            Self::Scale => Code::NeedsScale,
            Self::Depth => Code::NeedsDepth,
            Self::DepthSeen => Code::NeedsAperture,
            Self::Optics => Code::RigMismatch,
            Self::Room => Code::TooMuchGas,
            Self::Bubbles => Code::NoBubbles,
            Self::Decay => Code::NoDecay,
            Self::Exponential => Code::NotExponential,
            Self::Whole => Code::NotWhole,
            Self::Replicate => Code::IncompleteOil,
            Self::Calibration => Code::CalibrationExpired,
            Self::Defect(defect) => defect.code(),
        }
    }

    /// Returns the cause as a clause, and its remedy.
    pub fn explain(self) -> [&'static str; 2] {
        match self {
            Self::Scale => ["it needs a scale", "Set the scale"],
            Self::Depth => ["it needs a scale and a depth", "Set both"],
            Self::DepthSeen => [
                "the depth of field cannot be found from the pictures",
                "Give the lens's aperture or a calibration of the blur, unless more pictures can be measured together",
            ],
            Self::Optics => [
                "the bubbles' blur does not fit what was learned of the rig",
                "Check any aperture or calibration that you stated, and measure the pictures of a changed rig apart. Or stir the oil",
            ],
            Self::Room => [
                "the result is more gas than the cell can hold",
                "Check the scale, the depth, and any aperture or calibration",
            ],
            Self::Bubbles => ["there are no bubbles", "Check the picture and the thresholds"],
            Self::Decay => ["no such time was measured", "Analyse a timed clip that is long enough"],
            Self::Exponential => [
                "the gas does not fall as an exponential, and halves at another time",
                "Set the limit on the halving time (halving_time)",
            ],
            Self::Whole => {
                ["a part of the sample was not measured", "Fix what its warnings describe, or choose undamaged frames"]
            }
            Self::Replicate => ["a replicate is incomplete or missing", "Take its photos again"],
            Self::Calibration => ["the calibration had expired", "Calibrate again"],
            Self::Defect(defect) => defect.explain(),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct LimitResult {
    pub limit: Criterion,
    pub verdict: PassFail,
    /// The measured value, in the unit of the limit's bound.
    pub measured: Option<Estimate>,
    /// Whether the interval reaches across the bound, so that a like sample might get the other verdict.
    pub straddles: bool,
    pub lacks: Option<Lack>,
}

impl LimitResult {
    pub fn new(limit: Criterion, measured: Result<Estimate, Lack>) -> Self {
        let bound = limit.bound.value();
        let verdict = match measured {
            // Rounding must not fail a value that equals its bound.
            Ok(Estimate { value, .. })
                if (value - bound).abs() <= 1e-9 * bound || (value < bound) == limit.is_maximum =>
            {
                PassFail::Pass
            }
            Ok(_) => PassFail::Fail,
            Err(_) => PassFail::NotJudged,
        };
        let interval = measured.ok().and_then(|measured| measured.interval);
        let straddles = interval.is_some_and(|[low, high]| low < bound && bound < high);
        Self { limit, verdict, measured: measured.ok(), straddles, lacks: measured.err() }
    }

    pub fn verdict(&self) -> SampleVerdict {
        SampleVerdict { pass_fail: self.verdict, is_close: self.straddles }
    }
}

/// All that a limit can be about.
#[derive(Clone, Copy)]
pub struct Evidence<'a> {
    pub summary: &'a Summary,
    pub um_per_px: Option<UmPerPx>,
    pub release: Option<&'a Release>,
    /// Whether all of the sample was read, was usable and was analysed.
    pub is_whole: bool,
}

impl Evidence<'_> {
    pub fn judge(self, limits: &[Criterion]) -> Vec<LimitResult> {
        limits.iter().map(|&limit| self.judge_one(limit)).collect()
    }

    pub fn judge_one(self, limit: Criterion) -> LimitResult {
        let result = LimitResult::new(limit, self.check(&limit).and_then(|()| self.measure(&limit)));
        if result.lacks == Some(Lack::Decay) && self.outlasts(&limit) {
            let verdict = if limit.is_maximum { PassFail::Fail } else { PassFail::Pass };
            return LimitResult { verdict, lacks: None, ..result };
        }
        result
    }

    /// Returns a statistic that needs no size class, in [its unit](Statistic::unit). It is much quicker than [`Self::estimate`].
    pub fn value(self, statistic: Statistic) -> Option<f64> {
        let summary = self.summary;
        match statistic {
            Statistic::Count => Some(summary.mean_count()),
            Statistic::CountPerMm2 => summary.count_per_mm2,
            Statistic::MeanDiameter => summary.mean_diameter,
            Statistic::D32 => summary.d32,
            Statistic::D43 => summary.d43,
            Statistic::Dn10 => summary.dn10,
            Statistic::Dn50 => summary.dn50,
            Statistic::Dn90 => summary.dn90,
            Statistic::Dv10 => summary.dv10,
            Statistic::Dv50 => summary.dv50,
            Statistic::Dv90 => summary.dv90,
            Statistic::Span => summary.span,
            Statistic::CoveredArea => summary.covered_area.map(|share| 100.0 * share),
            Statistic::GasFraction => summary.gas_fraction.map(|share| 100.0 * share),
            Statistic::HalfLife => self.release?.half_life_s,
            Statistic::HalvingTime => self.release?.halving_time_s,
            Statistic::TimeToLevel => self.time_to_level().ok(),
            Statistic::ClassCount | Statistic::ClassNumberShare | Statistic::ClassVolumeShare => None,
        }
    }

    /// Returns [`Self::value`] with its interval.
    pub fn estimate(self, statistic: Statistic) -> Option<Estimate> {
        if statistic == Statistic::HalfLife {
            return self.release?.half_life();
        }
        self.measure(&Criterion::typical(statistic, self.summary.unit)).ok()
    }

    /// Whether the recording passed the limit's time without reaching the level, which is enough for a verdict.
    fn outlasts(self, limit: &Criterion) -> bool {
        let Some(release) = self.release.filter(|release| release.observed_s >= limit.bound.value()) else {
            return false;
        };
        match limit.statistic {
            Statistic::TimeToLevel => release.outcome == ReleaseOutcome::NeverReached,
            Statistic::HalvingTime => release.has_gas(),
            _ => false,
        }
    }

    /// Returns why the gas fraction is missing. The scale and the depth are asked for together.
    fn gas_lack(self) -> Lack {
        self.summary.gas_fraction_lacks.filter(|&lack| lack != Lack::Scale).unwrap_or(Lack::Depth)
    }

    fn in_summary_unit(self, length: Length) -> Result<f64, Lack> {
        Ok(length.in_px(self.um_per_px).ok_or(Lack::Scale)?.0 * UmPerPx::factor(self.um_per_px))
    }

    /// Fails if the limit may not be judged, whatever was measured.
    fn check(self, limit: &Criterion) -> Result<(), Lack> {
        // Counts alone hang on no scale.
        let needs_scale = limit.statistic.scale_power() != 0
            || limit.statistic.is_of_a_class()
            || limit.statistic == Statistic::TimeToLevel;
        match self.summary.defect {
            Some(defect) => Err(Lack::Defect(defect)),
            None if !self.is_whole => Err(Lack::Whole),
            None if needs_scale && self.summary.scale_quality.has_expired => Err(Lack::Calibration),
            None => Ok(()),
        }
    }

    fn measure(self, limit: &Criterion) -> Result<Estimate, Lack> {
        let factor = match limit.bound {
            Bound::Length(length) => length.value / self.in_summary_unit(length)?,
            Bound::Percent(_) => 100.0,
            Bound::Number(_) | Bound::Seconds(_) => 1.0,
        };
        let end = |end: Option<Length>, open| end.map_or(Ok(open), |end| self.in_summary_unit(end));
        let class = [end(limit.class[0], 0.0)?, end(limit.class[1], f64::INFINITY)?];
        let summary = self.summary;
        let estimate = match limit.statistic {
            Statistic::Count | Statistic::ClassCount => {
                Some(summary.count_estimate(summary.sizes.count_between(class[0], class[1])))
            }
            Statistic::CountPerMm2 => Some(
                summary.total_estimate(
                    summary
                        .count_per_mm2
                        .ok_or(summary.depth_lack.filter(|_| self.um_per_px.is_some()).unwrap_or(Lack::Scale))?,
                    0,
                ),
            ),
            Statistic::CoveredArea => summary.covered_area.map(|share| summary.total_estimate(share, 2)),
            Statistic::GasFraction => Some(summary.total_estimate(summary.gas_fraction.ok_or(self.gas_lack())?, 3)),
            Statistic::MeanDiameter => summary.mean_estimate(0),
            Statistic::D32 => summary.mean_estimate(2),
            Statistic::D43 => summary.mean_estimate(3),
            Statistic::Dn10 => summary.percentile_estimate(Basis::Number, 0.1),
            Statistic::Dn50 => summary.percentile_estimate(Basis::Number, 0.5),
            Statistic::Dn90 => summary.percentile_estimate(Basis::Number, 0.9),
            Statistic::Dv10 => summary.percentile_estimate(Basis::Volume, 0.1),
            Statistic::Dv50 => summary.percentile_estimate(Basis::Volume, 0.5),
            Statistic::Dv90 => summary.percentile_estimate(Basis::Volume, 0.9),
            Statistic::Span => summary.span.map(Estimate::bare),
            Statistic::ClassNumberShare => summary.share_estimate(Basis::Number, class),
            Statistic::ClassVolumeShare => summary.share_estimate(Basis::Volume, class),
            Statistic::HalfLife => Some(self.half_life(limit.bound.value())?),
            Statistic::HalvingTime => Some(self.release.and_then(Release::halving_time).ok_or(Lack::Decay)?),
            Statistic::TimeToLevel => Some(Estimate::bare(self.time_to_level()?)),
        };
        let estimate = estimate.ok_or(Lack::Bubbles)?.widened(summary.scale_quality.uncertainty_of(limit.statistic));
        Ok(estimate.times(factor).capped(limit.statistic.maximum()))
    }

    fn half_life(self, bound: f64) -> Result<Estimate, Lack> {
        let fitted = self.release.and_then(Release::half_life).ok_or(Lack::Decay)?;
        let contradicts = |measured: Estimate| {
            let [low, high] = measured.interval.unwrap_or([measured.value; 2]);
            (fitted.value <= bound && bound < low) || (high < bound && bound <= fitted.value)
        };
        if self.release.and_then(Release::halving_time).is_some_and(contradicts) {
            Err(Lack::Exponential)
        } else {
            Ok(fitted)
        }
    }

    fn time_to_level(self) -> Result<f64, Lack> {
        let release = self.release.ok_or(Lack::Decay)?;
        match release.outcome {
            ReleaseOutcome::BelowFromTheStart => Ok(0.0),
            ReleaseOutcome::NoGasFraction => Err(self.gas_lack()),
            ReleaseOutcome::Reached | ReleaseOutcome::NeverReached => release.time_to_level_s.ok_or(Lack::Decay),
        }
    }
}

/// A sample's verdict over all limits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SampleVerdict {
    pub pass_fail: PassFail,
    /// Whether chance alone could change the verdict.
    pub is_close: bool,
}

impl SampleVerdict {
    /// Combines the limits' results into one verdict, or returns `None` if there are no limits.
    pub fn from_limits(limit_results: &[LimitResult]) -> Option<Self> {
        let pass_fail = limit_results.iter().map(|one| one.verdict).max()?;
        let mut deciding = limit_results.iter().filter(|one| one.verdict == pass_fail);
        let is_close = if pass_fail == PassFail::Fail {
            deciding.all(|one| one.straddles)
        } else {
            deciding.any(|one| one.straddles)
        };
        Some(Self { pass_fail, is_close })
    }

    pub fn name(self) -> &'static str {
        match (self.pass_fail, self.is_close) {
            (PassFail::Pass, false) => "Pass",
            (PassFail::Pass, true) => "Pass, borderline",
            (PassFail::Fail, false) => "Fail",
            (PassFail::Fail, true) => "Fail, borderline",
            (PassFail::NotJudged, _) => "Not judged",
        }
    }
}
