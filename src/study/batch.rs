//! Brings every sample of a study up to date. Reading, detection and the caller's writing overlap.

use std::collections::VecDeque;
use std::sync::{Arc, mpsc};
use std::thread;

use super::loader::Loaded;
use super::{InputFault, Loader, Sample, Study};
use crate::detect::buffer_csv::Buffer;
use crate::detect::{Detector, Inspect, Job, Vote};
use crate::model::Problem;

pub struct Batch<'a> {
    pub study: &'a Study,
    /// Whether samples with a stored result are read too.
    pub needs_pictures: bool,
    pub circles: Option<Arc<[Vote]>>,
    pub inspect: Inspect,
}

pub struct Analysed {
    /// With its result.
    pub sample: Arc<Sample>,
    /// `None` if a stored result stands and its picture was not, or could not be, read.
    pub job: Option<Job>,
    pub fault: Option<InputFault>,
    pub buffers: Vec<Buffer>,
}

enum Read {
    Stored(Analysed),
    Fresh(Loaded),
}

impl Batch<'_> {
    /// Calls `report` for each sample in order, and stops at the first error that it returns.
    pub fn run<E>(
        &self,
        detector: &mut Detector,
        mut report: impl FnMut(&Arc<Sample>, Result<Analysed, Problem>) -> Result<(), E>,
    ) -> Result<(), E> {
        thread::scope(|scope| {
            // With no room in the channel, the reader is one frame ahead and memory stays flat.
            let (outbox, reads) = mpsc::sync_channel(0);
            scope.spawn(move || {
                let mut loader = Loader::default();
                self.study
                    .samples
                    .iter()
                    .try_for_each(|sample| outbox.send((sample, self.read(&mut loader, sample))).ok())
            });

            let (mut reads, mut in_flight) = (reads.into_iter().fuse(), VecDeque::new());
            loop {
                for (sample, read) in reads.by_ref().take(2 - in_flight.len()) {
                    if let Ok(Read::Fresh(loaded)) = &read {
                        detector.submit(Job {
                            circles: self.circles.clone(),
                            inspect: self.inspect,
                            ..loaded.job.clone()
                        });
                    }
                    in_flight.push_back((sample, read));
                }
                let Some((sample, read)) = in_flight.pop_front() else { return Ok(()) };
                let analysed = read.and_then(|read| match read {
                    Read::Stored(analysed) => Ok(analysed),
                    Read::Fresh(loaded) => collect(detector, sample, loaded),
                });
                report(sample, analysed)?;
            }
        })
    }

    fn read(&self, loader: &mut Loader, sample: &Arc<Sample>) -> Result<Read, Problem> {
        let mut load = || loader.load(&sample.path, &sample.preparation(&self.study.recipe));
        let Some(found) = sample.current_result(&self.study.recipe) else { return load().map(Read::Fresh) };
        let fault = InputFault::of(&sample.path, found);
        let job = (self.needs_pictures && fault.is_none()).then(load).transpose()?.map(|loaded| loaded.job);
        Ok(Read::Stored(Analysed { sample: sample.clone(), job, fault, buffers: Vec::new() }))
    }
}

fn collect(detector: &mut Detector, sample: &Sample, loaded: Loaded) -> Result<Analysed, Problem> {
    let detection = detector.collect().map_err(|problem| problem.while_working_on(&sample.path))?;
    let job = Some(loaded.job.clone());
    let found = Some(Arc::new(loaded.into_found(detection.bubbles, detector.engine_name())));
    Ok(Analysed { sample: Arc::new(Sample { found, ..sample.clone() }), job, fault: None, buffers: detection.buffers })
}
