//! Fits the scale and the distortion to a target's marks, by Gauss–Newton with weak priors.

use nalgebra::{SMatrix, SVector};

use super::dots::Dot;
use super::lines::Lines;
use super::quantile;
use crate::model::{Distortion, TargetKind};

const ROUNDS: usize = 12;
/// A mark that misses by more than so many times the median miss is dirty or chipped.
const OUTLIER: f64 = 5.0;
/// No mark is placed better than this, in pixels.
const MIN_MISS: f64 = 0.02;

/// The unknowns are two terms of a turn with a scale, a shift, the aspect's logarithm, two radial terms, and the centre.
/// Lengths are in half-diagonals, so that all are of one order.
const UNKNOWNS: usize = 9;
type Unknowns = SVector<f64, UNKNOWNS>;
type Matrix = SMatrix<f64, UNKNOWNS, UNKNOWNS>;

/// How far each unknown is expected to lie from its start, at most. Lines show neither a turn, nor the aspect, nor the centre.
const DOT_PRIORS: [f64; UNKNOWNS] = [1e6, 1e6, 1e6, 1e6, 1.0, 0.1, 0.02, 0.05, 0.05];
const LINE_PRIORS: [f64; UNKNOWNS] = [1e6, 1e-9, 1e6, 1e-9, 1e-9, 0.02, 1e-9, 1e-9, 1e-9];

pub struct TargetFit {
    pub kind: TargetKind,
    pub marks: usize,
    /// The pitch in pixels, at the distortion's centre.
    pub pitch_px: f64,
    /// The standard error of the corrected scale as a share of it, averaged over the picture.
    pub error: f64,
    pub residual_px: f64,
    pub distortion: Distortion,
}

/// A mark whose place along one of the target's axes is known.
struct Observation {
    centre: [f64; 2],
    /// That axis, before the fit turns it.
    axis: [f64; 2],
    /// The unknown that shifts it.
    shift: usize,
    /// The mark's place, in pitches.
    place: f64,
}

struct Fit {
    size: [f64; 2],
    observations: Vec<Observation>,
}

pub fn to_dots(dots: Vec<Dot>, size: [usize; 2]) -> Option<TargetFit> {
    let mut observations = Vec::new();
    for Dot { centre, place } in dots {
        observations.push(Observation { centre, axis: [1.0, 0.0], shift: 2, place: place[0] });
        observations.push(Observation { centre, axis: [0.0, 1.0], shift: 3, place: place[1] });
    }
    let fit = Fit { size: size.map(|side| side as f64), observations }.solve(TargetKind::DotGrid, DOT_PRIORS)?;
    Some(TargetFit { marks: fit.marks / 2, ..fit })
}

pub fn to_lines(Lines { normal, ticks }: Lines, size: [usize; 2]) -> Option<TargetFit> {
    let observations =
        ticks.into_iter().map(|(centre, place)| Observation { centre, axis: normal, shift: 2, place }).collect();
    Fit { size: size.map(|side| side as f64), observations }.solve(TargetKind::StageMicrometer, LINE_PRIORS)
}

impl Fit {
    fn radius(&self) -> f64 {
        self.size[0].hypot(self.size[1]) / 2.0
    }

    fn distortion(&self, now: &Unknowns) -> Distortion {
        let centre = [0, 1].map(|axis| self.size[axis] / 2.0 + now[7 + axis] * self.radius());
        Distortion { aspect: now[4].exp(), centre, radial: [now[5], now[6]], radius: self.radius() }
    }

    fn pitch_px(&self, now: &Unknowns) -> f64 {
        self.radius() / now[0].hypot(now[1])
    }

    /// Returns how far the mark lies from its place, in pitches.
    fn miss(&self, now: &Unknowns, one: &Observation) -> f64 {
        let [x, y] = self.distortion(now).undo(one.centre).map(|term| term / self.radius());
        one.axis[0] * (now[0] * x - now[1] * y) + one.axis[1] * (now[1] * x + now[0] * y) + now[one.shift] - one.place
    }

    fn solve(mut self, kind: TargetKind, priors: [f64; UNKNOWNS]) -> Option<TargetFit> {
        let holds = Matrix::from_diagonal(&Unknowns::from(priors.map(|prior| prior.powi(-2))));
        let (mut now, mut covariance, mut variance) = (Unknowns::zeros(), Matrix::zeros(), 1e-4);
        for round in 0..ROUNDS {
            let (mut system, mut pull) = (holds, -holds * now);
            for one in &self.observations {
                let slopes = gradient(&now, |at| self.miss(at, one));
                system += slopes * slopes.transpose() / variance;
                pull -= slopes * self.miss(&now, one) / variance;
            }
            covariance = system.cholesky()?.inverse();
            now += covariance * pull;

            let least = MIN_MISS / self.pitch_px(&now);
            let misses: Vec<_> = self.observations.iter().map(|one| self.miss(&now, one).abs()).collect();
            variance = (misses.iter().map(|miss| miss * miss).sum::<f64>() / (misses.len() as f64 - 3.0).max(1.0))
                .max(least * least);
            if round == ROUNDS / 2 {
                let most =
                    OUTLIER * f64::from(quantile(misses.iter().map(|&miss| miss as f32).collect(), 0.5)).max(least);
                let mut misses = misses.into_iter();
                self.observations.retain(|_| misses.next().is_some_and(|miss| miss < most));
            }
        }
        let pitch_px = self.pitch_px(&now);
        let fit = TargetFit {
            kind,
            marks: self.observations.len(),
            pitch_px,
            error: self.scale_error(&now, &covariance),
            residual_px: variance.sqrt() * pitch_px,
            distortion: self.distortion(&now),
        };
        (fit.error.is_finite() && pitch_px.is_normal()).then_some(fit)
    }

    /// Returns the root mean square of the local scale's standard error. It grows where the target leaves the picture bare.
    fn scale_error(&self, now: &Unknowns, covariance: &Matrix) -> f64 {
        let mut sum = 0.0;
        for cell in 0..25_u8 {
            let point =
                [(f64::from(cell % 5) + 0.5) / 5.0 * self.size[0], (f64::from(cell / 5) + 0.5) / 5.0 * self.size[1]];
            let slopes = gradient(now, |at| self.distortion(at).area_factor(point).ln() / 2.0 - self.pitch_px(at).ln());
            sum += slopes.dot(&(covariance * slopes));
        }
        (sum / 25.0).sqrt()
    }
}

fn gradient(at: &Unknowns, value: impl Fn(&Unknowns) -> f64) -> Unknowns {
    const STEP: f64 = 1e-5;
    Unknowns::from_fn(|unknown, _| {
        let step = Unknowns::ith(unknown, STEP);
        (value(&(at + step)) - value(&(at - step))) / (2.0 * STEP)
    })
}
