//! Adds to a remedy the flag that carries it out.

use crate::model::{Code, Problem};

fn flags(code: Code) -> Option<&'static str> {
    Some(match code {
        Code::NeedsScale => "--um-per-px",
        Code::NeedsDepth => "--um-per-px, --depth",
        Code::NeedsAperture => "--aperture, --blur-per-mm",
        Code::NotWhole | Code::EmptyRange => "--frames",
        Code::NoTimes | Code::RateConflict => "--capture-rate",
        Code::NoSuchChannel => "--channel",
        Code::PartlyBurntOut => "--exclude",
        Code::NotTracked => "--track",
        Code::InputChanged | Code::OtherDetector => "--detect-again",
        Code::NeedsReason => "--reason",
        Code::CalibrationExpired => "bubblescope calibrate",
        Code::FfmpegMissing => "--ffmpeg",
        Code::SavedElsewhere => "--save-study",
        Code::WouldLoseWork => "--overwrite",
        Code::EngineFailed => "--engine cpu",
        Code::NoCamera => "bubblescope cameras",
        Code::MotionBlur => "--exposure",
        Code::NoSuchDevice => "bubblescope devices",
        _ => return None,
    })
}

/// Returns the remedy as a sentence, with its flags before the full stop.
pub fn with_flags(code: Code, remedy: &str) -> String {
    let remedy = remedy.trim_end_matches('.');
    match flags(code) {
        Some(flags) => format!("{remedy} ({flags})."),
        None => format!("{remedy}."),
    }
}

pub fn worded(problem: &Problem) -> String {
    format!("{}: {}. {}", problem.subject, problem.cause, with_flags(problem.code, &problem.remedy))
}
