//! Settings, each sample's results and their summary as JSON. Its keys are a promise.

use std::io::{self, Write};

use serde::{Serialize, Serializer};

use super::row::{self, COLUMNS, Cell, Row};
use crate::detect::detector_id;
use crate::model::{Problem, Thresholds};
use crate::study::Measurement;

pub struct JsonReport<'a> {
    pub thresholds: &'a Thresholds,
    pub measurements: &'a [Measurement],
    pub failures: &'a [Problem],
}

impl JsonReport<'_> {
    pub fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        let count = self.measurements.iter().map(|measurement| measurement.selection.count()).sum();
        let document = Document {
            version: env!("CARGO_PKG_VERSION"),
            detector: detector_id(),
            settings: self.thresholds,
            summary: (!self.measurements.is_empty()).then_some(Summary { count }),
            failures: self.failures.iter().map(Message::from).collect(),
            samples: self.measurements.iter().map(Sample::from).collect(),
        };
        serde_json::to_writer_pretty(&mut *out, &document)?;
        writeln!(out)
    }
}

#[derive(Serialize)]
struct Document<'a> {
    version: &'a str,
    detector: &'a str,
    settings: &'a Thresholds,
    /// Null when nothing was measured: a failure is never a count of 0.
    summary: Option<Summary>,
    failures: Vec<Message<'a>>,
    samples: Vec<Sample<'a>>,
}

#[derive(Serialize)]
struct Summary {
    count: usize,
}

#[derive(Serialize)]
struct Message<'a> {
    source: &'a str,
    cause: &'a str,
    remedy: &'a str,
}

impl<'a> From<&'a Problem> for Message<'a> {
    fn from(problem: &'a Problem) -> Self {
        Self { source: &problem.subject, cause: &problem.cause, remedy: &problem.remedy }
    }
}

#[derive(Serialize)]
struct Sample<'a> {
    source: String,
    width: usize,
    height: usize,
    engine: &'a str,
    warnings: Vec<Message<'a>>,
    summary: Summary,
    bubbles: Vec<Row<'a>>,
}

impl<'a> From<&'a Measurement> for Sample<'a> {
    fn from(measurement: &'a Measurement) -> Self {
        let [width, height] = measurement.found.frame_size;
        Self {
            source: measurement.path.to_string_lossy().into_owned(),
            width,
            height,
            engine: &measurement.found.engine,
            warnings: measurement.found.warnings.iter().map(Message::from).collect(),
            summary: Summary { count: measurement.selection.count() },
            bubbles: row::rows(measurement).collect(),
        }
    }
}

impl Serialize for Row<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let own_columns = COLUMNS.iter().filter(|(name, _)| *name != "source");
        serializer.collect_map(own_columns.map(|(name, cell)| (name, cell(self))))
    }
}

impl Serialize for Cell<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Empty => serializer.serialize_none(),
            Self::Text(text) => text.serialize(serializer),
            Self::Whole(number) => number.serialize(serializer),
            Self::Real(number) => number.serialize(serializer),
            Self::Flag(flag) => flag.serialize(serializer),
        }
    }
}
