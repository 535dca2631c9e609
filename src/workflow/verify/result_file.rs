//! Reads a JSON result back into the study that made it.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::Deserialize;
use serde_json::Value;

use crate::detect::DETECTOR_ID;
use crate::model::{ClipSettings, Code, Date, Details, Patch, Problem, Recipe, Rig, Scale};
use crate::report::Contrast;
use crate::source;
use crate::store::{self, AuditEntry, AuditTrail, CorrectionRecord, RigRecord, Sample, SourceInfo, Study};

/// The size limit of the file, which allows about 400,000 bubbles, which take ten times as much memory.
const MAX_MEBIBYTES: u64 = 256;
/// A moved input is sought in this many folders from the result's own upwards, by as many of its path's last parts.
const NEAR_FOLDERS: usize = 3;

#[derive(Deserialize)]
struct Document {
    folder: Option<PathBuf>,
    settings: Recipe,
    #[serde(default)]
    rigs: Vec<RigRecord>,
    samples: Vec<StoredSample>,
    release: Option<StoredRelease>,
}

#[derive(Deserialize)]
struct StoredRelease {
    audit_trail: Vec<AuditEntry>,
    audit_head: String,
}

#[derive(Deserialize)]
struct StoredSample {
    source: PathBuf,
    sha256: String,
    details: Details,
    measured_on: Option<Date>,
    scale: Option<Scale>,
    region: Vec<Patch>,
    background: Option<PathBuf>,
    background_sha256: Option<String>,
    clip: Option<StoredClip>,
    detector: String,
    rig: Option<usize>,
    frames: Vec<StoredFrame>,
    corrections: Vec<StoredCorrection>,
}

#[derive(Deserialize)]
struct StoredClip {
    settings: ClipSettings,
}

#[derive(Deserialize)]
struct StoredFrame {
    frame: usize,
}

#[derive(Deserialize)]
struct StoredCorrection {
    frame: usize,
    /// The correction's record. Another detector's may have another form, and cannot be run again anyway.
    stored: Value,
}

/// Returns the JSON and its study. Each sample knows its files' hashes and its detector, but holds no candidates.
pub fn read(path: &Path) -> Result<(Value, Study), Problem> {
    let refuse = |error: serde_json::Error| {
        Problem::file(
            Code::UnsupportedFormat,
            path,
            format!("it is neither a study nor a JSON result ({:.200})", error.to_string()),
            "Choose a file that Bubblescope saved or exported",
        )
    };
    let value: Value = serde_json::from_str(&source::read_exact_text(path, MAX_MEBIBYTES)?).map_err(refuse)?;
    let Document { folder, settings: recipe, rigs, samples, release } =
        Document::deserialize(&value).map_err(refuse)?;
    let file = store::absolute(path);
    let here = file.parent().unwrap_or(&file);
    // It may have been moved or copied together with its inputs, or lie in a folder of results beside them.
    let find = |stored: &Path| {
        // A result from Windows separates its folders by backslashes.
        let portable = PathBuf::from(stored.to_string_lossy().replace('\\', "/"));
        let as_stored = [
            here.join(stored),
            here.join(&portable),
            folder.as_deref().unwrap_or(here).join(stored),
            stored.to_owned(),
        ];
        let parts: Vec<_> = portable.components().collect();
        let tails = (1..=parts.len().min(NEAR_FOLDERS)).map(|count| PathBuf::from_iter(&parts[parts.len() - count..]));
        let near = tails.flat_map(|tail| here.ancestors().take(NEAR_FOLDERS).map(move |above| above.join(&tail)));
        let found = as_stored.into_iter().chain(near).find(|place| source::file_of(place).exists());
        found.unwrap_or_else(|| stored.to_owned())
    };
    let damaged = || {
        Problem::file(Code::Damaged, path, "one of its rigs or corrections is missing or damaged", "Export it again")
    };
    let rigs: Vec<_> =
        rigs.into_iter().map(|rig| rig.into_rig().map(Arc::new)).collect::<Option<_>>().ok_or_else(damaged)?;
    let samples = samples.into_iter().map(|stored| Some(Arc::new(sample(stored, &recipe, &rigs)?.with_paths(find))));
    let samples = samples.collect::<Option<_>>().ok_or_else(damaged)?;
    let audit = release.map(|release| AuditTrail::stored(release.audit_trail, release.audit_head)).unwrap_or_default();
    Ok((value, Study { recipe, samples, audit, ..Study::default() }))
}

fn sample(stored: StoredSample, recipe: &Recipe, rigs: &[Arc<Rig>]) -> Option<Sample> {
    let StoredSample {
        source,
        sha256,
        details,
        measured_on,
        scale,
        region,
        background,
        background_sha256,
        clip,
        detector,
        rig,
        frames,
        corrections,
    } = stored;
    let number = frames.first().map_or(0, |first| first.frame);
    let clip = clip.map(|clip| clip.settings).unwrap_or_default();
    let mut sample = Sample { number, details, measured_on, scale, region, background, clip, ..Sample::new(source) };
    let is_ours = detector == DETECTOR_ID;
    for StoredCorrection { frame, stored } in corrections.into_iter().filter(|_| is_ours) {
        let correction = CorrectionRecord::deserialize(stored).ok()?.into();
        sample.corrections.edit(frame, |corrections| corrections.push(correction));
    }
    sample.info = Some(Arc::new(SourceInfo {
        sha256,
        preprocessing: sample.preprocessing(recipe),
        background_sha256,
        detector,
        rig: if is_ours { rigs.get(rig?)?.clone() } else { Arc::default() },
        ..SourceInfo::default()
    }));
    Some(sample)
}

/// Returns the set that the others were compared with, and the statistic.
pub fn contrast(document: &Value) -> Contrast {
    let reference = document["comparison"]
        .as_array()
        .into_iter()
        .flatten()
        .find(|set| set["is_reference"] == true)
        .unwrap_or(&Value::Null);
    let statistic = reference["statistic"].as_str().and_then(|key| key.parse().ok());
    Contrast {
        reference: reference["name"].as_str().map(String::from),
        statistic: statistic.unwrap_or(Contrast::default().statistic),
    }
}
