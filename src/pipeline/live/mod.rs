//! Measures from a camera: always its newest frame, one at a time, so that no result is older than it must be.

mod blank;
mod preview;
mod run;
mod totals;
mod view;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use self::blank::BlankTaker;
use self::preview::Preview;
use self::run::Run;
use super::{Analyser, Loader};
use crate::detect::{self, Job};
use crate::measure::is_sure;
use crate::model::{CameraSettings, Code, Frame, Problem, Recipe, RunPlan};
use crate::source::{self, Arrival, CameraAddress, CameraState, Feed, Signal};
use crate::store::{FrameDetections, Preprocessing, Sample, SourceInfo, WorkingStore};

pub use run::RunStatus;

/// The settings that frames are measured with.
#[derive(Clone, PartialEq)]
pub struct Setup {
    pub recipe: Recipe,
    /// The sample that the next run becomes, but for its path and its result.
    pub sample: Sample,
}

pub enum LiveEvent {
    Frame(Box<LiveFrame>),
    /// The camera is gone or silent, or its frames cannot be measured. `None` says that all is well again.
    Trouble(Option<Problem>),
    /// The run pauses to learn its rig.
    Learning,
    /// The blank is saved in this file.
    Blank(Result<PathBuf, Problem>),
    /// The run has ended, or could not begin. A fault that ended one with frames is among its sample's warnings.
    Finished(Result<Box<Sample>, Problem>),
}

/// A frame with its candidates.
pub struct LiveFrame {
    pub job: Job,
    pub info: Arc<SourceInfo>,
    pub detected: Arc<FrameDetections>,
    pub camera: Arc<CameraState>,
    /// Why the frame does not have the settings that were asked for: the camera's, the blank or the channel.
    pub refusal: Option<Problem>,
    pub arrived: Instant,
    pub detection_time: Duration,
    /// The time that detections have lately taken.
    pub pace: Duration,
    pub focus: f32,
    /// How many pixels the bubbles move during the exposure, if that shows.
    pub motion_blur: Option<f32>,
}

pub struct Live {
    feed: Feed,
    analyser: Analyser,
    setup: Setup,
    /// What the camera was last asked for.
    configured: CameraSettings,
    /// The time that a detection takes, smoothed over the last few.
    pace: Option<Duration>,
    /// Whether frames that no run takes are detected too.
    pub previews: bool,
    preview: Preview,
    /// A run that waits for its first frame.
    wanted: Option<(RunPlan, PathBuf, Option<WorkingStore>)>,
    run: Option<Run>,
    blank: Option<BlankTaker>,
    trouble: Option<Problem>,
}

type Listener<'a> = &'a mut dyn FnMut(LiveEvent);

impl LiveFrame {
    pub fn motion_warning(&self) -> Option<Problem> {
        let cause = format!("motion smears the bubbles by about {:.0} px, which spoils their sizes", self.motion_blur?);
        Some(Problem::new(Code::MotionBlur, &self.camera.name, cause, "Shorten the exposure, or slow the flow"))
    }
}

impl Setup {
    fn preprocessing(&self) -> Preprocessing {
        self.sample.preprocessing(&self.recipe)
    }
}

/// Returns a path in the folder that no file has, such as `run-2026-12-31-101500.tif`.
pub fn run_file_name(folder: &Path, kind: &str) -> PathBuf {
    let stem = format!("{kind}-{}", chrono::Local::now().format("%Y-%m-%d-%H%M%S"));
    let mut path = folder.join(format!("{stem}.tif"));
    for number in 2.. {
        if !path.exists() {
            break;
        }
        path = folder.join(format!("{stem}-{number}.tif"));
    }
    path
}

/// Returns the channel that would be measured of a microscope's file.
fn channel_to_replay(address: &CameraAddress, setup: &Setup) -> Option<usize> {
    let path = address.file()?;
    // A video has no channels, and opening one takes long.
    if source::has_extension(path, &source::CLIP_EXTENSIONS) {
        return None;
    }
    let opened = Loader::default().open(path, &setup.preprocessing(), None).ok()?;
    opened.info.channel.as_ref()?.number.checked_sub(1)
}

impl Live {
    pub fn open(address: CameraAddress, setup: Setup, analyser: Analyser) -> Self {
        let channel = channel_to_replay(&address, &setup).unwrap_or(0);
        let configured = setup.recipe.camera;
        let feed = Feed::open(address, configured, channel);
        Self {
            feed,
            analyser,
            setup,
            configured,
            pace: None,
            previews: false,
            preview: Preview::default(),
            wanted: None,
            run: None,
            blank: None,
            trouble: None,
        }
    }

    /// Takes new settings. A run keeps the camera's, the blank and the region that it began with.
    pub fn set_up(&mut self, setup: Setup) {
        self.setup = setup;
        self.configure();
    }

    fn configure(&mut self) {
        if self.run.is_none() && self.configured != self.setup.recipe.camera {
            self.configured = self.setup.recipe.camera;
            self.feed.configure(self.configured);
            self.preview = Preview::default();
        }
    }

    /// Starts a run with the camera's next frame. Its results go to `store` as they come.
    pub fn start(&mut self, plan: RunPlan, path: PathBuf, store: Option<WorkingStore>) {
        if self.run.is_none() {
            self.feed.rewind();
            self.wanted = Some((plan, path, store));
        }
    }

    /// Takes a blank from the next frames, which takes about two seconds.
    pub fn take_blank(&mut self, path: PathBuf) {
        self.blank = Some(BlankTaker::new(path));
    }

    pub fn mark_time_zero(&mut self) {
        if let Some(run) = &mut self.run {
            run.mark_time_zero();
        }
    }

    pub fn status(&self) -> Option<RunStatus> {
        self.run.as_ref().map(Run::status)
    }

