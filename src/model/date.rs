//! A day of the calendar.

use std::fmt;

use chrono::{Datelike, Days, Local, NaiveDate};
use serde::{Deserialize, Serialize};

/// The ways in which people write a date. A month's name may be cut short.
const SPELLINGS: [&str; 16] = [
    "%Y-%m-%d",
    "%Y/%m/%d",
    "%Y.%m.%d",
    "%Y%m%d",
    "%d.%m.%Y",
    "%d.%m.%y",
    "%d/%m/%Y",
    "%m/%d/%Y",
    "%d/%m/%y",
    "%m/%d/%y",
    "%d-%m-%Y",
    "%m-%d-%Y",
    "%d %B %Y",
    "%d-%B-%Y",
    "%B %d, %Y",
    "%B %d %Y",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Date(NaiveDate);

impl Date {
    pub fn today() -> Self {
        Self(Local::now().date_naive())
    }

    pub fn plus_days(self, days: u16) -> Self {
        Self(self.0.checked_add_days(Days::new(days.into())).unwrap_or(self.0))
    }

    /// Returns each day that the text can mean: none for "Monday", and two for "03/04/2026". A time may follow the date.
    pub fn readings(text: &str) -> Vec<Self> {
        let mut readings = Vec::new();
        for spelling in SPELLINGS {
            if let Ok((date, rest)) = NaiveDate::parse_and_remainder(text.trim(), spelling)
                && (1970..2300).contains(&date.year())
                && !rest.starts_with(|next: char| next.is_ascii_digit())
                && !readings.contains(&Self(date))
            {
                readings.push(Self(date));
            }
        }
        readings
    }
}

impl fmt::Display for Date {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(out)
    }
}

impl From<Date> for String {
    fn from(date: Date) -> Self {
        date.to_string()
    }
}

impl TryFrom<String> for Date {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        match Date::readings(&text)[..] {
            [only] => Ok(only),
            _ => Err(format!("{text:.30?} is not one day: write it as 2026-12-31")),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(text: &str) -> Vec<String> {
        Date::readings(text).into_iter().map(String::from).collect()
    }

    #[test]
    fn every_usual_spelling_gives_the_same_day_and_an_ambiguous_one_gives_both() {
        for text in [
            "2026-12-31",
            "31.12.2026",
            "31.12.26",
            "12/31/2026",
            "31 dec 2026",
            "December 31, 2026",
            "2026-12-31 08:15",
        ] {
            assert_eq!(read(text), ["2026-12-31"], "{text}");
        }
        assert_eq!(read("03/04/2026"), ["2026-04-03", "2026-03-04"]);
        assert!(read("Monday").is_empty());
    }
}
