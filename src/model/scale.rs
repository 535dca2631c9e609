//! From pixels to real lengths.

use std::ops::RangeInclusive;

use serde::{Deserialize, Deserializer, Serialize};

use super::{Length, Unit, significant};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Scale {
    #[serde(deserialize_with = "checked")]
    pub um_per_px: f64,
    /// Where it came from, in words.
    pub origin: String,
}

impl Scale {
    /// From an electron microscope's pixel to a metre.
    pub const RANGE: RangeInclusive<f64> = 1e-6..=1e6;

    pub fn new(um_per_px: f64, origin: impl ToString) -> Option<Self> {
        Self::RANGE.contains(&um_per_px).then(|| Self { um_per_px, origin: origin.to_string() })
    }

    pub fn from_ruler(line_px: f64, length: Length, photo: &str) -> Option<Self> {
        Self::new(length.in_um()? / line_px, format!("{length} over {line_px:.1} px in {photo}"))
    }
}

pub(super) fn checked<'de, D: Deserializer<'de>>(deserializer: D) -> Result<f64, D::Error> {
    let value = f64::deserialize(deserializer)?;
    let refuse = || serde::de::Error::custom(format!("{value} is not a scale from 0.000001 to 1000000 µm a pixel"));
    Scale::RANGE.contains(&value).then_some(value).ok_or_else(refuse)
}

/// The unit in which a sample's lengths are shown.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Measure {
    pub unit: Unit,
    pub per_px: f64,
}

impl Measure {
    /// Pixels, until there is a scale.
    pub fn new(um_per_px: Option<f64>, wanted: Unit) -> Self {
        match um_per_px.zip(wanted.in_um()) {
            Some((um_per_px, um)) => Self { unit: wanted, per_px: um_per_px / um },
            None => Self { unit: Unit::Px, per_px: 1.0 },
        }
    }

    pub fn text(self, px: f64) -> String {
        format!("{} {}", significant(px * self.per_px, 4), self.unit.symbol())
    }

    /// The longest scale bar of 1, 2 or 5 times a power of ten within `most_px`: its pixels and its label.
    pub fn bar(self, most_px: f64) -> (f64, String) {
        let most = most_px * self.per_px;
        let power = 10_f64.powf(most.log10().floor());
        let length = [5.0, 2.0].into_iter().find(|step| step * power <= most).unwrap_or(1.0) * power;
        let (shown, unit) = match self.unit {
            Unit::Um if length >= 1000.0 => (length / 1000.0, Unit::Mm),
            unit => (length, unit),
        };
        (length / self.per_px, format!("{} {}", significant(shown, 1), unit.symbol()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn scale_bars_have_round_lengths() {
        assert_eq!(Measure::new(Some(2.5), Unit::Um).bar(130.0), (80.0, "200 µm".into()));
        assert_eq!(Measure::new(Some(50.0), Unit::Um).bar(130.0), (100.0, "5 mm".into()));
        assert_eq!(Measure::new(None, Unit::Um).bar(0.7), (0.5, "0.5 px".into()));
    }
}
