//! Settings, each sample's results and their summary as JSON. Its keys are a promise.

use std::borrow::Cow;
use std::io::{self, Write};
use std::slice::from_ref;
use std::sync::Arc;

use serde::ser::{Error, SerializeSeq};
use serde::{Serialize, Serializer};

use super::json_oils::{OilRecord, ReleaseRecord};
use crate::detect::DETECTOR_ID;
use crate::measure::{Flux, LimitResult, PassFail, Release, Summary};
use crate::model::{
    BubbleShape, Capture, ChosenChannel, ClipSettings, CorrectionKind, Cover, Date, Details, Method, Patch, Problem,
    Recipe, Scale,
};
use crate::pipeline::{SampleResult, Tracking};
use crate::report::{
    Cell, Column, Report, Row, Table, Unpooled, bubble_rows, each_frame, frame_table, solid_rows, track_table,
};
use crate::store::{CorrectionRecord, Deviation, RigList, RigRecord};

/// These columns are left out, since they would repeat the sample's own keys in every row.
const REPEATED: [&str; 2] = ["source", "sample"];

pub fn write_json(out: &mut dyn Write, report: &Report) -> io::Result<()> {
    let compared = report.compared_if_several();
    let mut rigs = RigList::default();
    let samples = report.samples.iter().map(|one| Sample::new(one, rigs.place(&one.first_frame.info.rig))).collect();
    let document = Document {
        version: env!("CARGO_PKG_VERSION"),
        detector: DETECTOR_ID,
        folder: std::env::current_dir()
            .ok()
            .filter(|_| report.samples.iter().any(|one| one.first_frame.sample.inputs().any(|path| path.is_relative())))
            .map(|folder| folder.to_string_lossy().into_owned()),
        settings: report.recipe,
        summary: &report.pooled,
        summary_lacks: report.unpooled,
        verdict: report.verdict().map(|verdict| verdict.pass_fail),
        comparison: compared.map(|compared| Rows(Box::new(move || compared.table()))),
        warnings: report.warning.as_slice(),
        failures: report.failures,
        method: report.study.method.as_deref(),
        deviations: &report.deviations,
        cover: &report.study.cover,
        oils: report.assessment.iter().flat_map(|assessment| &assessment.oils).map(OilRecord::new).collect(),
        release: report.release().map(ReleaseRecord::new),
        rigs: rigs.records(),
        samples,
    };
    serde_json::to_writer_pretty(&mut *out, &document)?;
    writeln!(out)
}

#[derive(Serialize)]
struct Document<'a> {
    version: &'a str,
    detector: &'a str,
    /// Where relative paths start, if there are any.
    folder: Option<String>,
    settings: &'a Recipe,
    /// The pooled summary. It is null when nothing was measured: a failure is never a count of 0.
    summary: &'a Option<Summary>,
    /// Why the summary is null although samples were measured.
    summary_lacks: Option<Unpooled>,
    verdict: Option<PassFail>,
    comparison: Option<Rows<'a>>,
    warnings: &'a [Problem],
    failures: &'a [Problem],
    method: Option<&'a Method>,
    deviations: &'a [Deviation],
    cover: &'a Cover,
    oils: Vec<OilRecord<'a>>,
    release: Option<ReleaseRecord<'a>>,
    rigs: Vec<RigRecord>,
    samples: Vec<Sample<'a>>,
}

#[derive(Serialize)]
struct Sample<'a> {
    source: Cow<'a, str>,
    sha256: &'a str,
    width: usize,
    height: usize,
    details: &'a Details,
    /// It is given only where a calibration makes the result hang on it.
    measured_on: Option<Date>,
    scale: &'a Option<Scale>,
    channel: &'a Option<ChosenChannel>,
    slices: Option<usize>,
    field_of_view: Option<&'a [[f32; 2]]>,
    region: &'a [Patch],
    background: Option<Cow<'a, str>>,
    background_sha256: &'a Option<String>,
    clip: Option<ClipFacts<'a>>,
    camera: Option<CameraFacts<'a>>,
    detector: &'a str,
    engine: &'a str,
    /// The index of the sample's rig in `rigs`.
    rig: usize,
    /// The shape that the sample's volumes assume.
    bubble_shape: BubbleShape,
    warnings: &'a [Problem],
    summary: &'a Option<Summary>,
    verdict: Option<PassFail>,
    limits: &'a [LimitResult],
    air_release: &'a Option<Release>,
    tracking: Option<Tracks<'a>>,
    frames: Rows<'a>,
    corrections: Vec<Correction>,
    bubbles: Outlines<'a>,
    solids: Outlines<'a>,
}

#[derive(Serialize)]
struct ClipFacts<'a> {
    frames: usize,
    frames_per_second: Option<f64>,
    timed_by: Option<&'a str>,
    settings: &'a ClipSettings,
}

#[derive(Serialize)]
struct CameraFacts<'a> {
    #[serde(flatten)]
    capture: &'a Capture,
    /// Each frame's number among all that the camera took.
    camera_frames: Vec<usize>,
}

#[derive(Serialize)]
struct Tracks<'a> {
    summary: &'a Summary,
    followed: f64,
    flux: &'a Option<Flux>,
    tracks: Rows<'a>,
}

#[derive(Serialize)]
struct Correction {
    frame: usize,
    kind: CorrectionKind,
    x_px: f32,
    y_px: f32,
    radius_px: f32,
    /// The correction as a study holds it, so that the result can be run again.
    stored: CorrectionRecord,
}

