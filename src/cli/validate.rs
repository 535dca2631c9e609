//! `bubblescope validate`: precision, recall and size error, against truth files or a corrected study.

use std::fs;

use serde_json::json;

use super::args::ValidateArgs;
use super::inputs::gather;
use super::messages::{Messages, print_line, printable};
use crate::detect::DETECTOR_ID;
use crate::export::{self, UniqueNames};
use crate::measure::Agreement;
use crate::model::{Code, Problem};
use crate::pipeline::{AnalysedFrame, Analyser, Batch, Event, FrameAnalysis, Pictures, Stop, Truth, Validation};
use crate::report;
use crate::store::{self, Inputs};

pub fn run(args: &ValidateArgs, messages: &mut Messages) -> Result<(), Stop> {
    let engine = args.engine.choice();
    let mut study = gather(&args.paths, &args.settings, messages)?.study;
    let truth = args.against.unwrap_or_else(|| Truth::likeliest(&study));
    if truth == Truth::Corrections && study.samples.iter().any(|sample| !sample.corrections.is_empty()) {
        for sample in study.samples.extract_if(.., |sample| sample.corrections.is_empty()) {
            messages.warning(&Problem::file(
                Code::NoTruth,
                &sample.path,
                "it has no corrections, and is left out",
                "Correct it in the window",
            ));
        }
    }
    for clip in study.samples_mut().filter(|sample| sample.is_clip()) {
        clip.clip.first = clip.corrections.frames().next().unwrap_or(0);
        clip.clip.last = clip.corrections.frames().last().or(Some(0));
        clip.clip.step = std::num::NonZeroUsize::MIN;
    }
    let (analyser, inputs, mut names) = (Analyser::open(engine)?, Inputs::new(&study.inputs()), UniqueNames::default());
    let mut draw_misses = |analysed: &AnalysedFrame, validation: &Validation| {
        let Some(folder) = &args.png else { return Ok(()) };
        let sample = &validation.uncorrected.sample;
        let mut stem = names.stem_for(&sample.path);
        if sample.is_clip() {
            stem = export::frame_stem(&stem, analysed.frame);
        }
        let path = folder.join(stem + export::MISSES_ENDING);

        let job = analysed.job.as_ref().ok_or_else(|| {
            Problem::file(Code::InputMissing, &path, "the photo that was measured is gone", "Put it back")
        })?;
        fs::create_dir_all(folder).map_err(|error| Problem::writing(folder, &error))?;
        store::write_file(&path, &inputs, |out| export::write_misses_png(out, &job.picture(), validation))
    };

    let mut samples = Vec::new();
    messages.start_progress(study.samples.len());
    let batch = Batch {
        pictures: if args.png.is_some() { Pictures::All } else { Pictures::None },
        keeps_frames: false,
        ..Batch::new(&study)
    };
    analyser.run(batch, |sample, event| {
        messages.follow_progress(sample, &event);
        let is_reviewed =
            |frame| frame == sample.clip.first || !sample.is_clip() || !sample.corrections.in_frame(frame).is_empty();
        let outcome = match event {
            Event::Frame(analysed) if is_reviewed(analysed.frame) => analysed.result.clone().and_then(|detected| {
                let analysis = FrameAnalysis::from_detections(sample, &study.recipe, (analysed.frame, detected), None)?;
                let validation = Validation::new(&analysis, truth)?;
                let frame = sample.is_clip().then_some(analysed.frame);
                samples.push(((sample.path.to_string_lossy().into_owned(), frame), validation.matching.clone()));
                draw_misses(&analysed, &validation)
            }),
            Event::Closed(outcome) => outcome,
            Event::Opened(_) | Event::Frame(_) => Ok(()),
        };
        if let Err(problem) = outcome {
            messages.input_failed(problem);
        }
        Ok::<_, Stop>(())
    })?;
    messages.progress().finish_and_clear();
    messages.warn_of_fallback(&analyser);

    let pooled = (!samples.is_empty()).then(|| Agreement::new(samples.iter().map(|(_, matching)| matching)));
    let each = samples.iter().map(|(source, matching)| (source, Agreement::new([matching].into_iter())));
    if args.json {
        let samples: Vec<_> = each
            .map(|((source, frame), agreement)| json!({ "source": source, "frame": frame, "summary": agreement }))
            .collect();
        let (settings, failures) = (&study.recipe, messages.failed_inputs());
        return print_line(&format!(
            "{:#}",
            json!({ "detector": DETECTOR_ID, "against": truth, "settings": settings, "summary": pooled, "failures": failures, "samples": samples })
        ));
    }
    let Some(pooled) = pooled else { return Ok(()) };
    let line = |cells: [String; 8], name: &str| {
        print_line(&format!("{}  {name}", cells.map(|cell| format!("{cell:>11}")).concat()))
    };
    line(report::AGREEMENT_TITLES.map(String::from), "")?;
    for ((source, frame), agreement) in each {
        let frame = frame.map(|frame| format!(", frame {frame}")).unwrap_or_default();
        line(report::agreement_cells(&agreement), &(printable(source) + &frame))?;
    }
    line(report::agreement_cells(&pooled), "in all")?;
    print_line(&report::validation_remarks(truth, &study.recipe))
}
