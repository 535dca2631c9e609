//! The sub-pixel rim fit. Twin of `kernels/refine.cl`; `docs/detector.md` explains the method.

use rayon::prelude::*;

use super::edge::{self, Edge, Samples};
use super::linear::solve;
use super::prepare::Plane;
use super::ring::{self, Guess};
use crate::detect::rim::*;
use crate::model::Outline;

/// Centre x and y, mean radius, and the two terms of the stretch.
const UNKNOWNS: usize = 5;
type Change = [f32; UNKNOWNS];

pub fn refine(plane: &Plane, outlines: &[Outline]) -> Vec<Rim> {
    let arch = pulp::Arch::new();
    outlines
        .par_iter()
        .map(|outline| {
            arch.dispatch(
                #[inline(always)]
                || {
                    let Fit { rim, is_found } = fit_rim(plane, outline);
                    let is_sharp_enough = rim.blur < MOST_BLUR_SHARE * outline.radius() + MOST_BLUR;
                    let outline = if is_found && is_sharp_enough { rim.outline } else { *outline };
                    Rim { outline, profile: profile(plane, &outline), ..rim }
                },
            )
        })
        .collect()
}

/// One line of samples across the outline, along its normal.
#[derive(Clone, Copy, Default)]
struct Ray {
    samples: Samples,
    /// How far each unknown moves the outline along this ray.
    leverage: Change,
    is_in_frame: bool,
    /// Where this ray's edge lies outside the outline, in pixels.
    offset: f32,
    has_edge: bool,
    /// From 0 to 1: how well its edge agrees with the others'.
    weight: f32,
}

pub struct Fit {
    /// With no profile yet.
    pub rim: Rim,
    pub is_found: bool,
}

#[inline(always)]
pub fn fit_rim(plane: &Plane, proposed: &Outline) -> Fit {
    let radius = proposed.radius();
    let mut rays = [Ray { weight: 1.0, ..Ray::default() }; RAYS];
    let mut rim = Rim { outline: *proposed, ..Rim::default() };
    let mut step = LEAST_STEP.max(FIRST_STEP * radius);
    let mut is_found = false;
    for _ in 0..MOST_PASSES {
        for (ray, direction) in rays.iter_mut().zip(&*DIRECTIONS) {
            cast(plane, &rim.outline, *direction, step, ray);
        }
        let edge = Edge::shared(&edge::slopes(&mean_samples(&rays)));
        for ray in &mut rays {
            let (position, strength) = edge.on_ray(&edge::slopes(&ray.samples));
            ray.offset = position * step;
            ray.has_edge = ray.is_in_frame && strength > WEAKEST_EDGE * edge.strength;
        }
        let tolerance = TOLERANCE_STEPS * step + TOLERANCE_RADIUS * radius;
        let change = fit_ellipse(&mut rays, edge.position * step, tolerance);

        rim.blur = step * (edge.width * edge.width - SMOOTHING_VARIANCE).max(0.1).sqrt();
        rim.contrast = contrast(&rays, &edge);
        rim.support = support(&rays);
        let moved = changed(&rim.outline, &change);
        is_found = rim.support >= LEAST_SUPPORT && is_near(&moved, proposed);
        if is_found {
            rim.outline = moved;
        } else {
            for ray in &mut rays {
                ray.weight = 1.0;
            }
        }

        let next_step = (STEP_PER_BLUR * rim.blur).min(MOST_STEP * radius).max(LEAST_STEP);
        let is_still = !is_found || change.iter().all(|term| term.abs() < 0.2 * step);
        if is_still && (0.7 * step..1.4 * step).contains(&next_step) {
            break;
        }
        step = next_step;
    }
    if is_found {
        let guess = Guess { radius: rim.outline.radius(), edge: radius - rim.outline.radius(), blur: rim.blur };
        let edge = ring::outer_edge(&visible_profile(plane, &rim.outline, step, &rays), step, &guess);
        rim.outline = changed(&rim.outline, &[0.0, 0.0, edge.max(-0.5 * guess.radius), 0.0, 0.0]);
    }
    Fit { rim, is_found }
}

/// The mean across the arcs where the edge was found, with a ray between each two as well, against noise.
#[inline(always)]
fn visible_profile(plane: &Plane, outline: &Outline, step: f32, rays: &[Ray; RAYS]) -> Samples {
    let (mut sums, mut total, mut fresh) = (Samples::default(), 1e-6, Ray::default());
    for (ray, &[u, v]) in rays.iter().zip(&*DIRECTIONS) {
        for direction in [[u, v], [u * HALF_TURN_COS - v * HALF_TURN_SIN, u * HALF_TURN_SIN + v * HALF_TURN_COS]] {
            cast(plane, outline, direction, step, &mut fresh);
            let weight = ray.weight * clearness(&fresh.samples);
            total += weight;
            for (sum, value) in sums.iter_mut().zip(fresh.samples) {
                *sum += weight * value;
            }
        }
    }
    sums.map(|sum| sum / total)
}

/// From 0 to 1. It falls where a neighbour's edge lies just outside this one.
#[inline(always)]
fn clearness(samples: &Samples) -> f32 {
    let [inner, rim, near, far] =
        [SLOPES / 2 - 4, SLOPES / 2 - 1, SLOPES / 2 + 4, SLOPES / 2 + 9].map(|index| samples[index]);
    let drift = (far - near) / (CLEAR_DRIFT * (near - inner).abs().max((near - rim).abs()) + CLEAR_NOISE);
    (1.0 + drift * drift).powi(-2)
}

