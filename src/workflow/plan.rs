//! What a run is to write. The command line and the window each make one.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::export::{Annotation, Dialect, Letterhead, UniqueNames, is_stdout, stem_of};
use crate::model::SampleId;
use crate::pipeline::Pictures;
use crate::report::Contrast;
use crate::store::{Study, StudyFile, WorkingStore};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Output {
    Pdf,
    Xlsx,
    Bubbles,
    Solids,
    Summary,
    Oils,
    Comparison,
    Frames,
    Tracks,
    Json,
    Png,
    Jpeg,
    Svg,
    Plots,
    Rois,
    Labels,
    Mp4,
    Buffers,
    Study,
    Recipe,
}

impl Output {
    pub(super) const OF_FRAMES: [Self; 4] = [Self::Png, Self::Jpeg, Self::Svg, Self::Labels];

    /// Whether its place is a folder, with files for each sample.
    pub fn is_folder(self) -> bool {
        Self::OF_FRAMES.contains(&self) || matches!(self, Self::Plots | Self::Rois | Self::Mp4 | Self::Buffers)
    }

    /// Whether it would hold anything for these samples.
    pub fn applies_to(self, study: &Study) -> bool {
        let mut clips = study.samples.iter().filter(|sample| sample.is_clip());
        match self {
            Self::Frames | Self::Mp4 => clips.next().is_some(),
            Self::Tracks => clips.any(|clip| clip.clip.is_tracked),
            Self::Comparison | Self::Oils => study.samples.len() > 1,
            _ => true,
        }
    }

    /// Returns what follows the sample's name in a folder, and what the window puts after a run's name.
    pub fn ending(self) -> &'static str {
        match self {
            Self::Pdf => ".pdf",
            Self::Xlsx => ".xlsx",
            Self::Bubbles => "-bubbles.csv",
            Self::Solids => "-solids.csv",
            Self::Summary => "-statistics.csv",
            Self::Oils => "-oils.csv",
            Self::Comparison => "-comparison.csv",
            Self::Frames => "-frames.csv",
            Self::Tracks => "-tracks.csv",
            Self::Json => ".json",
            Self::Png => "-bubbles.png",
            Self::Jpeg => "-bubbles.jpg",
            Self::Svg => "-bubbles.svg",
            Self::Plots => "-plot-by-number.png",
            Self::Rois => "-rois.zip",
            Self::Labels => "-labels.tif",
            Self::Mp4 => "-bubbles.mp4",
            Self::Buffers => "-votes.csv",
            Self::Study => ".bubblestudy",
            Self::Recipe => ".toml",
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Plan {
    pub outputs: Vec<(Output, PathBuf)>,
    /// The place of [`Output::Study`], as it was before any input was read.
    pub study_file: Option<StudyFile>,
    /// Files that must not be overwritten, besides the study's own.
    pub inputs: Vec<PathBuf>,
    pub dialect: Dialect,
    pub annotation: Annotation,
    pub contrast: Contrast,
    pub letterhead: Letterhead,
    /// Whether the samples are only some of their study's. They then say nothing of an oil.
    pub is_excerpt: bool,
    /// The name that the audit trail records for the arrivals in a watched folder.
    pub user: String,
    /// The file names that are taken. Samples that are not in this run may hold some already.
    pub names: UniqueNames,
    /// Each clip's chosen frame, by default its first. If this is set, a clip gives that frame's picture and no others.
    pub chosen_frames: Option<HashMap<SampleId, usize>>,
    /// Whether more samples will follow, so that the files are written again and again.
    pub repeats: bool,
}

impl Plan {
    pub fn place(&self, wanted: Output) -> Option<&Path> {
        self.outputs.iter().find(|(output, _)| *output == wanted).map(|(_, path)| path.as_path())
    }

    pub(super) fn has_any(&self, wanted: &[Output]) -> bool {
        self.outputs.iter().any(|(output, _)| wanted.contains(output))
    }

    pub fn uses_stdout(&self) -> bool {
        self.outputs.iter().any(|(_, path)| is_stdout(path))
    }

    /// Returns where the table of bubbles goes, if its rows are written as they come.
    pub(super) fn streamed_rows(&self) -> Option<&Path> {
        self.place(Output::Bubbles).filter(|path| !self.repeats || is_stdout(path))
    }

    /// Returns the files that are written from the report, once its samples are measured.
    pub(super) fn shared_files(&self) -> impl Iterator<Item = (Output, &Path)> {
        let is_shared = |output: Output| match output {
            Output::Study | Output::Recipe => false,
            Output::Bubbles => self.streamed_rows().is_none(),
            other => !other.is_folder(),
        };
        self.outputs
            .iter()
            .filter(move |(output, _)| is_shared(*output))
            .map(|(output, path)| (*output, path.as_path()))
    }

    /// Whether a clip's candidates are needed again after its last frame.
    pub fn needs_frames(&self) -> bool {
        self.has_any(&[Output::Json, Output::Xlsx, Output::Solids, Output::Rois, Output::Study, Output::Mp4])
            || self.repeats
            || self.chosen_frames.is_some()
    }

    /// Whether a clip's full statistics are wanted. Tables of rows alone need only running sums.
    pub(super) fn needs_sizes(&self) -> bool {
        let streams_rows = self.has_any(&[Output::Bubbles, Output::Frames, Output::Tracks]);
        self.needs_frames()
            || self.has_any(&[Output::Summary, Output::Oils, Output::Comparison, Output::Pdf, Output::Plots])
            || !streams_rows
    }

    pub(super) fn pictures(&self) -> Pictures {
        let writes_pictures = self.has_any(&[Output::Png, Output::Jpeg, Output::Svg]);
        if writes_pictures && self.chosen_frames.is_none() {
            Pictures::All
        } else if writes_pictures || self.has_any(&[Output::Pdf]) {
            Pictures::OfStills
        } else {
            Pictures::None
        }
    }

    /// Opens a store beside the first output that is a file, so that the same call finds it again.
    pub fn resumable_store(&self) -> Option<WorkingStore> {
        let mut files = self.outputs.iter().filter(|(_, path)| !is_stdout(path));
        files.find_map(|(_, path)| WorkingStore::beside(path))
    }

    pub fn folders(&self) -> HashSet<PathBuf> {
        let folder = |(output, path): &(Output, PathBuf)| {
            crate::store::absolute(path).ancestors().nth(usize::from(!output.is_folder())).map(Path::to_owned)
        };
        self.outputs.iter().filter(|(_, path)| !is_stdout(path)).filter_map(folder).collect()
    }

    /// Returns the files that a run of this study would replace.
    pub fn existing_files(&self, study: &Study) -> Vec<PathBuf> {
        let mut names = self.names.clone();
        let stems: HashSet<_> = study.samples.iter().map(|sample| names.stem_for(&sample.path)).collect();
        let existing = |(output, path): &(Output, PathBuf)| -> Vec<PathBuf> {
            if !output.is_folder() {
                return path.is_file().then(|| path.clone()).into_iter().collect();
            }
            let is_ours = |name: &str| match output {
                Output::Plots => {
                    name.rsplit_once("-plot-").is_some_and(|(stem, _)| stems.contains(stem))
                        || (name.starts_with("comparison-by-") && Output::Comparison.applies_to(study))
                }
                _ => name.strip_suffix(output.ending()).is_some_and(|name| stems.contains(stem_of(name))),
            };
            let entries = path.read_dir().into_iter().flatten().flatten();
            entries.filter(|entry| is_ours(&entry.file_name().to_string_lossy())).map(|entry| entry.path()).collect()
        };
        self.outputs.iter().flat_map(existing).collect()
    }
}
