//! The flags for measuring from a camera.

use std::path::PathBuf;

use super::clip_settings::interval;
use crate::model::{CameraSettings, POSITIVE, Precision, RunPlan, parse_duration, parse_number, parse_number_in};
use crate::source::CameraAddress;

#[derive(clap::Args)]
#[command(next_help_heading = "Camera (--capture-rate sets its rate, and --interval spaces its pictures)")]
pub struct CameraArgs {
    /// Measure from usb:N, gige:ADDRESS or replay:FILE, until a goal below or Ctrl+C
    #[arg(long, value_name = "CAMERA", value_parser = str::parse::<CameraAddress>)]
    #[arg(conflicts_with_all = ["paths", "watch", "circles", "sequence", "frames", "every", "file_times", "tree"])]
    pub camera: Option<CameraAddress>,
    /// Stop after this long, such as 30s or 10min
    #[arg(long, value_name = "TIME", value_parser = interval)]
    duration: Option<f64>,
    /// Stop after this many pictures; 1 is a snapshot
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    pictures: Option<u32>,
    /// Stop once the 95% interval is this narrow: d32:2% or gas_fraction:5%
    #[arg(long, value_name = "PRECISION", value_parser = str::parse::<Precision>)]
    until: Option<Precision>,
    /// The file for the frames [default: run-DATE-TIME.tif, beside the first output]
    #[arg(long, value_name = "FILE")]
    pub record: Option<PathBuf>,
    /// Keep only the first frame's picture; the run can then be neither corrected nor verified
    #[arg(long)]
    discard_frames: bool,
    /// The exposure, such as 200us or 5ms
    #[arg(long, value_name = "TIME", value_parser = exposure)]
    exposure: Option<f64>,
    /// The gain, in the camera's own unit
    #[arg(long, value_name = "GAIN", value_parser = gain, allow_negative_numbers = true)]
    gain: Option<f64>,
    /// The picture's size, such as 1280x1024
    #[arg(long, value_name = "WxH", value_parser = CameraSettings::parse_size)]
    size: Option<[usize; 2]>,
    /// The bits of each sample, such as 8 or 12
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(8..=16))]
    bits: Option<u8>,
}

impl CameraArgs {
    pub fn settings(&self) -> CameraSettings {
        CameraSettings { exposure_us: self.exposure, gain: self.gain, size: self.size, rate: None, bits: self.bits }
    }

    /// Whether a flag is given that means nothing without a camera.
    pub fn lacks_camera(&self) -> bool {
        let has_flag =
            self.plan(None, None) != RunPlan::default() || self.record.is_some() || !self.settings().is_empty();
        has_flag && self.camera.is_none()
    }

    /// Returns the run that the flags ask for. If they give it no goal, it is the method's.
    pub fn plan(&self, interval: Option<f64>, of_method: Option<RunPlan>) -> RunPlan {
        let own = RunPlan {
            pictures: self.pictures.map(|count| count as usize),
            duration: self.duration,
            precision: self.until,
            interval,
            discards_frames: self.discard_frames,
        };
        match of_method {
            Some(plan) if !own.has_goal() => {
                RunPlan { discards_frames: plan.discards_frames || own.discards_frames, ..plan }
            }
            _ => own,
        }
    }
}

/// Parses an exposure as microseconds. A bare number is refused, since cameras' programs differ in its unit.
fn exposure(text: &str) -> Result<f64, String> {
    const WANTED: &str = "give a time with its unit, as in 200us or 5ms";
    if parse_number(text).is_ok() {
        return Err(WANTED.into());
    }
    Some((1e9 * parse_duration(text)?).round() / 1e3).filter(|us| POSITIVE.contains(us)).ok_or(WANTED.into())
}

fn gain(text: &str) -> Result<f64, String> {
    parse_number_in(text, -1e6..=1e6, "give a number")
}
