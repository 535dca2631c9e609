//! What a sample is validated against: a truth file beside its photo, or else the user's own corrections.

use std::path::Path;
use std::sync::Arc;

use super::{Measurement, Sample};
use crate::analysis::{Comparison, Entry, Verdict};
use crate::model::{MAX_PIXELS, Outline, Problem, Quantity, parse_number};
use crate::source;

const MOST_MEBIBYTES: u64 = 64;
const REMEDY: &str = "Give it a header with x, y and r, in pixels, and a row for each bubble";
/// Our own export's names serve too.
const COLUMNS: [[&str; 2]; 3] = [["x", "x_px"], ["y", "y_px"], ["r", "radius_px"]];

pub struct Validation {
    /// With no corrections: the detector and the recipe alone.
    pub uncorrected: Measurement,
    pub comparison: Comparison,
    pub is_against_corrections: bool,
}

impl Validation {
    pub fn new(measurement: &Measurement) -> Result<Self, Problem> {
        let sample = &measurement.sample;
        let uncorrected = Arc::new(Sample { corrections: Vec::new(), ..Sample::clone(sample) });
        let uncorrected = Measurement::new(&uncorrected, &measurement.recipe, Some(measurement))?;
        let truth_path = sample.path.with_extension("csv");
        let is_against_corrections = !truth_path.exists();
        let known = if !is_against_corrections {
            read_truth(&truth_path)?.into_iter().map(|outline| known_entry(measurement, outline)).collect()
        } else if !sample.corrections.is_empty() {
            entries(measurement)
        } else {
            let name = truth_path.file_name().unwrap_or_default().display();
            let cause = format!("it has no corrections, and there is no {name} beside it");
            return Err(Problem::file(&sample.path, cause, "Correct it in the window, or add that file"));
        };
        Ok(Self { comparison: Comparison::new(&entries(&uncorrected), &known), uncorrected, is_against_corrections })
    }
}

fn entries(measurement: &Measurement) -> Vec<Entry> {
    let rows = measurement.selection.iter().filter(|(_, verdict)| verdict.has_row());
    rows.map(|(one, verdict)| Entry {
        outline: one.bubble.outline,
        counts: verdict == Verdict::Counted && !one.touches_edge,
    })
    .collect()
}

fn known_entry(measurement: &Measurement, outline: Outline) -> Entry {
    let (placement, [least, most]) =
        (measurement.area.place(&outline), measurement.selection.limits()[Quantity::Diameter as usize]);
    Entry {
        outline,
        counts: placement.has_centre_inside && !placement.touches_edge && (least..=most).contains(&outline.diameter()),
    }
}

fn read_truth(path: &Path) -> Result<Vec<Outline>, Problem> {
    let refuse = |cause: String| Problem::file(path, cause, REMEDY);
    let text = source::read_text(path, MOST_MEBIBYTES)?;
    let header = text.lines().next().unwrap_or_default();
    let delimiter = [b';', b'\t'].into_iter().find(|&mark| header.contains(char::from(mark))).unwrap_or(b',');
    let mut reader =
        csv::ReaderBuilder::new().delimiter(delimiter).flexible(true).trim(csv::Trim::All).from_reader(text.as_bytes());
    let names = reader.headers().map_err(|error| refuse(error.to_string()))?.clone();
    let place =
        |wanted: [&str; 2]| names.iter().position(|name| wanted.iter().any(|wanted| wanted.eq_ignore_ascii_case(name)));
    let [Some(x), Some(y), Some(radius)] = COLUMNS.map(place) else {
        return Err(refuse("its header lacks x, y or r".into()));
    };

    let mut circles = Vec::new();
    for record in reader.records() {
        let record = record.map_err(|error| refuse(error.to_string()))?;
        let number = |column| {
            parse_number(record.get(column)?).filter(|value| value.abs() < MAX_PIXELS as f64).map(|value| value as f32)
        };
        match [x, y, radius].map(number) {
            [Some(x), Some(y), Some(radius)] if radius > 0.0 => circles.push(Outline::circle(x, y, radius)),
            _ if record.iter().all(str::is_empty) => {}
            _ => {
                return Err(refuse(format!(
                    "line {} is not a circle",
                    record.position().map_or(0, csv::Position::line)
                )));
            }
        }
    }
    Ok(circles)
}
