//! What one cell of the network proposes. `training/targets.py` teaches the same outputs.

use std::f32::consts::TAU;

use bytemuck::{Pod, Zeroable};

use super::parameters::parameters;
use crate::model::polygon::Point;
use crate::model::{Ellipse, Kind};

parameters! {
    SPOKES: usize = 16;
    /// A head gives a logit, dx, dy, the log radius, two terms of stretch, the log blur, the logits of a solid and of a
    /// fibre, and the log spokes. A proposal has as many floats.
    HEAD_OUTPUTS: usize = 9 + SPOKES;
    /// A cell makes a proposal above this logit, which is a score of 0.14.
    PROPOSAL_LOGIT: f32 = -1.8;
    /// A head whose log radius is 0 means a radius of this many cells.
    RADIUS_IN_CELLS: f32 = 1.5;
    /// A long object needs a wider view than a round one, so its size is its radius times this power of its aspect ratio.
    SIZE_POWER: f32 = 0.4;
}

/// The number of points of a contour for each spoke.
const POINTS_PER_SPOKE: usize = 8;

/// An object in frame pixels. `kernels/propose.cl` writes the same layout.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
pub struct Proposal {
    pub x: f32,
    pub y: f32,
    /// The radius of the circle of equal area, or half a fibre's width.
    pub radius: f32,
    /// The outline's stretch, as [`Ellipse::stretched`] takes it. For a fibre it gives only the direction.
    pub stretch: [f32; 2],
    pub score: f32,
    /// The standard deviation of the edge's blur, or 0 if the network was not asked.
    pub blur: f32,
    pub solid_logit: f32,
    pub fibre_logit: f32,
    /// The logarithms of the contour's radii, in the frame in which its ellipse is the unit circle.
    /// The first lies half a step from +x towards +y.
    pub spokes: [f32; SPOKES],
}

impl Proposal {
    /// Makes a proposal of a circle that the user gave, in place of the network's.
    pub fn certain(x: f32, y: f32, radius: f32) -> Self {
        Self { x, y, radius, score: 1.0, ..Self::default() }
    }

    pub fn kind(&self) -> Kind {
        if self.fibre_logit > 0.0 {
            Kind::Fibre
        } else if self.solid_logit > 0.0 && !self.is_plain_circle() {
            Kind::Solid
        } else {
            Kind::Bubble
        }
    }

    /// Whether it is large enough for corners to show, and has none. An opaque thing of that shape is a drop or a bubble.
    fn is_plain_circle(&self) -> bool {
        const MIN_RADIUS: f32 = 8.0;
        const MAX_LOG_ASPECT: f32 = 0.02;
        const MAX_DEPARTURE: f32 = 0.012;
        self.radius >= MIN_RADIUS && self.log_aspect() < MAX_LOG_ASPECT && self.departure() < MAX_DEPARTURE
    }

    pub fn ellipse(&self) -> Ellipse {
        Ellipse::stretched(self.x, self.y, self.radius, self.stretch)
    }

    pub fn log_aspect(&self) -> f32 {
        (self.stretch[0].powi(2) + self.stretch[1].powi(2)).sqrt()
    }

    /// Returns the size that decides which level answers for the object.
    pub fn size(&self) -> f32 {
        self.radius * (SIZE_POWER * self.log_aspect()).exp()
    }

    /// Returns the root mean square of how far the contour departs from its ellipse, as a share of the radius.
    pub fn departure(&self) -> f32 {
        let mean = self.spokes.iter().sum::<f32>() / SPOKES as f32;
        (self.spokes.iter().map(|spoke| (spoke - mean).powi(2)).sum::<f32>() / SPOKES as f32).sqrt()
    }

    /// Returns points on a Catmull-Rom spline through the spokes' tips.
    pub fn contour(&self) -> Vec<Point> {
        let ellipse = self.ellipse();
        let mut points = Vec::with_capacity(SPOKES * POINTS_PER_SPOKE);
        for spoke in 0..SPOKES {
            let [a, b, c, d] = [SPOKES - 1, 0, 1, 2].map(|step| self.spokes[(spoke + step) % SPOKES]);
            for point in 0..POINTS_PER_SPOKE {
                let t = point as f32 / POINTS_PER_SPOKE as f32;
                let bend = 2.0 * a - 5.0 * b + 4.0 * c - d + t * (3.0 * (b - c) + d - a);
                let length = (b + 0.5 * t * (c - a + t * bend)).exp();
                let (sin, cos) = ((spoke as f32 + 0.5 + t) * TAU / SPOKES as f32).sin_cos();
                points.push(ellipse.point(length * cos, length * sin));
            }
        }
        points
    }
}
