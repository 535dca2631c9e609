//! The records in the columns of format 2, which is written today. `docs/study-format.md` describes it.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use super::{OutlineRecord, candidate};
use crate::model::{
    Bubble, Channel, ChosenChannel, ClipSettings, Correction, CorrectionKind, Date, Defect, Details, Patch, Problem,
    Rig, SampleId, Scale, Timeline,
};
use crate::store::database::Paths;
use crate::store::{Preprocessing, Sample, SourceInfo};

/// The record in the column `samples.settings`.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SampleRecord {
    id: SampleId,
    path: String,
    number: usize,
    details: Details,
    measured_on: Option<Date>,
    scale: Option<Scale>,
    region: Vec<Patch>,
    background: Option<String>,
    clip: ClipSettings,
    corrections: BTreeMap<usize, Vec<CorrectionRecord>>,
    is_reviewed: bool,
    is_ruler: bool,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct CorrectionRecord {
    kind: CorrectionKind,
    replaces: OutlineRecord,
    bubble: BubbleLine,
}

/// The record in the column `results.info`.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SourceInfoRecord {
    frame_size: [usize; 2],
    sha256: String,
    wanted_channel: Channel,
    background: Option<String>,
    background_sha256: Option<String>,
    detector: String,
    warnings: Vec<Problem>,
    scale: Option<Scale>,
    timeline: Timeline,
    channel: Option<ChosenChannel>,
    slices: Option<usize>,
    field_of_view: Option<Vec<[f32; 2]>>,
}

/// The record in the column `frames.facts`.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct FrameRecord {
    pub engine: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub warning: Option<Problem>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub defect: Option<Defect>,
}

#[derive(Clone)]
struct BubbleLine(Bubble);

impl Serialize for BubbleLine {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&candidate::to_line(&self.0))
    }
}

impl<'de> Deserialize<'de> for BubbleLine {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let line = String::deserialize(deserializer)?;
        candidate::from_line(&line).map(Self).ok_or_else(|| de::Error::custom("this is not a bubble's line of numbers"))
    }
}

impl From<&Correction> for CorrectionRecord {
    fn from(correction: &Correction) -> Self {
        Self {
            kind: correction.kind,
            replaces: (&correction.replaces).into(),
            bubble: BubbleLine(correction.bubble.clone()),
        }
    }
}

impl From<CorrectionRecord> for Correction {
    fn from(record: CorrectionRecord) -> Self {
        Self { kind: record.kind, replaces: record.replaces.into(), bubble: record.bubble.0 }
    }
}

impl SourceInfoRecord {
    pub fn new(info: &SourceInfo, paths: &Paths) -> Self {
        let SourceInfo {
            frame_size,
            sha256,
            preprocessing,
            background_sha256,
            detector,
            warnings,
            scale,
            timeline,
            channel,
            slices,
            field,
            rig: _,
        } = info.clone();
        Self {
            frame_size,
            sha256,
            wanted_channel: preprocessing.channel,
            background: preprocessing.background.map(|path| paths.store(&path)),
            background_sha256,
            detector,
            warnings: warnings.iter().map(|warning| paths.store_problem(warning)).collect(),
            scale,
            timeline,
            channel,
            slices,
            field_of_view: field,
        }
    }

    pub fn into_info(self, rig: Arc<Rig>, paths: &Paths) -> SourceInfo {
        let Self { frame_size, sha256, background_sha256, detector, scale, channel, slices, .. } = self;
        let preprocessing = Preprocessing {
            channel: self.wanted_channel,
            background: self.background.map(|path| paths.restore(&path)),
        };
        let warnings = self.warnings.into_iter().map(|warning| paths.restore_problem(warning)).collect();
        SourceInfo {
            frame_size,
            sha256,
            preprocessing,
            background_sha256,
            detector,
            warnings,
            scale,
            timeline: self.timeline,
            channel,
            slices,
            field: self.field_of_view,
            rig,
        }
    }
}

impl SampleRecord {
    pub fn new(sample: &Sample, paths: &Paths) -> Self {
        let corrections = |frame: usize| (frame, sample.corrections.in_frame(frame).iter().map(Into::into).collect());
        Self {
            id: sample.id,
            path: paths.store(&sample.path),
            number: sample.number,
            details: sample.details.clone(),
            measured_on: sample.measured_on,
            scale: sample.scale.clone(),
            region: sample.region.clone(),
            background: sample.background.as_ref().map(|path| paths.store(path)),
            clip: sample.clip,
            corrections: sample.corrections.frames().map(corrections).collect(),
            is_reviewed: sample.is_reviewed,
            is_ruler: sample.is_ruler,
        }
    }

    /// Returns the sample, which has no result yet.
    pub fn into_sample(self, paths: &Paths) -> Sample {
        let Self { number, details, scale, region, clip, is_reviewed, is_ruler, .. } = self;
        let background = self.background.map(|path| paths.restore(&path));
        let mut sample = Sample {
            id: self.id,
            measured_on: self.measured_on,
            number,
            details,
            scale,
            region,
            background,
            clip,
            is_reviewed,
            is_ruler,
            ..Sample::new(paths.restore(&self.path))
        };
        for (frame, records) in self.corrections {
            sample.corrections.edit(frame, |corrections| corrections.extend(records.into_iter().map(Correction::from)));
        }
        sample
    }
}
