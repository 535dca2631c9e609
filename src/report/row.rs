//! The tables of bubbles and of solids, which every tabular format shares. Their column names are a promise.

use std::borrow::Cow;
use std::collections::HashMap;
use std::io;

use super::table::{Cell, Column, Table, real, time};
use crate::measure::{Candidate, Link, Particle, contaminant_length};
use crate::model::{Bubble, Problem, Px, Quantity, Shape, Sizing};
use crate::pipeline::{FrameAnalysis, SampleResult};

pub struct Row<'a> {
    pub analysis: &'a FrameAnalysis,
    pub index: usize,
    pub candidate: Cow<'a, Candidate>,
    pub link: Option<&'a Link>,
}

/// Returns a frame's rows. A bridged row weighs nothing, so that tracking changes no frame's count.
pub fn bubble_rows(analysis: &FrameAnalysis) -> impl Iterator<Item = Row<'_>> {
    let links: HashMap<_, _> = analysis.links.iter().filter_map(|link| Some((link.index? as usize, link))).collect();
    let seen = analysis
        .selection
        .rows()
        .map(move |(index, candidate)| (index, Cow::Borrowed(candidate), links.get(&index).copied()));
    let hidden = analysis.links.iter().filter(|link| link.index.is_none());
    let bridged = (analysis.selection.candidates().len()..).zip(hidden).map(|(index, link)| {
        let bubble =
            Bubble { outline: Shape::circle(link.centre[0], link.centre[1], link.radius), ..Bubble::default() };
        let touches_edge = analysis.area.place(&bubble.outline).touches_edge;
        (index, Cow::Owned(Candidate { bubble, touches_edge, ..Candidate::default() }), Some(link))
    });
    seen.chain(bridged).map(move |(index, candidate, link)| Row { analysis, index, candidate, link })
}

pub fn bubble_table(frames: &[FrameAnalysis]) -> Table<'_> {
    Table::new(&Row::COLUMNS, frames.iter().flat_map(bubble_rows))
}

pub fn solid_rows(analysis: &FrameAnalysis) -> impl Iterator<Item = Row<'_>> {
    let row = move |(index, candidate)| Row { analysis, index, candidate: Cow::Borrowed(candidate), link: None };
    analysis.selection.contaminants().map(row)
}

/// Returns the table of solids and fibres.
pub fn solid_table(frames: &[FrameAnalysis]) -> Table<'_> {
    Table::new(&Row::solid_columns(), frames.iter().flat_map(solid_rows))
}

/// Calls `write` on each frame, analysed again since a clip's rows would not fit into memory. Stops at the first error.
pub fn each_frame(result: &SampleResult, mut write: impl FnMut(&FrameAnalysis) -> io::Result<()>) -> io::Result<()> {
    struct Fault(io::Error);
    impl From<Problem> for Fault {
        fn from(problem: Problem) -> Self {
            Self(io::Error::other(problem))
        }
    }
    if !result.first_frame.info.is_clip() {
        return write(&result.first_frame);
    }
    let followed = SampleResult::follow(&result.first_frame.sample, &result.first_frame.recipe, |frame| {
        write(&frame).map_err(Fault)
    });
    followed.map_err(|Fault(error)| error)?;
    Ok(())
}

