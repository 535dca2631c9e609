//! `bubblescope validate`: precision, recall and size error, against truth files or a corrected study.

use std::fs;

use serde_json::json;

use super::args::ValidateArgs;
use super::inputs::gather;
use super::messages::{Messages, Stop, print_line, printable};
use crate::analysis::Agreement;
use crate::detect::{Detector, Inspect, detector_id};
use crate::export::{self, UniqueNames};
use crate::model::Problem;
use crate::study::{self, Analysed, Batch, Measurement, Validation};

pub fn run(args: &ValidateArgs, messages: &mut Messages) -> Result<(), Stop> {
    let engine = args.engine.choice();
    let study = gather(&args.paths, &args.settings, messages)?;
    let (mut detector, inputs, mut names) = (Detector::new(engine)?, study.inputs(), UniqueNames::default());
    let mut draw_misses = |analysed: &Analysed, validation: &Validation| {
        let Some(folder) = &args.png else { return Ok(()) };
        let path = folder.join(names.stem_for(&analysed.sample.path) + export::MISSES_ENDING);
        let job = analysed
            .job
            .as_ref()
            .ok_or_else(|| Problem::file(&path, "the photo that was measured is gone", "Put it back"))?;
        fs::create_dir_all(folder).map_err(|error| Problem::writing(folder, &error))?;
        study::write_file(&path, &inputs, |out| export::write_misses_png(out, &job.picture(), validation))
    };

    let (mut samples, mut uses_corrections) = (Vec::new(), false);
    messages.start_progress(study.samples.len());
    Batch { study: &study, needs_pictures: args.png.is_some(), circles: None, inspect: Inspect::Nothing }.run(
        &mut detector,
        |sample, analysed| {
            messages.progress().inc(1);
            let validated = analysed.and_then(|analysed| {
                let validation = Validation::new(&Measurement::new(&analysed.sample, &study.recipe, None)?)?;
                uses_corrections |= validation.is_against_corrections;
                samples.push((sample.path.to_string_lossy().into_owned(), validation.comparison.clone()));
                draw_misses(&analysed, &validation)
            });
            validated.or_else(|problem| {
                messages.input_failed(problem);
                Ok::<_, Stop>(())
            })
        },
    )?;
    messages.progress().finish_and_clear();
    messages.warn_of_fallback(&detector);

    let pooled = (!samples.is_empty()).then(|| Agreement::of(samples.iter().map(|(_, comparison)| comparison)));
    let each = samples.iter().map(|(source, comparison)| (source, Agreement::of([comparison].into_iter())));
    if args.json {
        let samples: Vec<_> =
            each.map(|(source, agreement)| json!({ "source": source, "summary": agreement })).collect();
        let (settings, failures) = (&study.recipe, messages.failed_inputs());
        return print_line(&format!(
            "{:#}",
            json!({ "detector": detector_id(), "settings": settings, "summary": pooled, "failures": failures, "samples": samples })
        ));
    }
    let Some(pooled) = pooled else { return Ok(()) };
    let line = |cells: [String; 8], name: &str| {
        print_line(&format!("{}  {name}", cells.map(|cell| format!("{cell:>11}")).concat()))
    };
    line(export::AGREEMENT_TITLES.map(String::from), "")?;
    for (source, agreement) in each {
        line(export::agreement_cells(&agreement), &printable(source))?;
    }
    line(export::agreement_cells(&pooled), "in all")?;
    if uses_corrections { print_line(export::CORRECTIONS_CAVEAT) } else { Ok(()) }
}
