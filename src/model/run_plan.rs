//! What a run from a camera is to take, and when it is done.

use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::clip::optional_positive;
use super::{Statistic, counted, duration, parse_number_in};

/// A run ends at the first of its goals. With none, it goes on until it is stopped.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct RunPlan {
    pub pictures: Option<usize>,
    #[serde(rename = "duration_s", deserialize_with = "optional_positive")]
    pub duration: Option<f64>,
    pub precision: Option<Precision>,
    /// The seconds from one picture to the next. Without it, each is taken as soon as the detector is free.
    #[serde(rename = "interval_s", deserialize_with = "optional_positive")]
    pub interval: Option<f64>,
    /// With this, only the first frame's picture is kept.
    pub discards_frames: bool,
}

/// How far each end of a 95% interval may lie from its value.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Precision {
    /// D[3,2] or the gas fraction.
    pub statistic: Statistic,
    /// A share of the value.
    pub share: f64,
}

impl RunPlan {
    /// Whether it is that of an air release, which has an interval and no end of its own.
    pub fn is_air_release(&self) -> bool {
        self.interval.is_some() && self.pictures.is_none() && self.precision.is_none()
    }

    pub fn has_goal(&self) -> bool {
        self.pictures.is_some() || self.duration.is_some() || self.precision.is_some() || self.interval.is_some()
    }

    /// Returns its goals in words, or `None` if it has none.
    pub fn describe(&self) -> Option<String> {
        let parts = [
            self.precision.map(|precision| {
                format!("until {} is known to ±{}%", precision.name(), (100.0 * precision.share) as f32)
            }),
            self.pictures.map(|count| counted(count, "picture")),
            self.interval.map(|seconds| format!("a picture every {}", duration(seconds))),
            self.duration.map(|seconds| format!("for at most {}", duration(seconds))),
        ];
        parts.into_iter().flatten().reduce(|all, next| format!("{all}, {next}"))
    }

    /// Returns the most frames that the run keeps if it can take one in `period` seconds, or `None` if it has no end.
    pub fn frames_kept(&self, period: f64) -> Option<f64> {
        if self.discards_frames {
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
    pub fn name(&self) -> &'static str {
        if self.statistic == Statistic::GasFraction { "the gas" } else { "D[3,2]" }
    }
}

impl From<Precision> for String {
    fn from(precision: Precision) -> Self {
        format!("{}:{}%", precision.statistic.key(), (100.0 * precision.share) as f32)
    }
}

impl TryFrom<String> for Precision {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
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
