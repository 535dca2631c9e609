//! A plot as plain data, which the window and the reports each draw.

use crate::model::round_step;

pub struct Chart {
    /// The upright axis's quantity and unit.
    pub title: String,
    pub x_title: String,
    pub x_range: [f64; 2],
    /// The upright axis begins at the last tick at or below this.
    pub y_start: f64,
    pub series: Vec<Series>,
}

pub struct Series {
    /// The name in the key. It is empty for a series that the title names.
    pub name: String,
    pub style: Style,
    pub ink: Ink,
    pub points: Vec<[f64; 2]>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Style {
    Line,
    Dashed,
    Dots,
    /// Bars stand side by side, so their points must be evenly spaced.
    Bars,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ink {
    Measured,
    /// A fit or a law. It may run out of sight.
    Model,
    /// A limit.
    Guide,
    /// What lies outside a limit.
    Alarm,
    /// A cumulative share in percent, on an axis of its own.
    Cumulative,
    /// One of several sets that are compared, by its place in [`SET_RGB`].
    Set(usize),
}

/// Okabe and Ito's colours, which stay apart under colour blindness, with a grey and a darker yellow to show on any ground.
pub const SET_RGB: [[u8; 3]; 8] = [
    [0x00, 0x72, 0xb2],
    [0xe6, 0x9f, 0x00],
    [0x00, 0x9e, 0x73],
    [0xcc, 0x79, 0xa7],
    [0x88, 0x88, 0x88],
    [0xd5, 0x5e, 0x00],
    [0x56, 0xb4, 0xe9],
    [0xb5, 0xb0, 0x1e],
];

impl Series {
    pub fn new(name: &str, style: Style, ink: Ink, points: Vec<[f64; 2]>) -> Self {
        Self { name: name.to_owned(), style, ink, points }
    }
}

impl Chart {
    /// Returns the upright axis's ticks, from the lower edge to the upper one.
    pub fn y_ticks(&self) -> Vec<f64> {
        let in_sight = self
            .series
            .iter()
            .filter(|series| !matches!(series.ink, Ink::Model | Ink::Cumulative))
            .flat_map(|series| &series.points);
        let tallest =
            Some(in_sight.map(|point| point[1]).fold(0.0, f64::max)).filter(|top| top.is_normal()).unwrap_or(1.0);
        let span = Some(tallest - self.y_start).filter(|span| *span > 1e-6 * tallest).unwrap_or(tallest / 10.0);
        let (step, top) = (round_step(span / 4.0), self.y_start + 1.02 * span);
        ((self.y_start / step).floor() as u32..=(top / step).ceil() as u32).map(|tick| f64::from(tick) * step).collect()
    }

    pub fn x_ticks(&self, most: f32) -> Vec<f64> {
        let [first, last] = self.x_range;
        let step = round_step((last - first) / f64::from(most.max(1.0)));
        let ticks = (0..=most as u32).map(|tick| ((first / step).ceil() + f64::from(tick)) * step);
        ticks.filter(|&tick| tick <= last).collect()
    }

    pub fn tick_text(tick: f64) -> String {
        (tick as f32).to_string()
    }
}
