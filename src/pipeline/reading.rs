//! A batch's reading thread: it decides which frames need the detector, reads those, and submits them.

use std::collections::HashSet;
use std::sync::mpsc::SyncSender;
use std::sync::{Arc, Mutex, PoisonError};

use super::service::PendingDetection;
use super::{AnalysedFrame, Analyser, Batch, LoadedFrame, Loader, OpenSample, Rigs, Stop};
use crate::detect::{DETECTOR_ID, Inspect, Job};
use crate::model::{Code, Problem, SampleId};
use crate::store::{FrameDetections, FrameResult, InputFault, Sample, SourceInfo};

/// After so many frames in a row, it is the file or ffmpeg that is gone.
const MAX_UNREADABLE: usize = 20;

pub(super) enum Read {
    Opened(Box<Sample>, Option<InputFault>),
    /// The frame is stored, was detected while its rig was learned, or is unreadable.
    Known(AnalysedFrame),
    Submitted(usize, LoadedFrame, PendingDetection),
    /// A source that was not finished has come to more frames.
    Grown(Arc<SourceInfo>),
    Closed(Result<(), Problem>),
}

pub(super) struct Reading<'a> {
    batch: Batch<'a>,
    analyser: &'a Analyser,
    loader: Loader,
    rigs: Rigs,
    outbox: SyncSender<Read>,
    /// The sample on which the detector has failed, whose other frames are of no use.
    failed: &'a Mutex<Option<SampleId>>,
}

impl<'a> Reading<'a> {
    pub fn new(
        batch: Batch<'a>,
        analyser: &'a Analyser,
        outbox: SyncSender<Read>,
        failed: &'a Mutex<Option<SampleId>>,
    ) -> Self {
        let recipe = &batch.study.recipe;
        // A sample that waits among the others is not listed twice.
        let waiting: HashSet<_> =
            batch.others.iter().filter(|other| other.current_result(recipe).is_none()).map(|other| other.id).collect();
        let own = batch.study.samples.iter().filter(|sample| !waiting.contains(&sample.id));
        let rigs = Rigs::new(batch.others.iter().chain(own), recipe);
        Self { batch, analyser, loader: Loader::default(), rigs, outbox, failed }
    }

    /// Reads and sends every sample of the batch. It ends early once nobody listens.
    pub fn send_all(mut self, mut open: Option<&mut OpenSample>) {
        for sample in &self.batch.study.samples {
            let outcome = match self.send_sample(Sample::clone(sample), open.take()) {
                Ok(()) => Ok(()),
                Err(Stop::Failed(problem)) => Err(problem),
                Err(Stop::Cancelled) => return,
            };
            if self.send(Read::Closed(outcome)).is_err() {
                return;
            }
        }
    }

    fn send(&self, read: Read) -> Result<(), Stop> {
        self.outbox.send(read).map_err(|_| Stop::Cancelled)
    }

    /// Sends one sample's frames. Its files stay shut if the stored result needs nothing of them, or no longer matches them.
    fn send_sample(&mut self, mut sample: Sample, open: Option<&mut OpenSample>) -> Result<(), Stop> {
        let (recipe, is_complete) = (&self.batch.study.recipe, sample.is_complete());
        // Two detectors' frames are never mixed.
        let stored = sample.current_result(recipe).filter(|info| is_complete || info.detector == DETECTOR_ID).cloned();
        if let Some(info) = stored.as_ref().filter(|_| open.is_none()) {
            let fault = if self.batch.are_files_checked { None } else { InputFault::find(&sample.path, info) };
            if is_complete && (fault.is_some() || !self.batch.needs_pictures(&sample)) {
                self.send(Read::Opened(Box::new(sample.clone()), fault))?;
                return self.send_stored_frames(&sample, info);
            }
            if let Some(InputFault::Missing(path) | InputFault::Changed(path)) = fault {
                let cause = "it is missing or has changed, so the frames that the study lacks cannot be added";
                return Err(Problem::file(Code::InputChanged, &path, cause, "Put it back, or measure it again").into());
            }
        }
        let opened = match open {
            Some(opened) => opened,
            None => &mut self.loader.open(&sample.path, &sample.preprocessing(recipe), stored.as_ref())?,
        };
        if stored.is_none() {
            self.assign_rig(sample.id, opened).map_err(|problem| problem.while_working_on(&sample.path))?;
            sample.start_afresh(Some(opened.info.clone()));
        }
        self.send(Read::Opened(Box::new(sample.clone()), None))?;
        self.send_frames(&sample, opened)?;
        self.rigs.close(&opened.info);
        Ok(())
    }

