//! Runs the detector over many files. Reading, detection and the caller's writing overlap.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};
use std::sync::{Arc, mpsc};
use std::thread;

use super::Found;
use crate::detect::buffer_csv::Buffer;
use crate::detect::{Detector, Job};
use crate::model::{Frame, Problem};
use crate::source;

pub struct Analysed {
    pub frame: Arc<Frame>,
    pub found: Found,
    pub buffers: Vec<Buffer>,
}

/// Calls `report` for each path in order, and stops at the first error that it returns.
pub fn run_batch<E>(
    paths: &[PathBuf],
    detector: &mut Detector,
    job_for: impl Fn(Arc<Frame>) -> Job,
    mut report: impl FnMut(&Path, Result<Analysed, Problem>) -> Result<(), E>,
) -> Result<(), E> {
    thread::scope(|scope| {
        // With no room in the channel, the reader is one frame ahead and memory stays flat.
        let (decoded, stills) = mpsc::sync_channel(0);
        scope.spawn(move || paths.iter().try_for_each(|path| decoded.send((path, source::read_still(path))).ok()));

        let mut in_flight = VecDeque::new();
        let mut stills = stills.into_iter().fuse();
        loop {
            for (path, still) in stills.by_ref().take(2 - in_flight.len()) {
                let submitted = still.map(|still| {
                    let frame = Arc::new(still.frame);
                    detector.submit(job_for(frame.clone()));
                    (frame, still.warnings)
                });
                in_flight.push_back((path, submitted));
            }
            let Some((path, submitted)) = in_flight.pop_front() else { return Ok(()) };
            report(path, submitted.and_then(|(frame, warnings)| collect(detector, path, frame, warnings)))?;
        }
    })
}

fn collect(
    detector: &mut Detector,
    path: &Path,
    frame: Arc<Frame>,
    warnings: Vec<Problem>,
) -> Result<Analysed, Problem> {
    let detection = detector.collect().map_err(|problem| problem.while_working_on(path))?;
    let engine = detector.engine_name().to_owned();
    let found = Found { frame_size: frame.size(), bubbles: detection.bubbles, engine, warnings };
    Ok(Analysed { frame, found, buffers: detection.buffers })
}
