//! A clip's curves over time, and its speeds against size.

use super::chart::{Chart, Ink, Series, Style};
use super::speed_unit;
use crate::model::{Clock, Timeline, Um};
use crate::pipeline::{FrameStats, SampleResult, Tracking};

/// The most points in a chart. More would not show, and would slow the drawing.
const MAX_POINTS: usize = 3000;
const CURVE_POINTS: u32 = 80;
/// A bubble with a clean, mobile surface rises this much faster than a rigid one.
const CLEAN_SURFACE: f64 = 1.5;

/// Time in a unit that suits the clip, or else frame numbers.
pub struct TimeAxis<'a> {
    clock: Clock,
    timeline: &'a Timeline,
    seconds: f64,
    title: &'static str,
}

impl<'a> TimeAxis<'a> {
    pub fn new(result: &'a SampleResult) -> Self {
        let (clock, timeline) = (result.first_frame.sample.clip.clock, &result.first_frame.info.timeline);
        let (seconds, title) = match clock.time(timeline, timeline.frames - 1) {
            None => (1.0, "Frame"),
            Some(..0.5) => (1e-3, "Time, ms"),
            Some(..300.0) => (1.0, "Time, s"),
            Some(_) => (60.0, "Time, min"),
        };
        Self { clock, timeline, seconds, title }
    }

    pub fn place(&self, frame: usize) -> f64 {
        self.clock.time(self.timeline, frame).map_or(frame as f64, |time| time / self.seconds)
    }
}

/// Returns the charts of the count, D[3,2] and the gas over time.
pub fn over_time(result: &SampleResult) -> [Chart; 3] {
    let (first_frame, axis) = (&result.first_frame, TimeAxis::new(result));
    let mut frames = first_frame.sample.clip.frames(&first_frame.info.timeline);
    let [first, last] =
        [frames.clone().next(), frames.nth(frames.len() - 1)].map(|frame| axis.place(frame.unwrap_or(0)));
    let chart = |title: String, value: &dyn Fn(&FrameStats) -> Option<f64>| {
        let points = result.frame_stats.iter().filter_map(|stats| Some([axis.place(stats.frame), value(stats)?]));
        // A line would claim to know the frames in between.
        let is_dense = result.frame_stats.len() > 30
            && result
                .frame_stats
                .array_windows()
                .all(|[a, b]| b.frame - a.frame <= 5 * first_frame.sample.clip.step.get());
        let series =
            Series::new("", if is_dense { Style::Line } else { Style::Dots }, Ink::Measured, peaks(points.collect()));
        Chart {
            title,
            x_title: axis.title.into(),
            x_range: [first, if last > first { last } else { first + 1.0 }],
            y_start: 0.0,
            series: vec![series],
        }
    };
    let display_unit = first_frame.summary_unit();
    let (gas_title, factor) = match result.frame_stats[0].gas_fraction {
        Some(_) => ("Gas fraction, vol-%", 100.0),
        None if first_frame.scale.is_some() => ("Gas in view, mm³", 1e-9),
        None => ("Gas in view, million px³", 1e-6),
    };
    let mut gas = chart(gas_title.into(), &|stats| Some(factor * stats.gas()));
    if let Some(release) = &result.release {
        let fitted = along([first, last]).filter_map(|x| Some([x, factor * release.fitted(x * axis.seconds)?]));
        gas.series.push(Series::new("Fit", Style::Line, Ink::Model, fitted.collect()));
        let level = release.level_amount.map(|amount| vec![[first, factor * amount], [last, factor * amount]]);
        gas.series.push(Series::new("Level", Style::Dashed, Ink::Guide, level.unwrap_or_default()));
    }
    [
        chart("Count".into(), &|stats| Some(stats.sums.count as f64)),
        chart(format!("D[3,2], {}", display_unit.unit.symbol()), &|stats| {
            Some(stats.sums.d32()? * display_unit.per_px)
        }),
        gas,
    ]
}

/// Returns the gas from time zero on, in percent of that at the start, or `None` for a sample with no air release.
pub(super) fn release_curve(result: &SampleResult) -> Option<Vec<[f64; 2]>> {
    let time_zero = result.release.as_ref()?.time_zero_s;
    let points = result.frame_stats.iter().filter_map(|stats| Some([stats.time? - time_zero, stats.gas()]));
    let points: Vec<_> = points.filter(|[time, _]| *time >= 0.0).collect();
    let start = Some(points.first()?[1]).filter(|&start| start > 0.0)?;
    Some(peaks(points.into_iter().map(|[time, gas]| [time, 100.0 * gas / start]).collect()))
}

/// Returns the chart of speed against diameter, with a dot for each track.
pub fn speeds(result: &SampleResult, tracking: &Tracking) -> Chart {
    let (display_unit, (factor, unit)) = (result.first_frame.display_unit(), speed_unit(result));
    let tracks = tracking.tracks.iter().step_by(1 + tracking.tracks.len() / MAX_POINTS);
    let dots: Vec<_> = tracks
        .filter_map(|track| Some([track.particle()?.diameter * display_unit.per_px, track.speed() * factor]))
        .collect();
    let x_range = [0.0, 1.1 * dots.iter().map(|dot| dot[0]).reduce(f64::max).unwrap_or(1.0)];
    let mut series = vec![Series::new("", Style::Dots, Ink::Measured, dots)];
    if let Some((liquid, um)) = result.liquid().zip(display_unit.unit.in_um()).filter(|_| result.is_timed()) {
        let law = |factor: f64| along(x_range).map(|x| [x, factor * liquid.stokes_speed(Um(x * um.0))]).collect();
        series.push(Series::new("Stokes", Style::Line, Ink::Model, law(1.0)));
        series.push(Series::new("Clean surface", Style::Dashed, Ink::Model, law(CLEAN_SURFACE)));
    }
    Chart {
        title: format!("Speed, {unit}"),
        x_title: format!("Diameter, {}", display_unit.unit.symbol()),
        x_range,
        y_start: 0.0,
        series,
    }
}

fn along([first, last]: [f64; 2]) -> impl Iterator<Item = f64> {
    (0..=CURVE_POINTS).map(move |step| first + (last - first) * f64::from(step) / f64::from(CURVE_POINTS))
}

/// Thins a long curve to the lowest and the highest point of each stretch, so that no spike is lost.
fn peaks(points: Vec<[f64; 2]>) -> Vec<[f64; 2]> {
    if points.len() <= MAX_POINTS {
        return points;
    }
    let ends = |stretch: &[[f64; 2]]| {
        let mut stretch = stretch.to_vec();
        stretch.sort_by(|a, b| a[1].total_cmp(&b[1]));
        let (low, high) = (stretch[0], stretch[stretch.len() - 1]);
        if low[0] < high[0] { [low, high] } else { [high, low] }
    };
    points.chunks(4 * points.len() / MAX_POINTS).flat_map(ends).collect()
}
