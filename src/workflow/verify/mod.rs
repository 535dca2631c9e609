//! Runs a study or a JSON result again, and says whether it is the same, and if not, why.

mod audit;
mod differences;
mod result_file;
mod rig;

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use self::audit::AuditCheck;
use crate::detect::{DETECTOR_ID, Detection};
use crate::export::write_json;
use crate::model::{Code, Problem, Recipe, counted};
use crate::pipeline::{Analyser, Batch, Event, FrameAnalysis, Loader, SampleResult, Stop};
use crate::report::Report;
use crate::source::{self, FrameStream, Kind};
use crate::store::{self, FrameDetections, InputFault, Sample, Study};
use differences::{Pairing, Tolerance};
use rig::RigChecks;

/// How a stored result compares with a new run. A file's status is the last of its samples' in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum VerifyStatus {
    Same,
    Differs,
    OtherDetector,
    InputChanged,
    /// The audit trail, or the study behind its back, was changed by another program.
    Altered,
}

impl VerifyStatus {
    pub fn name(self) -> &'static str {
        match self {
            Self::Same => "same",
            Self::Differs => "differs",
            Self::OtherDetector => "other detector",
            Self::InputChanged => "input changed",
            Self::Altered => "altered",
        }
    }
}

#[derive(Clone, Debug, Serialize)]
pub struct Check {
    pub source: String,
    pub result: VerifyStatus,
    pub reason: String,
}

#[derive(Clone, Debug, Serialize)]
pub struct Verification {
    pub result: VerifyStatus,
    pub checks: Vec<Check>,
    /// The number of a study's samples that have no result to check.
    pub unmeasured: usize,
    pub audit: AuditCheck,
}

impl Verification {
    pub fn omissions(&self) -> Option<String> {
        (self.unmeasured > 0).then(|| format!("Not checked: {} with no result.", counted(self.unmeasured, "sample")))
    }
}

/// One sample's status, and the reason for it.
type StatusAndReason = (VerifyStatus, String);
/// A callback that gets the share of the samples that is done, before each frame, and can stop the work.
type Progress<'a> = &'a mut dyn FnMut(f32) -> Result<(), Stop>;

pub fn verify(path: &Path, analyser: &Analyser, progress: Progress) -> Result<Verification, Stop> {
    let (mut checks, unmeasured, audit) = match source::kind_of(path) {
        Kind::Study => {
            let study = store::open_study(path)?;
            (
                of_study(&study, analyser, progress)?,
                study.samples.iter().filter(|sample| sample.info.is_none()).count(),
                AuditCheck::of_study(path, &study),
            )
        }
        _ => {
            let (stored, study) = result_file::read(path)?;
            let audit = AuditCheck::of_trail(&study.audit);
            (of_result(path, &stored, study, analyser, progress)?, 0, audit)
        }
    };
    checks.extend(audit.fault.clone().map(|fault| check(path, (VerifyStatus::Altered, fault))));
    let result = checks.iter().map(|check| check.result).max();
    Ok(Verification {
        result: result.ok_or_else(|| {
            Problem::file(Code::NotMeasured, path, "it holds no results", "Measure its samples, and save it again")
        })?,
        checks,
        unmeasured,
        audit,
    })
}

fn check(path: &Path, (result, reason): StatusAndReason) -> Check {
    Check { source: path.to_string_lossy().into_owned(), result, reason }
}

/// Returns why running the sample again could prove nothing.
fn obstacle(sample: &Sample) -> Option<StatusAndReason> {
    let info = sample.info.as_ref()?;
    let name = |path: &Path| path.file_name().unwrap_or_default().to_string_lossy().into_owned();
    match InputFault::find(&sample.path, info) {
        Some(InputFault::Missing(path)) => {
            Some((VerifyStatus::InputChanged, format!("{} is missing or cannot be read", name(&path))))
        }
        Some(InputFault::Changed(path)) => {
            Some((VerifyStatus::InputChanged, format!("{} is not the file that was measured", name(&path))))
        }
        None if !has_all_pictures(&sample.path) => {
            Some((VerifyStatus::InputChanged, "the run did not keep its frames".into()))
        }
        None if info.detector == DETECTOR_ID => None,
        None => Some((
            VerifyStatus::OtherDetector,
            format!("it was measured by {}, and this version has {}", info.detector, DETECTOR_ID),
        )),
    }
}

/// The file is asked, since a JSON result does not hold the timeline.
fn has_all_pictures(path: &Path) -> bool {
    !source::is_recording(path)
        || FrameStream::open(path).is_ok_and(|run| run.timeline.has_picture(run.timeline.frames - 1))
}

fn of_study(study: &Study, analyser: &Analyser, progress: Progress) -> Result<Vec<Check>, Stop> {
    let (mut checks, mut loader) = (Vec::new(), Loader::default());
    let mut rigs = RigChecks::default();
    for (place, sample) in study.samples.iter().enumerate().filter(|(_, sample)| sample.info.is_some()) {
        let mut progress = |share: f32| progress((place as f32 + share) / study.samples.len() as f32);
        progress(0.0)?;
        let outcome = match obstacle(sample) {
            Some(obstacle) => obstacle,
            None => {
                let rig = rigs.check(sample, analyser, &mut progress)?;
                rig.qualify(detect_again(sample, &study.recipe, &mut loader, analyser, &mut progress)?)
            }
        };
        checks.push(check(&sample.path, outcome));
    }
    Ok(checks)
}

