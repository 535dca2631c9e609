//! Carries out an order, and sends the window each result as it comes.

use std::collections::HashMap;
use std::sync::Arc;

use eframe::egui::ColorImage;

use super::Order;
use crate::app::canvas;
use crate::detect::DETECTOR_ID;
use crate::model::{Problem, Recipe, SampleId};
use crate::pipeline::{Analyser, Batch, Event, Priority, Stop, TaskContext};
use crate::store::{Preprocessing, Recovery, Sample, Study};
use crate::workflow::{self, ExportEvent, ExportRun, Plan, Verification};

pub(super) enum Note {
    /// The sample with its frames so far.
    Frames(Arc<Sample>),
    Thumbnail(Arc<Sample>, ColorImage),
    Failed(Arc<Sample>, Preprocessing, Problem),
}

#[derive(Default)]
pub(super) struct Outcome {
    pub failed_inputs: Vec<Problem>,
    pub failed_outputs: Vec<Problem>,
    /// The warnings that the window shows nowhere else.
    pub warnings: Vec<Problem>,
    pub measured: usize,
    pub verification: Option<Verification>,
}

pub(super) struct Work {
    pub order: Arc<Order>,
    /// All of the window's samples, whose rigs the order's own may share.
    pub others: Vec<Arc<Sample>>,
    pub analyser: Analyser,
    pub recovery: Arc<Recovery>,
}

impl Work {
    pub fn run(mut self, task: &TaskContext<Note>) -> Result<Outcome, Stop> {
        self.analyser = self.analyser.for_task(task, Priority::Batch);
        match &*self.order {
            Order::Count(study) => self.batch(study, None, "Counting", task),
            Order::Analyse(study) => self.batch(study, None, "Analysing", task),
            Order::Export(study, plan, _) => self.batch(study, Some(plan), "Analysing", task),
            Order::Verify(path) => {
                let verification =
                    workflow::verify(path, &self.analyser, &mut |share| task.progress("Verifying", share))?;
                Ok(Outcome { verification: Some(verification), ..Outcome::default() })
            }
        }
    }

    fn batch(
        &self,
        asked: &Study,
        plan: Option<&Plan>,
        stage: &'static str,
        task: &TaskContext<Note>,
    ) -> Result<Outcome, Stop> {
        let is_done = |sample: &Arc<Sample>| sample.current_result(&asked.recipe).is_some() && sample.is_complete();
        let has_work = !asked.samples.iter().all(is_done);
        let stage = if has_work { stage } else { "Exporting" };
        task.progress(stage, 0.0)?;
        let (mut study, store) = (asked.clone(), has_work.then(|| self.recovery.store().ok()).flatten());
        if let Some(store) = store {
            store.resume(&mut study, DETECTOR_ID);
        }
        let steps = |sample: &Arc<Sample>| match sample.current_result(&asked.recipe).map(|_| sample.progress()) {
            Some([done, all]) if has_work => all - done,
            Some([_, all]) => all,
            None => 1,
        };
        let mut follower = Follower {
            task,
            recipe: &asked.recipe,
            asked: asked.samples.iter().map(|sample| (sample.id, sample)).collect(),
            stage,
            has_work,
            done: 0,
            steps: asked.samples.iter().map(steps).sum(),
            outcome: Outcome::default(),
        };
        let batch = Batch { others: &self.others, store, ..Batch::new(&study) };
        match plan {
            Some(plan) => {
                let mut run = ExportRun::open(plan, &study)?;
                run.run(batch, &self.analyser, &mut |event| follower.on_event(event))?;
                run.finish(&mut |event| follower.on_event(event))?;
            }
            None => self.analyser.run(batch, |sample, event| {
                if let Event::Closed(Err(problem)) = &event {
                    follower.on_event(ExportEvent::InputFailed(problem))?;
                }
                follower.on_event(ExportEvent::Event(sample, &event))
            })?,
        }
        Ok(follower.outcome)
    }
}

/// Passes a batch's events on to the window.
struct Follower<'a> {
    task: &'a TaskContext<Note>,
    recipe: &'a Recipe,
    /// The samples as the window knew them.
    asked: HashMap<SampleId, &'a Arc<Sample>>,
    stage: &'static str,
    /// Whether there is anything to detect. The steps are then the new frames alone.
    has_work: bool,
    done: usize,
    steps: usize,
    outcome: Outcome,
}

impl Follower<'_> {
    fn on_event(&mut self, event: ExportEvent) -> Result<(), Stop> {
        match event {
            ExportEvent::Event(sample, event) => {
                self.forward(sample, event);
                return self.task.progress(self.stage, self.done as f32 / self.steps.max(self.done).max(1) as f32);
            }
            ExportEvent::Writing(stage, share) => return self.task.progress(stage, share),
            ExportEvent::PassedOver(..) | ExportEvent::Assessed(_) => {}
            ExportEvent::Warning(problem) => self.outcome.warnings.push(problem.clone()),
            ExportEvent::InputFailed(problem) => self.outcome.failed_inputs.push(problem.clone()),
            ExportEvent::OutputFailed(problem) => self.outcome.failed_outputs.push(problem.clone()),
            ExportEvent::Measured(result) => {
                self.outcome.measured += 1;
                self.outcome.warnings.retain(|warning| !result.warnings.contains(warning));
            }
        }
        self.task.check()
    }

    fn forward(&mut self, sample: &Arc<Sample>, event: &Event) {
        let known = self
            .asked
            .get(&sample.id)
            .filter(|known| known.current_result(self.recipe).is_some() && known.info == sample.info);
        match event {
            Event::Opened(_) if known.is_none() => self.steps += sample.progress()[1].saturating_sub(1),
            Event::Opened(_) | Event::Closed(Ok(())) => {}
            Event::Closed(Err(problem)) => {
                self.done += 1;
                self.task.send(Note::Failed(sample.clone(), sample.preprocessing(self.recipe), problem.clone()));
            }
            Event::Frame(analysed) if known.is_some_and(|known| known.frames.has(analysed.frame)) => {
                self.done += usize::from(!self.has_work)
            }
            Event::Frame(analysed) => {
                self.done += 1;
                self.task.send(Note::Frames(sample.clone()));
                if let Some(job) = analysed.job.as_ref().filter(|_| known.is_none() && analysed.frame == 0) {
                    self.task.send(Note::Thumbnail(sample.clone(), canvas::thumbnail(&job.frame)));
                }
            }
        }
    }
}
