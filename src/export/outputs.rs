//! A plan's files while they are written. All are opened before the work starts, so a wrong one costs no time.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::csv::{CsvTable, write_csv};
use super::json::JsonReport;
use super::plan::{Output, Plan};
use super::target::{Stop, Target, is_stdout};
use super::{PNG_ENDING, UniqueNames, VIDEO_ENDING, frame_table, summary_table, track_table, video, write_png};
use crate::model::{Problem, Recipe};
use crate::study::{self, Analysed, Findings, Measurement, Sample};

pub(super) struct Outputs<'a> {
    plan: &'a Plan,
    recipe: &'a Recipe,
    inputs: Vec<PathBuf>,
    csv: Option<(&'a Path, CsvTable<Target>)>,
    /// Those that are written at the end.
    shared: Vec<(Output, &'a Path, Target)>,
    names: UniqueNames,
    /// Of the current sample's own files.
    stem: String,
    has_rows: bool,
    /// Kept only for the outputs that need them all, so that memory stays flat otherwise.
    findings: Vec<Findings>,
}

impl<'a> Outputs<'a> {
    pub fn open(plan: &'a Plan, recipe: &'a Recipe, inputs: Vec<PathBuf>) -> Result<Self, Stop> {
        let (mut csv, mut shared) = (None, Vec::new());
        for (output, path) in plan.outputs.iter().map(|(output, path)| (*output, path.as_path())) {
            match output {
                _ if output.is_folder() => fs::create_dir_all(path).map_err(|error| Problem::writing(path, &error))?,
                Output::Study | Output::Recipe => {}
                Output::Bubbles => {
                    let start = if is_stdout(path) { CsvTable::plain } else { CsvTable::for_spreadsheets };
                    csv =
                        Some((path, start(Target::open(path, &inputs)?).map_err(|error| Stop::writing(path, &error))?));
                }
                _ => shared.push((output, path, Target::open(path, &inputs)?)),
            }
        }
        let (names, stem, findings) = Default::default();
        Ok(Self { plan, recipe, inputs, csv, shared, names, stem, has_rows: false, findings })
    }

    pub fn start_sample(&mut self, sample: &Sample) {
        self.stem = self.names.stem_for(&sample.path);
    }

    /// Writes the files that belong to this frame alone.
    pub fn write_frame(&mut self, sample: &Arc<Sample>, analysed: &Analysed) -> Result<(), Problem> {
        let stem = if sample.is_clip() { format!("{}-frame-{}", self.stem, analysed.frame) } else { self.stem.clone() };
        if let Some(folder) = self.plan.place(Output::Png) {
            let path = folder.join(format!("{stem}{PNG_ENDING}"));
            let job = analysed
                .job
                .as_ref()
                .ok_or_else(|| Problem::file(&path, "the photo that was measured is gone", "Put it back"))?;
            let measurement = Measurement::of(sample, self.recipe, (analysed.frame, analysed.result.clone()?), None)?;
            study::write_file(&path, &self.inputs, |out| write_png(out, &job.picture(), &measurement))?;
        }
        if let Some(folder) = self.plan.place(Output::Buffers) {
            for buffer in &analysed.buffers {
                let path = folder.join(format!("{stem}-{}.csv", buffer.name));
                study::write_file(&path, &self.inputs, |out| buffer.write(out))?;
            }
        }
        Ok(())
    }

    pub fn add_rows(&mut self, frames: &[Measurement]) -> Result<(), Stop> {
        self.has_rows |= !frames.is_empty();
        let Some((path, table)) = &mut self.csv else { return Ok(()) };
        frames.iter().try_for_each(|frame| table.add(frame)).map_err(|error| Stop::writing(path, &error))
    }

    /// `progress` hears the share that is done before each frame, and can stop it.
    pub fn write_video(&self, sample: &Arc<Sample>, progress: impl FnMut(f32) -> Result<(), Stop>) -> Result<(), Stop> {
        let Some(folder) = self.plan.place(Output::Mp4).filter(|_| sample.is_clip()) else { return Ok(()) };
        video::write_video(
            &folder.join(self.stem.clone() + VIDEO_ENDING),
            &self.inputs,
            (sample, self.recipe),
            progress,
        )
    }

    pub fn add(&mut self, findings: Findings) {
        self.findings.extend((!self.shared.is_empty()).then_some(findings));
    }

    /// Returns why the samples were not pooled, if they were not.
    pub fn finish(self, failures: &[Problem]) -> Result<Option<Problem>, Stop> {
        // A table with no rows would say "no bubbles" of files that all failed.
        if let Some((path, table)) = self.csv.filter(|_| self.has_rows) {
            table.finish().and_then(Target::commit).map_err(|error| Stop::writing(path, &error))?;
        }
        let (findings, mut warning) = (&self.findings, None);
        for (output, path, mut target) in self.shared {
            let written = match output {
                Output::Json => {
                    JsonReport { recipe: self.recipe, findings, failures }.write(&mut target).map(|why| warning = why)
                }
                _ if findings.is_empty() => continue,
                Output::Frames => write_csv(&mut target, frame_table(findings)),
                Output::Tracks => write_csv(&mut target, track_table(findings)),
                _ => write_csv(&mut target, summary_table(findings)),
            };
            written.and_then(|()| target.commit()).map_err(|error| Stop::writing(path, &error))?;
        }
        Ok(warning)
    }
}
