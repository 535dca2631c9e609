//! The files that each sample has to itself: pictures, plots, ROIs and video.

use std::io::{self, Write};
use std::path::Path;
use std::sync::Arc;

use super::plan::{Output, Plan};
use crate::detect::Job;
use crate::export::{
    self, Annotated, PagePictures, PictureFormat, UniqueNames, draw_overlay, frame_stem, plot_on_paper,
    write_drawing_png, write_labels, write_rois,
};
use crate::measure::Basis;
use crate::model::{Code, Frame, Problem, Recipe};
use crate::pipeline::{AnalysedFrame, FrameAnalysis, Loader, SampleResult, Stop};
use crate::report::{Bins, Chart, over_time, speeds};
use crate::store::{self, Inputs, Sample};

/// The PNG's pixels to each point of a plot.
const PLOT_SCALE: f32 = 4.0;
pub(super) const BASES: [(&str, Basis); 2] = [("by-number", Basis::Number), ("by-volume", Basis::Volume)];

pub(super) struct SampleFiles<'a> {
    plan: &'a Plan,
    recipe: &'a Recipe,
    pub inputs: Inputs,
    pub page_pictures: PagePictures,
    names: UniqueNames,
    loader: Loader,
    /// A still's job, from when it is read until the sample ends.
    job: Option<Job>,
    /// Each file that could not be written. The others are written all the same.
    pub problems: Vec<Problem>,
}

impl<'a> SampleFiles<'a> {
    pub fn new(plan: &'a Plan, recipe: &'a Recipe, inputs: Inputs) -> Self {
        let (page_pictures, loader, problems) = Default::default();
        Self { plan, recipe, inputs, page_pictures, names: plan.names.clone(), loader, job: None, problems }
    }

    fn write(&mut self, output: Output, name: &str, content: impl FnOnce(&mut dyn Write) -> io::Result<()>) {
        if let Some(folder) = self.plan.place(output)
            && let Err(problem) = store::write_file(&folder.join(name), &self.inputs, content)
        {
            self.problems.push(problem);
        }
    }

    fn stem(&mut self, sample: &Sample, frame: usize) -> String {
        let stem = self.names.stem_for(&sample.path);
        if sample.is_clip() { frame_stem(&stem, frame) } else { stem }
    }

    pub fn take_frame(&mut self, sample: &Arc<Sample>, analysed: &AnalysedFrame) {
        let stem = self.stem(sample, analysed.frame);
        for buffer in &analysed.buffers {
            self.write(Output::Buffers, &format!("{stem}-{}.csv", buffer.name), |out| buffer.write(out));
        }
        self.job = analysed.job.clone().filter(|_| !sample.is_clip());
        if sample.is_clip() && self.plan.chosen_frames.is_none() && self.plan.has_any(&Output::OF_FRAMES) {
            let analyse =
                |detected| FrameAnalysis::from_detections(sample, self.recipe, (analysed.frame, detected), None);
            let gone = || {
                Problem::file(
                    Code::InputMissing,
                    &sample.path,
                    "the picture that was measured is gone or has changed",
                    "Put it back",
                )
            };
            if let Ok(analysis) = analysed.result.clone().and_then(analyse) {
                self.write_pictures(&analysis, &analysed.job.as_ref().map(Job::picture).ok_or_else(gone));
            }
        }
    }

    fn write_pictures(&mut self, analysis: &FrameAnalysis, frame: &Result<Arc<Frame>, Problem>) {
        let stem = self.stem(&analysis.sample, analysis.frame);
        self.write(Output::Labels, &(stem.clone() + Output::Labels.ending()), |out| write_labels(out, analysis));
        let formats =
            [(Output::Png, PictureFormat::Png), (Output::Jpeg, PictureFormat::Jpeg), (Output::Svg, PictureFormat::Svg)];
        match frame {
            _ if !self.plan.has_any(&formats.map(|(output, _)| output)) => {}
            Err(problem) => self.problems.push(problem.clone()),
            Ok(frame) => {
                let annotated = Annotated { frame, analysis, overlay: draw_overlay(analysis, self.plan.annotation) };
                for (output, format) in formats {
                    self.write(output, &(stem.clone() + output.ending()), |out| annotated.write(out, format));
                }
            }
        }
    }

