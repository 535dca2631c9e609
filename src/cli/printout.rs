//! What `detect` prints for a person. It keeps only running sums, however many samples there are.

use super::messages::printable;
use crate::export::Wording;
use crate::model::{Measure, counted, grouped};
use crate::study::Measurement;

#[derive(Default)]
pub struct Printout {
    samples: usize,
    with_scale: usize,
    bubbles: usize,
    surface: f64,
    volume: f64,
    measure: Option<Measure>,
}

impl Printout {
    /// Returns the sample's lines: all its statistics, or just the main ones.
    pub fn add(&mut self, measurement: &Measurement, is_full: bool) -> String {
        let (summary, wording) = (measurement.summary(), Wording::of(measurement));
        (self.samples, self.bubbles) = (self.samples + 1, self.bubbles + summary.count);
        self.with_scale += usize::from(measurement.scale.is_some());
        (self.surface, self.volume) = (self.surface + summary.sizes.moment(2), self.volume + summary.sizes.moment(3));
        self.measure = Some(wording.measure);

        let mut text =
            format!("{}: {}", printable(&measurement.sample.path.to_string_lossy()), counted(summary.count, "bubble"));
        if summary.cut > 0 {
            text += &format!(", and {} cut by the edge", grouped(summary.cut));
        }
        if !measurement.sample.corrections.is_empty() {
            text += &format!(", after {}", counted(measurement.sample.corrections.len(), "correction"));
        }
        text.extend(wording.headline().map(|d32| format!("; {d32}")));
        if !is_full {
            text.extend(summary.warnings.iter().map(|warning| format!("; {}", warning.title.to_lowercase())));
            return text;
        }
        for (title, lines) in wording.groups() {
            text += &format!("\n{title}");
            text.extend(lines.iter().map(|line| format!("\n  {:<20}{}", line.name, line.value)));
        }
        text.extend(summary.warnings.iter().map(|warning| format!("\n{}. {}", warning.title, warning.advice)));
        text
    }

    pub fn total(&self, failures: usize) -> Option<String> {
        let mut text = format!("In all: {} in {}", counted(self.bubbles, "bubble"), counted(self.samples, "picture"));
        if ![0, self.samples].contains(&self.with_scale) {
            text += "; no D[3,2], because only some have a scale";
        } else if self.surface > 0.0 {
            text += &format!("; D[3,2] {}", self.measure?.text(self.volume / self.surface));
        }
        if failures > 0 {
            text += &format!("; {failures} failed");
        }
        (self.samples > 0 && self.samples + failures > 1).then_some(text)
    }
}
