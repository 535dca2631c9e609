//! What a run from a camera is to take, and when it is done.

use std::str::FromStr;

use crate::measure::{Lack, Summary};
use crate::model::{Code, Problem, Statistic, parse_number_in};
use crate::pipeline::SampleResult;

/// A run ends at the first of its goals. With none, it goes on until it is stopped.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct RunPlan {
    pub pictures: Option<usize>,
    /// In seconds.
    pub duration: Option<f64>,
    pub precision: Option<Precision>,
    /// The seconds from one picture to the next. Without it, each is taken as soon as the detector is free.
    pub interval: Option<f64>,
    pub keeps_frames: bool,
}

/// How far each end of a 95% interval may lie from its value.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Precision {
    /// D[3,2] or the gas fraction.
    pub statistic: Statistic,
    /// A share of the value.
    pub share: f64,
}

impl RunPlan {
    /// Returns the most frames that the run keeps if it can take one in `period` seconds, or `None` if it has no end.
    pub fn frames_kept(&self, period: f64) -> Option<f64> {
        if !self.keeps_frames {
            return Some(1.0);
        }
        let by_time = self.duration.map(|duration| (duration / self.period(period)).ceil());
        by_time.into_iter().chain(self.pictures.map(|count| count as f64)).reduce(f64::min)
    }

    /// Whether its goal needs a scale and a depth.
    pub fn needs_gas(&self) -> bool {
        self.precision.is_some_and(|precision| precision.statistic == Statistic::GasFraction)
    }

    /// Returns the seconds between its pictures, if it can take one in `least`.
    pub fn period(&self, least: f64) -> f64 {
        self.interval.unwrap_or(0.0).max(least).max(1e-6)
    }
}

impl Precision {
    /// Returns the share to which the statistic is known. The interval allows for bubbles that stay in view.
    pub fn reached(&self, summary: &Summary) -> Option<f64> {
        let (value, [low, high]) = match self.statistic {
            Statistic::GasFraction => summary.gas_fraction.zip(summary.gas_fraction_interval)?,
            _ => summary.d32.zip(summary.d32_interval)?,
        };
        (value > 0.0).then(|| (value - low).max(high - value) / value)
    }

    pub fn is_met_by(&self, summary: &Summary) -> bool {
        self.reached(summary).is_some_and(|share| share <= self.share)
    }

    /// Returns why no number of frames would give the statistic.
    pub fn obstacle(&self, summary: &Summary) -> Option<Lack> {
        summary.gas_fraction_lacks.filter(|_| self.statistic == Statistic::GasFraction)
    }

    fn name(&self) -> &'static str {
        if self.statistic == Statistic::GasFraction { "the gas" } else { "D[3,2]" }
    }

    /// Returns a warning if a run has ended with this result before it reached the precision.
    pub fn shortfall(&self, result: &SampleResult) -> Option<Problem> {
        let summary = result.best_summary();
        let (code, remedy) = match self.obstacle(summary) {
            Some(lack) => (lack.code(), lack.explain()[1]),
            None => (Code::Imprecise, "Measure for longer, with fresh bubbles coming into view"),
        };
        let cause = format!("the run ended before its goal: {}", self.describe_progress(summary));
        (!self.is_met_by(summary)).then(|| Problem::file(code, &result.first_frame.sample.path, cause, remedy))
    }

    /// Says how far the run has come.
    pub fn describe_progress(&self, summary: &Summary) -> String {
        let (name, wanted) = (self.name(), (100.0 * self.share) as f32);
        if let Some(lack) = self.obstacle(summary) {
            return format!("{name} cannot be known, because {}", lack.explain()[0]);
        }
        match self.reached(summary) {
            Some(share) => format!("{name} is known to ±{:.1}%, and ±{wanted}% is wanted", 100.0 * share),
            None => format!("{name} has no interval yet, and ±{wanted}% is wanted"),
        }
    }
}

/// Reads "d32 2%" or "gas_fraction:5%".
impl FromStr for Precision {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        const WANTED: &str = "give d32 or gas_fraction and a percentage of its value, as in d32:2%";
        let (name, percent) = text.trim().split_once([':', ' ', '=', '±']).ok_or(WANTED)?;
        let statistic = match name.parse() {
            Ok(statistic @ (Statistic::D32 | Statistic::GasFraction)) => statistic,
            _ if name.eq_ignore_ascii_case("gas") => Statistic::GasFraction,
            _ => return Err(WANTED.into()),
        };
        let percent = percent.trim_start_matches([':', ' ', '=', '±']).strip_suffix('%').ok_or(WANTED)?;
        Ok(Self { statistic, share: parse_number_in(percent, 0.01..=50.0, WANTED)? / 100.0 })
    }
}
