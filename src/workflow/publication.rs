//! Writes the files that cover all of a run's samples. It owns a snapshot of them, so another thread can write while the run goes on.

use std::collections::BTreeMap;
use std::io;
use std::path::Path;
use std::slice::from_ref;
use std::sync::Arc;

use super::export_run::Listener;
use super::sample_files::{BASES, write_plot};
use super::{ExportEvent, Output, Plan};
use crate::export::{
    CsvTable, Drawing, PagePictures, Stationery, Target, is_stdout, write_json, write_pdf, write_xlsx,
};
use crate::model::{Problem, Recipe};
use crate::pipeline::{SampleResult, Stop};
use crate::report::{
    Assessment, Report, Table, bubble_table, each_frame, frame_table, oil_table, solid_table, summary_table,
    track_table,
};
use crate::store::{self, Inputs, Study};

pub struct Publication {
    pub(super) plan: Plan,
    /// Whether the files hold this run's earlier results, which may have been withdrawn since.
    pub(super) is_update: bool,

    /// The study, which has samples only if an output or a verdict needs them.
    pub(super) study: Study,
    pub(super) results: Vec<Arc<SampleResult>>,
    pub(super) failures: Vec<Problem>,
    pub(super) page_pictures: PagePictures,
    pub(super) logo: Option<Arc<Drawing>>,
    pub(super) inputs: Inputs,
    /// The files that were opened before the work started, so that a wrong one cost no time.
    pub(super) opened: BTreeMap<Output, Target>,
}

/// What came of a publication.
#[derive(Default)]
pub struct Published {
    assessment: Option<Arc<Assessment>>,
    warning: Option<Problem>,
    failures: Vec<Problem>,
    is_cancelled: bool,
}

impl Published {
    fn note(&mut self, outcome: Result<(), Stop>) {
        match outcome {
            Ok(()) => {}
            Err(Stop::Failed(problem)) => self.failures.push(problem),
            Err(Stop::Cancelled) => self.is_cancelled = true,
        }
    }

    pub fn report(self, on_event: Listener) -> Result<(), Stop> {
        if let Some(assessment) = self.assessment {
            on_event(ExportEvent::Assessed(assessment))?;
        }
        if let Some(warning) = &self.warning {
            on_event(ExportEvent::Warning(warning))?;
        }
        for problem in &self.failures {
            on_event(ExportEvent::OutputFailed(problem))?;
        }
        if self.is_cancelled { Err(Stop::Cancelled) } else { Ok(()) }
    }
}

impl Publication {
    /// Writes the files. One that fails costs the others nothing.
    /// `progress` gets the share of a PDF that is done, and can stop it.
    pub fn write(mut self, mut progress: impl FnMut(f32) -> Result<(), Stop>) -> Published {
        let (mut published, mut opened) = (Published::default(), std::mem::take(&mut self.opened));
        let Self { plan, study, .. } = &self;
        let mut report = Report::new(study, &self.results, &self.failures, &plan.contrast);
        let has_groups = study.samples.iter().any(|sample| !sample.details.group.trim().is_empty());
        if !plan.is_excerpt && (has_groups || study.is_release() || plan.has_any(&[Output::Oils])) {
            report = report.with_assessment();
        }
        if let Some(file) = plan.study_file.as_ref().filter(|_| !study.samples.is_empty()) {
            published.note(
                file.save(study, report.assessment.as_ref().map(Assessment::figures).as_deref()).map_err(Stop::from),
            );
        }
        if let Some(path) = plan.place(Output::Recipe) {
            published.note(write_recipe(path, &study.recipe).map_err(Stop::from));
        }

        if let Some((folder, compared)) = plan.place(Output::Plots).zip(report.worth_comparing()) {
            for (name, basis) in BASES {
                let chart = compared.chart(0..compared.sets().len(), basis);
                published.failures.extend(write_plot(folder, &format!("comparison-{name}"), &chart, &self.inputs));
            }
        }
        if let Some((folder, compared)) = plan.place(Output::Plots).zip(report.worth_comparing())
            && let Some(chart) = compared.release_chart(0..compared.sets().len())
        {
            published.failures.extend(write_plot(folder, "comparison-by-time", &chart, &self.inputs));
        }
        for (output, path) in plan.shared_files() {
            let target = opened.remove(&output).map_or_else(|| Target::open(path, &self.inputs), Ok);
            published.note(
                target
                    .map_err(Stop::from)
                    .and_then(|target| self.write_file(output, (path, target), &report, &mut progress)),
            );
        }
        published.assessment = report.assessment.filter(|_| study.is_release()).map(Arc::new);
        published.warning = report.warning.filter(|_| plan.has_any(&[Output::Json, Output::Pdf, Output::Xlsx]));
        published
    }

    fn write_file(
        &self,
        output: Output,
        (path, mut target): (&Path, Target),
        report: &Report,
        mut progress: impl FnMut(f32) -> Result<(), Stop>,
    ) -> Result<(), Stop> {
        let (samples, dialect) = (report.samples, self.plan.dialect);
        let stationery = Stationery { letterhead: &self.plan.letterhead, logo: self.logo.as_deref() };
        let mut csv = |table: Table| CsvTable::new(&mut target, &table.names, dialect, is_stdout(path))?.add(table);
        let written = match output {
            Output::Json => write_json(&mut target, report),
            _ if samples.is_empty() && self.is_update && path.is_file() => {
                return std::fs::remove_file(path).map_err(|error| Stop::writing(path, &error));
            }
            _ if samples.is_empty() => return Ok(()),
            Output::Pdf => write_pdf(&mut target, report, &self.page_pictures, &stationery, |share| {
                progress(share).map_err(|_| io::ErrorKind::BrokenPipe.into())
            }),
            Output::Xlsx => write_xlsx(&mut target, report, &self.plan.letterhead.lab),
            Output::Frames => csv(frame_table(samples)),
            Output::Tracks => csv(track_table(samples)),
            Output::Summary => csv(summary_table(report)),
            Output::Oils => match &report.assessment {
                Some(assessment) => csv(oil_table(assessment)),
                None => return Ok(()),
            },
            Output::Comparison => match report.compared() {
                Some(compared) => csv(compared.table()),
                None => return report.warning.clone().map_or(Ok(()), |why| Err(why.into())),
            },
            _ => {
                let rows = if output == Output::Solids { solid_table } else { bubble_table };
                CsvTable::new(&mut target, &rows(&[]).names, dialect, is_stdout(path)).and_then(|mut table| {
                    for result in samples {
                        each_frame(result, |frame| table.add(rows(from_ref(frame))))?;
                    }
                    Ok(())
                })
            }
        };
        written.and_then(|()| target.commit()).map_err(|error| Stop::writing(path, &error))?;
        tracing::info!(?path, "wrote");
        Ok(())
    }
}

fn write_recipe(path: &Path, recipe: &Recipe) -> Result<(), Problem> {
    if is_stdout(path) {
        store::write_recipe(&mut io::stdout(), recipe).map_err(|error| Problem::writing(path, &error))
    } else {
        store::save_recipe(path, recipe)
    }
}