    pub fn take_result(&mut self, result: &SampleResult) {
        let sample = &result.first_frame.sample;
        self.write_first_frame(result);
        let stem = self.names.stem_for(&sample.path);
        self.write(Output::Rois, &(stem.clone() + Output::Rois.ending()), |out| write_rois(out, result));
        let Some((summary, folder)) = result.summary.as_ref().zip(self.plan.place(Output::Plots)) else { return };
        let mut charts = Vec::from(
            BASES.map(|(name, basis)| (name, Bins::new(summary, self.recipe.display.unit, basis, false).histogram())),
        );
        if sample.is_clip() {
            charts.extend(["count", "d32", "gas"].into_iter().zip(over_time(result)));
            if let Some(tracking) = &result.tracking {
                charts.push(("speeds", speeds(result, tracking)));
            }
        }
        for (name, chart) in charts {
            self.problems.extend(write_plot(folder, &format!("{stem}-plot-{name}"), &chart, &self.inputs));
        }
    }

    /// Writes the pictures of the one frame that stands for the sample.
    fn write_first_frame(&mut self, result: &SampleResult) {
        let (first_frame, sample) = (&result.first_frame, &result.first_frame.sample);
        let is_in_files =
            self.plan.has_any(&Output::OF_FRAMES) && (!sample.is_clip() || self.plan.chosen_frames.is_some());
        let is_in_report = self.plan.has_any(&[Output::Pdf]);
        if !is_in_files && !is_in_report {
            return;
        }
        let chosen = self.plan.chosen_frames.as_ref().and_then(|frames| frames.get(&sample.id));
        let chosen = chosen.and_then(|&frame| FrameAnalysis::new(sample, self.recipe, frame, Some(first_frame)).ok());
        let analysis = chosen.as_ref().unwrap_or(first_frame);
        let job = self.job.take().map_or_else(|| Ok(self.loader.reopen(sample)?.load(analysis.frame)?.job), Ok);
        let frame = job.map(|job| job.picture());
        if is_in_files {
            self.write_pictures(analysis, &frame);
        }
        if let Some(frame) = frame.as_ref().ok().filter(|_| is_in_report) {
            let overlay = export::draw_page_overlay(analysis, self.plan.annotation.has_numbers);
            let annotated = Annotated { frame, analysis, overlay };
            if let Ok(page_picture) = annotated.for_page() {
                self.page_pictures.insert(sample.id, Arc::new(page_picture));
            }
        }
    }

    /// Writes a clip's annotated video. `progress` gets the share that is done before each frame, and can stop it.
    pub fn write_video(
        &mut self,
        sample: &Arc<Sample>,
        progress: impl FnMut(f32) -> Result<(), Stop>,
    ) -> Result<(), Stop> {
        let Some(folder) = self.plan.place(Output::Mp4).filter(|_| sample.is_clip()) else { return Ok(()) };
        let path = folder.join(self.names.stem_for(&sample.path) + Output::Mp4.ending());
        match export::write_video(&path, &self.inputs, self.plan.annotation, (sample, self.recipe), progress) {
            Err(Stop::Failed(problem)) => {
                self.problems.push(problem);
                Ok(())
            }
            outcome => outcome,
        }
    }
}

/// Writes the chart as PNG and as SVG, and returns what went wrong.
pub fn write_plot(folder: &Path, stem: &str, chart: &Chart, inputs: &Inputs) -> Vec<Problem> {
    let drawing = plot_on_paper(chart);
    let png = store::write_file(&folder.join(format!("{stem}.png")), inputs, |out| {
        write_drawing_png(out, &drawing, PLOT_SCALE)
    });
    let svg = store::write_file(&folder.join(format!("{stem}.svg")), inputs, |out| {
        out.write_all(drawing.document().as_bytes())
    });
    png.err().into_iter().chain(svg.err()).collect()
}
