//! Runs a study through the detector, where it lacks results, and writes a plan's files as they come in.

use std::sync::Arc;

use super::outputs::Outputs;
use super::plan::{Output, Plan};
use super::target::Stop;
use crate::detect::{Detector, Inspect, detector_id};
use crate::model::Problem;
use crate::study::{self, Analysed, Batch, Event, Findings, InputFault, Pass, Sample, Study};

pub enum News<'a> {
    /// Before it is acted on.
    Event(&'a Arc<Sample>, &'a Event),
    Measured(&'a Findings),
    /// The share of a sample's video that is written.
    Encoding(f32),
    Warning(&'a Problem),
    /// Of one input or one output. The run goes on.
    Error(&'a Problem),
}

type Listener<'a> = &'a mut dyn FnMut(News) -> Result<(), Stop>;

/// `failures` are inputs that failed earlier. Returns them, with those that failed here.
pub fn deliver(
    batch: Batch,
    plan: &Plan,
    detector: &mut Detector,
    failures: Vec<Problem>,
    tell: Listener,
) -> Result<Vec<Problem>, Stop> {
    let batch = Batch {
        needs_pictures: plan.has_any(&[Output::Png]),
        keeps_frames: plan.needs_frames(),
        inspect: if plan.has_any(&[Output::Buffers]) { Inspect::Buffers } else { Inspect::Nothing },
        ..batch
    };
    let study = batch.study;
    let outputs = Outputs::open(plan, &study.recipe, [study.inputs(), plan.inputs.clone()].concat())?;
    let mut run = Run { plan, study, tell, outputs, pass: None, done: Vec::new(), failures };
    batch.run(detector, |sample, event| run.take(sample, event))?;
    run.finish()
}

struct Run<'a> {
    plan: &'a Plan,
    study: &'a Study,
    tell: Listener<'a>,
    outputs: Outputs<'a>,
    /// Over the sample whose frames are coming in, unless that has failed.
    pass: Option<Pass>,
    done: Vec<Arc<Sample>>,
    failures: Vec<Problem>,
}

impl Run<'_> {
    fn take(&mut self, sample: &Arc<Sample>, event: Event) -> Result<(), Stop> {
        (self.tell)(News::Event(sample, &event))?;
        match event {
            Event::Opened(fault) => {
                self.outputs.start_sample(sample);
                self.pass = Some(Pass::new(sample, &self.study.recipe, self.plan.needs_sizes()));
                staleness(sample, fault).map_or(Ok(()), |warning| (self.tell)(News::Warning(&warning)))
            }
            Event::Frame(analysed) => self.take_frame(sample, &analysed),
            Event::Closed(outcome) => self.close(sample, outcome),
        }
    }

    fn input_failed(&mut self, problem: Problem) -> Result<(), Stop> {
        // A clip with no readable frame fails with its first frame's problem.
        if !self.failures.contains(&problem) {
            (self.tell)(News::Error(&problem))?;
            self.failures.push(problem);
        }
        Ok(())
    }

    fn take_frame(&mut self, sample: &Arc<Sample>, analysed: &Analysed) -> Result<(), Stop> {
        let Some(pass) = &mut self.pass else { return Ok(()) };
        match pass.add(analysed.frame, analysed.result.clone()) {
            Ok(frames) => self.outputs.add_rows(&frames)?,
            Err(problem) => {
                self.pass = None;
                return self.input_failed(problem);
            }
        }
        match &analysed.result {
            Ok(_) => self.outputs.write_frame(sample, analysed).or_else(|problem| (self.tell)(News::Error(&problem))),
            Err(problem) => self.input_failed(problem.clone()),
        }
    }

    fn close(&mut self, sample: &Arc<Sample>, outcome: Result<(), Problem>) -> Result<(), Stop> {
        self.done.extend(self.plan.place(Output::Study).map(|_| sample.clone()));
        let pass = self.pass.take();
        let (rest, mut findings) = match outcome.and_then(|()| pass.map(Pass::finish).transpose()) {
            Ok(Some(finished)) => finished,
            Ok(None) => return Ok(()),
            Err(problem) => return self.input_failed(problem),
        };
        self.outputs.add_rows(&rest)?;
        findings.cover.sample = sample.clone();
        findings.warnings.iter().try_for_each(|warning| (self.tell)(News::Warning(warning)))?;
        (self.tell)(News::Measured(&findings))?;
        self.outputs.add(findings);
        match self.outputs.write_video(sample, |share| (self.tell)(News::Encoding(share))) {
            Err(Stop::Failed(problem)) => (self.tell)(News::Error(&problem)),
            outcome => outcome,
        }
    }

    fn finish(self) -> Result<Vec<Problem>, Stop> {
        let Self { plan, study, tell, outputs, done, failures, .. } = self;
        let done = Study { recipe: study.recipe.clone(), samples: done };
        let saved_study =
            plan.place(Output::Study).filter(|_| !done.samples.is_empty()).map(|path| study::save_study(path, &done));
        let saved_recipe = plan.place(Output::Recipe).map(|path| study::save_recipe(path, &study.recipe));
        for problem in [saved_study, saved_recipe].into_iter().flatten().filter_map(Result::err) {
            tell(News::Error(&problem))?;
        }
        outputs.finish(&failures)?.map_or(Ok(()), |warning| tell(News::Warning(&warning)))?;
        Ok(failures)
    }
}

/// Why a stored result is not what a new run would give.
fn staleness(sample: &Sample, fault: Option<InputFault>) -> Option<Problem> {
    const AGAIN: &str = "The stored result is used; --detect-again makes a new one";
    let detector = &sample.found.as_ref()?.detector;
    match &fault {
        Some(InputFault::Missing(path)) => {
            Some(Problem::file(path, "it is missing", "The stored result is used; the window can find the file again"))
        }
        Some(InputFault::Changed(path)) => Some(Problem::file(path, "it has changed since it was measured", AGAIN)),
        None if detector == detector_id() => None,
        None => Some(Problem::file(&sample.path, format!("it was measured by another detector, {detector}"), AGAIN)),
    }
}
