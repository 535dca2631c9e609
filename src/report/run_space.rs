//! How much of the disk a run from a camera will take, in words.

use crate::model::{RunPlan, duration, significant};
use crate::pipeline::LiveFrame;

fn bytes_text(bytes: f64) -> String {
    let (size, unit) = if bytes >= 1e9 { (1e9, "GB") } else { (1e6, "MB") };
    format!("{} {unit}", significant(bytes / size, 2))
}

/// Describes the space for a run of frames like this one. Also returns whether it fits.
pub fn run_space(plan: &RunPlan, frame: &LiveFrame, free_bytes: Option<u64>) -> (String, bool) {
    let frame_bytes = frame.job.frame.bytes().len();
    let period = frame.pace.as_secs_f64().max(frame.camera.settings.rate.map_or(0.0, f64::recip));
    let (need, free) =
        (plan.frames_kept(period).map(|frames| frames * frame_bytes as f64), free_bytes.map(|free| free as f64));
    let each_second = frame_bytes as f64 / plan.period(period);
    let mut text = match need {
        Some(need) if plan.precision.is_some() => format!("The frames take up to about {}", bytes_text(need)),
        Some(need) => format!("The frames take about {}", bytes_text(need)),
        None => format!("The frames take about {} a minute", bytes_text(60.0 * each_second)),
    };
    let Some(free) = free else { return (text, true) };
    text += &format!(", and {} are free", bytes_text(free));
    if need.is_none_or(|need| need > free) {
        text += &format!(", which lasts for about {}", duration(free / each_second));
    }
    (text, need.is_none_or(|need| need <= free))
}
