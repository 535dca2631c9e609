//! Gives the cells of a dry foam their polygons.
//!
//! A film is a faint line that two cells share, which has no outer edge to trace. So the wall is put where both
//! cells' ellipses are equally deep, and each cell fills its corners until it has its own area again.

use std::f32::consts::TAU;

use rstar::RTree;
use rstar::primitives::GeomWithData;

use super::proposal::Proposal;
use crate::model::{Bubble, Ellipse, Kind, Shape};

const MIN_SCORE: f32 = 0.4;
const MIN_RADIUS: f32 = 6.0;
/// The network must see some corners in a cell and its neighbours, and the rim fit no whole ellipse.
const MIN_DEPARTURE: f32 = 0.01;
const MAX_SUPPORT: f32 = 0.95;
/// A cell is clear: out to this ring of its profile, none is darker than this share of the brightest.
const CLEAR_RINGS: usize = 6;
const CLEAR: f32 = 0.85;
/// A neighbour's wall lies between these shares of the way to the cell's ellipse. A nearer one is in front or behind.
const WALLS: [f32; 2] = [0.75, 1.25];
/// A cell presses on at least so many others, whose walls cut its ellipse.
const MIN_NEIGHBOURS: usize = 3;
/// A cell takes all the room between its walls if that is under this multiple of its ellipse's area.
/// The network's error is about as large, and round bubbles leave more: 1.10 in their densest packing.
const MAX_ROOM: f32 = 1.06;
const CORNERS: usize = 60;
const BISECTIONS: usize = 9;

pub fn share_walls(bubbles: &mut [Bubble], proposals: &[Proposal]) {
    let mut cells = Vec::new();
    for (index, (bubble, proposal)) in bubbles.iter().zip(proposals).enumerate() {
        if may_be_cell(bubble, proposal) {
            cells.push(GeomWithData::new([proposal.x, proposal.y], index));
        }
    }
    let cells = RTree::bulk_load(cells);
    for cell in &cells {
        let (own, bubble) = (proposals[cell.data].ellipse(), &bubbles[cell.data]);
        if bubble.support >= MAX_SUPPORT && !bubble.outline.is_contour() {
            continue;
        }
        let (mut others, mut departures) = (Vec::new(), 0.0);
        for other in cells.locate_within_distance(*cell.geom(), (1.5 * own.axes().0).powi(2)) {
            departures += proposals[other.data].departure();
            if other.data != cell.data {
                others.push(proposals[other.data].ellipse());
            }
        }
        if departures > MIN_DEPARTURE * (others.len() + 1) as f32
            && let Some(outline) = pressed(&own, &others)
        {
            bubbles[cell.data].outline = outline;
        }
    }
}

fn may_be_cell(bubble: &Bubble, proposal: &Proposal) -> bool {
    let brightest = bubble.profile.iter().copied().fold(0.0, f32::max);
    bubble.kind == Kind::Bubble
        && proposal.score >= MIN_SCORE
        && proposal.radius >= MIN_RADIUS
        && bubble.profile[..CLEAR_RINGS].iter().all(|&ring| ring > CLEAR * brightest)
}

/// Returns the cell's outline between its neighbours, or none if too few press on it.
fn pressed(own: &Ellipse, others: &[Ellipse]) -> Option<Shape> {
    let rays: [_; CORNERS] = std::array::from_fn(|corner| (corner as f32 * TAU / CORNERS as f32).sin_cos());
    let (mut reaches, mut neighbours) = ([WALLS[1]; CORNERS], 0);
    for other in others {
        let walls = rays.map(|(sin, cos)| wall(own, other, [cos, sin]));
        let nearest = walls.into_iter().fold(f32::MAX, f32::min);
        if nearest > WALLS[0] {
            neighbours += usize::from(nearest < 1.0);
            reaches = std::array::from_fn(|corner| reaches[corner].min(walls[corner]));
        }
    }
    if neighbours < MIN_NEIGHBOURS {
        return None;
    }
    let area = |growth: f32| reaches.iter().map(|reach| reach.min(growth).powi(2)).sum::<f32>() / CORNERS as f32;
    // An ellipse that is too large is cut back by the walls. One that is as much too small must grow to them, or cells would read low.
    let mut growth = if area(WALLS[1]) < MAX_ROOM { WALLS[1] } else { 1.0 };
    while growth < WALLS[1] && area(growth) < 1.0 {
        growth += 0.005;
    }
    let corner = |((sin, cos), reach): ((f32, f32), f32)| own.point(reach.min(growth) * cos, reach.min(growth) * sin);
    Shape::from_path(&rays.into_iter().zip(reaches).map(corner).collect::<Vec<_>>())
}

/// Returns how far along a ray, in units of its own ellipse, the other ellipse becomes the deeper one.
fn wall(own: &Ellipse, other: &Ellipse, [u, v]: [f32; 2]) -> f32 {
    let lead = |reach: f32| {
        let [x, y] = own.point(reach * u, reach * v);
        (1.0 - reach) * own.radius() - (1.0 - other.relative_distance(x, y)) * other.radius()
    };
    let [mut near, mut far] = WALLS;
    if lead(far) >= 0.0 {
        return far;
    }
    for _ in 0..BISECTIONS {
        let middle = (near + far) / 2.0;
        if lead(middle) > 0.0 {
            near = middle;
        } else {
            far = middle;
        }
    }
    near
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cell_of_a_honeycomb_becomes_its_hexagon_and_one_of_a_pair_stays_round() {
        // The circle of a hexagon's area has 1.05 times its inner radius, and its corners lie 1.155 times as far out.
        let circle = |distance: f32, turn: f32| {
            Ellipse::circle(100.0 + distance * turn.cos(), 100.0 + distance * turn.sin(), 21.0)
        };
        let others: Vec<_> = (0..6).map(|side| circle(40.0, side as f32 * TAU / 6.0)).collect();
        let hexagon = pressed(&circle(0.0, 0.0), &others).unwrap();
        let [[left, top], _] = hexagon.bounds();
        assert!((left - 80.0).abs() < 0.1 && (top - 76.9).abs() < 0.5, "{left}, {top}");
        assert!((hexagon.radius() - 21.0).abs() < 0.1);
        assert!(pressed(&circle(0.0, 0.0), &others[..1]).is_none());
    }

    #[test]
    fn a_dry_cell_fills_its_walls_though_its_ellipse_is_small_and_a_wet_one_keeps_its_area() {
        for (radius, wanted) in [(21.5, 21.0), (20.5, 21.0), (20.1, 20.1)] {
            let circle =
                |distance: f32, turn: f32| Ellipse::circle(distance * turn.cos(), distance * turn.sin(), radius);
            let others: Vec<_> = (0..6).map(|side| circle(40.0, side as f32 * TAU / 6.0)).collect();
            let found = pressed(&circle(0.0, 0.0), &others).unwrap().radius();
            assert!((found - wanted).abs() < 0.1, "{radius} gives {found}");
        }
    }
}
