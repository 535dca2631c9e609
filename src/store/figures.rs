//! Each oil's figures as a study keeps them, so that a chart of many studies need not add each one up.

use std::collections::BTreeMap;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::database::{Database, read_value};
use crate::model::{Criterion, Date, Unit};
use crate::source;

pub(super) const KEY: &str = "oils";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct OilFigures {
    pub oil: String,
    pub method: Option<String>,
    /// The detail "Date" as it was typed, and the day on which the photos were opened.
    pub date: String,
    pub measured_on: Option<Date>,
    /// When the study's audit trail began, which orders the runs of one day.
    pub started: String,
    /// The fingerprint of the study's results. Copies of a study share it.
    pub results: String,
    pub unit: Unit,
    /// The mean of each statistic, by its key.
    pub values: BTreeMap<String, f64>,
    pub limits: Vec<Criterion>,
    pub verdict: String,
}

/// Returns the figures that a study was saved with. One that was saved before they were worked out has none.
pub fn stored_figures(path: &Path) -> Option<Vec<OilFigures>> {
    let database = source::is_study_database(path).then(|| Database::open_study(path).ok())??;
    serde_json::from_str(&database.read(|connection, _| read_value(connection, KEY)).ok()??).ok()?
}
