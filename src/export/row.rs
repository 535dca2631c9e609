//! The table of bubbles, which every tabular format shares. Its column names are a promise.

use std::borrow::Cow;

use crate::analysis::Candidate;
use crate::study::Measurement;

#[derive(Clone, Debug, PartialEq)]
pub enum Cell<'a> {
    Empty,
    Text(Cow<'a, str>),
    Whole(usize),
    Real(f64),
    Flag(bool),
}

/// Finer than any fit, and short enough to read.
pub const DECIMALS: usize = 4;

pub struct Row<'a> {
    pub measurement: &'a Measurement,
    pub id: usize,
    pub candidate: &'a Candidate,
}

pub fn rows(measurement: &Measurement) -> impl Iterator<Item = Row<'_>> {
    measurement.selection.rows().map(move |(id, candidate)| Row { measurement, id, candidate })
}

type Column = (&'static str, for<'a> fn(&Row<'a>) -> Cell<'a>);

pub const COLUMNS: [Column; 21] = [
    ("source", |row| Cell::Text(row.measurement.path.to_string_lossy())),
    ("frame", |_| Cell::Whole(0)),
    ("time_s", |_| Cell::Empty),
    ("id", |row| Cell::Whole(row.id)),
    ("x_px", |row| real(row.candidate.bubble.outline.x)),
    ("y_px", |row| real(row.candidate.bubble.outline.y)),
    ("radius_px", |row| real(row.candidate.bubble.outline.radius())),
    ("diameter_px", |row| real(row.candidate.bubble.outline.diameter())),
    ("major_px", |row| real(row.candidate.bubble.outline.axes().0)),
    ("minor_px", |row| real(row.candidate.bubble.outline.axes().1)),
    ("angle_deg", |row| real(row.candidate.bubble.outline.angle_degrees())),
    ("diameter_um", |_| Cell::Empty),
    ("score", |row| real(row.candidate.bubble.score)),
    ("sharpness", |row| real(row.candidate.bubble.sharpness)),
    ("contrast", |row| real(row.candidate.bubble.contrast)),
    ("roundness", |row| real(row.candidate.bubble.outline.roundness())),
    ("touches_edge", |row| Cell::Flag(row.candidate.touches_edge)),
    ("weight", |row| real(row.candidate.weight)),
    ("origin", |_| Cell::Text("detected".into())),
    ("track", |_| Cell::Empty),
    ("speed_px_s", |_| Cell::Empty),
];

fn real(value: impl Into<f64>) -> Cell<'static> {
    let scale = 10_f64.powi(DECIMALS as i32);
    // Adding zero turns -0 into 0.
    Cell::Real((value.into() * scale).round() / scale + 0.0)
}
