//! Settings, each sample's results and their summary as JSON. Its keys are a promise.

use std::borrow::Cow;
use std::io::{self, Write};
use std::sync::Arc;

use serde::{Serialize, Serializer};

use super::row::{self, COLUMNS, Cell, Row};
use crate::analysis::Summary;
use crate::detect::detector_id;
use crate::model::{CorrectionKind, Details, Patch, Problem, Recipe, Scale};
use crate::study::Measurement;

pub struct JsonReport<'a> {
    pub recipe: &'a Recipe,
    pub measurements: &'a [Arc<Measurement>],
    pub failures: &'a [Problem],
}

impl JsonReport<'_> {
    /// Returns why the samples were not pooled, if they were not.
    pub fn write(&self, out: &mut dyn Write) -> io::Result<Option<Problem>> {
        let (summary, warning) = Measurement::pooled(self.measurements)
            .map_or_else(|problem| (None, Some(problem)), |pooled| (pooled, None));
        let document = Document {
            version: env!("CARGO_PKG_VERSION"),
            detector: detector_id(),
            settings: self.recipe,
            summary,
            warnings: warning.as_slice(),
            failures: self.failures,
            samples: self.measurements.iter().map(|measurement| Sample::of(measurement)).collect(),
        };
        serde_json::to_writer_pretty(&mut *out, &document)?;
        writeln!(out).map(|()| warning)
    }
}

#[derive(Serialize)]
struct Document<'a> {
    version: &'a str,
    detector: &'a str,
    settings: &'a Recipe,
    /// Null when nothing was measured: a failure is never a count of 0.
    summary: Option<Summary>,
    warnings: &'a [Problem],
    failures: &'a [Problem],
    samples: Vec<Sample<'a>>,
}

#[derive(Serialize)]
struct Sample<'a> {
    source: Cow<'a, str>,
    sha256: &'a str,
    width: usize,
    height: usize,
    details: &'a Details,
    scale: &'a Option<Scale>,
    region: &'a [Patch],
    background: Option<Cow<'a, str>>,
    background_sha256: &'a Option<String>,
    detector: &'a str,
    engine: &'a str,
    warnings: Vec<Problem>,
    summary: &'a Summary,
    corrections: Vec<Correction>,
    bubbles: Vec<Row<'a>>,
}

#[derive(Serialize)]
struct Correction {
    kind: CorrectionKind,
    x_px: f32,
    y_px: f32,
    radius_px: f32,
}

impl<'a> Sample<'a> {
    fn of(measurement: &'a Measurement) -> Self {
        let Measurement { sample, found, .. } = measurement;
        let corrections = sample.corrections.iter().map(|correction| {
            let outline = correction.bubble.outline;
            Correction { kind: correction.kind, x_px: outline.x, y_px: outline.y, radius_px: outline.radius() }
        });
        Self {
            source: sample.path.to_string_lossy(),
            sha256: &found.sha256,
            width: found.frame_size[0],
            height: found.frame_size[1],
            details: &sample.details,
            scale: &measurement.scale,
            region: &sample.region,
            background: sample.background.as_ref().map(|path| path.to_string_lossy()),
            background_sha256: &found.background_sha256,
            detector: &found.detector,
            engine: &found.engine,
            warnings: measurement.warnings(),
            summary: measurement.summary(),
            corrections: corrections.collect(),
            bubbles: row::rows(measurement).collect(),
        }
    }
}

impl Serialize for Row<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let own_columns = COLUMNS.iter().filter(|(name, _)| !["source", "sample"].contains(name));
        serializer.collect_map(own_columns.map(|(name, cell)| (name, cell(self))))
    }
}

impl Serialize for Cell<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Empty => serializer.serialize_none(),
            Self::Path(path) => path.to_string_lossy().serialize(serializer),
            Self::Text(text) => text.serialize(serializer),
            Self::Whole(number) => number.serialize(serializer),
            Self::Real(number) => number.serialize(serializer),
            Self::Exact(number) => number.serialize(serializer),
            Self::Flag(flag) => flag.serialize(serializer),
        }
    }
}
