//! A pass/fail limit, as in `d32 <= 200 um` or `class_count(100 um..) <= 5`.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::{Length, Unit, parse_duration, parse_number_in};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Statistic {
    Count,
    ClassCount,
    CountPerMm2,
    MeanDiameter,
    D32,
    D43,
    Dn10,
    Dn50,
    Dn90,
    Dv10,
    Dv50,
    Dv90,
    Span,
    CoveredArea,
    GasFraction,
    ClassNumberShare,
    ClassVolumeShare,
    HalfLife,
    TimeToLevel,
    HalvingTime,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Bound {
    Number(f64),
    Length(Length),
    Percent(f64),
    Seconds(f64),
}

impl Statistic {
    /// Each statistic with its key in recipes, its name, and a typical bound, which is of the kind that it takes.
    const TABLE: [(Self, &str, &str, Bound); 20] = {
        const SIZE: Bound = Bound::Length(Length { value: 200.0, unit: Unit::Um });
        [
            (Self::Count, "count", "Count", Bound::Number(500.0)),
            (Self::ClassCount, "class_count", "Count in a size class", Bound::Number(10.0)),
            (Self::CountPerMm2, "count_per_mm2", "Count per mm²", Bound::Number(10.0)),
            (Self::MeanDiameter, "mean_diameter", "D[1,0]", SIZE),
            (Self::D32, "d32", "D[3,2]", SIZE),
            (Self::D43, "d43", "D[4,3]", SIZE),
            (Self::Dn10, "dn10", "Dn10", SIZE),
            (Self::Dn50, "dn50", "Dn50", SIZE),
            (Self::Dn90, "dn90", "Dn90", SIZE),
            (Self::Dv10, "dv10", "Dv10", SIZE),
            (Self::Dv50, "dv50", "Dv50", SIZE),
            (Self::Dv90, "dv90", "Dv90", SIZE),
            (Self::Span, "span", "Span", Bound::Number(1.5)),
            (Self::CoveredArea, "covered_area", "Covered area", Bound::Percent(10.0)),
            (Self::GasFraction, "gas_fraction", "Gas fraction", Bound::Percent(0.2)),
            (Self::ClassNumberShare, "class_number_share", "Number share of a size class", Bound::Percent(10.0)),
            (Self::ClassVolumeShare, "class_volume_share", "Volume share of a size class", Bound::Percent(10.0)),
            (Self::HalfLife, "half_life", "Half-life", Bound::Seconds(60.0)),
            (Self::TimeToLevel, "time_to_level", "Optical time", Bound::Seconds(300.0)),
            (Self::HalvingTime, "halving_time", "Halving time", Bound::Seconds(60.0)),
        ]
    };

    pub fn all() -> impl Iterator<Item = Self> {
        Self::TABLE.into_iter().map(|(statistic, ..)| statistic)
    }

    /// Returns the statistics that need no size class, and so can be compared and charted.
    pub fn plain() -> impl Iterator<Item = Self> {
        Self::all().filter(|statistic| !statistic.is_of_a_class())
    }

    pub fn is_a_time(self) -> bool {
        matches!(self.typical_bound(), Bound::Seconds(_))
    }

    /// Returns the largest value that it can have, in its own unit.
    pub fn maximum(self) -> f64 {
        if matches!(self.typical_bound(), Bound::Percent(_)) { 100.0 } else { f64::INFINITY }
    }

    /// Returns the power of the scale to which the statistic is proportional.
    pub fn scale_power(self) -> i32 {
        match self.typical_bound() {
            Bound::Length(_) => 1,
            _ if self == Self::GasFraction => 1,
            _ if self == Self::CountPerMm2 => -2,
            _ => 0,
        }
    }

