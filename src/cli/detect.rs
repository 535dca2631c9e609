//! `bubblescope detect`: the window's analysis, with no display.

use super::args::DetectArgs;
use super::inputs::gather;
use super::messages::{Messages, Stop, print_line};
use super::outputs::Outputs;
use super::printout::Printout;
use crate::detect::{Detector, Inspect, detector_id};
use crate::model::Problem;
use crate::study::{self, Analysed, Batch, InputFault, Measurement, Study};

pub fn run(args: &DetectArgs, messages: &mut Messages) -> Result<(), Stop> {
    args.outputs.check();
    let (engine, prints) = (args.engine.choice(), !args.outputs.uses_stdout());
    let circles = args.circles.as_deref().map(study::read_circles).transpose()?;
    let mut study = gather(&args.paths, &args.settings, messages)?;
    if args.detect_again || args.circles.is_some() || args.outputs.dump_buffers.is_some() {
        study.samples_mut().for_each(|sample| sample.found = None);
    }
    let mut inputs = study.inputs();
    inputs.extend(args.circles.iter().chain(&args.settings.recipe).cloned());
    let mut outputs = Outputs::open(&args.outputs, &inputs)?;
    let mut detector = Detector::new(engine)?;

    let inspect = if args.outputs.dump_buffers.is_some() { Inspect::Buffers } else { Inspect::Nothing };
    let batch = Batch { study: &study, needs_pictures: args.outputs.png.is_some(), circles, inspect };
    let (mut printout, mut done) = (Printout::default(), Study { recipe: study.recipe.clone(), samples: Vec::new() });
    messages.start_progress(study.samples.len());
    batch.run(&mut detector, |sample, analysed| {
        messages.progress().inc(1);
        if args.outputs.save_study.is_some() {
            done.samples.push(analysed.as_ref().map_or(sample, |analysed| &analysed.sample).clone());
        }
        let measured =
            analysed.and_then(|analysed| Ok((Measurement::new(&analysed.sample, &study.recipe, None)?, analysed)));
        let Ok((measurement, analysed)) = measured.map_err(|problem| messages.input_failed(problem)) else {
            return Ok(());
        };
        measurement
            .warnings()
            .iter()
            .chain(&staleness(&measurement, &analysed))
            .for_each(|warning| messages.warning(warning));
        if let Err(problem) = outputs.write_own(&measurement, &analysed) {
            messages.error(&problem);
        }
        if prints {
            // A summary that nobody reads must not cost the files.
            let lines = printout.add(&measurement, study.samples.len() == 1);
            messages.progress().suspend(|| print_line(&lines).ok());
        }
        outputs.add(measurement)
    })?;
    messages.progress().finish_and_clear();
    messages.warn_of_fallback(&detector);

    let saved_study = args
        .outputs
        .save_study
        .as_ref()
        .filter(|_| !done.samples.is_empty())
        .map(|path| study::save_study(path, &done));
    let saved_recipe = args.outputs.save_recipe.as_ref().map(|path| study::save_recipe(path, &study.recipe));
    [saved_study, saved_recipe]
        .into_iter()
        .flatten()
        .filter_map(Result::err)
        .for_each(|problem| messages.error(&problem));
    outputs.finish(&study.recipe, messages.failed_inputs(), messages)?;
    printout.total(messages.failed_inputs().len()).map_or(Ok(()), |total| print_line(&total))
}

/// Why a stored result is not what a new run would give.
fn staleness(measurement: &Measurement, analysed: &Analysed) -> Option<Problem> {
    const AGAIN: &str = "The stored result is used; --detect-again makes a new one";
    match &analysed.fault {
        Some(InputFault::Missing(path)) => {
            Some(Problem::file(path, "it is missing", "The stored result is used; the window can find the file again"))
        }
        Some(InputFault::Changed(path)) => Some(Problem::file(path, "it has changed since it was measured", AGAIN)),
        None if measurement.found.detector == detector_id() => None,
        None => Some(Problem::file(
            &measurement.sample.path,
            format!("it was measured by another detector, {}", measurement.found.detector),
            AGAIN,
        )),
    }
}
