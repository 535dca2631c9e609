//! An active contour, whose points move along their normals onto the edges that they see.

use std::f32::consts::TAU;

use pulp::Scalar;

use super::{Line, Traced};
use crate::detect::cpu::edge::{self, Edge, Samples};
use crate::detect::cpu::ring::{self, Guess};
use crate::detect::proposal::Proposal;
use crate::detect::rim::{MIN_STEP, MIN_SUPPORT, SMOOTHING_VARIANCE, STEP_PER_BLUR, WEAKEST_EDGE};
use crate::model::polygon::{self, Point};
use crate::model::{Ellipse, Shape};

/// The spacing of a contour's points in pixels, and the range of their number.
const SPACING: f32 = 2.5;
const POINTS: [usize; 2] = [48, 256];
/// The first spacing of samples, as shares of how far the outline reaches that way and of how far out the point lies.
/// The band must cover the network's error in size and in direction.
const STEP_PER_EXTENT: f32 = 0.018;
const STEP_PER_DISTANCE: f32 = 0.008;
/// A slug's second trace is as fine as that of a round bubble of so many times its width.
const SLUG_SCALE: f32 = 1.5;
/// A slug's dark rim is about this many times as wide as half of its bright core.
const RIM_PER_CORE: f32 = 0.5;
/// The least distance, in points, over which a move is smoothed.
const MIN_SPREAD: f32 = 0.4;
/// How far an edge may lie from its neighbours' and still agree, in samples.
const TOLERANCE: f32 = 1.5;
/// The weight, as a share of a whole neighbourhood's, that holds a point where few edges are seen.
const STIFFNESS: f32 = 0.04;
/// A contour that the frame cuts is led so many pixels beyond the last that can be seen.
const OVERHANG: f32 = 3.0;
/// A rim is nearly black below this share of the level outside it.
const BLACK_RIM: f32 = 0.3;
/// From this aspect ratio on, a contour is first squeezed, if it overshoots by these shares of its length or its width.
const LONG: f32 = 1.4;
const MIN_OVERSHOOTS: [f32; 2] = [0.05, 0.12];
const MAX_SQUEEZE: f32 = 0.7;
/// The cosine of the widest angle between an axis and the lines that judge its ends.
const TIP_ALIGNMENT: f32 = 0.9;
/// Surface tension smooths an outline. One that turns inwards by more radians has followed noise, glints or a neighbour.
const MAX_CONCAVITY: f32 = 0.16;
/// The same over short stretches, where noise has more say.
const MAX_RIPPLE: f32 = 1.5;

#[derive(Clone, Copy)]
pub struct Pass {
    /// The share of the first spacing of samples. The last pass has none, and samples as finely as the blur allows.
    pub coarseness: f32,
    /// How far a point's move is smoothed, as a share of the contour.
    smoothing: f32,
}

impl Pass {
    pub const fn new(coarseness: f32, smoothing: f32) -> Self {
        Self { coarseness, smoothing }
    }
}

#[derive(Clone)]
pub struct Contour {
    pub points: Vec<Point>,
    pub support: f32,
    /// A slug whose flanks are known has this, and is then traced at that scale.
    pub half_width: Option<f32>,
    /// Whether it is brighter just inside than just outside.
    pub is_bright: bool,
    proposed: Ellipse,
    blur: f32,
    contrast: f32,
    frame_size: [usize; 2],
}

/// The edge that each of a contour's lines found.
struct Edges {
    shared: Edge,
    offsets: Vec<f32>,
    /// These two hold 1 or 0, and serve as weights.
    has_edge: Vec<f32>,
    in_frame: Vec<f32>,
}

impl Contour {
    pub fn new(proposal: &Proposal, frame_size: [usize; 2]) -> Self {
        let (points, proposed) = (proposal.contour(), proposal.ellipse());
        Self {
            points,
            support: 0.0,
            half_width: None,
            is_bright: false,
            proposed,
            blur: proposal.blur,
            contrast: 0.0,
            frame_size,
        }
    }

