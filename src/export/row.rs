//! The table of bubbles, which every tabular format shares. Its column names are a promise.

use std::borrow::Cow;
use std::path::Path;

use crate::analysis::Candidate;
use crate::model::Quantity;
use crate::study::Measurement;

#[derive(Clone, Debug, PartialEq)]
pub enum Cell<'a> {
    Empty,
    Path(&'a Path),
    Text(Cow<'a, str>),
    Whole(usize),
    /// Written with [`DECIMALS`].
    Real(f64),
    /// Written with as many digits as it has.
    Exact(f32),
    Flag(bool),
}

/// Finer than any fit, and short enough to read.
pub const DECIMALS: usize = 4;

pub struct Row<'a> {
    pub measurement: &'a Measurement,
    pub index: usize,
    pub candidate: &'a Candidate,
}

pub fn rows(measurement: &Measurement) -> impl Iterator<Item = Row<'_>> {
    measurement.selection.rows().map(move |(index, candidate)| Row { measurement, index, candidate })
}

type Column = (&'static str, for<'a> fn(&Row<'a>) -> Cell<'a>);

pub const COLUMNS: [Column; 23] = [
    ("source", |row| Cell::Path(&row.measurement.sample.path)),
    ("frame", |_| Cell::Whole(0)),
    ("time_s", |_| Cell::Empty),
    ("id", |row| Cell::Whole(row.index + 1)),
    ("x_px", |row| real(row.candidate.bubble.outline.x)),
    ("y_px", |row| real(row.candidate.bubble.outline.y)),
    ("radius_px", |row| real(row.candidate.bubble.outline.radius())),
    ("diameter_px", |row| real(row.candidate.bubble.outline.diameter())),
    ("major_px", |row| real(row.candidate.bubble.outline.axes().0)),
    ("minor_px", |row| real(row.candidate.bubble.outline.axes().1)),
    ("angle_deg", |row| real(row.candidate.bubble.outline.angle_degrees())),
    ("diameter_um", |row| {
        let diameter = f64::from(row.candidate.bubble.outline.diameter());
        row.measurement.um_per_px().map_or(Cell::Empty, |um_per_px| real(diameter * um_per_px))
    }),
    ("score", |row| real(row.candidate.value(Quantity::Score))),
    ("sharpness", |row| real(row.candidate.bubble.sharpness)),
    ("contrast", |row| real(row.candidate.bubble.contrast)),
    ("roundness", |row| real(row.candidate.bubble.outline.roundness())),
    ("touches_edge", |row| Cell::Flag(row.candidate.touches_edge)),
    ("weight", |row| real(row.candidate.weight)),
    ("origin", |row| Cell::Text(if row.candidate.correction.is_some() { "manual" } else { "detected" }.into())),
    ("correction", |row| row.candidate.correction_kind().map_or(Cell::Empty, |kind| Cell::Text(kind.name().into()))),
    ("track", |_| Cell::Empty),
    ("speed_px_s", |_| Cell::Empty),
    ("sample", |row| Cell::Text(row.measurement.sample.name().into())),
];

fn real(value: impl Into<f64>) -> Cell<'static> {
    let scale = 10_f64.powi(DECIMALS as i32);
    // Adding zero turns -0 into 0.
    Cell::Real((value.into() * scale).round() / scale + 0.0)
}
