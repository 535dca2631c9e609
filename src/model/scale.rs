//! From pixels to real lengths.

use std::fmt;
use std::ops::RangeInclusive;

use serde::{Deserialize, Deserializer, Serialize};

use super::{Date, Length, Px, UmPerPx, Unit, significant};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(into = "Record", from = "Record")]
pub struct Scale {
    pub um_per_px: UmPerPx,
    pub origin: Origin,
}

/// Where a scale came from.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case", deny_unknown_fields)]
pub enum Origin {
    Typed,
    CommandLine,
    Recipe,
    /// A calibration that a microscope or ImageJ wrote.
    File {
        format: String,
    },
    /// The file's resolution tags.
    /// They may as well be a print size or the sensor's pitch, so they are used only on the user's word.
    ResolutionTags,
    Ruler {
        length: Length,
        line_px: f64,
        photo: String,
        photo_size: [usize; 2],
    },
    /// A saved lens, with the size of the pictures that it holds for, if a ruler gave it.
    Lens {
        name: String,
        calibration: String,
        photo_size: Option<[usize; 2]>,
    },
    /// The recipe's calibration.
    Target {
        date: Date,
    },
    /// A method, with the size of the pictures that its scale holds for, if it knows that.
    Method {
        photo_size: Option<[usize; 2]>,
    },
    /// A description in words, which is all that format 1 kept.
    Described {
        words: String,
    },
}

impl fmt::Display for Origin {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Typed => out.write_str("Typed"),
            Self::CommandLine => out.write_str("Typed on the command line"),
            Self::Recipe => out.write_str("From the recipe"),
            Self::File { format } => write!(out, "From the file's {format} tags"),
            Self::ResolutionTags => out.write_str("From the file's resolution tags"),
            Self::Ruler { length, line_px, photo, .. } => write!(out, "{length} over {line_px:.1} px in {photo}"),
            Self::Lens { name, calibration, .. } => write!(out, "Lens {name}: {calibration}"),
            Self::Target { date } => write!(out, "Calibrated on a target on {date}"),
            Self::Method { .. } => out.write_str("From the method"),
            Self::Described { words } => out.write_str(words),
        }
    }
}

/// A scale as studies, saved lenses and the JSON result hold it.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Record {
    #[serde(deserialize_with = "checked")]
    um_per_px: UmPerPx,
    origin: String,
    /// The structured origin, which format 1 lacks.
    source: Option<Origin>,
}

impl From<Scale> for Record {
    fn from(Scale { um_per_px, origin }: Scale) -> Self {
        Self { um_per_px, origin: origin.to_string(), source: Some(origin) }
    }
}

impl From<Record> for Scale {
    fn from(Record { um_per_px, origin, source }: Record) -> Self {
        Self { um_per_px, origin: source.unwrap_or(Origin::Described { words: origin }) }
    }
}

impl Scale {
    /// The allowed scales in µm a pixel, from an electron microscope's pixel to a metre.
    pub const RANGE: RangeInclusive<f64> = 1e-6..=1e6;

    pub fn new(um_per_px: f64, origin: Origin) -> Option<Self> {
        Self::RANGE.contains(&um_per_px).then_some(Self { um_per_px: UmPerPx(um_per_px), origin })
    }

    pub fn from_ruler(line: Px, length: Length, photo: &str, photo_size: [usize; 2]) -> Option<Self> {
        Self::new(
            (length.in_um()? / line).0,
            Origin::Ruler { length, line_px: line.0, photo: photo.to_owned(), photo_size },
        )
    }

    /// Returns the scale as the saved scale of this lens.
    pub fn of_lens(self, name: String) -> Self {
        Self {
            origin: Origin::Lens { name, calibration: self.origin.to_string(), photo_size: self.photo_size() },
            ..self
        }
    }

    /// Returns the size of the photo in which a ruler was measured.
    pub fn photo_size(&self) -> Option<[usize; 2]> {
        match self.origin {
            Origin::Ruler { photo_size, .. } => Some(photo_size),
            Origin::Lens { photo_size, .. } | Origin::Method { photo_size } => photo_size,
            _ => None,
        }
    }

    /// Whether the scale applies to a picture of this size. One of another size than the ruler's may have been binned or resized.
    pub fn holds_for(&self, size: [usize; 2]) -> bool {
        self.photo_size().is_none_or(|own| is_same_size(own, size))
    }
}

/// Whether two pictures have the same size, turned or not.
pub fn is_same_size([width, height]: [usize; 2], other: [usize; 2]) -> bool {
    other == [width, height] || other == [height, width]
}

pub(super) fn checked<'de, D: Deserializer<'de>>(deserializer: D) -> Result<UmPerPx, D::Error> {
    let value = f64::deserialize(deserializer)?;
    let refuse = || serde::de::Error::custom(format!("{value} is not a scale from 0.000001 to 1000000 µm a pixel"));
    Scale::RANGE.contains(&value).then_some(UmPerPx(value)).ok_or_else(refuse)
}

/// The unit in which a sample's lengths are shown.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct DisplayUnit {
    pub unit: Unit,
    pub per_px: f64,
}

impl DisplayUnit {
    /// Chooses the wanted unit, or pixels until there is a scale.
    pub fn new(um_per_px: Option<UmPerPx>, wanted: Unit) -> Self {
        match um_per_px.zip(wanted.in_um()) {
            Some((um_per_px, um)) => Self { unit: wanted, per_px: um_per_px.0 / um.0 },
            None => Self { unit: Unit::Px, per_px: 1.0 },
        }
    }

    /// Returns the way to show lengths that are in the unit `from` already.
    pub fn converting(from: Unit, wanted: Unit) -> Self {
        Self::new(from.in_um().map(|um| um / Px(1.0)), wanted)
    }

    pub fn text(self, px: f64) -> String {
        format!("{} {}", significant(px * self.per_px, 4), self.unit.symbol())
    }

    /// Returns the longest scale bar of 1, 2 or 5 times a power of ten within `max_px`: its pixels and its label.
    pub fn bar(self, max_px: f64) -> (f64, String) {
        let most = max_px * self.per_px;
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
        assert_eq!(DisplayUnit::new(Some(UmPerPx(2.5)), Unit::Um).bar(130.0), (80.0, "200 µm".into()));
        assert_eq!(DisplayUnit::new(Some(UmPerPx(50.0)), Unit::Um).bar(130.0), (100.0, "5 mm".into()));
        assert_eq!(DisplayUnit::new(None, Unit::Um).bar(0.7), (0.5, "0.5 px".into()));
    }
}