    pub fn is_long(&self) -> bool {
        let (major, minor) = self.proposed.axes();
        major >= LONG * minor
    }

    pub fn is_in_frame(&self, point: Point) -> bool {
        (0..2).all(|axis| (1.0..self.frame_size[axis] as f32 - 1.0).contains(&point[axis]))
    }

    /// Whether enough of it lies on an edge, and it is not ragged.
    pub fn is_traced(&self) -> bool {
        self.support >= MIN_SUPPORT
            && concavity(&self.points, 16) < MAX_CONCAVITY
            && concavity(&self.points, 40) < MAX_RIPPLE
    }

    /// Returns where a slug's outer edge would lie, if this contour may be only its bright core.
    pub fn around_core(&self) -> Option<Self> {
        let half_width = self.half_width.filter(|_| self.is_bright)?;
        let widened = |Line { middle, step }: Line| {
            let steps = RIM_PER_CORE * half_width / step[0].hypot(step[1]).max(1e-6);
            [0, 1].map(|axis| middle[axis] + steps * step[axis])
        };
        let points = self.cast(0.0).into_iter().map(widened).collect();
        Some(Self { points, half_width: Some((1.0 + RIM_PER_CORE) * half_width), ..*self })
    }

    /// Spaces the points evenly, and returns a line along the outward normal of each.
    pub fn cast(&self, coarseness: f32) -> Vec<Line> {
        let count = ((polygon::perimeter(&self.points) / SPACING) as usize).clamp(POINTS[0], POINTS[1]);
        let points = polygon::resampled(&self.points, count);
        let ellipse = Shape::from(self.proposed);
        let finest = (STEP_PER_BLUR * self.blur).min(ellipse.axes().1 / 16.0).max(MIN_STEP);
        let line = |index: usize| {
            let [before, after] = [points.len() - 2, 2].map(|step| points[(index + step) % points.len()]);
            let length = polygon::distance(before, after).max(1e-6);
            let normal = [(after[1] - before[1]) / length, (before[0] - after[0]) / length];
            let [extent, distance] = match self.half_width {
                Some(half_width) => [SLUG_SCALE * half_width; 2],
                None => [ellipse.extent_along(normal), polygon::distance(points[index], ellipse.centre())],
            };
            let first = STEP_PER_EXTENT * extent + STEP_PER_DISTANCE * distance;
            let step = (coarseness * first).max(finest);
            Line { middle: points[index], step: normal.map(|term| step * term) }
        };
        (0..points.len()).map(line).collect()
    }

    fn edges(&self, lines: &[Line], samples: &[Samples]) -> Edges {
        let is_inside =
            |line: &Line, steps: f32| self.is_in_frame([0, 1].map(|axis| line.middle[axis] + steps * line.step[axis]));
        let in_frame: Vec<_> = lines.iter().map(|line| f32::from(is_inside(line, 0.0))).collect();
        let profile = mean(samples, &in_frame);
        let shared = Edge::shared(&edge::slopes(&profile));
        let is_rim = |level: f32| (level - profile[shared.inner]).abs() < (level - profile[shared.outer]).abs();
        let (mut offsets, mut has_edge) = (Vec::with_capacity(lines.len()), Vec::with_capacity(lines.len()));
        for (line, samples) in lines.iter().zip(samples) {
            let (offset, strength) = edge::on_line(&edge::slopes(samples), shared.polarity);
            // A point may start outside the frame and find its edge inside.
            let is_found = strength > WEAKEST_EDGE * shared.strength && is_inside(line, offset);
            // Where the rim runs on to the frame's edge, the frame cuts the bubble, and the point belongs beyond it.
            let beyond = &samples[samples.len() / 2..];
            let is_cut = !is_found && is_inside(line, 0.0) && beyond.iter().all(|&level| is_rim(level));
            let exit = (0..beyond.len()).map(|steps| steps as f32).find(|&steps| is_cut && !is_inside(line, steps));
            offsets.push(exit.map_or(offset, |exit| exit + OVERHANG / line.step[0].hypot(line.step[1])));
            has_edge.push(f32::from(is_found || exit.is_some()));
        }
        Edges { shared, offsets, has_edge, in_frame }
    }

