//! What a camera's frames are detected with: the blank, the field of view and a rig.

use std::path::Path;
use std::sync::Arc;

use crate::detect::Job;
use crate::model::{Frame, Problem, Rig};
use crate::pipeline::learning::{self, Learned};
use crate::pipeline::{Analyser, Loader, OpenSample};
use crate::store::{FrameDetections, Preprocessing, SourceInfo};

#[derive(Clone)]
pub(super) struct View {
    /// What is known of the first frame.
    pub info: Arc<SourceInfo>,
    first: Job,
}

/// Frames in memory, as a clip that can be read in any order.
fn open(
    loader: &mut Loader,
    name: &Path,
    frames: Vec<Arc<Frame>>,
    preprocessing: &Preprocessing,
) -> Result<OpenSample, Problem> {
    loader.open_frames(name, frames.into_iter().map(Arc::unwrap_or_clone), |_| usize::MAX, preprocessing)
}

impl View {
    /// Starts from a first frame, with a rig that was learned before or with none.
    pub fn new(name: &Path, first: &Arc<Frame>, preprocessing: &Preprocessing, rig: Arc<Rig>) -> Result<Self, Problem> {
        let mut loader = Loader::default();
        let mut opened = open(&mut loader, name, vec![first.clone()], preprocessing)?;
        loader.set_rig(&mut opened, rig);
        Ok(Self::of(&opened))
    }

    /// Learns the rig from these frames, exactly as from the start of a file that holds them.
    /// Returns the frames again, and the results of those that were learned from.
    pub fn learn(
        name: &Path,
        frames: Vec<Arc<Frame>>,
        preprocessing: &Preprocessing,
        analyser: &Analyser,
    ) -> Result<(Self, OpenSample, Vec<FrameDetections>), Problem> {
        let (mut loader, count) = (Loader::default(), frames.len());
        let mut opened = open(&mut loader, name, frames, preprocessing)?;
        let Learned { rig, results } = learning::learn_from_clip(&mut opened, count, analyser)?;
        loader.set_rig(&mut opened, Arc::new(rig));
        Ok((Self::of(&opened), opened, results))
    }

    fn of(opened: &OpenSample) -> Self {
        let mut info = SourceInfo::clone(&opened.info);
        info.timeline.frames = 1;
        Self { info: Arc::new(info), first: opened.first_job().clone() }
    }

    /// Whether the frame is of the first one's size and kind.
    pub fn fits(&self, frame: &Frame) -> bool {
        let first = &self.first.frame;
        (first.size(), first.bytes_per_sample()) == (frame.size(), frame.bytes_per_sample())
    }

    /// Returns the frame's job. Its range is widened as that of a file's frame would be.
    pub fn job(&self, frame: Frame) -> Job {
        Job { frame: Arc::new(frame.widened_to(&self.first.frame)), ..self.first.clone() }
    }
}
