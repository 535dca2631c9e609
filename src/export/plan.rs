//! What a run is to write. The command line and the window each make one.

use std::path::{Path, PathBuf};

use super::target::is_stdout;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Output {
    Bubbles,
    Summary,
    Frames,
    Tracks,
    Json,
    Png,
    Mp4,
    Buffers,
    Study,
    Recipe,
}

impl Output {
    /// Whether its place is a folder, with files for each sample.
    pub fn is_folder(self) -> bool {
        matches!(self, Self::Png | Self::Mp4 | Self::Buffers)
    }
}

#[derive(Clone, Debug, Default)]
pub struct Plan {
    pub outputs: Vec<(Output, PathBuf)>,
    /// Files that must not be overwritten, besides the study's own.
    pub inputs: Vec<PathBuf>,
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

    /// Whether a clip's candidates are needed again after its last frame.
    pub(super) fn needs_frames(&self) -> bool {
        self.has_any(&[Output::Json, Output::Study, Output::Mp4])
    }

    /// Whether a clip's full statistics are wanted. Tables of rows alone need only running sums.
    pub(super) fn needs_sizes(&self) -> bool {
        let streams_rows = self.has_any(&[Output::Bubbles, Output::Frames, Output::Tracks]);
        self.needs_frames() || self.has_any(&[Output::Summary]) || !streams_rows
    }
}