    /// Returns the unit of its values, where lengths are in `length_unit`.
    pub fn unit(self, length_unit: Unit) -> &'static str {
        match self.typical_bound() {
            Bound::Length(_) => length_unit.symbol(),
            Bound::Percent(_) if self == Self::GasFraction => "vol-%",
            Bound::Percent(_) => "%",
            Bound::Seconds(_) => "s",
            Bound::Number(_) => "",
        }
    }

    pub fn key(self) -> &'static str {
        Self::TABLE[self as usize].1
    }

    pub fn name(self) -> &'static str {
        Self::TABLE[self as usize].2
    }

    /// Returns the name as it stands within a sentence. A symbol such as Dv50 keeps its capital.
    pub fn in_a_sentence(self) -> String {
        if matches!(self.typical_bound(), Bound::Length(_)) { self.name().into() } else { self.name().to_lowercase() }
    }

    pub fn typical_bound(self) -> Bound {
        Self::TABLE[self as usize].3
    }

    pub fn is_of_a_class(self) -> bool {
        matches!(self, Self::ClassCount | Self::ClassNumberShare | Self::ClassVolumeShare)
    }

    /// Parses a bound for this statistic. A length with no unit is in `bare_unit`.
    pub fn read_bound(self, text: &str, bare_unit: Unit) -> Result<Bound, String> {
        match self.typical_bound() {
            Bound::Length(_) => Length::parse(text, bare_unit).map(Bound::Length),
            Bound::Seconds(_) => parse_duration(text).map(Bound::Seconds),
            Bound::Number(_) => parse_number_in(text, 0.0..1e12, "give a number of 0 or more").map(Bound::Number),
            Bound::Percent(_) => {
                const WANTED: &str = "give a percentage with its sign, as in 0.5%";
                let number = text.trim().strip_suffix('%').ok_or(WANTED)?.to_lowercase();
                parse_number_in(number.trim_end_matches(['v', 'o', 'l', '-']), 0.0..1e12, WANTED).map(Bound::Percent)
            }
        }
    }
}

impl FromStr for Statistic {
    type Err = String;

    fn from_str(key: &str) -> Result<Self, String> {
        Self::all().find(|known| known.key().eq_ignore_ascii_case(key.trim())).ok_or_else(|| {
            format!("{:.30?} is none of {}", key.trim(), Self::all().map(Self::key).collect::<Vec<_>>().join(", "))
        })
    }
}

impl Bound {
    pub fn value(self) -> f64 {
        match self {
            Self::Number(value) | Self::Length(Length { value, .. }) | Self::Percent(value) | Self::Seconds(value) => {
                value
            }
        }
    }

    /// Returns the unit that follows the bound's number.
    pub fn suffix(self) -> String {
        match self {
            Self::Number(_) => String::new(),
            Self::Length(length) => format!(" {}", length.unit.symbol()),
            Self::Percent(_) => "%".into(),
            Self::Seconds(_) => " s".into(),
        }
    }
}

impl fmt::Display for Bound {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}{}", self.value(), self.suffix())
    }
}

/// A pass/fail limit. A value equal to its bound passes.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Criterion {
    pub statistic: Statistic,
    /// The size class, for a statistic that has one: from the first diameter to below the second.
    pub class: [Option<Length>; 2],
    pub is_maximum: bool,
    pub bound: Bound,
}

impl Criterion {
    /// Returns a limit to start from, for samples whose lengths are in this unit.
    pub fn typical(statistic: Statistic, unit: Unit) -> Self {
        let bound = match statistic.typical_bound() {
            Bound::Length(length) if unit == Unit::Px => Bound::Length(Length { unit, ..length }),
            bound => bound,
        };
        Self { statistic, class: [None; 2], is_maximum: true, bound }
    }

    /// Changes the statistic, keeping the bound and the class where the new statistic can use them.
    pub fn with_statistic(self, statistic: Statistic, unit: Unit) -> Self {
        let (fresh, kind) = (Self::typical(statistic, unit), std::mem::discriminant);
        let bound = if kind(&fresh.bound) == kind(&self.bound) { self.bound } else { fresh.bound };
        Self { statistic, bound, class: if statistic.is_of_a_class() { self.class } else { fresh.class }, ..self }
    }