#[inline(always)]
fn cast(plane: &Plane, outline: &Outline, [u, v]: [f32; 2], step: f32, ray: &mut Ray) {
    let [x, y] = outline.point(u, v);
    let (nx, ny) = (outline.yy * u - outline.xy * v, outline.xx * v - outline.xy * u);
    let length = (nx * nx + ny * ny).sqrt();
    let (nx, ny) = (nx / length, ny / length);
    ray.leverage = [nx, ny, nx * u + ny * v, nx * u - ny * v, nx * v + ny * u];
    ray.is_in_frame = x > 1.0 && y > 1.0 && x < plane.width as f32 - 1.0 && y < plane.height as f32 - 1.0;
    // Past the centre a ray would meet the opposite rim.
    let deepest = -outline.radius();
    for (index, value) in ray.samples.iter_mut().enumerate() {
        let distance = ((index as f32 - (SLOPES / 2) as f32) * step).max(deepest);
        *value = plane.sample(x + distance * nx, y + distance * ny);
    }
}

#[inline(always)]
fn mean_samples(rays: &[Ray; RAYS]) -> Samples {
    let (mut sums, mut total) = (Samples::default(), 1e-6);
    for ray in rays.iter().filter(|ray| ray.is_in_frame) {
        total += ray.weight;
        for (sum, value) in sums.iter_mut().zip(ray.samples) {
            *sum += ray.weight * value;
        }
    }
    sums.map(|sum| sum / total)
}

/// Reweighted least squares, in which a neighbour's edges become outliers. Sets the weights.
#[inline(always)]
fn fit_ellipse(rays: &mut [Ray; RAYS], growth: f32, tolerance: f32) -> Change {
    let mut change = [0.0, 0.0, growth, 0.0, 0.0];
    for round in (0..ROUNDS).rev() {
        weigh(rays, &change, tolerance * (1 << round) as f32);
        let (mut system, mut pulls) = ([[0.0; UNKNOWNS]; UNKNOWNS], [0.0; UNKNOWNS]);
        for ray in rays.iter() {
            for i in 0..UNKNOWNS {
                let pull = ray.weight * ray.leverage[i];
                for j in 0..UNKNOWNS {
                    system[i][j] += pull * ray.leverage[j];
                }
                pulls[i] += pull * ray.offset;
            }
        }
        for i in 0..UNKNOWNS {
            system[i][i] += STIFFNESS;
        }
        change = solve(system, pulls);
    }
    weigh(rays, &change, 2.0 * tolerance);
    change
}

/// Geman-McClure weights: a quarter at `tolerance`, and falling fast.
#[inline(always)]
fn weigh(rays: &mut [Ray; RAYS], change: &Change, tolerance: f32) {
    for ray in rays {
        let expected: f32 = ray.leverage.iter().zip(change).map(|(a, b)| a * b).sum();
        let miss = (ray.offset - expected) / tolerance;
        ray.weight = if ray.has_edge { 1.0 / (1.0 + miss * miss).powi(2) } else { 0.0 };
    }
}

fn changed(outline: &Outline, &[x, y, growth, cos, sin]: &Change) -> Outline {
    Outline {
        x: outline.x + x,
        y: outline.y + y,
        xx: outline.xx + growth + cos,
        yy: outline.yy + growth - cos,
        xy: outline.xy + sin,
    }
}

fn is_near(fitted: &Outline, proposed: &Outline) -> bool {
    let limit = 1.0 + MOST_MOVE * proposed.radius();
    let [a, b]: [Change; 2] = bytemuck::cast([*fitted, *proposed]);
    fitted.xx > 0.0 && fitted.radius() > 0.5 * proposed.radius() && a.iter().zip(b).all(|(a, b)| (a - b).abs() < limit)
}

/// The share of rays whose edge agrees. Those outside the frame count half against it.
fn support(rays: &[Ray; RAYS]) -> f32 {
    let agreeing = rays.iter().filter(|ray| ray.weight > 0.25).count();
    let in_frame = rays.iter().filter(|ray| ray.is_in_frame).count();
    2.0 * agreeing as f32 / (RAYS + in_frame) as f32
}

/// Each ray's step counts whatever its sign, since side light brightens one half of a rim only.
fn contrast(rays: &[Ray; RAYS], edge: &Edge) -> f32 {
    let (mut steps, mut levels) = (0.0, 1e-6);
    for ray in rays.iter().filter(|ray| ray.is_in_frame) {
        let (inner, outer) = (ray.samples[edge.inner], ray.samples[edge.outer]);
        steps += (outer - inner).abs();
        levels += outer.max(inner);
    }
    steps / levels
}

#[inline(always)]
pub fn profile(plane: &Plane, outline: &Outline) -> [f32; RINGS] {
    let mut profile = [0.0; RINGS];
    for (ring, mean) in profile.iter_mut().enumerate() {
        let reach = (ring as f32 + 0.5) / RINGS_PER_RADIUS;
        for [u, v] in DIRECTIONS.iter().step_by(2) {
            let [x, y] = outline.point(u * reach, v * reach);
            *mean += plane.sample(x, y) / (RAYS / 2) as f32;
        }
    }
    profile
}
