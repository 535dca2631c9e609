//! A validation in words, and as a picture of what was missed and what was extra.

use std::io::{self, Write};

use super::marks::Mark;
use super::overlay::{self, Group};
use super::picture;
use crate::analysis::{Agreement, Comparison};
use crate::model::{Frame, grouped, signed_percent};
use crate::study::Validation;

pub const AGREEMENT_TITLES: [&str; 8] =
    ["Right", "Missed", "Extra", "Precision", "Recall", "F1", "Size error", "D[3,2]"];

pub const AGREEMENT_HELP: [&str; 8] = [
    "Found, and really there.",
    "Really there, but not found.",
    "Found, but not really there.",
    "The share of the found bubbles that are right.",
    "The share of the real bubbles that were found.",
    "The harmonic mean of precision and recall.",
    "The median error in diameter, of those that are right.",
    "How far the Sauter mean diameter is off, with misses and extras.",
];

pub const MISSES_ENDING: &str = "-misses.png";

pub const CORRECTIONS_CAVEAT: &str =
    "Against corrections, an outline that you left alone counts as exact, so the size error is too small.";

pub fn agreement_cells(agreement: &Agreement) -> [String; 8] {
    let or_dash = |text: Option<String>| text.unwrap_or("–".into());
    let [precision, recall, f1] = [agreement.precision, agreement.recall, agreement.f1]
        .map(|share| or_dash(share.map(|share| format!("{share:.3}"))));
    let [hits, missed, extra] = [agreement.hits, agreement.missed, agreement.extra].map(grouped);
    let size_error = or_dash(agreement.diameter_error_px.map(|error| format!("{error:.2} px")));
    [hits, missed, extra, precision, recall, f1, size_error, or_dash(agreement.d32_error.map(signed_percent))]
}

/// The marks are those of the corrections that would put it right.
pub fn agreement_groups(comparison: &Comparison) -> [Group<'_>; 3] {
    [
        (Mark::Counted, "right", &comparison.hits),
        (Mark::Corrected, "missed", &comparison.missed),
        (Mark::Deleted, "extra", &comparison.extra),
    ]
}

pub fn write_misses_png(out: &mut dyn Write, frame: &Frame, validation: &Validation) -> io::Result<()> {
    let overlay = overlay::draw_groups(&validation.uncorrected, &agreement_groups(&validation.comparison));
    picture::write_overlaid(out, frame, &validation.uncorrected, &overlay)
}
