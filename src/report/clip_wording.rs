//! A clip's times, air release and tracks in words, for the window and the terminal alike.

use statrs::statistics::{Data, Median};

use super::statistics::{Line, line};
use crate::measure::{Release, ReleaseOutcome};
use crate::model::{Clock, Timeline, counted, duration, grouped, significant};
use crate::pipeline::{SampleResult, Tracking};
use crate::store::Sample;

/// Describes a clip's timing, such as "100 frames a second, by the video's rate".
pub fn timing(clock: Clock, timeline: &Timeline) -> Option<String> {
    let (rate, origin) = clock.rate(timeline).zip(clock.origin(timeline))?;
    let pace = if rate < 1.0 {
        format!("A frame every {}", duration(1.0 / rate))
    } else {
        format!("{} frames a second", significant(rate, 4).parse().unwrap_or(rate))
    };
    let dropped = timeline.exposure(timeline.frames - 1) - (timeline.frames - 1);
    let gaps = if timeline.capture.is_some() {
        format!(", with {} taken", counted(timeline.frames, "frame"))
    } else if dropped > 0 {
        format!(", with {} dropped", counted(dropped, "frame"))
    } else {
        String::new()
    };
    Some(format!("{pace}, by {origin}{gaps}"))
}

pub fn release_lines(release: &Release) -> Vec<Line> {
    let half_life = match release.half_life_s.map(duration) {
        None => "none: no steady fall".into(),
        Some(half_life) if release.is_extrapolated => format!("{half_life}, extrapolated"),
        Some(half_life) => half_life,
    };
    let fit = release.r_squared.map(|share| {
        line("Fit, R²", Some(format!("{share:.3}")), "Below about 0.9, the decay is noisy or not exponential.")
    });
    let interval = |ends: Option<[f64; 2]>| {
        line(
            "95% interval",
            ends.map(|ends| ends.map(duration).join(" to ")),
            "For the sampling of the bubbles in view.",
        )
    };
    [
        halving_time(release),
        interval(release.halving_time_interval_s),
        line(
            "Half-life",
            Some(half_life),
            "Of the exponential that fits the gas best. It is the halving time only if the gas falls so.",
        ),
        interval(release.half_life_interval_s),
        line("Level", Some(release.level.to_string()), "The amount of gas to which the time is taken."),
        optical_time(release),
    ]
    .into_iter()
    .chain(fit)
    .collect()
}

/// Returns the air release in brief: the optical time with its level, and the halving time with its interval.
pub fn release_headline(release: &Release) -> Vec<Line> {
    let to_level = Line { name: format!("Optical time to {}", release.level), ..optical_time(release) };
    let mut halving = halving_time(release);
    if let Some(ends) = release.halving_time_interval_s {
        halving.value += &format!(" (95%: {})", ends.map(duration).join(" to "));
    }
    vec![to_level, halving]
}

fn halving_time(release: &Release) -> Line {
    let time = match release.halving_time_s {
        Some(time) => duration(time),
        None if release.has_gas() => format!("not within {}", duration(release.observed_s)),
        None => "none: no gas".into(),
    };
    line("Halving time", Some(time), "From time zero until the gas was half of that at the start, as measured.")
}

fn optical_time(release: &Release) -> Line {
    let time = match release.outcome {
        ReleaseOutcome::Reached => duration(release.time_to_level_s.unwrap_or_default()),
        ReleaseOutcome::NeverReached => format!("never reached in {}", duration(release.observed_s)),
        ReleaseOutcome::BelowFromTheStart => "below it from the start".into(),
        ReleaseOutcome::NoGasFraction => "needs a scale and a depth".into(),
    };
    let help = "From time zero until the gas in view is below the level. It is not an ASTM D3427 or ISO 9120 result.";
    line("Optical time", Some(time), help)
}

pub fn track_lines(result: &SampleResult, tracking: &Tracking) -> Vec<Line> {
    let (factor, unit) = speed_unit(result);
    let speeds: Vec<_> =
        tracking.tracks.iter().filter(|track| track.diameter().is_some()).map(|track| track.speed()).collect();
    let median =
        (!speeds.is_empty()).then(|| format!("{} {unit}", significant(Data::new(speeds).median() * factor, 3)));
    let mut lines = vec![
        line("Median speed", median, "Each track's is from its first detection to its last."),
        line(
            "Tracked",
            Some(format!("{:.0}%", 100.0 * tracking.followed)),
            "The share of all detections that belongs to a track.",
        ),
    ];
    if let Some(flux) = tracking.flux {
        let against = if flux.against > 0 { format!(", {} back", grouped(flux.against)) } else { String::new() };
        let interval = flux.per_second_interval.map(|ends| ends.map(|end| significant(end, 3)).join(" to "));
        lines.extend([
            line(
                "Crossings",
                Some(grouped(flux.crossings) + &against),
                "Tracks that cross the flux line the way that most do.",
            ),
            line(
                "Flux",
                flux.per_second.map(|rate| format!("{} a second", significant(rate, 3))),
                "Needs the frames' times, and 80% of the detections in tracks.",
            ),
            line("95% interval", interval, "The exact Poisson interval."),
            line(
                "Gas flow",
                flux.gas_mm3_s.map(|flow| format!("{} mm³/s", significant(flow, 3))),
                "Net, across the line. Needs a scale.",
            ),
        ]);
    }
    lines
}

/// Returns the factor that takes a track's speed to the best unit that is known, and that unit.
pub fn speed_unit(result: &SampleResult) -> (f64, &'static str) {
    result
        .mm_s_per_speed()
        .map_or((1.0, if result.is_timed() { "px/s" } else { "px a frame" }), |factor| (factor, "mm/s"))
}

/// Returns the frame rate at which a clip is watched. A high-speed one plays slowly, and a time lapse quickly.
pub fn playback_rate(frames_per_second: Option<f64>) -> f64 {
    frames_per_second.unwrap_or(0.0).clamp(5.0, 30.0)
}

/// Describes the timing if only the file gives it. Slow motion would make every speed and half-life wrong.
pub fn unconfirmed_timing(sample: &Sample) -> Option<String> {
    let timeline = &sample.info.as_ref()?.timeline;
    timing(Clock::Own, timeline).filter(|_| {
        sample.clip.clock == Clock::Own
            && timeline.stills.is_empty()
            && timeline.capture.as_ref().is_none_or(|capture| capture.settings.is_empty())
    })
}
