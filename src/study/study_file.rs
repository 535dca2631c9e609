//! The study as one JSON file.
//!
//! Paths are stored relative to the file, with forward slashes, so it opens after its folder has
//! moved, also to another system. Its old folder is stored too, in case the file moved alone.

use std::collections::HashSet;
use std::io;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use path_clean::PathClean;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::syntax::{FORMAT, check_format, check_replaceable, fault_in_line};
use super::{AtomicFile, Sample, Study};
use crate::model::{MAX_PIXELS, Problem, Recipe};
use crate::source;

/// About five million candidates.
const MOST_MEBIBYTES: u64 = 1024;
const REMEDY: &str = "Open a backup, or correct that line in a text editor";

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct StudyFile {
    bubblescope_study: u32,
    saved_by: String,
    folder: String,
    recipe: Recipe,
    samples: Vec<Sample>,
}

/// With no `.` or `..` in it, so that one file has one path.
pub fn absolute(path: &Path) -> PathBuf {
    std::path::absolute(path).map_or_else(|_| path.to_owned(), |path| path.clean())
}

fn folder_of(path: &Path) -> PathBuf {
    absolute(path).parent().map(Path::to_owned).unwrap_or_default()
}

pub fn open_study(path: &Path) -> Result<Study, Problem> {
    #[derive(Deserialize)]
    struct Header {
        bubblescope_study: u32,
    }
    let text = source::read_text(path, MOST_MEBIBYTES)?;
    check_format(path, parse::<Header>(path, &text)?.bubblescope_study)?;
    let file: StudyFile = parse(path, &text)?;

    let folders = [folder_of(path), PathBuf::from(file.folder)];
    let find = |stored: &Path| {
        let [here, before] = folders.each_ref().map(|folder| folder.join(stored).clean());
        if !here.exists() && before.exists() { before } else { here }
    };
    let samples: Vec<_> = file.samples.iter().map(|sample| Arc::new(sample.with_paths(find))).collect();
    let mut paths = HashSet::new();
    for sample in &samples {
        let [width, height] = sample.found.as_ref().map_or([1, 1], |found| found.frame_size);
        if !paths.insert(&sample.path) || !(1..=MAX_PIXELS).contains(&(width.saturating_mul(height) as u64)) {
            let cause = format!("its sample {} is listed twice, or with an impossible size", sample.file_name());
            return Err(Problem::file(path, cause, "Open a backup"));
        }
    }
    Ok(Study { recipe: file.recipe, samples })
}

pub(super) fn parse<T: DeserializeOwned>(path: &Path, text: &str) -> Result<T, Problem> {
    serde_json::from_str(text).map_err(|error| {
        let message = error.to_string();
        let message = if error.is_eof() {
            "the file ends too early"
        } else {
            message.rsplit_once(" at line ").map_or(&*message, |(what, _)| what)
        };
        fault_in_line(path, error.line(), message, REMEDY)
    })
}

pub fn save_study(path: &Path, study: &Study) -> Result<(), Problem> {
    check_replaceable(path, open_study)?;
    write_study(path, study)
}

pub(super) fn write_study(path: &Path, study: &Study) -> Result<(), Problem> {
    let folder = folder_of(path);
    let file = StudyFile {
        bubblescope_study: FORMAT,
        saved_by: format!("Bubblescope {}", env!("CARGO_PKG_VERSION")),
        folder: folder.to_string_lossy().into_owned(),
        recipe: study.recipe.clone(),
        samples: study
            .samples
            .iter()
            .map(|sample| sample.with_paths(|path| relative(&absolute(path), &folder)))
            .collect(),
    };
    let text = serde_json::to_string_pretty(&file).map_err(|error| Problem::writing(path, &io::Error::other(error)))?;
    if text.len() as u64 >= MOST_MEBIBYTES << 20 {
        let cause = format!("it would pass the limit of {MOST_MEBIBYTES} MiB");
        return Err(Problem::file(path, cause, "Remove some samples, and keep them in a study of their own"));
    }
    AtomicFile::replacing(path)?.fill(path, |out| writeln!(out, "{text}"))
}

/// A path on another drive stays as it is.
fn relative(path: &Path, folder: &Path) -> PathBuf {
    let is_plain =
        |path: &PathBuf| path.components().all(|part| matches!(part, Component::Normal(_) | Component::ParentDir));
    match pathdiff::diff_paths(path, folder).filter(is_plain) {
        Some(relative) => relative.iter().map(|part| part.to_string_lossy()).collect::<Vec<_>>().join("/").into(),
        None => path.to_string_lossy().into_owned().into(),
    }
}
