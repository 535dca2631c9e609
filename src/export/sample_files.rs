//! The files that each sample has to itself: pictures, plots, ROIs and video.

use std::io::{self, Write};
use std::sync::Arc;

use super::names::{UniqueNames, frame_stem};
use super::pdf::Exhibits;
use super::picture::{Annotated, PictureFormat, write_drawing_png};
use super::plan::{Output, Plan};
use super::svg::{self, Drawing};
use super::target::Stop;
use super::{Annotation, Bins, Chart, labels, over_time, overlay, plot, rois, speeds, video};
use crate::analysis::Basis;
use crate::detect::Job;
use crate::model::{Frame, Problem, Recipe};
use crate::study::{self, Analysed, Findings, Inputs, Loader, Measurement, Sample};

/// In points, and the PNG's pixels to each.
const PLOT_SIZE: [f32; 2] = [400.0, 250.0];
const PLOT_MARGIN: f32 = 10.0;
const PLOT_SCALE: f32 = 4.0;
pub(super) const BASES: [(&str, Basis); 2] = [("by-number", Basis::Number), ("by-volume", Basis::Volume)];

pub(super) struct SampleFiles<'a> {
    plan: &'a Plan,
    recipe: &'a Recipe,
    pub inputs: Inputs,
    pub exhibits: Exhibits,
    names: UniqueNames,
    loader: Loader,
    /// A still's, from when it is read until the sample ends.
    job: Option<Job>,
    /// Each file that could not be written. The others are written all the same.
    pub problems: Vec<Problem>,
}

impl<'a> SampleFiles<'a> {
    pub fn new(plan: &'a Plan, recipe: &'a Recipe, inputs: Inputs) -> Self {
        let (exhibits, loader, problems) = Default::default();
        Self { plan, recipe, inputs, exhibits, names: plan.names.clone(), loader, job: None, problems }
    }

    fn write(&mut self, output: Output, name: &str, content: impl FnOnce(&mut dyn Write) -> io::Result<()>) {
        let written =
            self.plan.place(output).map(|folder| study::write_file(&folder.join(name), &self.inputs, content));
        self.problems.extend(written.and_then(Result::err));
    }

    fn stem(&mut self, sample: &Sample, frame: usize) -> String {
        let stem = self.names.stem_for(&sample.path);
        if sample.is_clip() { frame_stem(&stem, frame) } else { stem }
    }

    pub fn take_frame(&mut self, sample: &Arc<Sample>, analysed: &Analysed) {
        let stem = self.stem(sample, analysed.frame);
        for buffer in &analysed.buffers {
            self.write(Output::Buffers, &format!("{stem}-{}.csv", buffer.name), |out| buffer.write(out));
        }
        self.job = analysed.job.clone().filter(|_| !sample.is_clip());
        if sample.is_clip() && self.plan.chosen_frames.is_none() && self.plan.has_any(&Output::OF_FRAMES) {
            let measure = |detected| Measurement::of(sample, self.recipe, (analysed.frame, detected), None);
            let gone =
                || Problem::file(&sample.path, "the picture that was measured is gone or has changed", "Put it back");
            if let Ok(measurement) = analysed.result.clone().and_then(measure) {
                self.write_pictures(&measurement, &analysed.job.as_ref().map(Job::picture).ok_or_else(gone));
            }
        }
    }

    fn write_pictures(&mut self, measurement: &Measurement, frame: &Result<Arc<Frame>, Problem>) {
        let stem = self.stem(&measurement.sample, measurement.frame);
        self.write(Output::Labels, &(stem.clone() + Output::Labels.ending()), |out| {
            labels::write_labels(out, measurement)
        });
        let formats =
            [(Output::Png, PictureFormat::Png), (Output::Jpeg, PictureFormat::Jpeg), (Output::Svg, PictureFormat::Svg)];
        match frame {
            _ if !self.plan.has_any(&formats.map(|(output, _)| output)) => {}
            Err(problem) => self.problems.push(problem.clone()),
            Ok(frame) => {
                let annotated =
                    Annotated { frame, measurement, overlay: overlay::draw(measurement, self.plan.annotation) };
                for (output, format) in formats {
                    self.write(output, &(stem.clone() + output.ending()), |out| annotated.write(out, format));
                }
            }
        }
    }

