//! Links the pieces of fibres that the network proposes into whole fibres.

use rstar::RTree;
use rstar::primitives::GeomWithData;

use super::nms::SCORE_FLOOR;
use super::proposal::Proposal;
use crate::model::polygon::{self, Point};
use crate::model::{Bubble, Kind, Shape};

/// Pieces nearer than this many pixels are one, unless they cross.
const SAME_DISTANCE: f32 = 4.5;
/// The longest gap that is bridged, in pixels. The network proposes a piece about every 8.
const MAX_GAP: f32 = 24.0;
/// The next piece may lie so far to the side: pixels, plus a share of the gap.
const MAX_ASIDE: f32 = 2.5;
const MAX_ASIDE_SHARE: f32 = 0.25;
/// The cosine of the largest bend from one piece to the next.
const MIN_ALIGNMENT: f32 = 0.75;
const MIN_PIECES: usize = 3;
/// A fibre is at least this many times as long as it is wide.
const MIN_ASPECT: f32 = 4.0;
/// An end piece has at least this share of the mean score.
const END_SCORE_SHARE: f32 = 0.7;
/// A fibre's end lies about this many pixels beyond its last piece.
const END_LENGTH: f32 = 2.0;
/// A line whose ends both lie within this many pixels of the frame's edge is a wall or a scratch.
const EDGE_REACH: f32 = 12.0;

/// A candidate on a fibre is a stretch of it if it is less round than this, and at most so many times as wide.
const MAX_STRETCH_ROUNDNESS: f32 = 0.5;
const MAX_STRETCH_WIDTH: f32 = 1.6;
/// A more doubtful fibre takes no candidate in.
const MIN_WHOLE_SCORE: f32 = 0.5;

type Places = RTree<GeomWithData<Point, usize>>;

/// Returns the fibres that the pieces form. `pieces` must be best first.
pub fn link(pieces: &[Proposal], frame_size: [usize; 2]) -> Vec<Bubble> {
    let pieces = thinned(pieces);
    let entry = |(index, piece): (usize, &Proposal)| GeomWithData::new(place(piece), index);
    let places = Places::bulk_load(pieces.iter().enumerate().map(entry).collect());
    let (mut is_used, mut fibres) = (vec![false; pieces.len()], Vec::new());
    for first in 0..pieces.len() {
        if std::mem::replace(&mut is_used[first], true) {
            continue;
        }
        let mut chain = follow(&pieces, &places, &mut is_used, first, -1.0);
        chain.reverse();
        chain.push(pieces[first]);
        chain.extend(follow(&pieces, &places, &mut is_used, first, 1.0));
        fibres.extend(fibre(trimmed(&chain), frame_size));
    }
    fibres
}

/// Drops each candidate that is only a stretch of a fibre. Where dirt crosses a fibre, a stretch can pass for a bubble.
pub fn drop_stretches(candidates: &mut Vec<Bubble>) {
    let sure = candidates.iter().filter(|one| one.kind == Kind::Fibre && one.score >= MIN_WHOLE_SCORE);
    let fibres: Vec<_> = sure.map(|fibre| fibre.outline.clone()).collect();
    candidates.retain(|one| one.kind == Kind::Fibre || !fibres.iter().any(|fibre| is_stretch_of(&one.outline, fibre)));
}

fn is_stretch_of(candidate: &Shape, fibre: &Shape) -> bool {
    let width = || 2.0 * fibre.area() as f32 / polygon::perimeter(&fibre.corners());
    candidate.roundness() < MAX_STRETCH_ROUNDNESS
        && fibre.contains(candidate.centre())
        && candidate.axes().1 < MAX_STRETCH_WIDTH * width()
}

fn place(piece: &Proposal) -> Point {
    [piece.x, piece.y]
}

/// Returns the unit vector along a piece, one way or the other.
fn heading(piece: &Proposal) -> [f32; 2] {
    let (sin, cos) = (piece.stretch[1].atan2(piece.stretch[0]) / 2.0).sin_cos();
    [cos, sin]
}

fn dot(a: [f32; 2], b: [f32; 2]) -> f32 {
    a[0] * b[0] + a[1] * b[1]
}

/// Keeps the best of the pieces that lie in one place.
fn thinned(pieces: &[Proposal]) -> Vec<Proposal> {
    let (mut places, mut kept) = (Places::new(), Vec::<Proposal>::new());
    for piece in pieces.iter().filter(|piece| piece.score >= SCORE_FLOOR) {
        let reach = SAME_DISTANCE.max(piece.radius);
        let is_same = |other: usize| dot(heading(piece), heading(&kept[other])).abs() > MIN_ALIGNMENT;
        if !places.locate_within_distance(place(piece), reach * reach).any(|other| is_same(other.data)) {
            places.insert(GeomWithData::new(place(piece), kept.len()));
            kept.push(*piece);
        }
    }
    kept
}

