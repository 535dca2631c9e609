//! `bubblescope detect`: the window's analysis, with no display.

use std::sync::Arc;

use super::args::DetectArgs;
use super::messages::{Messages, Stop, print_line, printable};
use super::outputs::Outputs;
use crate::detect::{Detector, Inspect, Job};
use crate::model::{Problem, counted, grouped};
use crate::source;
use crate::study::{self, Analysed, Measurement};

pub fn run(args: &DetectArgs, messages: &mut Messages) -> Result<(), Stop> {
    args.outputs.check();
    let (thresholds, engine) = (args.thresholds.resolve(), args.engine.choice());
    let circles = args.circles.as_deref().map(study::read_circles).transpose()?;
    let inspect = if args.outputs.dump_buffers.is_some() { Inspect::Buffers } else { Inspect::Nothing };

    let mut tally = Tally::default();
    let listed = source::expand(&args.paths).into_iter();
    let paths: Vec<_> = listed.filter_map(|path| path.map_err(|problem| tally.fail(problem, messages)).ok()).collect();
    let inputs: Vec<_> = paths.iter().chain(&args.circles).cloned().collect();
    let mut outputs = Outputs::open(&args.outputs, &inputs)?;
    let mut detector = Detector::new(engine)?;

    messages.start_progress(paths.len());
    let job_for = |frame| Job { circles: circles.clone(), inspect, ..Job::new(frame) };
    study::run_batch(&paths, &mut detector, job_for, |path, analysed| {
        messages.progress().inc(1);
        let Ok(Analysed { frame, found, buffers }) = analysed.map_err(|problem| tally.fail(problem, messages)) else {
            return Ok(());
        };
        found.warnings.iter().for_each(|warning| messages.warning(warning));
        let measurement = Measurement::new(path, Arc::new(found), &thresholds);
        tally.add(&measurement);
        if let Err(problem) = outputs.write_own(&measurement, &frame, &buffers) {
            messages.error(&problem);
        }
        if !args.outputs.uses_stdout() {
            // A summary that nobody reads must not cost the files.
            messages.progress().suspend(|| print_line(&describe(&measurement)).ok());
        }
        outputs.add(measurement)
    })?;
    messages.progress().finish_and_clear();
    messages.warn_of_fallback(&detector);
    outputs.finish(&thresholds, &tally.failures)?;
    if !args.outputs.uses_stdout() && tally.samples > 0 {
        print_line(&tally.describe(detector.engine_name()))?;
    }
    Ok(())
}

fn describe(measurement: &Measurement) -> String {
    let selection = &measurement.selection;
    let name = printable(&measurement.path.to_string_lossy());
    let cut =
        if selection.cut() > 0 { format!(", and {} cut by the edge", grouped(selection.cut())) } else { String::new() };
    format!("{name}: {}{cut}", counted(selection.count(), "bubble"))
}

#[derive(Default)]
struct Tally {
    samples: usize,
    bubbles: usize,
    failures: Vec<Problem>,
}

impl Tally {
    fn add(&mut self, measurement: &Measurement) {
        self.samples += 1;
        self.bubbles += measurement.selection.count();
    }

    fn fail(&mut self, problem: Problem, messages: &mut Messages) {
        messages.error(&problem);
        self.failures.push(problem);
    }

    fn describe(&self, engine: &str) -> String {
        let failed = if self.failures.is_empty() { String::new() } else { format!("; {} failed", self.failures.len()) };
        format!(
            "{} in {}, found on {engine}{failed}",
            counted(self.bubbles, "bubble"),
            counted(self.samples, "picture")
        )
    }
}
