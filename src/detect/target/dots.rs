//! Finds the dots of a square grid, and gives each its column and row.

use std::collections::{HashSet, VecDeque};

use nalgebra::Vector2;
use rstar::RTree;
use rstar::primitives::GeomWithData;

use super::Marks;

const MIN_DOTS: usize = 16;
const MIN_PIXELS: usize = 5;
/// A dot's area lies within this factor of the typical dot's, and its moments within this factor of each other.
const AREA_FACTOR: f64 = 1.7;
const MOMENT_FACTOR: f64 = 2.0;
/// A neighbour lies within this share of the pitch of where it is expected.
const TOLERANCE: f64 = 0.2;
/// The grid is grown from each of so many dots, in case dirt lies beside the first.
const SEEDS: usize = 5;

type Vector = Vector2<f64>;
type Places = RTree<GeomWithData<[f64; 2], usize>>;

/// A dot's centre in pixels, and its column and row.
#[derive(Clone, Copy)]
pub struct Dot {
    pub centre: [f64; 2],
    pub place: [f64; 2],
}

pub fn find(marks: &Marks) -> Option<Vec<Dot>> {
    let mut blobs = round_blobs(marks);
    // Specks are many, so the typical dot is the one at the middle of the area.
    blobs.sort_by(|a, b| a.1.total_cmp(&b.1));
    let mut rest = blobs.iter().map(|(_, area)| area).sum::<f64>() / 2.0;
    let mut typical = 0.0;
    for (_, area) in &blobs {
        if rest > 0.0 {
            typical = *area;
        }
        rest -= area;
    }
    blobs.retain(|(_, area)| (typical / AREA_FACTOR..typical * AREA_FACTOR).contains(area));

    let places: Places = RTree::bulk_load(
        blobs.iter().enumerate().map(|(index, (centre, _))| GeomWithData::new(*centre, index)).collect(),
    );
    let middle = blobs.iter().map(|(centre, _)| Vector::from(*centre)).sum::<Vector>() / blobs.len().max(1) as f64;
    let grids = places.nearest_neighbor_iter(middle.into()).take(SEEDS).filter_map(|seed| grow(&places, seed));
    grids.max_by_key(Vec::len).filter(|grid| grid.len() >= MIN_DOTS.max(blobs.len() * 2 / 3))
}

/// Returns the centre and the area of each round mark that the frame does not cut.
fn round_blobs(Marks { width, height, depths, threshold }: &Marks) -> Vec<([f64; 2], f64)> {
    let mut is_open: Vec<_> = depths.iter().map(|depth| depth > threshold).collect();
    let (mut blobs, mut waiting) = (Vec::new(), Vec::new());
    for start in 0..depths.len() {
        if !std::mem::take(&mut is_open[start]) {
            continue;
        }
        waiting.push(start);
        let (mut sums, mut pixels, mut is_cut) = ([0.0; 6], 0, false);
        while let Some(pixel) = waiting.pop() {
            let (column, row) = (pixel % width, pixel / width);
            if column == 0 || row == 0 || column + 1 == *width || row + 1 == *height {
                is_cut = true;
                continue;
            }
            // The weight falls to 0 at the mark's edge, so the centre does not stick to the pixels. Its cap evens out the light.
            let weight = f64::from((depths[pixel] - threshold).min(0.6 * threshold));
            let (x, y) = (column as f64 + 0.5, row as f64 + 0.5);
            for (sum, term) in sums.iter_mut().zip([1.0, x, y, x * x, y * y, x * y]) {
                *sum += weight * term;
            }
            pixels += 1;
            for next in [pixel - 1, pixel + 1, pixel - width, pixel + width] {
                if std::mem::take(&mut is_open[next]) {
                    waiting.push(next);
                }
            }
        }
        let [_, x, y, xx, yy, xy] = sums.map(|sum| sum / sums[0]);
        let (across, down, skew) = (xx - x * x, yy - y * y, xy - x * y);
        let spread = (across - down).hypot(2.0 * skew);
        if !is_cut && pixels >= MIN_PIXELS && across + down + spread < MOMENT_FACTOR * (across + down - spread) {
            blobs.push(([x, y], pixels as f64));
        }
    }
    blobs
}

/// Walks from dot to dot. Each step is expected to be like the one before, which follows any distortion.
fn grow(places: &Places, seed: &GeomWithData<[f64; 2], usize>) -> Option<Vec<Dot>> {
    let start = Vector::from(*seed.geom());
    let near: Vec<_> = places
        .nearest_neighbor_iter(*seed.geom())
        .skip(1)
        .take(4)
        .map(|dot| Vector::from(*dot.geom()) - start)
        .collect();
    let first = *near.first()?;
    let is_square =
        |other: &&Vector| first.perp(other) > 0.98 * first.norm() * other.norm() && other.norm() < 1.35 * first.norm();
    let second = *near.iter().find(is_square)?;

    let (mut taken, mut filled) = (HashSet::from([seed.data]), HashSet::from([[0, 0]]));
    let (mut dots, mut waiting) = (Vec::new(), VecDeque::from([(start, [0_i32; 2], [first, second])]));
    while let Some((centre, place, steps)) = waiting.pop_front() {
        dots.push(Dot { centre: centre.into(), place: place.map(f64::from) });
        for (axis, sign) in [(0, 1), (0, -1), (1, 1), (1, -1)] {
            let expected = centre + steps[axis] * f64::from(sign);
            let next = places.nearest_neighbor(expected.into())?;
            let found = Vector::from(*next.geom());
            let (mut next_place, mut next_steps) = (place, steps);
            next_place[axis] += sign;
            next_steps[axis] = (found - centre) * f64::from(sign);
            if (found - expected).norm() < TOLERANCE * steps[axis].norm()
                && !taken.contains(&next.data)
                && filled.insert(next_place)
            {
                taken.insert(next.data);
                waiting.push_back((found, next_place, next_steps));
            }
        }
    }
    Some(dots)
}