    /// Returns the limit as a report shows it.
    pub fn describe(&self) -> String {
        let class = match self.class {
            [None, None] => String::new(),
            [Some(from), None] => format!(", {from} and up"),
            [None, Some(below)] => format!(", under {below}"),
            [Some(from), Some(below)] => format!(", {from} to {below}"),
        };
        format!("{}{class} {} {}", self.statistic.name(), if self.is_maximum { '≤' } else { '≥' }, self.bound)
    }

    pub fn has_empty_class(&self) -> bool {
        let [from, below] =
            self.class.map(|end| end.map(|end| (end.unit == Unit::Px, end.in_um().map_or(end.value, |um| um.0))));
        from.zip(below).is_some_and(|(from, below)| from.0 == below.0 && from.1 >= below.1)
    }
}

impl FromStr for Criterion {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let signs = [("<=", true), ("≤", true), (">=", false), ("≥", false)];
        let sides = signs.into_iter().find_map(|(sign, is_maximum)| Some((text.split_once(sign)?, is_maximum)));
        let ((subject, bound), is_maximum) = sides.ok_or("a limit needs <= or >=, as in \"d32 <= 200 um\"")?;
        let (key, class) = subject.trim().trim_end_matches(')').split_once('(').unwrap_or((subject, ""));
        let statistic: Statistic = key.parse()?;
        let end = |text: &str, unit| (!text.trim().is_empty()).then(|| Length::parse(text, unit)).transpose();
        let class = match class.split_once("..") {
            Some((from, below)) if statistic.is_of_a_class() => {
                let below = end(below, Unit::Px)?;
                [end(from, below.map_or(Unit::Px, |below| below.unit))?, below]
            }
            None if class.is_empty() && !statistic.is_of_a_class() => [None; 2],
            _ => return Err("a class, and only a class, has a range, as in \"class_count(50..100 um) <= 5\"".into()),
        };
        let criterion = Self { statistic, class, is_maximum, bound: statistic.read_bound(bound, Unit::Px)? };
        if criterion.has_empty_class() {
            Err("the class's second diameter must be larger".into())
        } else {
            Ok(criterion)
        }
    }
}

impl TryFrom<String> for Criterion {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

impl From<Criterion> for String {
    fn from(Criterion { statistic, class, is_maximum, bound }: Criterion) -> Self {
        let ends = class.map(|end| end.map(|end| end.to_string()).unwrap_or_default()).join("..");
        let class = if statistic.is_of_a_class() { format!("({ends})") } else { Self::new() };
        format!("{}{class} {} {bound}", statistic.key(), if is_maximum { "<=" } else { ">=" }).replace('µ', "u")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_statistic_is_read_back_as_it_was_written() {
        for (place, statistic) in Statistic::all().enumerate() {
            let class = [Length::new(0.5, Unit::Mm).filter(|_| statistic.is_of_a_class()), None];
            let criterion =
                Criterion { statistic, class, is_maximum: place % 2 == 0, bound: statistic.typical_bound() };
            assert_eq!((statistic as usize, String::from(criterion).parse()), (place, Ok(criterion)));
        }
    }

    #[test]
    fn limits_are_read_as_people_write_them() {
        let read = |text: &str| text.parse().map(|criterion: Criterion| criterion.describe());
        assert_eq!(read("Class_Count (50..100µm) ≤ 5").unwrap(), "Count in a size class, 50 µm to 100 µm ≤ 5");
        assert_eq!(read("gas_fraction>=0,2 vol-%").unwrap(), "Gas fraction ≥ 0.2%");
        for wrong in [
            "d32 = 5",
            "d33 <= 5",
            "gas_fraction <= 0.2",
            "class_count <= 5",
            "d32(1..) <= 5",
            "class_count(9..2) <= 1",
        ] {
            assert!(read(wrong).is_err(), "{wrong}");
        }
    }
}
