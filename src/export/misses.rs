//! A validation in words, and as a picture of what was missed and what was extra.

use std::io::{self, Write};

use super::marks::Mark;
use super::{overlay, picture};
use crate::analysis::Agreement;
use crate::model::{Frame, grouped, signed_percent};
use crate::study::Validation;

pub const AGREEMENT_TITLES: [&str; 8] =
    ["Right", "Missed", "Extra", "Precision", "Recall", "F1", "Size error", "D[3,2]"];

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
pub fn write_misses_png(out: &mut dyn Write, frame: &Frame, validation: &Validation) -> io::Result<()> {
    let comparison = &validation.comparison;
    let hits: Vec<_> = comparison.hits.iter().map(|&[found, _]| found).collect();
    let groups = [
        (Mark::Counted, "right", &hits[..]),
        (Mark::Corrected, "missed", &comparison.missed),
        (Mark::Deleted, "extra", &comparison.extra),
    ];
    picture::write_overlaid(
        out,
        frame,
        &validation.uncorrected,
        &overlay::draw_groups(&validation.uncorrected, &groups),
    )
}
