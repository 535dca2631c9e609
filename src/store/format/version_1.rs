//! Format 1, which Bubblescope 0.1.0 wrote. It is only read, and must never change.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use serde::{Deserialize, Deserializer};

use super::{OutlineRecord, is_possible_candidate};
use crate::model::{
    Bubble, Channel, ClipSettings, Code, Correction, CorrectionKind, Details, Ellipse, Origin, Patch, Problem, Recipe,
    Rig, Scale, Stationary, Timeline,
};
use crate::store::{FrameDetections, Frames, Preprocessing, Sample, SourceInfo, Study};

/// No edge is so wide that its sharpness is lower.
const MIN_SHARPNESS: f32 = 1e-6;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct StudyRecord {
    #[serde(rename = "bubblescope_study")]
    _format: u32,
    #[serde(rename = "saved_by")]
    _saved_by: String,
    pub folder: String,
    recipe: Recipe,
    samples: Vec<SampleRecord>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct SampleRecord {
    path: PathBuf,
    number: usize,
    details: Details,
    scale: Option<Scale>,
    region: Vec<Patch>,
    background: Option<PathBuf>,
    clip: ClipSettings,
    corrections: BTreeMap<usize, Vec<CorrectionRecord>>,
    #[serde(default)]
    is_reviewed: bool,
    #[serde(rename = "found")]
    info: Option<SourceInfoRecord>,
    frames: FramesRecord,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct CorrectionRecord {
    kind: CorrectionKind,
    replaces: OutlineRecord,
    bubble: BubbleLine,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct SourceInfoRecord {
    frame_size: [usize; 2],
    sha256: String,
    #[serde(rename = "preparation")]
    preprocessing: PreprocessingRecord,
    background_sha256: Option<String>,
    detector: String,
    warnings: Vec<Problem>,
    scale: Option<Scale>,
    #[serde(rename = "reel")]
    timeline: Timeline,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct PreprocessingRecord {
    channel: Channel,
    background: Option<PathBuf>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct FramesRecord {
    detected: BTreeMap<usize, DetectionsRecord>,
    unreadable: BTreeMap<usize, Problem>,
    /// What kept its place in a clip, if the user had asked for that to be left out.
    stuck: Option<Vec<OutlineRecord>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct DetectionsRecord {
    engine: String,
    warning: Option<Problem>,
    bubbles: Vec<BubbleLine>,
}

/// The outline, score, sharpness, contrast and support, and twelve rings of the profile.
struct BubbleLine(Bubble);

impl<'de> Deserialize<'de> for BubbleLine {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let numbers: Option<Vec<f32>> =
            String::deserialize(deserializer)?.split(' ').map(|word| word.parse().ok()).collect();
        let numbers = numbers.and_then(|numbers| <[f32; 21]>::try_from(numbers).ok()).filter(is_possible_candidate);
        let [x, y, xx, yy, xy, score, sharpness, contrast, support, profile @ ..] =
            numbers.ok_or_else(|| serde::de::Error::custom("this is not a bubble's line of numbers"))?;
        let outline = Ellipse { x, y, xx, yy, xy }.into();
        let blur = Bubble::blur_at_sharpness(&outline, sharpness.clamp(MIN_SHARPNESS, 1.0));
        Ok(Self(Bubble { outline, score, blur, contrast, support, profile, ..Bubble::default() }))
    }
}

impl StudyRecord {
    /// Returns the study, with its paths as they were stored.
    pub fn into_study(self) -> Study {
        let samples = self.samples.into_iter().map(|sample| Arc::new(sample.into_sample()));
        Study { recipe: self.recipe, samples: samples.collect(), ..Study::default() }
    }
}

impl SampleRecord {
    fn into_sample(self) -> Sample {
        let Self { path, number, details, scale, region, background, clip, is_reviewed, .. } = self;
        let mut sample = Sample { number, details, scale, region, background, clip, is_reviewed, ..Sample::new(path) };
        for (frame, records) in self.corrections {
            let correction = |record: CorrectionRecord| Correction {
                kind: record.kind,
                replaces: record.replaces.into(),
                bubble: record.bubble.0,
            };
            sample.corrections.edit(frame, |corrections| corrections.extend(records.into_iter().map(correction)));
        }

        let mut frames = Frames::new();
        for (frame, DetectionsRecord { engine, warning, bubbles }) in self.frames.detected {
            let bubbles = bubbles.into_iter().map(|line| line.0).collect();
            frames.insert(
                frame,
                Ok(Arc::new(FrameDetections { engine, warning: warning.map(migrated), defect: None, bubbles })),
            );
        }
        for (frame, problem) in self.frames.unreadable {
            frames.insert(frame, Err(problem));
        }
        // Format 1 did not tell dirt from bubbles at rest, so these are left out only on the user's word, as they were.
        let stationary = |outline: OutlineRecord| Stationary { outline: outline.into(), is_stuck: false };
        let rig =
            Rig { stationary: self.frames.stuck.into_iter().flatten().map(stationary).collect(), ..Rig::default() };
        sample.frames = Arc::new(frames);
        sample.info = self.info.map(|info| {
            Arc::new(SourceInfo {
                frame_size: info.frame_size,
                sha256: info.sha256,
                preprocessing: Preprocessing {
                    channel: info.preprocessing.channel,
                    background: info.preprocessing.background,
                },
                background_sha256: info.background_sha256,
                detector: info.detector,
                warnings: info.warnings.into_iter().map(migrated).collect(),
                scale: info.scale.map(of_file),
                timeline: Timeline { gaps: Timeline::gaps_in(&info.timeline.times), ..info.timeline },
                rig: Arc::new(rig),
                ..SourceInfo::default()
            })
        });
        sample
    }
}

/// Updates a warning of format 1, where only its words show that a part was not measured, and some remedies end in a flag.
fn migrated(mut warning: Problem) -> Problem {
    if let Some(flag) = warning.remedy.find(" (--") {
        warning.remedy.truncate(flag);
    }
    if warning.cause.contains("cut short") { Problem { code: Code::CutShort, ..warning.incomplete() } } else { warning }
}

/// Returns a file's scale with its origin, which format 1 gives only in words.
fn of_file(scale: Scale) -> Scale {
    let words = scale.origin.to_string();
    let origin = match words.strip_prefix("From the file's ").and_then(|rest| rest.strip_suffix(" tags")) {
        Some("TIFF") => Origin::ResolutionTags,
        Some(format) => Origin::File { format: format.to_owned() },
        None => scale.origin,
    };
    Scale { origin, ..scale }
}