    pub fn follow_edges(&mut self, lines: &[Line], samples: &[Samples], pass: Pass) {
        let Edges { shared, offsets, has_edge, in_frame } = self.edges(lines, samples);
        let round = |half_width: f32| (TAU * SLUG_SCALE * half_width / polygon::perimeter(&self.points)).min(1.0);
        let spread = (pass.smoothing * self.half_width.map_or(1.0, round) * lines.len() as f32).max(MIN_SPREAD);

        // A neighbour's edge disagrees with those beside it, and so loses its weight.
        let (mut moves, mut weights) = (smoothed(&offsets, &has_edge, 2.0 * spread), has_edge.clone());
        for tolerance in [2.0 * TOLERANCE, TOLERANCE] {
            for index in 0..lines.len() {
                let miss = (offsets[index] - moves[index]) / tolerance;
                weights[index] = has_edge[index] / (1.0 + miss * miss).powi(2);
            }
            moves = smoothed(&offsets, &weights, spread);
        }

        let step = lines.iter().map(|line| line.step[0].hypot(line.step[1])).sum::<f32>() / lines.len() as f32;
        let agreeing = weights.iter().filter(|&&weight| weight > 0.25).count();
        self.support = (2.0 * agreeing as f32 / (lines.len() as f32 + in_frame.iter().sum::<f32>())).min(1.0);
        let mut growth = 0.0;
        if pass.coarseness == 0.0 {
            self.blur = step * (shared.width.powi(2) - SMOOTHING_VARIANCE).max(0.1).sqrt();
            self.is_bright = shared.polarity < 0.0;
            self.contrast = contrast(samples, &in_frame, &shared);
            // On a thin rim the steepest point lies outside the true edge.
            let guess = Guess { radius: self.proposed.radius(), edge: 0.0, blur: self.blur };
            let profile = mean(samples, &weights);
            growth = ring::outer_edge(Scalar::new(), &profile, step, &guess) / step - shared.position;
            // A rim that looks nearly black cannot be a much thinner and darker one.
            let depth = profile.iter().copied().fold(f32::MAX, f32::min) / (profile[shared.outer] + 1e-6);
            if shared.polarity > 0.0 && depth < BLACK_RIM {
                growth = growth.max(0.0);
            }
        }
        let moved = |(line, by): (&Line, f32)| [0, 1].map(|axis| line.middle[axis] + (by + growth) * line.step[axis]);
        self.points = lines.iter().zip(moves).map(moved).collect();
    }

    /// Squeezes a long contour whose tips or flanks lie far beyond their edges.
    ///
    /// The lines beside such a tip miss the body, so the points there would never follow.
    pub fn squeeze(&mut self, lines: &[Line], samples: &[Samples]) {
        let Edges { offsets, has_edge, .. } = self.edges(lines, samples);
        let shape = Shape::from(self.proposed);
        let ((major, minor), (sin, cos)) = (shape.axes(), shape.angle_degrees().to_radians().sin_cos());
        for (axis, length, least) in [([cos, sin], major, MIN_OVERSHOOTS[0]), ([-sin, cos], minor, MIN_OVERSHOOTS[1])] {
            let along = |[x, y]: Point| x * axis[0] + y * axis[1];
            let overshoot = |side: f32| {
                let mut gaps = Vec::new();
                for (index, Line { step, .. }) in lines.iter().enumerate() {
                    if has_edge[index] > 0.0 && side * along(*step) > TIP_ALIGNMENT * step[0].hypot(step[1]) {
                        gaps.push(-side * along(*step) * offsets[index]);
                    }
                }
                gaps.sort_by(f32::total_cmp);
                gaps.get(gaps.len() / 2).copied().filter(|&gap| gap > least * length).unwrap_or(0.0)
            };
            let (ahead, behind, start) = (overshoot(1.0), overshoot(-1.0), along(shape.centre()) - length / 2.0);
            for point in &mut self.points {
                let shift = behind - (ahead + behind).min(MAX_SQUEEZE * length) * (along(*point) - start) / length;
                *point = [point[0] + shift * axis[0], point[1] + shift * axis[1]];
            }
        }
        if let Some(squeezed) = Shape::from_path(&self.points) {
            self.proposed = squeezed.ellipse();
        }
    }

