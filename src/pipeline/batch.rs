//! Brings every sample of a study up to date, frame by frame. Reading, detection and the caller's writing overlap.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError, mpsc};
use std::thread;

use super::loader::LoadedFrame;
use super::reading::{Read, Reading};
use super::{Analyser, MAX_IN_FLIGHT, OpenSample, Stop};
use crate::detect::buffer_csv::Buffer;
use crate::detect::{Inspect, Job, Proposal};
use crate::model::{Problem, Rig, SampleId};
use crate::store::{FrameDetections, FrameResult, InputFault, Sample, Study, WorkingStore};

pub struct Batch<'a> {
    pub study: &'a Study,
    /// Further samples, with which the study's may share a rig or learn one.
    pub others: &'a [Arc<Sample>],
    /// The rig that a sample must be measured with, as when a result is verified.
    pub given_rigs: HashMap<SampleId, Arc<Rig>>,
    /// The source of the study's only sample, if it is open already and was held against any stored result.
    pub open: Option<&'a mut OpenSample>,
    /// Whether the files were just written with their results, so that hashing them again would show nothing.
    pub are_files_checked: bool,
    pub pictures: Pictures,
    /// The store to which each result is written as it comes.
    pub store: Option<&'a WorkingStore>,
    /// Whether a clip holds the results that no store takes in memory.
    pub keeps_frames: bool,
    pub circles: Option<Arc<[Proposal]>>,
    pub inspect: Inspect,
}

/// Which frames are read although their result is stored.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Pictures {
    None,
    OfStills,
    All,
}

pub enum Event {
    /// The sample now knows its size and its frames' times.
    Opened(Option<InputFault>),
    Frame(AnalysedFrame),
    /// The last of each sample's events, and the only one if it cannot be opened.
    Closed(Result<(), Problem>),
}

pub struct AnalysedFrame {
    pub frame: usize,
    pub result: FrameResult,
    /// The job with the frame's picture, or `None` if the picture was not, or could not be, read.
    pub job: Option<Job>,
    pub buffers: Vec<Buffer>,
}

/// The sample whose frames are coming in.
struct Current {
    sample: Arc<Sample>,

    failure: Option<Problem>,
}

impl<'a> Batch<'a> {
    pub fn new(study: &'a Study) -> Self {
        Self {
            study,
            others: &[],
            given_rigs: HashMap::new(),
            open: None,
            are_files_checked: false,
            pictures: Pictures::None,
            store: None,
            keeps_frames: true,
            circles: None,
            inspect: Inspect::Nothing,
        }
    }

    pub(super) fn needs_pictures(&self, sample: &Sample) -> bool {
        self.pictures == Pictures::All || (self.pictures == Pictures::OfStills && !sample.is_clip())
    }

    pub(super) fn run(
        mut self,
        analyser: &Analyser,
        mut on_event: impl FnMut(&Arc<Sample>, Event) -> Result<(), Stop>,
    ) -> Result<(), Stop> {
        let (open, batch) = (self.open.take(), self);
        let (study, store, keeps_frames) = (batch.study, batch.store, batch.keeps_frames);
        let failed = &Mutex::new(None);
        thread::scope(|scope| {
            // One more frame is being sent and one is awaited, so the detector has one to go on with, and memory stays flat.
            let (outbox, reads) = mpsc::sync_channel(MAX_IN_FLIGHT - 1);
            scope.spawn(move || Reading::new(batch, analyser, outbox, failed).send_all(open));
            let mut reads = reads.into_iter();
            for sample in &study.samples {
                let mut current = Current { sample: sample.clone(), failure: None };
                for read in reads.by_ref() {
                    let event = current.take(read);
                    analyser.check()?;
                    if current.failure.is_some() {
                        *failed.lock().unwrap_or_else(PoisonError::into_inner) = Some(sample.id);
                    }

                    let Some(event) = event else { continue };
                    if let Event::Frame(analysed) = &event
                        && !current.sample.frames.has(analysed.frame)
                    {
                        Arc::make_mut(&mut current.sample).add_frame(
                            store,
                            keeps_frames,
                            analysed.frame,
                            &analysed.result,
                        );
                    }
                    let is_last = matches!(event, Event::Closed(_));
                    on_event(&current.sample, event)?;
                    if is_last {
                        break;
                    }
                }
            }
            Ok(())
        })
    }
}

impl Current {
    /// Turns what was read into an event.
    /// Returns none for a source's growth, or for a frame that follows a failure of the detector.
    fn take(&mut self, read: Read) -> Option<Event> {
        match read {
            Read::Closed(outcome) => Some(Event::Closed(self.failure.take().map_or(outcome, Err))),
            _ if self.failure.is_some() => None,
            Read::Opened(sample, fault) => {
                self.sample = sample.into();
                Some(Event::Opened(fault))
            }
            Read::Grown(info) => {
                Arc::make_mut(&mut self.sample).info = Some(info);
                None
            }
            Read::Known(analysed) => Some(Event::Frame(analysed)),
            Read::Submitted(frame, LoadedFrame { job, warning }, pending) => match pending.wait() {
                Ok((detection, engine)) => {
                    let detected = FrameDetections { engine, warning, defect: None, bubbles: detection.bubbles };
                    let result = Ok(Arc::new(detected.checked(&job, self.sample.info.as_ref()?)));
                    Some(Event::Frame(AnalysedFrame { frame, result, job: Some(job), buffers: detection.buffers }))
                }
                Err(problem) => {
                    self.failure = Some(problem.while_working_on(&self.sample.path));
                    None
                }
            },
        }
    }
}
