//! `bubblescope detect`: the window's analysis, with no display.

use std::collections::HashSet;

use super::args::{DetectArgs, wrong_call};
use super::inputs::gather;
use super::messages::{Messages, Stop, print_line};
use super::printout::Printout;
use crate::detect::Detector;
use crate::export::{self, News, Output, Plan};
use crate::study::{self, Batch};

pub fn run(args: &DetectArgs, messages: &mut Messages) -> Result<(), Stop> {
    let (plan, engine) = (plan(args), args.engine.choice());
    let circles = args.circles.as_deref().map(study::read_circles).transpose()?;
    let mut study = gather(&args.paths, &args.settings, messages)?;
    if args.outputs.tracks_csv.is_some() && study.samples.iter().all(|sample| !sample.clip.is_tracked) {
        wrong_call("--tracks-csv needs tracks. Add --track.");
    }
    if args.detect_again || args.circles.is_some() || args.outputs.dump_buffers.is_some() {
        study.samples_mut().for_each(|sample| sample.start_afresh(None));
    }
    let (mut detector, mut printout) = (Detector::new(engine)?, Printout::default());
    messages.start_progress(study.samples.len());
    let (batch, failures) = (Batch { circles, ..Batch::new(&study) }, messages.failed_inputs().to_vec());
    let failures = export::deliver(batch, &plan, &mut detector, failures, &mut |news| {
        match news {
            News::Event(sample, event) => messages.follow_progress(sample, event),
            News::Measured(findings) if !plan.uses_stdout() => {
                // A summary that nobody reads must not cost the files.
                let lines = printout.add(findings, study.samples.len() == 1);
                messages.progress().suspend(|| print_line(&lines).ok());
            }
            News::Measured(_) | News::Encoding(_) => {}
            News::Warning(problem) => messages.warning(problem),
            News::Error(problem) => messages.error(problem),
        }
        Ok(())
    })?;
    messages.progress().finish_and_clear();
    messages.warn_of_fallback(&detector);
    printout.total(failures.len()).map_or(Ok(()), |total| print_line(&total))
}

fn plan(args: &DetectArgs) -> Plan {
    let flags = &args.outputs;
    let outputs = [
        (Output::Bubbles, &flags.csv),
        (Output::Summary, &flags.summary),
        (Output::Frames, &flags.frames_csv),
        (Output::Tracks, &flags.tracks_csv),
        (Output::Json, &flags.json),
        (Output::Png, &flags.png),
        (Output::Mp4, &flags.mp4),
        (Output::Buffers, &flags.dump_buffers),
        (Output::Study, &flags.save_study),
        (Output::Recipe, &flags.save_recipe),
    ];
    let outputs: Vec<_> = outputs.into_iter().filter_map(|(output, path)| Some((output, path.clone()?))).collect();
    let (mut files, mut places) = (outputs.iter().filter(|(output, _)| !output.is_folder()), HashSet::new());
    if let Some((_, twice)) = files.find(|(_, path)| !places.insert(study::absolute(path))) {
        wrong_call(&format!("two outputs name the same place, {}. Give each its own.", twice.display()));
    }
    Plan { outputs, inputs: args.circles.iter().chain(&args.settings.recipe).cloned().collect() }
}