/// Detects the sample's frames again and compares them. A study stores candidates, from which all its figures follow.
fn detect_again(
    sample: &Arc<Sample>,
    recipe: &Recipe,
    loader: &mut Loader,
    analyser: &Analyser,
    progress: Progress,
) -> Result<StatusAndReason, Stop> {
    let stored = sample.info.clone().unwrap_or_default();
    let mut opened = loader.open(&sample.path, &stored.preprocessing, None)?;
    if (opened.info.frame_size, &opened.info.scale, &opened.info.timeline.times)
        != (stored.frame_size, &stored.scale, &stored.timeline.times)
    {
        return Ok((VerifyStatus::Differs, "its size, scale or times are not those of its file".into()));
    }
    loader.set_rig(&mut opened, stored.rig.clone());
    let frames = Vec::from_iter(sample.frames.numbers());
    let mut pairing = Pairing::new(stored.rig.optics.is_some());
    let mut is_exact = true;
    for (place, &frame) in frames.iter().enumerate() {
        progress(place as f32 / frames.len() as f32)?;
        let Some(Ok(before)) = sample.frames.get(frame) else { continue };
        let (Detection { bubbles, .. }, engine) = analyser.submit(opened.load(frame)?.job).wait()?;
        if before.engine == engine && before.bubbles != bubbles {
            return Ok((
                VerifyStatus::Differs,
                format!("the same engine finds other candidates in frame {frame} than are stored"),
            ));
        }
        is_exact &= before.bubbles == bubbles;
        let circles = |detected| {
            let analysis = FrameAnalysis::from_detections(sample, recipe, (frame, detected), None)?;
            Ok::<Vec<_>, Problem>(
                analysis.selection.rows().map(|(_, one)| differences::circle(frame, &one.bubble.outline)).collect(),
            )
        };
        pairing.add(&circles(before)?, &circles(Arc::new(FrameDetections { bubbles, ..FrameDetections::default() }))?);
    }
    Ok(if is_exact { (VerifyStatus::Same, "exactly".into()) } else { pairing.outcome() })
}

fn of_result(
    path: &Path,
    stored: &Value,
    mut study: Study,
    analyser: &Analyser,
    progress: Progress,
) -> Result<Vec<Check>, Stop> {
    let obstacles: Vec<_> = study.samples.iter().map(|sample| (sample.path.clone(), obstacle(sample))).collect();
    let mut is_clear = obstacles.iter().map(|(_, obstacle)| obstacle.is_none());
    study.samples.retain(|_| is_clear.next() == Some(true));
    let has_optics = |sample: &Sample| sample.info.as_ref().is_some_and(|info| info.rig.optics.is_some());
    let has_shadows: Vec<_> = study.samples.iter().map(|sample| has_optics(sample)).collect();
    let (mut rigs, mut rig_checks, mut given_rigs) = (RigChecks::default(), Vec::new(), HashMap::new());
    for sample in study.samples_mut() {
        rig_checks.push(rigs.check(sample, analyser, progress)?);
        if let Some(info) = &sample.info {
            given_rigs.insert(sample.id, info.rig.clone());
        }
        sample.start_afresh(None);
    }

    let mut results = Vec::new();
    analyser.run(Batch { given_rigs, ..Batch::new(&study) }, |sample, event| {
        if let Event::Closed(outcome) = event {
            results.push(Arc::new(outcome.and_then(|()| SampleResult::new(sample, &study.recipe))?));
        }
        progress(results.len() as f32 / study.samples.len() as f32)
    })?;
    let (mut text, contrast) = (Vec::new(), result_file::contrast(stored));
    let failures = Vec::<Problem>::deserialize(&stored["failures"]).unwrap_or_default();
    write_json(&mut text, &Report::new(&study, &results, &failures, &contrast).with_assessment())
        .map_err(|error| Stop::writing(path, &error))?;
    // Through text, as the stored one came, so that both are rounded alike.
    let fresh: Value = serde_json::from_slice(&text).map_err(|error| Stop::writing(path, &error.into()))?;

    let (mut fresh_places, mut loosest) = (0.., Tolerance::Exact);
    let mut checks = Vec::new();
    for (place, (source, obstacle)) in obstacles.into_iter().enumerate() {
        let compare = || {
            let fresh_place = fresh_places.next().unwrap_or(0);
            let (outcome, tolerance) = differences::of_samples(
                &stored["samples"][place],
                &fresh["samples"][fresh_place],
                has_shadows[fresh_place],
            );
            loosest = loosest.max(tolerance);
            rig_checks[fresh_place].qualify(outcome)
        };
        checks.push(check(&source, obstacle.unwrap_or_else(compare)));
    }
    if checks.iter().all(|check| check.result == VerifyStatus::Same) {
        // The result does not say to which oil an input that failed belonged.
        let has_oils = stored["oils"].as_array().is_some_and(|oils| !oils.is_empty());
        let keys: &[&str] = match (failures.is_empty(), stored["release"].is_null()) {
            (true, _) if has_oils => &["summary", "verdict", "comparison", "oils"],
            (false, false) => &["summary", "verdict"],
            _ => &["summary", "verdict", "comparison"],
        };
        let difference = differences::first(stored, &fresh, keys, loosest);
        if let Some(reason) = difference
            && !checks.is_empty()
        {
            checks.push(check(path, (VerifyStatus::Differs, reason)));
        }
    }
    Ok(checks)
}