    /// Returns the traced contour, or the network's where it is ragged or too little of it lies on an edge.
    pub fn finish(self, proposal: &Proposal) -> Traced {
        let traced = if self.is_traced() { Shape::from_path(&self.points) } else { None };
        let Self { blur, contrast, support, .. } = self;
        let support = if traced.is_some() { support } else { 0.0 };
        let outline = traced.or_else(|| Shape::from_path(&polygon::resampled(&proposal.contour(), POINTS[0])));
        Traced { outline, blur, contrast, support }
    }
}

/// Returns the angle through which a contour turns inwards, summed over so many stretches of at least three points.
fn concavity(points: &[Point], stretches: usize) -> f32 {
    let (count, stride) = (points.len(), (points.len() / stretches).max(3));
    let mut sum = 0.0;
    for index in 0..count {
        let [a, b, c] = [0, stride, 2 * stride].map(|step| points[(index + step) % count]);
        let (first, second) = ([b[0] - a[0], b[1] - a[1]], [c[0] - b[0], c[1] - b[1]]);
        let turn = (first[0] * second[1] - first[1] * second[0]).atan2(first[0] * second[0] + first[1] * second[1]);
        sum += (-turn).max(0.0);
    }
    sum / stride as f32
}

fn mean(samples: &[Samples], weights: &[f32]) -> Samples {
    let mut sums = Samples::default();
    for (samples, weight) in samples.iter().zip(weights) {
        for (sum, sample) in sums.iter_mut().zip(samples) {
            *sum += weight * sample;
        }
    }
    let total = weights.iter().sum::<f32>() + 1e-6;
    sums.map(|sum| sum / total)
}

/// Returns the weighted mean round each of a closed row of values, by a Gaussian of this many places.
fn smoothed(values: &[f32], weights: &[f32], spread: f32) -> Vec<f32> {
    let (count, reach) = (values.len(), (2.5 * spread).ceil() as usize);
    let taps: Vec<_> =
        (0..=2 * reach).map(|tap| (-0.5 * (tap.abs_diff(reach) as f32 / spread).powi(2)).exp()).collect();
    let stiffness = STIFFNESS * taps.iter().sum::<f32>();
    // The row is unrolled beyond both ends, so that each tap is one straight loop.
    let unrolled = || (0..count).cycle().skip(count - reach % count).take(count + 2 * reach);
    let (terms, weights): (Vec<_>, Vec<_>) = unrolled().map(|at| (weights[at] * values[at], weights[at])).unzip();
    let (mut sums, mut totals) = (vec![0.0; count], vec![stiffness; count]);
    for (tap, share) in taps.iter().enumerate() {
        for (sums, terms) in [(&mut sums, &terms), (&mut totals, &weights)] {
            for (sum, term) in sums.iter_mut().zip(&terms[tap..]) {
                *sum += share * term;
            }
        }
    }
    sums.iter().zip(totals).map(|(sum, total)| sum / total).collect()
}

/// Returns the edge's step over its brighter side, whatever its sign on each line.
fn contrast(samples: &[Samples], weights: &[f32], edge: &Edge) -> f32 {
    let (mut steps, mut levels) = (0.0, 1e-6);
    for (samples, weight) in samples.iter().zip(weights) {
        steps += weight * (samples[edge.outer] - samples[edge.inner]).abs();
        levels += weight * samples[edge.outer].max(samples[edge.inner]);
    }
    steps / levels
}
