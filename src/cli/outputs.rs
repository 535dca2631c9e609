//! The flags that say what `detect` writes.

use std::collections::HashSet;
use std::path::PathBuf;

use super::args::wrong_call;
use super::values::{statistic, word};
use crate::export::{Annotation, Dialect, Letterhead, Paper, is_stdout};
use crate::model::Statistic;
use crate::report::Contrast;
use crate::store;
use crate::workflow::{Output, Plan};

#[derive(clap::Args)]
#[command(next_help_heading = "Output (a FILE of - is standard output)")]
pub struct OutputArgs {
    /// The report
    #[arg(long, value_name = "FILE")]
    pdf: Option<PathBuf>,
    /// A workbook with every table
    #[arg(long, value_name = "FILE")]
    xlsx: Option<PathBuf>,
    /// A row for each bubble
    #[arg(long, value_name = "FILE")]
    csv: Option<PathBuf>,
    /// A row for each solid and each fibre
    #[arg(long, value_name = "FILE")]
    solids_csv: Option<PathBuf>,
    /// A row for each sample, with its statistics
    #[arg(long, value_name = "FILE")]
    summary: Option<PathBuf>,
    /// A row for each statistic of each oil, with its verdict
    #[arg(long, value_name = "FILE")]
    oils_csv: Option<PathBuf>,
    /// A row for each group of replicates, with its difference in D[3,2]
    #[arg(long, value_name = "FILE")]
    comparison: Option<PathBuf>,
    /// A row for each frame
    #[arg(long, value_name = "FILE")]
    frames_csv: Option<PathBuf>,
    /// A row for each track
    #[arg(long, value_name = "FILE")]
    tracks_csv: Option<PathBuf>,
    /// The settings, the results and a summary
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,
    /// Each annotated picture, as NAME-bubbles.png
    #[arg(long, value_name = "DIR")]
    png: Option<PathBuf>,
    /// The same, as NAME-bubbles.jpg
    #[arg(long, value_name = "DIR")]
    jpeg: Option<PathBuf>,
    /// The same, as NAME-bubbles.svg
    #[arg(long, value_name = "DIR")]
    svg: Option<PathBuf>,
    /// Each plot, as PNG and as SVG
    #[arg(long, value_name = "DIR")]
    plots: Option<PathBuf>,
    /// Each sample's ImageJ ROI set, as NAME-rois.zip
    #[arg(long, value_name = "DIR")]
    rois: Option<PathBuf>,
    /// Each label image, as NAME-labels.tif
    #[arg(long, value_name = "DIR")]
    labels: Option<PathBuf>,
    /// Each clip's annotated video, as NAME-bubbles.mp4
    #[arg(long, value_name = "DIR")]
    mp4: Option<PathBuf>,
    /// The samples, settings and results, as a study for the window
    #[arg(long, value_name = "FILE")]
    save_study: Option<PathBuf>,
    /// Replace that study even if it holds corrections, details or results that this run lacks
    #[arg(long, requires = "save_study")]
    pub overwrite: bool,
    /// The settings, as a recipe
    #[arg(long, value_name = "FILE")]
    save_recipe: Option<PathBuf>,
    /// Each stage's output, as CSV with no header
    #[arg(long, value_name = "DIR")]
    dump_buffers: Option<PathBuf>,
    /// comma, or semicolon with decimal commas
    #[arg(long, value_name = "DIALECT", value_parser = word::<Dialect>, default_value = "comma")]
    csv_dialect: Dialect,
    /// Write each bubble's id into the pictures
    #[arg(long)]
    numbers: bool,
    /// Leave the legend out of the pictures
    #[arg(long)]
    no_legend: bool,
    /// Leave the scale bar out of the pictures
    #[arg(long)]
    no_scale_bar: bool,
    /// The sample or group that the others are compared with [default: the first]
    #[arg(long, value_name = "NAME")]
    reference: Option<String>,
    /// The statistic that is compared, by its name in a limit
    #[arg(long, value_name = "STATISTIC", value_parser = statistic, default_value = "d32")]
    compare: Statistic,
    /// The lab's name, for the report and the workbook
    #[arg(long, value_name = "NAME", default_value = "", hide_default_value = true)]
    lab: String,
    /// The lab's logo, as PNG or JPEG
    #[arg(long, value_name = "FILE")]
    pub logo: Option<PathBuf>,
    /// a4 or letter
    #[arg(long, value_name = "SIZE", value_parser = word::<Paper>, default_value = "a4")]
    paper: Paper,
    /// Give each photo a page in a report on oils too
    #[arg(long)]
    photo_pages: bool,
}

impl OutputArgs {
    pub fn plan(&self) -> Plan {
        let outputs = [
            (Output::Bubbles, &self.csv),
            (Output::Solids, &self.solids_csv),
            (Output::Summary, &self.summary),
            (Output::Oils, &self.oils_csv),
            (Output::Comparison, &self.comparison),
            (Output::Frames, &self.frames_csv),
            (Output::Tracks, &self.tracks_csv),
            (Output::Json, &self.json),
            (Output::Xlsx, &self.xlsx),
            (Output::Pdf, &self.pdf),
            (Output::Png, &self.png),
            (Output::Jpeg, &self.jpeg),
            (Output::Svg, &self.svg),
            (Output::Plots, &self.plots),
            (Output::Rois, &self.rois),
            (Output::Labels, &self.labels),
            (Output::Mp4, &self.mp4),
            (Output::Buffers, &self.dump_buffers),
            (Output::Study, &self.save_study),
            (Output::Recipe, &self.save_recipe),
        ];
        let outputs: Vec<_> = outputs.into_iter().filter_map(|(output, path)| Some((output, path.clone()?))).collect();
        if outputs.iter().any(|(output, path)| is_stdout(path) && (output.is_folder() || *output == Output::Study)) {
            wrong_call("a study or a folder of files cannot go to standard output. Give it a name.");
        }
        let (mut files, mut places) = (outputs.iter().filter(|(output, _)| !output.is_folder()), HashSet::new());
        if let Some((_, twice)) = files.find(|(_, path)| !places.insert(store::absolute(path))) {
            wrong_call(&format!("two outputs name the same place, {}. Give each its own.", twice.display()));
        }
        let annotation =
            Annotation { has_numbers: self.numbers, has_legend: !self.no_legend, has_scale_bar: !self.no_scale_bar };
        let study_file = self.save_study.clone().map(store::StudyFile::as_it_is);
        let contrast = Contrast { reference: self.reference.clone(), statistic: self.compare };
        let letterhead = Letterhead {
            lab: self.lab.clone(),
            logo: self.logo.clone(),
            paper: self.paper,
            has_photo_pages: self.photo_pages,
        };
        Plan { outputs, study_file, dialect: self.csv_dialect, annotation, contrast, letterhead, ..Plan::default() }
    }
}
