//! The open samples and their settings, kept up to date through the worker.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use eframe::egui::Context;

use super::canvas::Picture;
use super::notices::Notices;
use super::worker::{Reply, Request, Ticket, Worker};
use crate::detect::{EngineChoice, Fallback};
use crate::model::{Problem, Thresholds};
use crate::study::Measurement;

pub struct Sample {
    pub path: PathBuf,
    /// The last result. It stays while a new one is on its way.
    measurement: Option<Measurement>,
    pub time: Duration,
    pub failure: Option<Problem>,
    needs_detection: bool,
}

impl Sample {
    pub fn name(&self) -> String {
        self.path.file_name().unwrap_or(self.path.as_os_str()).to_string_lossy().into_owned()
    }
}

struct Task {
    path: PathBuf,
    ticket: Ticket,
    brings_picture: bool,
}

pub struct Workspace {
    samples: Vec<Sample>,
    current: usize,
    pub thresholds: Thresholds,
    /// The picture on the canvas, which lags behind `current` while the next is read.
    shown: Option<(PathBuf, Arc<Picture>)>,
    engine: EngineChoice,
    pub engine_name: Option<String>,
    pub fallback: Option<Fallback>,
    worker: Worker,
    task: Option<Task>,
}

impl Workspace {
    pub fn new(ctx: &Context, engine: EngineChoice) -> Self {
        Self {
            samples: Vec::new(),
            current: 0,
            thresholds: Thresholds::default(),
            shown: None,
            engine,
            engine_name: None,
            fallback: None,
            worker: Worker::start(ctx),
            task: None,
        }
    }

    pub fn samples(&self) -> &[Sample] {
        &self.samples
    }

    pub fn current_index(&self) -> usize {
        self.current
    }

    pub fn current(&self) -> Option<&Sample> {
        self.samples.get(self.current)
    }

    pub fn go_to(&mut self, index: usize) {
        self.current = index.min(self.samples.len().saturating_sub(1));
    }

    /// Goes to the first of them. One that is already open is read again.
    pub fn open(&mut self, paths: Vec<PathBuf>) {
        let mut first = None;
        for path in paths {
            let index = self.index_of(&path).unwrap_or_else(|| {
                let time = Duration::ZERO;
                self.samples.push(Sample { path, measurement: None, time, failure: None, needs_detection: true });
                self.samples.len() - 1
            });
            self.read_again(index);
            first.get_or_insert(index);
        }
        self.current = first.unwrap_or(self.current);
    }

    pub fn read_again(&mut self, index: usize) {
        let Some(sample) = self.samples.get_mut(index) else { return };
        (sample.measurement, sample.failure, sample.needs_detection) = (None, None, true);
        self.shown.take_if(|(path, _)| *path == sample.path);
        self.task.take_if(|task| task.path == sample.path);
    }

    pub fn close_current(&mut self) {
        if self.current < self.samples.len() {
            self.read_again(self.current);
            self.samples.remove(self.current);
            self.go_to(self.current);
        }
    }

    pub fn engine(&self) -> EngineChoice {
        self.engine
    }

    pub fn set_engine(&mut self, engine: EngineChoice) {
        (self.engine, self.engine_name, self.fallback, self.task) = (engine, None, None, None);
        for sample in &mut self.samples {
            (sample.failure, sample.needs_detection) = (None, true);
        }
    }

    /// Under today's thresholds. Samples catch up when asked, so a drag costs only those on screen.
    pub fn measurement(&mut self, index: usize) -> Option<&Measurement> {
        let measurement = self.samples.get_mut(index)?.measurement.as_mut()?;
        if measurement.thresholds != self.thresholds {
            *measurement = measurement.with_thresholds(&self.thresholds);
        }
        Some(measurement)
    }

    pub fn current_measurement(&mut self) -> Option<&Measurement> {
        self.measurement(self.current)
    }

    /// The picture on the canvas, with its own result and never another's.
    pub fn shown(&mut self) -> Option<(Arc<Picture>, Option<&Measurement>)> {
        let (path, picture) = self.shown.clone()?;
        let index = self.index_of(&path)?;
        Some((picture, self.measurement(index)))
    }

    pub fn current_picture(&self) -> Option<&Arc<Picture>> {
        let (path, picture) = self.shown.as_ref()?;
        (*path == self.current()?.path).then_some(picture)
    }

    /// The work on the current sample, if any is under way.
    pub fn current_ticket(&self) -> Option<&Ticket> {
        let task = self.task.as_ref()?;
        (task.path == self.current()?.path).then_some(&task.ticket)
    }

    /// How many samples still wait for the detector.
    pub fn waiting(&self) -> usize {
        self.samples.iter().filter(|sample| sample.needs_detection).count()
    }

    /// Takes in the worker's replies, and gives it the most urgent work.
    pub fn update(&mut self, notices: &mut Notices) {
        while let Some(reply) = self.task.as_ref().and_then(|task| task.ticket.take_reply()) {
            self.receive(reply, notices);
        }
        let needs_picture =
            self.current().is_some_and(|sample| sample.failure.is_none()) && self.current_picture().is_none();
        let is_urgent = needs_picture || self.current().is_some_and(|sample| sample.needs_detection);
        let next = if is_urgent { self.current() } else { self.samples.iter().find(|sample| sample.needs_detection) };
        let Some(Sample { path, needs_detection, .. }) = next else { return };
        let serves = |task: &Task| !is_urgent || (task.path == *path && (task.brings_picture || !needs_picture));
        if !self.task.as_ref().is_some_and(serves) {
            let request =
                Request { path: path.clone(), engine: self.engine, needs_picture, needs_detection: *needs_detection };
            self.task =
                Some(Task { path: path.clone(), ticket: self.worker.request(request), brings_picture: needs_picture });
        }
    }

    fn receive(&mut self, reply: Reply, notices: &mut Notices) {
        let Some(index) = self.task.as_ref().and_then(|task| self.index_of(&task.path)) else { return };
        let sample = &mut self.samples[index];
        match reply {
            Reply::Picture(picture) if index == self.current => self.shown = Some((sample.path.clone(), picture)),
            Reply::Picture(_) => self.task = None,
            Reply::Engine { name, fallback } => {
                if let Some(Fallback::Failed(problem)) = fallback.as_ref().filter(|_| fallback != self.fallback) {
                    notices.warning(problem);
                }
                (self.engine_name, self.fallback) = (Some(name), fallback);
            }
            Reply::Done(outcome) => {
                (self.task, sample.needs_detection) = (None, false);
                match outcome {
                    Ok(None) => {}
                    Ok(Some((found, time))) => {
                        sample.measurement = Some(Measurement::new(&sample.path, Arc::new(found), &self.thresholds));
                        sample.time = time;
                    }
                    Err(problem) => (sample.measurement, sample.failure) = (None, Some(problem)),
                }
            }
        }
    }

    fn index_of(&self, path: &PathBuf) -> Option<usize> {
        self.samples.iter().position(|sample| sample.path == *path)
    }
}
