//! Takes a blank from the camera, as the median of a few frames. A bubble that passes is then no part of it.

use std::path::PathBuf;

use crate::model::{Frame, Pixels, Problem, RunPlan};
use crate::source::{Arrival, save_picture};

const FRAMES: usize = 7;
const SPACING_SECONDS: f64 = 0.3;

pub(super) struct BlankTaker {
    path: PathBuf,
    frames: Vec<Frame>,
    last_time: f64,
}

impl BlankTaker {
    pub fn new(path: PathBuf) -> Self {
        Self { path, frames: Vec::new(), last_time: f64::NEG_INFINITY }
    }

    /// Keeps the frame if one is due. Once there are enough, it saves the blank and returns its file.
    pub fn add(&mut self, arrival: &Arrival, frame: &Frame) -> Option<Result<PathBuf, Problem>> {
        // A replay's time goes back when it goes round.
        if (arrival.time - self.last_time).abs() < SPACING_SECONDS {
            return None;
        }
        self.last_time = arrival.time;
        self.frames.retain(|earlier| earlier.size() == frame.size() && earlier.bytes().len() == frame.bytes().len());
        self.frames.push(frame.clone());
        let blank = median(self.frames.as_slice().try_into().ok()?)?;
        Some(
            save_picture(&self.path, arrival.camera.run_header(RunPlan::default()), &blank).map(|()| self.path.clone()),
        )
    }
}

fn median(frames: &[Frame; FRAMES]) -> Option<Frame> {
    let [first, ..] = frames;
    let medians = (0..first.width() * first.height() * first.channels()).map(|index| {
        let mut samples = frames.each_ref().map(|frame| frame.sample(index));
        *samples.select_nth_unstable_by(FRAMES / 2, f32::total_cmp).1
    });
    let pixels = match first.pixels() {
        Pixels::U8(_) => Pixels::U8(medians.map(|sample| sample as u8).collect()),
        Pixels::U16(_) => Pixels::U16(medians.map(|sample| sample as u16).collect()),
        Pixels::F32(_) => Pixels::F32(medians.collect()),
    };
    Frame::restored(first.size(), pixels, first.range().into())
}