    /// Ends the run, and keeps all that it has measured.
    pub fn stop(&mut self, tell: Listener) {
        self.finish(self.trouble.clone(), tell);
    }

    fn finish(&mut self, fault: Option<Problem>, tell: Listener) {
        let (run, was_wanted) = (self.run.take(), self.wanted.take().is_some());
        if run.is_none() && !was_wanted {
            return;
        }
        if run.is_some() {
            tell(LiveEvent::Learning);
        }
        let sample = run.and_then(|run| run.finish(&self.setup, &self.analyser, fault.as_ref()));
        let why_none = || {
            Problem::new(Code::NoPictures, self.feed.address(), "the run ended before its first frame", "Run it again")
        };
        tell(LiveEvent::Finished(sample.map(Box::new).ok_or_else(|| fault.unwrap_or_else(why_none))));
        self.configure();
    }

    /// Deals with the newest frame, or waits a moment for one. It fails if the camera cannot be opened.
    pub fn step(&mut self, tell: Listener) -> Result<(), Problem> {
        match self.feed.next() {
            Signal::Frame(arrival) => match self.take(arrival, tell) {
                Ok(()) => self.set_trouble(None, tell),
                Err(problem) if self.run.is_some() || self.wanted.is_some() => self.finish(Some(problem), tell),
                Err(problem) => self.set_trouble(Some(problem), tell),
            },
            Signal::Nothing => {}
            Signal::Trouble(problem) if self.wanted.is_some() => self.finish(Some(problem), tell),
            Signal::Trouble(problem) => self.set_trouble(Some(problem), tell),
            // A run that went round would count the same bubbles as new ones.
            Signal::End if self.run.is_some() => self.finish(None, tell),
            Signal::End if self.previews || self.blank.is_some() => self.feed.rewind(),
            Signal::End => {}
            Signal::Failed(problem) => {
                self.finish(Some(problem.clone()), tell);
                return Err(problem);
            }
        }
        if self.run.as_mut().is_some_and(|run| run.is_done(&self.setup)) {
            self.stop(tell);
        }
        Ok(())
    }

    fn set_trouble(&mut self, trouble: Option<Problem>, tell: Listener) {
        if self.trouble != trouble {
            self.trouble.clone_from(&trouble);
            tell(LiveEvent::Trouble(trouble));
        }
    }

    fn take(&mut self, mut arrival: Arrival, tell: Listener) -> Result<(), Problem> {
        let is_taken = self.wanted.is_some() || self.run.as_ref().is_some_and(|run| run.wants(&arrival));
        if let Some(refusal) = arrival.refusal.clone().filter(|_| is_taken) {
            return Err(refusal);
        } else if !is_taken && !self.previews && self.blank.is_none() {
            return Ok(());
        }
        let Some(frame) = arrival.decode() else {
            if let Some(run) = &mut self.run {
                run.damaged += 1;
            }
            return Ok(());
        };
        if let Some(saved) = self.blank.as_mut().and_then(|blank| blank.add(&arrival, &frame)) {
            self.blank = None;
            tell(LiveEvent::Blank(saved));
        }
        if let Some(wanted) = self.wanted.clone() {
            self.run = Some(Run::new(wanted, &self.setup, (&arrival, &frame), self.preview.rig())?);
            self.wanted = None;
        }
        let shown = self.detect(&arrival, frame, is_taken)?;
        let (job, detected) = (shown.job.clone(), shown.detected.clone());
        tell(LiveEvent::Frame(Box::new(shown)));
        match &mut self.run {
            Some(run) if is_taken => {
                run.add(&job, detected);
                if run.is_ready_to_learn() {
                    tell(LiveEvent::Learning);
                    run.learn(&self.analyser)?;
                }
            }
            Some(_) => {}
            None => self.preview.learn_from(Path::new(&arrival.camera.name), &job.frame, &self.analyser),
        }
        Ok(())
    }

    fn detect(&mut self, arrival: &Arrival, frame: Frame, is_taken: bool) -> Result<LiveFrame, Problem> {
        let view = match &self.run {
            Some(run) if run.view.fits(&frame) => run.view.clone(),
            Some(_) => {
                let cause = "the camera's frames changed their size or their depth";
                return Err(Problem::new(
                    Code::FrameSizeChanged,
                    self.feed.address(),
                    cause,
                    "Keep its settings during a run",
                ));
            }
            None => self.preview.view(Path::new(&arrival.camera.name), &frame, &self.setup.preprocessing())?,
        };
        let (job, start) = (view.job(frame), Instant::now());
        let pending = self.analyser.submit(job.clone());
        // The disk and the focus aid work while the detector does.
        if let Some(run) = self.run.as_mut().filter(|_| is_taken) {
            run.record(arrival, &job.frame)?;
        }
        let focus = if self.previews { detect::focus_score(&job) } else { 0.0 };
        let (detection, engine) = pending.wait()?;
        let detection_time = start.elapsed();
        let pace = *self.pace.insert(self.pace.map_or(detection_time, |pace| (19 * pace + detection_time) / 20));
        let sure: Vec<_> = detection.bubbles.iter().filter(|bubble| is_sure(bubble)).cloned().collect();
        let detected = FrameDetections { engine, bubbles: detection.bubbles, ..FrameDetections::default() };
        Ok(LiveFrame {
            detected: Arc::new(detected.checked(&job, &view.info)),
            motion_blur: detect::motion_blur(&job, &sure),
            job,
            info: view.info,
            camera: arrival.camera.clone(),
            refusal: arrival.refusal.clone().or_else(|| self.preview.refusal().filter(|_| self.run.is_none())),
            arrived: arrival.arrived,
            pace,
            detection_time,
            focus,
        })
    }
}
