//! Decides which picture is read and which file is checked next, and takes in what comes of it.

use std::sync::{Arc, PoisonError};
use std::time::Duration;

use super::viewer::{Check, Checked, Preview, Request, Resources, Viewed, check_files};
use super::{Shown, Workspace};
use crate::app::canvas::Picture;
use crate::app::context::Services;
use crate::detect::DETECTOR_ID;
use crate::pipeline::{Stop, Task, TaskUpdate};
use crate::store::{Preprocessing, Sample};

impl Workspace {
    /// Returns for how long the work on the current sample has run, and the share of it that is done.
    pub fn viewing_progress(&self) -> Option<(Duration, f32)> {
        let (request, task) = self.viewing.as_ref()?;
        (request.sample == self.current()?.id).then(|| (task.age(), task.frame_progress()))
    }

    pub fn schedule(&mut self, services: &Services) {
        if let Some(sample) = self.current().cloned().filter(|sample| !self.can_show(sample)) {
            let status = self.status_mut(&sample);
            status.frame = status.wanted_frame;
        }
        if let Some(wanted) = self.wanted_view()
            && !self.viewing.as_ref().is_some_and(|(running, _)| serves(running, &wanted))
        {
            self.start_viewing(wanted, services);
        }
        // The first picture comes before any hashing.
        if self.checking.is_none() && (self.viewing.is_none() || self.current_picture().is_some()) {
            self.start_checking(services);
        }
    }

    /// Whether there is a picture to be had for the frame that is wanted.
    fn can_show(&self, sample: &Sample) -> bool {
        let frame = self.status(sample).wanted_frame;
        let is_unreadable = sample.frames.problem(frame).is_some() || !sample.has_picture(frame);
        self.needs_detection(sample) || (self.fault(sample).is_none() && !is_unreadable)
    }

    fn is_checked(&self, sample: &Sample) -> bool {
        self.status(sample).checked.as_ref().map(|(info, _)| info) == sample.info.as_ref()
    }

    fn wanted_view(&self) -> Option<Request> {
        let sample = self.current().filter(|sample| self.failure(sample).is_none() && self.can_show(sample))?;
        let (status, stored) = (self.status(sample), sample.info.clone().filter(|_| !self.needs_detection(sample)));
        let frame = status.wanted_frame;
        let needs_picture = self.current_picture().is_none() || status.frame != frame;
        // Two detectors' frames are never mixed.
        let needs_bubbles =
            stored.as_ref().is_none_or(|info| !sample.frames.has(frame) && info.detector == DETECTOR_ID);
        (needs_picture || needs_bubbles).then(|| Request {
            sample: sample.id,
            path: sample.path.clone(),
            preprocessing: sample.preprocessing(self.recipe()),
            frame,
            needs_picture,
            needs_bubbles,
            stored,
            is_checked: self.is_checked(sample),
        })
    }

    fn start_viewing(&mut self, request: Request, services: &Services) {
        let resources = Resources {
            study: self.study().clone(),
            recovery: self.recovery.clone(),
            analyser: services.analyser.clone(),
        };
        let (viewer, wanted) = (self.viewer.clone(), request.clone());
        let task = Task::spawn("Showing the picture", &services.wake, move |task| {
            viewer.lock().unwrap_or_else(PoisonError::into_inner).serve(&wanted, &resources, task)
        });
        self.viewing = Some((request, task));
    }

    /// Starts to check the next sample's files: the current sample comes first, then the others in order.
    fn start_checking(&mut self, services: &Services) {
        let is_due = |sample: &&Arc<Sample>| {
            !self.is_checked(sample) && self.failure(sample).is_none() && !self.needs_detection(sample)
        };
        let Some(sample) = self.current().into_iter().chain(self.samples()).find(is_due).cloned() else { return };
        let Some(info) = sample.info.clone() else { return };
        let (path, needs_thumbnail) = (sample.path.clone(), self.status(&sample).thumbnail.is_none());
        self.checking = Some((
            sample,
            Task::spawn("Checking the file", &services.wake, move |_| check_files(&path, &info, needs_thumbnail)),
        ));
    }

