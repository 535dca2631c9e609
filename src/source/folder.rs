//! Lists the pictures in a folder.

use std::fs;
use std::path::{Path, PathBuf};

use super::signature::{Kind, has_still_extension, kind_of};
use crate::model::Problem;

/// Replaces each folder by its pictures.
pub fn expand(paths: &[PathBuf]) -> Vec<Result<PathBuf, Problem>> {
    let one = |path: &PathBuf| match path.is_dir().then(|| pictures_in(path)) {
        None => vec![Ok(path.clone())],
        Some(Ok(pictures)) => pictures.into_iter().map(Ok).collect(),
        Some(Err(problem)) => vec![Err(problem)],
    };
    paths.iter().flat_map(one).collect()
}

/// In natural order, and never empty. A broken picture is listed, so that it gets its error.
pub fn pictures_in(folder: &Path) -> Result<Vec<PathBuf>, Problem> {
    let entries = fs::read_dir(folder).and_then(Iterator::collect::<Result<Vec<_>, _>>);
    let entries = entries.map_err(|error| Problem::reading(folder, &error))?;
    let mut pictures: Vec<_> = entries.iter().map(fs::DirEntry::path).filter(|path| is_sample(path)).collect();
    pictures
        .sort_by(|a, b| natord::compare_ignore_case(&a.to_string_lossy(), &b.to_string_lossy()).then_with(|| a.cmp(b)));
    if pictures.is_empty() {
        return Err(Problem::file(
            folder,
            "this folder holds no pictures",
            "Subfolders are not searched: choose the ones that the photos lie in",
        ));
    }
    Ok(pictures)
}

fn is_sample(path: &Path) -> bool {
    let is_hidden = path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
    !is_hidden
        && match kind_of(path) {
            Kind::Picture => true,
            Kind::OurExport | Kind::Study => false,
            Kind::Other => has_still_extension(path) && !path.is_dir(),
        }
}
