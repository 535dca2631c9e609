//! Tells replicates from the names of their files or folders.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{Sample, Study, absolute};

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Grouping {
    /// `A-1.png` and `A-2.png` are of the group `A`.
    Name,
    Folder,
    None,
}

impl Grouping {
    /// Groups the samples that `is_wanted` takes. Their folders are told from the others' and from `other_folders`.
    pub fn apply(self, study: &mut Study, other_folders: &[PathBuf], is_wanted: impl Fn(&Sample) -> bool) {
        let folders = study
            .samples
            .iter()
            .map(|sample| folder_of(sample))
            .chain(other_folders.iter().map(|folder| absolute(folder)));
        let folder_names = distinct_names(&folders.collect());
        for sample in study.samples.iter_mut().filter(|sample| is_wanted(sample)) {
            let group = match self {
                Self::Name => unnumbered_name(sample),
                Self::Folder => folder_names.get(&folder_of(sample)).cloned().unwrap_or_default(),
                Self::None => String::new(),
            };
            let details = &mut Arc::make_mut(sample).details;
            details.group = group;
            details.replicate.clear();
        }
    }
}

fn folder_of(sample: &Sample) -> PathBuf {
    absolute(&sample.path).parent().map(Path::to_owned).unwrap_or_default()
}

fn unnumbered_name(sample: &Sample) -> String {
    let stem = absolute(&sample.path).file_stem().unwrap_or_default().to_string_lossy().into_owned();
    let name = Some(sample.details.name.trim()).filter(|name| !name.is_empty()).unwrap_or(&stem);
    let unnumbered = name.trim_end_matches(')').trim_end_matches(char::is_numeric);
    unnumbered.trim_end_matches([' ', '-', '_', '.', '(', '#']).to_owned()
}

/// Each folder's name, with as many of its parents' as tell it from the others: `mon/run1` and `tue/run1`.
fn distinct_names(folders: &HashSet<PathBuf>) -> HashMap<PathBuf, String> {
    let mut names = HashMap::new();
    for depth in 1..=folders.iter().map(|folder| folder.iter().count()).max().unwrap_or(0) {
        let mut by_ending = HashMap::<_, Vec<_>>::new();
        for folder in folders {
            by_ending.entry(Vec::from_iter(folder.iter().rev().take(depth))).or_default().push(folder);
        }
        for (ending, alike) in by_ending {
            if let [only] = alike[..] {
                let parts: Vec<_> = ending.iter().rev().map(|part| part.to_string_lossy()).collect();
                names.entry(only.clone()).or_insert(parts.join("/"));
            }
        }
    }
    names
}