impl<'a> Row<'a> {
    pub const COLUMNS: [Column<'a, Self>; 32] = [
        ("source", |row| Cell::Path(row.analysis.source(row.analysis.frame))),
        ("frame", |row| frame_number(row.analysis, row.analysis.frame)),
        ("time_s", |row| time(row.analysis.time())),
        ("id", |row| Cell::Whole(row.index + 1)),
        ("x_px", |row| real(row.candidate.bubble.outline.x())),
        ("y_px", |row| real(row.candidate.bubble.outline.y())),
        ("radius_px", |row| real(row.candidate.bubble.outline.radius())),
        ("diameter_px", |row| real(row.candidate.bubble.outline.diameter())),
        ("major_px", |row| real(row.candidate.bubble.outline.axes().0)),
        ("minor_px", |row| real(row.candidate.bubble.outline.axes().1)),
        ("angle_deg", |row| real(row.candidate.bubble.outline.angle_degrees())),
        ("diameter_um", |row| {
            let diameter = Px(row.candidate.true_diameter().into());
            row.analysis.um_per_px().map_or(Cell::Empty, |um_per_px| real((diameter * um_per_px).0))
        }),
        ("score", |row| real(row.candidate.value(Quantity::Score))),
        ("sharpness", |row| real(row.candidate.value(Quantity::Sharpness))),
        ("contrast", |row| real(row.candidate.bubble.contrast)),
        ("roundness", |row| real(row.candidate.bubble.outline.roundness())),
        ("touches_edge", |row| Cell::Flag(row.candidate.touches_edge)),
        ("weight", |row| real(row.particle().weight())),
        ("origin", |row| match row.link {
            Some(Link { index: None, .. }) => Cell::Text("bridged".into()),
            _ => Cell::Text(if row.candidate.correction.is_some() { "manual" } else { "detected" }.into()),
        }),
        ("correction", |row| {
            row.candidate.correction_kind().map_or(Cell::Empty, |kind| Cell::Text(kind.name().into()))
        }),
        ("track", |row| row.link.map_or(Cell::Empty, |link| Cell::Whole(link.track as usize))),
        ("speed_px_s", |row| row.link.zip(row.analysis.time()).map_or(Cell::Empty, |(link, _)| real(link.speed))),
        ("sample", |row| Cell::Text(row.analysis.sample.name().into())),
        ("volume_diameter_px", |row| row.measured(row.particle().diameter)),
        ("volume_diameter_um", |row| row.in_um(|particle| particle.diameter)),
        ("volume_px3", |row| row.measured(row.particle().volume())),
        ("volume_um3", |row| row.in_um(Particle::volume)),
        ("surface_px2", |row| row.measured(row.particle().surface)),
        ("surface_um2", |row| row.in_um(|particle| particle.surface)),
        ("blur_px", |row| row.measured(row.candidate.bubble.blur.into())),
        ("sized_by", |row| match row.candidate.bubble.sizing {
            _ if row.is_bridged() => Cell::Empty,
            Sizing::Rim => Cell::Text("rim".into()),
            Sizing::Shadow => Cell::Text("shadow".into()),
        }),
        ("outline", |row| {
            Cell::Text(if row.candidate.bubble.outline.is_contour() { "contour" } else { "ellipse" }.into())
        }),
    ];

    /// Returns the columns of a solid or a fibre: those of a bubble that are not about gas, and some of its own.
    pub fn solid_columns() -> Vec<Column<'a, Self>> {
        const SHARED: [&str; 14] = [
            "source",
            "frame",
            "time_s",
            "id",
            "x_px",
            "y_px",
            "diameter_px",
            "diameter_um",
            "score",
            "touches_edge",
            "origin",
            "correction",
            "sample",
            "outline",
        ];
        let own: [Column<'a, Self>; 4] = [
            ("kind", |row| Cell::Text(row.candidate.bubble.kind.name().into())),
            ("length_px", |row| real(contaminant_length(&row.candidate.bubble))),
            ("length_um", |row| {
                let length = Px(contaminant_length(&row.candidate.bubble).into());
                row.analysis.um_per_px().map_or(Cell::Empty, |um_per_px| real((length * um_per_px).0))
            }),
            ("weight", |row| real(row.candidate.edge_weight)),
        ];
        Self::COLUMNS.into_iter().filter(|(name, _)| SHARED.contains(name)).chain(own).collect()
    }

    fn particle(&self) -> Particle {
        self.analysis.selection.particle(&self.candidate)
    }

    fn is_bridged(&self) -> bool {
        self.link.is_some_and(|link| link.index.is_none())
    }

    /// Returns a measured value's cell. It is empty in a bridged row, whose bubble was never seen.
    fn measured(&self, value: f64) -> Cell<'static> {
        if self.is_bridged() { Cell::Empty } else { real(value) }
    }

    fn in_um(&self, value: fn(&Particle) -> f64) -> Cell<'static> {
        self.analysis.um_per_px().map_or(Cell::Empty, |scale| self.measured(value(&self.particle().scaled(scale.0))))
    }
}

/// Returns the cell with a frame's number. A folder's stills go by their place in it.
pub fn frame_number(analysis: &FrameAnalysis, frame: usize) -> Cell<'static> {
    Cell::Whole(if analysis.info.is_clip() { frame } else { analysis.sample.number })
}