    pub fn receive(&mut self, services: &Services) {
        while let Some((request, task)) = &self.viewing
            && let Some(update) = task.poll()
        {
            let request = request.clone();
            if matches!(update, TaskUpdate::Finished(_)) {
                self.viewing = None;
            }
            let Some(sample) =
                self.study().sample(request.sample).filter(|sample| sample.path == request.path).cloned()
            else {
                continue;
            };
            match update {
                TaskUpdate::Event(Preview::Picture(picture)) => {
                    // The picture is of the file as it is now, whatever an earlier check found.
                    self.status_mut(&sample).checked.take_if(|(_, fault)| fault.is_some());
                    self.show(&sample, request.preprocessing, request.frame, picture);
                }
                TaskUpdate::Event(Preview::Thumbnail(image)) => self.set_thumbnail(&services.egui, &sample, image),
                TaskUpdate::Finished(outcome) => self.receive_view(&sample, request, outcome),
            }
        }
        if let Some(outcome) = self.checking.as_ref().and_then(|(_, task)| task.outcome())
            && let Some((checked, _)) = self.checking.take()
        {
            self.receive_check(&checked, outcome, services);
        }
    }

    fn show(&mut self, sample: &Sample, preprocessing: Preprocessing, frame: usize, picture: Arc<Picture>) {
        self.status_mut(sample).frame = frame;
        self.shown = Some(Shown { sample: sample.id, path: sample.path.clone(), preprocessing, frame, picture });
    }

    fn receive_view(&mut self, sample: &Sample, request: Request, outcome: Result<Viewed, Stop>) {
        let Request { preprocessing, frame, stored, .. } = request;
        let status = self.status_mut(sample);
        status.wants_detection &= stored.is_some();
        match outcome {
            Err(Stop::Cancelled) => {}
            Err(Stop::Failed(problem)) => status.failure = Some((preprocessing, problem)),
            Ok(Viewed::Faulty(fault)) => status.checked = stored.map(|info| (info, Some(fault))),
            Ok(Viewed::Read { info, check, picture, measured }) => {
                // The file may have become shorter.
                let last = info.timeline.frames - 1;
                status.wanted_frame = status.wanted_frame.min(last);
                status.time = measured.as_ref().map(|(_, time)| *time).or(status.time);
                match check {
                    Check::Passed => status.checked = Some((info, None)),
                    Check::Deferred => status.checked = status.checked.take().filter(|(_, fault)| fault.is_some()),
                    Check::NotDue => {}
                }
                if let Some(picture) = picture {
                    self.show(sample, preprocessing, frame.min(last), picture);
                }
                match measured {
                    Some((measured, _)) if stored.is_none() => self.replace_result(sample, &measured),
                    Some((measured, _)) => self.add_frames(&measured),
                    None => {}
                }
            }
        }
    }

    fn receive_check(&mut self, checked: &Sample, outcome: Result<Checked, Stop>, services: &Services) {
        let Some((sample, info)) =
            self.same_sample(checked).filter(|sample| sample.info == checked.info).zip(checked.info.clone())
        else {
            return;
        };
        match outcome {
            Ok(Checked { fault, thumbnail }) => {
                self.status_mut(&sample).checked = Some((info, fault));
                if let Some(image) = thumbnail {
                    self.set_thumbnail(&services.egui, &sample, image);
                }
            }
            Err(Stop::Failed(problem)) => {
                self.status_mut(&sample).failure = Some((info.preprocessing.clone(), problem))
            }
            Err(Stop::Cancelled) => {}
        }
    }
}

/// Whether the running request can stand in for the wanted one. It can if it has delivered its picture, or will deliver
/// one too many. So can a request for another frame, since cancelling each during a scrub would show none.
fn serves(running: &Request, wanted: &Request) -> bool {
    let Request { frame, needs_bubbles, .. } = *if running.stored.is_some() { running } else { wanted };
    let needs_picture = wanted.needs_picture || running.needs_picture;
    *running == Request { frame, needs_bubbles, needs_picture, is_checked: running.is_checked, ..wanted.clone() }
}
