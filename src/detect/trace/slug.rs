//! Follows a slug along its axis for as long as its cross-section stays the same.

use super::Line;
use super::contour::Contour;
use crate::detect::cpu::edge::Samples;
use crate::detect::rim::{MIN_SUPPORT, SLOPES};
use crate::model::polygon::{self, Point};

const MIN_ASPECT: f32 = 2.2;
/// The lengths here are in half-widths. Cross-sections lie this far apart, and reach this far to each side.
const PITCH: f32 = 0.25;
const REACH: f32 = 1.3;
/// Each cross-section is compared with the one so many before it, which forgives a small error in the axis.
const LAG: usize = 4;
/// The first lies this far inside the traced end.
const INSET: f32 = 2.0;
/// The slug ends where the squared difference passes this share of the cross-section's variance...
const MAX_CHANGE: f32 = 0.4;
/// ...and its tip lies this far beyond.
const TIP: f32 = 0.35;
/// A blunt end meets the flanks this far behind its tip.
const END_DEPTH: f32 = 0.5;

pub struct Slug {
    contour: Contour,
    centre: Point,
    half_width: f32,
    ends: [End; 2],
}

struct End {
    direction: [f32; 2],
    /// How far the traced tip lies from the centre.
    distance: f32,
    /// How many cross-sections fit into the frame.
    sections: usize,
}

impl Slug {
    /// Returns none unless the contour is long, and its flanks lie on edges.
    pub fn of(contour: &Contour) -> Option<Self> {
        let ellipse = polygon::moment_ellipse(&contour.points)?;
        let (major, minor) = ellipse.axes();
        if contour.support < MIN_SUPPORT || major < MIN_ASPECT * minor {
            return None;
        }
        let (centre, (sin, cos)) = ([ellipse.x, ellipse.y], ellipse.angle_degrees().to_radians().sin_cos());
        // A rectangle is this much narrower than the ellipse of its moments.
        let half_width = (0.886 * minor / 2.0).max(1.0);
        let ends = [[cos, sin], [-cos, -sin]].map(|direction| {
            let distance = contour.points.iter().map(|&point| along(direction, centre, point)).fold(0.0, f32::max);
            let mut end = End { direction, distance, sections: 0 };
            while contour.is_in_frame(end.station(centre, half_width, end.sections)) {
                end.sections += 1;
            }
            end
        });
        Some(Self { contour: contour.clone(), centre, half_width, ends })
    }

    /// Returns lines across the axis, from inside each end to the frame's edge.
    pub fn cross_sections(&self) -> Vec<Line> {
        let spacing = 2.0 * REACH * self.half_width / SLOPES as f32;
        let mut lines = Vec::new();
        for end in &self.ends {
            let step = [-end.direction[1] * spacing, end.direction[0] * spacing];
            lines.extend(
                (0..end.sections).map(|index| Line { middle: end.station(self.centre, self.half_width, index), step }),
            );
        }
        lines
    }

    /// Moves each end out to where the cross-section changes.
    pub fn lengthen(&mut self, samples: &[Samples]) {
        let (ahead, behind) = samples.split_at(self.ends[0].sections);
        for (End { direction, distance, .. }, sections) in self.ends.iter().zip([ahead, behind]) {
            let last = (LAG..sections.len()).find(|&index| differs(&sections[index - LAG], &sections[index]));
            let growth = (last.unwrap_or(sections.len()) as f32 * PITCH - INSET + TIP) * self.half_width;
            if growth < -END_DEPTH * self.half_width {
                continue;
            }
            // An end that saw no edge may have any shape, so it starts again as a blunt one.
            for point in &mut self.contour.points {
                let place = along(*direction, self.centre, *point);
                if place > distance - INSET * self.half_width {
                    let aside = along([-direction[1], direction[0]], self.centre, *point) / self.half_width;
                    let depth = END_DEPTH * self.half_width * aside.powi(2).min(1.0);
                    let shift = distance + growth - depth - place;
                    *point = [point[0] + shift * direction[0], point[1] + shift * direction[1]];
                }
            }
        }
    }

    pub fn into_contour(mut self) -> Contour {
        self.contour.half_width = Some(self.half_width);
        self.contour
    }
}

impl End {
    fn station(&self, centre: Point, half_width: f32, index: usize) -> Point {
        let distance = self.distance + (index as f32 * PITCH - INSET) * half_width;
        [centre[0] + distance * self.direction[0], centre[1] + distance * self.direction[1]]
    }
}

fn along(direction: [f32; 2], origin: Point, point: Point) -> f32 {
    (point[0] - origin[0]) * direction[0] + (point[1] - origin[1]) * direction[1]
}

fn differs(before: &Samples, after: &Samples) -> bool {
    let mean = before.iter().sum::<f32>() / before.len() as f32;
    let variance: f32 = before.iter().map(|sample| (sample - mean).powi(2)).sum();
    before.iter().zip(after).map(|(a, b)| (a - b).powi(2)).sum::<f32>() >= MAX_CHANGE * variance
}