    fn assign_rig(&mut self, id: SampleId, opened: &mut OpenSample) -> Result<(), Problem> {
        if let Some(rig) = self.batch.given_rigs.get(&id) {
            self.loader.set_rig(opened, rig.clone());
        } else if self.batch.circles.is_none() {
            // Circles that the user gave say nothing of the rig.
            self.rigs.assign(opened, &mut self.loader, self.analyser)?;
        }
        Ok(())
    }

    fn send_stored_frames(&self, sample: &Sample, info: &SourceInfo) -> Result<(), Stop> {
        for frame in sample.clip.frames(&info.timeline) {
            if let Some(result) = sample.frames.get(frame) {
                self.send(known(frame, result, None))?;
            }
        }
        Ok(())
    }

    fn send_frames(&mut self, sample: &Sample, opened: &mut OpenSample) -> Result<(), Stop> {
        let (mut next, mut unreadable) = (sample.clip.frames(&opened.info.timeline).next(), 0);
        while let Some(frame) = next {
            if *self.failed.lock().unwrap_or_else(PoisonError::into_inner) == Some(sample.id) {
                break;
            }

            match sample.frames.get(frame) {
                Some(stored) if !self.batch.needs_pictures(sample) || !opened.info.timeline.has_picture(frame) => {
                    unreadable = 0;
                    self.send(known(frame, stored, None))?;
                }
                stored => {
                    let loaded = opened.load(frame);
                    if !opened.is_unchanged() {
                        let cause = "it was changed or removed while it was read";
                        return Err(Problem::file(Code::InputChanged, &sample.path, cause, "Measure it again").into());
                    }
                    unreadable =
                        if loaded.is_err() && opened.info.timeline.stills.is_empty() { unreadable + 1 } else { 0 };
                    let read = match (stored, loaded) {
                        (_, Err(problem)) if unreadable >= MAX_UNREADABLE => return Err(problem.into()),
                        (Some(stored), loaded) => known(frame, stored, loaded.ok().map(|loaded| loaded.job)),
                        (None, Ok(loaded)) => self.detect(frame, loaded, &opened.info),
                        (None, Err(problem)) => known(frame, Err(problem), None),
                    };
                    self.send(read)?;
                }
            }
            next = self.frame_after(frame, sample, opened)?;
        }
        Ok(())
    }

    fn frame_after(&self, frame: usize, sample: &Sample, opened: &mut OpenSample) -> Result<Option<usize>, Stop> {
        let (next, known_frames) = (frame.saturating_add(sample.clip.step.get()), opened.info.timeline.frames);
        if sample.clip.last.is_some_and(|last| next > last) {
            return Ok(None);
        }
        let has_next = opened.has_frame(next);
        if opened.info.timeline.frames > known_frames {
            self.send(Read::Grown(opened.info.clone()))?;
        }
        Ok(has_next.then_some(next))
    }

    fn detect(&mut self, frame: usize, loaded: LoadedFrame, info: &SourceInfo) -> Read {
        match self.rigs.take_result(info, frame) {
            Some(result) if self.batch.inspect == Inspect::Nothing => {
                let detected = FrameDetections { warning: loaded.warning.or(result.warning), ..result };
                known(frame, Ok(Arc::new(detected.checked(&loaded.job, info))), Some(loaded.job))
            }
            _ => {
                let job =
                    Job { circles: self.batch.circles.clone(), inspect: self.batch.inspect, ..loaded.job.clone() };
                Read::Submitted(frame, loaded, self.analyser.submit(job))
            }
        }
    }
}

fn known(frame: usize, result: FrameResult, job: Option<Job>) -> Read {
    Read::Known(AnalysedFrame { frame, result, job, buffers: Vec::new() })
}