    pub fn take_findings(&mut self, findings: &Findings) {
        let sample = &findings.cover.sample;
        self.write_cover(findings);
        let stem = self.names.stem_for(&sample.path);
        self.write(Output::Rois, &(stem.clone() + Output::Rois.ending()), |out| rois::write_rois(out, findings));
        let Some(summary) = findings.summary.as_ref().filter(|_| self.plan.has_any(&[Output::Plots])) else { return };
        let mut charts = Vec::from(
            BASES.map(|(name, basis)| (name, Bins::new(summary, self.recipe.display.unit, basis, false).histogram())),
        );
        if sample.is_clip() {
            charts.extend(["count", "d32", "gas"].into_iter().zip(over_time(findings)));
            charts.extend(findings.tracking.iter().map(|tracking| ("speeds", speeds(findings, tracking))));
        }
        for (name, chart) in charts {
            self.write_plot(&format!("{stem}-plot-{name}"), &chart);
        }
    }

    /// The one frame that stands for the sample.
    fn write_cover(&mut self, findings: &Findings) {
        let (cover, sample) = (&findings.cover, &findings.cover.sample);
        let is_in_files =
            self.plan.has_any(&Output::OF_FRAMES) && (!sample.is_clip() || self.plan.chosen_frames.is_some());
        let is_in_report = self.plan.has_any(&[Output::Pdf]);
        if !is_in_files && !is_in_report {
            return;
        }
        let chosen = self.plan.chosen_frames.as_ref().and_then(|frames| frames.get(&sample.path));
        let chosen = chosen.and_then(|&frame| Measurement::new(sample, self.recipe, frame, Some(cover)).ok());
        let measurement = chosen.as_ref().unwrap_or(cover);
        let job = self.job.take().map_or_else(|| Ok(self.loader.reopen(sample)?.load(measurement.frame)?.job), Ok);
        let frame = job.map(|job| job.picture());
        if is_in_files {
            self.write_pictures(measurement, &frame);
        }
        if let Some(frame) = frame.as_ref().ok().filter(|_| is_in_report) {
            let overlay = overlay::draw(
                measurement,
                Annotation { has_legend: true, has_scale_bar: true, ..self.plan.annotation },
            );
            let exhibit = Annotated { frame, measurement, overlay }.for_page();
            self.exhibits.extend(exhibit.ok().map(|exhibit| (sample.path.clone(), exhibit)));
        }
    }

    pub fn write_plot(&mut self, stem: &str, chart: &Chart) {
        let size = PLOT_SIZE.map(|side| side + 2.0 * PLOT_MARGIN);
        let body = svg::rectangle([0.0; 2], size, [0xff; 3])
            + &svg::shifted([PLOT_MARGIN; 2], &plot::draw(chart, PLOT_SIZE).body);
        let drawing = Drawing { body, size };
        self.write(Output::Plots, &format!("{stem}.png"), |out| write_drawing_png(out, &drawing, PLOT_SCALE));
        self.write(Output::Plots, &format!("{stem}.svg"), |out| out.write_all(drawing.document().as_bytes()));
    }

    /// `progress` hears the share that is done before each frame, and can stop it.
    pub fn write_video(
        &mut self,
        sample: &Arc<Sample>,
        progress: impl FnMut(f32) -> Result<(), Stop>,
    ) -> Result<(), Stop> {
        let Some(folder) = self.plan.place(Output::Mp4).filter(|_| sample.is_clip()) else { return Ok(()) };
        let path = folder.join(self.names.stem_for(&sample.path) + Output::Mp4.ending());
        match video::write_video(&path, &self.inputs, self.plan.annotation, (sample, self.recipe), progress) {
            Err(Stop::Failed(problem)) => {
                self.problems.push(problem);
                Ok(())
            }
            outcome => outcome,
        }
    }
}
