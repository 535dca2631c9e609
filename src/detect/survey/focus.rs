//! Aids for setting a camera up: how sharp a picture is, and how far motion smears its bubbles.

use std::f32::consts::TAU;

use crate::detect::Job;
use crate::model::{Bubble, Kind};

/// About this many pixels are looked at, and this share of them is taken for the steepest edges.
const SAMPLED_PIXELS: usize = 150_000;
const STEEPEST_SHARE: f32 = 0.0003;

const RAYS: usize = 16;
/// The sharpest bubbles show a smear best. With fewer than the least, chance could pass for one.
const MIN_BUBBLES: usize = 5;
const MAX_BUBBLES: usize = 40;
const MIN_RADIUS: f32 = 4.0;
/// An edge is followed this far to either side, in pixels.
const REACH: f32 = 16.0;
/// A smear is reported from this length in pixels, if it is also this share of the edges' own width.
const MIN_SMEAR: f32 = 3.0;
const MIN_SMEAR_SHARE: f32 = 0.7;

/// Returns the slope of the steepest edges, as a share of the bright level for each pixel.
///
/// It peaks at the best focus, and hangs little on the exposure or on the number of bubbles.
pub fn focus_score(job: &Job) -> f32 {
    let [width, height] = job.frame.size();
    let step = (width * height / SAMPLED_PIXELS).isqrt() + 1;
    let (mut slopes, mut levels) = (Vec::new(), Vec::new());
    for y in (0..height).step_by(step) {
        for x in (0..width).step_by(step) {
            let level = job.level_at([x, y]);
            let [across, down] = [[x + 2, y], [x, y + 2]].map(|place| job.level_at(place) - level);
            slopes.push(across * across + down * down);
            levels.push(level);
        }
    }
    let top = |values: &mut Vec<f32>, share: f32| {
        let place = (values.len() as f32 * share) as usize;
        *values.select_nth_unstable_by(place, |a, b| b.total_cmp(a)).1
    };
    top(&mut slopes, STEEPEST_SHARE).sqrt() / 2.0 / top(&mut levels, 0.02).max(1e-3)
}

/// Returns how many pixels the bubbles move during the exposure, if that is enough to show.
///
/// Motion widens each edge along its own direction only, and a lack of focus widens it all round.
pub fn motion_blur(job: &Job, bubbles: &[Bubble]) -> Option<f32> {
    let is_usable = |bubble: &&Bubble| bubble.kind == Kind::Bubble && bubble.outline.radius() >= MIN_RADIUS;
    let mut sharpest: Vec<_> = bubbles.iter().filter(is_usable).collect();
    sharpest.sort_by(|a, b| a.blur.total_cmp(&b.blur));
    let harmonics: Vec<_> =
        sharpest.into_iter().filter_map(|bubble| edge_harmonics(job, bubble)).take(MAX_BUBBLES).collect();
    if harmonics.len() < MIN_BUBBLES {
        return None;
    }
    let [mean, cosine, sine] = [0, 1, 2].map(|term| {
        let mut values: Vec<_> = harmonics.iter().map(|terms| terms[term]).collect();
        *values.select_nth_unstable_by(harmonics.len() / 2, f32::total_cmp).1
    });
    // Widths add by their squares.
    let smear = (2.0 * cosine.hypot(sine)).sqrt();
    (smear >= MIN_SMEAR && smear >= MIN_SMEAR_SHARE * mean.sqrt()).then_some(smear)
}

/// Fits the squared width of the bubble's edge with a constant, and the cosine and the sine of twice the direction.
fn edge_harmonics(job: &Job, bubble: &Bubble) -> Option<[f32; 3]> {
    let mut terms = [0.0; 3];
    for ray in 0..RAYS {
        let angle = TAU * ray as f32 / RAYS as f32;
        let squared = edge_width(job, bubble, angle)?.powi(2) / RAYS as f32;
        terms[0] += squared;
        terms[1] += 2.0 * squared * (2.0 * angle).cos();
        terms[2] += 2.0 * squared * (2.0 * angle).sin();
    }
    Some(terms)
}

/// Returns the edge's step over its steepest slope, or `None` if it leaves the frame or has no step.
fn edge_width(job: &Job, bubble: &Bubble, angle: f32) -> Option<f32> {
    let (centre, rim) = (bubble.outline.centre(), bubble.outline.point(angle.cos(), angle.sin()));
    let radius = (rim[0] - centre[0]).hypot(rim[1] - centre[1]).max(1.0);
    let reach = REACH.min(0.6 * radius + 1.0) as i32;
    let mut levels = Vec::new();
    for step in -reach..=reach {
        let part = 1.0 + step as f32 / radius;
        levels.push(level_between(job, [0, 1].map(|axis| centre[axis] + part * (rim[axis] - centre[axis])))?);
    }
    let rise = levels.iter().copied().fold(f32::MIN, f32::max) - levels.iter().copied().fold(f32::MAX, f32::min);
    let steepest = levels.array_windows().map(|[a, _, b]| (b - a).abs() / 2.0).fold(0.0, f32::max);
    (steepest > 0.0).then(|| rise / steepest)
}

fn level_between(job: &Job, place: [f32; 2]) -> Option<f32> {
    let [x, y] = place.map(|coordinate| coordinate - 0.5);
    if !(0.0..job.frame.width() as f32).contains(&x) || !(0.0..job.frame.height() as f32).contains(&y) {
        return None;
    }
    let in_row = |row: usize| {
        job.level_at([x as usize, row]) * (1.0 - x.fract()) + job.level_at([x as usize + 1, row]) * x.fract()
    };
    Some(in_row(y as usize) * (1.0 - y.fract()) + in_row(y as usize + 1) * y.fract())
}
