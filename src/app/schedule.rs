//! Decides what the worker does next, and takes in what it has done.

use std::sync::Arc;

use eframe::egui::{Context, TextureOptions};

use super::notices::Notices;
use super::worker::{Outcome, Reply, Request, Ticket};
use super::workspace::Workspace;
use crate::detect::Fallback;
use crate::study::{Found, Sample};

impl Workspace {
    pub fn needs_detection(&self, sample: &Sample) -> bool {
        self.failure(sample).is_none()
            && (self.status(sample).wants_detection || sample.current_result(self.recipe()).is_none())
    }

    /// How many samples still wait for the detector.
    pub fn waiting(&self) -> usize {
        self.samples().iter().filter(|sample| self.needs_detection(sample)).count()
    }

    /// The work on the current sample, if any is under way.
    pub fn current_ticket(&self) -> Option<&Ticket> {
        let (request, ticket) = self.task.as_ref()?;
        (request.path == self.current()?.path).then_some(ticket)
    }

    pub fn update(&mut self, ctx: &Context, notices: &mut Notices) {
        while let Some((request, reply)) =
            self.task.as_ref().and_then(|(request, ticket)| Some((request.clone(), ticket.take_reply()?)))
        {
            self.receive(ctx, request, reply, notices);
        }
        let Some(wanted) = self.most_urgent() else { return };
        // A request that has delivered its picture, or will deliver one too many, still serves.
        let serves = |(running, _): &(Request, Ticket)| {
            *running == wanted || *running == Request { needs_picture: true, ..wanted.clone() }
        };
        if !self.task.as_ref().is_some_and(serves) {
            self.task = Some((wanted.clone(), self.worker.request(wanted)));
        }
    }

    /// The current sample comes first, then the others in order.
    fn most_urgent(&self) -> Option<Request> {
        let current = self.current()?;
        [current].into_iter().chain(self.samples()).filter(|sample| self.failure(sample).is_none()).find_map(|sample| {
            let stored = sample.found.clone().filter(|_| !self.needs_detection(sample));
            let is_checked =
                stored.is_some() && self.status(sample).checked.as_ref().map(|(found, _)| found) == stored.as_ref();
            let can_show = stored.is_none() || self.fault(sample).is_none();
            let needs_picture = Arc::ptr_eq(sample, current) && can_show && self.current_picture().is_none();
            (needs_picture || !is_checked).then(|| Request {
                path: sample.path.clone(),
                preparation: sample.preparation(self.recipe()),
                engine: self.engine,
                needs_picture,
                stored,
            })
        })
    }

    fn receive(&mut self, ctx: &Context, request: Request, reply: Reply, notices: &mut Notices) {
        let Request { path, preparation, stored, .. } = request;
        match reply {
            Reply::Picture(picture) => {
                // The picture is of the file as it is now, whatever an earlier check found.
                self.status_mut(&path).checked.take_if(|(_, fault)| fault.is_some());
                self.shown = Some((path, preparation, picture));
            }
            Reply::Thumbnail(image) => {
                self.status_mut(&path).thumbnail = Some(ctx.load_texture("thumbnail", image, TextureOptions::LINEAR))
            }
            Reply::Engine { name, fallback } => {
                if let Some(Fallback::Failed(problem)) = fallback.as_ref().filter(|_| fallback != self.fallback) {
                    notices.warning(problem);
                }
                (self.engine_name, self.fallback) = (Some(name), fallback);
            }
            Reply::Done(outcome) => {
                self.task = None;
                let status = self.status_mut(&path);
                status.wants_detection &= stored.is_some();
                match outcome {
                    Err(problem) => status.failure = Some((preparation, problem)),
                    Ok(Outcome::Checked(fault)) => status.checked = stored.map(|found| (found, fault)),
                    Ok(Outcome::Detected(found, time)) => {
                        let found = Arc::new(found);
                        (status.checked, status.time) = (Some((found.clone(), None)), Some(time));
                        self.store(&path, found);
                    }
                }
            }
        }
    }

    /// A result that could never be had again is replaced in a step of its own, which can be undone.
    fn store(&mut self, path: &std::path::Path, found: Arc<Found>) {
        let old = self.study().index_of(path).and_then(|index| self.samples()[index].found.clone());
        if old.as_ref().is_some_and(|old| old.sha256 != found.sha256) {
            self.shown.take_if(|(shown, ..)| shown == path);
        }
        if old.is_some_and(|old| old.sha256 != found.sha256 || old.detector != found.detector) {
            self.history.edit("measuring again", |study| {
                study.sample_mut(path).into_iter().for_each(|sample| sample.found = Some(found.clone()))
            });
        } else {
            self.history.set_result(path, found);
        }
    }
}