impl<'a> Sample<'a> {
    fn new(result: &'a Arc<SampleResult>, rig: usize) -> Self {
        let (first_frame, sample, info) = (&result.first_frame, &result.first_frame.sample, &result.first_frame.info);
        let corrections = sample.corrections.frames().flat_map(|frame| {
            sample.corrections.in_frame(frame).iter().map(move |correction| {
                let outline = &correction.bubble.outline;
                Correction {
                    frame,
                    kind: correction.kind,
                    x_px: outline.x(),
                    y_px: outline.y(),
                    radius_px: outline.radius(),
                    stored: correction.into(),
                }
            })
        });
        Self {
            source: sample.path.to_string_lossy(),
            sha256: &info.sha256,
            width: info.frame_size[0],
            height: info.frame_size[1],
            details: &sample.details,
            measured_on: sample.measured_on.filter(|_| first_frame.recipe.calibration.is_some()),
            scale: &first_frame.scale,
            channel: &info.channel,
            slices: info.slices,
            field_of_view: first_frame.field_of_view(),
            region: &sample.region,
            background: sample.background.as_ref().map(|path| path.to_string_lossy()),
            background_sha256: &info.background_sha256,
            clip: info.is_clip().then(|| ClipFacts {
                frames: info.timeline.frames,
                frames_per_second: sample.clip.clock.rate(&info.timeline),
                timed_by: sample.clip.clock.origin(&info.timeline),
                settings: &sample.clip,
            }),
            camera: sample.capture().map(|capture| CameraFacts {
                capture,
                camera_frames: (0..info.timeline.frames).map(|frame| info.timeline.exposure(frame)).collect(),
            }),
            detector: &info.detector,
            engine: &first_frame.detected.engine,
            rig,
            bubble_shape: first_frame.cell.shape,
            warnings: &result.warnings,
            summary: &result.summary,
            verdict: result.verdict().map(|verdict| verdict.pass_fail),
            limits: &result.limit_results,
            air_release: &result.release,
            tracking: result.tracking.as_ref().map(|Tracking { summary, followed, flux, .. }| Tracks {
                summary,
                followed: *followed,
                flux,
                tracks: Rows(Box::new(|| track_table(from_ref(result)))),
            }),
            frames: Rows(Box::new(|| frame_table(from_ref(result)))),
            corrections: corrections.collect(),
            bubbles: Outlines { result, are_solids: false },
            solids: Outlines { result, are_solids: true },
        }
    }
}

/// A table, with an object for each row.
struct Rows<'a>(Box<dyn Fn() -> Table<'a> + 'a>);

impl Serialize for Rows<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Table { names, rows } = self.0();
        serializer.collect_seq(rows.map(|cells| Object(names.iter().map(String::as_str).zip(cells).collect())))
    }
}

/// The rows of a sample's bubbles, or of its solids and fibres, each with its contour.
struct Outlines<'a> {
    result: &'a SampleResult,
    are_solids: bool,
}

#[derive(Serialize)]
struct Outline<'a> {
    #[serde(flatten)]
    cells: Object<'a>,
    /// The corners as in an SVG polygon's `points`. In one string, each does not take four lines.
    contour_px: Option<String>,
}

impl<'a> Outline<'a> {
    fn new(row: &Row<'a>, columns: &[Column<'a, Row<'a>>]) -> Self {
        let outline = &row.candidate.bubble.outline;
        let corners = || outline.corners().iter().map(|[x, y]| format!("{x:.2},{y:.2}")).collect::<Vec<_>>().join(" ");
        let cells = Object(columns.iter().map(|(name, cell)| (*name, cell(row))).collect());
        Self { cells, contour_px: outline.is_contour().then(corners) }
    }
}

impl Serialize for Outlines<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let (mut list, mut fault) = (serializer.serialize_seq(None)?, None);
        if self.are_solids && !self.result.has_contaminants() {
            return list.end();
        }
        let followed = each_frame(self.result, |frame| {
            let (rows, columns): (Vec<_>, _) = if self.are_solids {
                (solid_rows(frame).collect(), Row::solid_columns())
            } else {
                (bubble_rows(frame).collect(), Row::COLUMNS.to_vec())
            };
            fault = rows.iter().try_for_each(|row| list.serialize_element(&Outline::new(row, &columns))).err();
            if fault.is_some() { Err(io::ErrorKind::Other.into()) } else { Ok(()) }
        });
        // The serializer's own error knows a full disk from a closed pipe.
        followed.map_err(|error| fault.unwrap_or_else(|| S::Error::custom(error))).and_then(|()| list.end())
    }
}

struct Object<'a>(Vec<(&'a str, Cell<'a>)>);

impl Serialize for Object<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer
            .collect_map(self.0.iter().filter(|(name, _)| !REPEATED.contains(name)).map(|(name, cell)| (name, cell)))
    }
}

impl Serialize for Cell<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Empty => serializer.serialize_none(),
            Self::Path(path) => path.to_string_lossy().serialize(serializer),
            Self::Text(text) => text.serialize(serializer),
            Self::Whole(number) => number.serialize(serializer),
            Self::Real(number) | Self::Time(number) => number.serialize(serializer),
            Self::Exact(number) => number.serialize(serializer),
            Self::Flag(flag) => flag.serialize(serializer),
        }
    }
}
