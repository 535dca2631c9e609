//! The flags, and the checks that turn them into settings. Their names are a promise.

use std::path::PathBuf;

use clap::error::ErrorKind;
use clap::{Parser, Subcommand, ValueEnum};

use crate::detect::EngineChoice;
use crate::model::{Thresholds, parse_number};

/// Finds, outlines, counts and sizes bubbles in photos.
///
/// With no command, it opens the window.
#[derive(Parser)]
#[command(name = "bubblescope", version, args_conflicts_with_subcommands = true)]
pub struct Args {
    #[command(subcommand)]
    pub command: Option<Command>,
    /// Pictures or folders to open in the window
    #[arg(value_name = "PATH")]
    pub paths: Vec<PathBuf>,
    #[command(flatten)]
    pub engine: EngineArgs,
}

#[derive(Subcommand)]
pub enum Command {
    /// Measure pictures without the window
    Detect(Box<DetectArgs>),
    /// Describe a picture or a folder
    Info(InfoArgs),
    /// List the engines and devices
    Devices,
    /// Time the detector on a picture
    Bench(BenchArgs),
}

#[derive(clap::Args)]
pub struct DetectArgs {
    /// Pictures, or folders of them
    #[arg(value_name = "PATH", required = true)]
    pub paths: Vec<PathBuf>,
    #[command(flatten)]
    pub outputs: OutputArgs,
    #[command(flatten)]
    pub thresholds: ThresholdArgs,
    #[command(flatten)]
    pub engine: EngineArgs,
    /// Fit the rims of these circles (x, y, radius; no header) in place of the network's
    #[arg(long, value_name = "FILE", help_heading = "Engine")]
    pub circles: Option<PathBuf>,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Output")]
pub struct OutputArgs {
    /// Write a row for each bubble; - is standard output
    #[arg(long, value_name = "FILE")]
    pub csv: Option<PathBuf>,
    /// Write the settings, the results and a summary; - is standard output
    #[arg(long, value_name = "FILE")]
    pub json: Option<PathBuf>,
    /// Write each annotated picture into this folder, as NAME-bubbles.png
    #[arg(long, value_name = "DIR")]
    pub png: Option<PathBuf>,
    /// Write each stage's output into this folder, as CSV with no header
    #[arg(long, value_name = "DIR")]
    pub dump_buffers: Option<PathBuf>,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Thresholds")]
pub struct ThresholdArgs {
    /// The detector's least confidence, from 0 to 1 [default: 0.5]
    #[arg(long, value_name = "S", value_parser = fraction)]
    min_score: Option<f32>,
    /// The least diameter, in pixels
    #[arg(long, value_name = "D", value_parser = diameter)]
    min_diameter: Option<f32>,
    /// The greatest diameter, in pixels
    #[arg(long, value_name = "D", value_parser = diameter)]
    max_diameter: Option<f32>,
    /// From 0 to 1; it falls as the edge blurs
    #[arg(long, value_name = "S", value_parser = fraction)]
    min_sharpness: Option<f32>,
    /// From 0 to 1; the rim's step over the local brightness
    #[arg(long, value_name = "C", value_parser = fraction)]
    min_contrast: Option<f32>,
    /// From 0 to 1; the minor axis over the major
    #[arg(long, value_name = "R", value_parser = fraction)]
    min_roundness: Option<f32>,
}

impl ThresholdArgs {
    pub fn resolve(&self) -> Thresholds {
        if self.min_diameter.zip(self.max_diameter).is_some_and(|(least, most)| least > most) {
            wrong_call("--min-diameter is above --max-diameter, so no bubble could pass. Swap them.");
        }
        let default = Thresholds::default();
        Thresholds {
            min_score: self.min_score.unwrap_or(default.min_score),
            min_diameter_px: self.min_diameter,
            max_diameter_px: self.max_diameter,
            min_sharpness: self.min_sharpness.unwrap_or(default.min_sharpness),
            min_contrast: self.min_contrast.unwrap_or(default.min_contrast),
            min_roundness: self.min_roundness.unwrap_or(default.min_roundness),
        }
    }
}

#[derive(clap::Args)]
pub struct InfoArgs {
    /// A picture, or a folder of them
    pub path: PathBuf,
    /// Print JSON
    #[arg(long)]
    pub json: bool,
}

#[derive(clap::Args)]
pub struct BenchArgs {
    /// The picture to detect in, again and again
    pub image: PathBuf,
    /// Print JSON
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    pub engine: EngineArgs,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Engine")]
pub struct EngineArgs {
    /// What runs the detector
    #[arg(long, value_enum, default_value_t = EngineName::Auto)]
    engine: EngineName,
    /// An OpenCL device's number, from `bubblescope devices`
    #[arg(long, value_name = "N")]
    device: Option<usize>,
}

#[derive(Clone, Copy, ValueEnum)]
enum EngineName {
    /// The best GPU; the CPU if there is none or it fails
    Auto,
    /// OpenCL, or an error
    Opencl,
    /// The CPU, without OpenCL
    Cpu,
}

impl EngineArgs {
    pub fn choice(&self) -> EngineChoice {
        match (self.engine, self.device) {
            (EngineName::Auto, device) => EngineChoice::Auto(device),
            (EngineName::Opencl, device) => EngineChoice::OpenCl(device),
            (EngineName::Cpu, None) => EngineChoice::Cpu,
            (EngineName::Cpu, Some(_)) => {
                wrong_call("--device picks an OpenCL device. Leave it out with --engine cpu.")
            }
        }
    }
}

/// Ends the process as clap does for the faults that it can see itself.
pub fn wrong_call(message: &str) -> ! {
    clap::Error::raw(ErrorKind::ArgumentConflict, format!("{message}\n")).exit()
}

fn fraction(text: &str) -> Result<f32, &'static str> {
    let number = parse_number(text).filter(|number| (0.0..=1.0).contains(number));
    number.map(|number| number as f32).ok_or("give a number from 0 to 1")
}

fn diameter(text: &str) -> Result<f32, &'static str> {
    let number = parse_number(text.trim_end_matches("px")).map(|number| number as f32);
    number.filter(|number| number.is_finite() && *number > 0.0).ok_or("give a positive number of pixels")
}