/// Returns the unused pieces that follow `first` along its heading, or with a `sign` of -1 against it.
fn follow(pieces: &[Proposal], places: &Places, is_used: &mut [bool], first: usize, sign: f32) -> Vec<Proposal> {
    let mut last = pieces[first];
    let (mut ahead, mut chain) = (heading(&last).map(|term| sign * term), Vec::new());
    loop {
        let cost = |index: usize| {
            let step = [pieces[index].x - last.x, pieces[index].y - last.y];
            let (along, aside) = (dot(step, ahead), dot(step, [-ahead[1], ahead[0]]).abs());
            let goes_on = dot(heading(&pieces[index]), ahead).abs() > MIN_ALIGNMENT
                && along > aside
                && aside < MAX_ASIDE + MAX_ASIDE_SHARE * along;
            (goes_on && !is_used[index]).then_some((along + 2.0 * aside, index))
        };
        let near = places.locate_within_distance(place(&last), MAX_GAP * MAX_GAP);
        let Some((_, next)) = near.filter_map(|other| cost(other.data)).min_by(|a, b| a.0.total_cmp(&b.0)) else {
            return chain;
        };
        is_used[next] = true;
        last = pieces[next];
        ahead = heading(&last).map(|term| term * dot(heading(&last), ahead).signum());
        chain.push(last);
    }
}

/// Returns the chain without the doubtful pieces that the network proposes beyond a fibre's ends.
fn trimmed(chain: &[Proposal]) -> &[Proposal] {
    let least = END_SCORE_SHARE * chain.iter().map(|piece| piece.score).sum::<f32>() / chain.len() as f32;
    let is_sure = |piece: &Proposal| piece.score >= least;
    match (chain.iter().position(is_sure), chain.iter().rposition(is_sure)) {
        (Some(first), Some(last)) => &chain[first..=last],
        _ => &[],
    }
}

/// Draws a ribbon along the chain, or returns `None` if that is no fibre.
fn fibre(chain: &[Proposal], frame_size: [usize; 2]) -> Option<Bubble> {
    let mean = |value: fn(&Proposal) -> f32| chain.iter().map(value).sum::<f32>() / chain.len() as f32;
    let (half_width, line): (_, Vec<_>) = (mean(|piece| piece.radius), chain.iter().map(place).collect());
    let length: f32 = line.array_windows().map(|&[a, b]| polygon::distance(a, b)).sum();
    let is_at_edge =
        |end: &Point| (0..2).any(|axis| end[axis] < EDGE_REACH || end[axis] > frame_size[axis] as f32 - EDGE_REACH);
    if chain.len() < MIN_PIECES
        || length + 2.0 * END_LENGTH < 2.0 * MIN_ASPECT * half_width
        || (is_at_edge(line.first()?) && is_at_edge(line.last()?))
    {
        return None;
    }
    let (mut left, mut right) = (Vec::new(), Vec::new());
    for (index, &[x, y]) in line.iter().enumerate() {
        let (before, after) = (line[index.saturating_sub(1)], line[(index + 1).min(line.len() - 1)]);
        let [across, down] = [0, 1].map(|axis| (after[axis] - before[axis]) / polygon::distance(before, after));
        let beyond = END_LENGTH * (f32::from(index + 1 == line.len()) - f32::from(index == 0));
        let [x, y] = [x + beyond * across, y + beyond * down];
        left.push([x + half_width * down, y - half_width * across]);
        right.push([x - half_width * down, y + half_width * across]);
    }
    left.extend(right.into_iter().rev());
    Some(Bubble {
        outline: Shape::from_path(&left)?,
        kind: Kind::Fibre,
        score: mean(|piece| piece.score),
        blur: mean(|piece| piece.blur),
        ..Bubble::default()
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn pieces([x, y]: Point, degrees: f32, count: u8) -> impl Iterator<Item = Proposal> {
        let (angle, twice) = (degrees.to_radians(), 2.0 * degrees.to_radians());
        (0..count).map(move |piece| Proposal {
            stretch: [twice.cos(), twice.sin()],
            ..Proposal::certain(x + 8.0 * f32::from(piece) * angle.cos(), y + 8.0 * f32::from(piece) * angle.sin(), 1.5)
        })
    }

    #[test]
    fn two_fibres_that_cross_stay_two_and_a_wall_is_none() {
        let all: Vec<_> = pieces([50.0, 100.0], 0.0, 13)
            .chain(pieces([90.0, 60.0], 80.0, 10))
            .chain(pieces([4.0, 180.0], 0.0, 25))
            .chain(pieces([30.0, 30.0], 45.0, 2))
            .collect();
        let areas: Vec<_> = link(&all, [200, 200]).iter().map(|fibre| fibre.outline.area().round()).collect();
        assert_eq!(areas, [300.0, 228.0]);
    }

    #[test]
    fn a_sliver_along_a_fibre_is_part_of_it_and_a_bubble_that_clings_to_it_is_not() {
        let fibres = link(&pieces([50.0, 100.0], 0.0, 13).collect::<Vec<_>>(), [200, 200]);
        let sliver = |y: f32| Shape::from_path(&[[80.0, y - 1.5], [95.0, y - 1.5], [95.0, y + 1.5], [80.0, y + 1.5]]);
        assert!(is_stretch_of(&sliver(100.0).unwrap(), &fibres[0].outline));
        assert!(!is_stretch_of(&sliver(106.0).unwrap(), &fibres[0].outline));
        assert!(!is_stretch_of(&Shape::circle(90.0, 100.0, 2.0), &fibres[0].outline));
    }
}
