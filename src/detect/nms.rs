//! Weighted non-maximum suppression, which turns the network's proposals into candidates.
//!
//! Invariant: the output is sorted by score, then position, so the order in which threads or
//! work-items appended their proposals never changes a bubble's number.

use rstar::primitives::{GeomWithData, Rectangle};
use rstar::{AABB, RTree};

use super::proposal::{HEAD_OUTPUTS, Proposal};
use super::rim::MIN_SUPPORT;
use crate::model::{Bubble, Ellipse, Shape};

/// No candidate below this score is returned.
pub const SCORE_FLOOR: f32 = 0.15;
/// A proposal that overlaps a better one by more than this is the same bubble.
const SAME_OVERLAP: f32 = 0.4;
/// A proposal that overlaps the best by more than this also helps to place it.
const AGREEING_OVERLAP: f32 = 0.6;
/// Tiny circles overlap little even when they nearly coincide, so this many pixels also do.
const SAME_DISTANCE: f32 = 2.0;
/// A weaker ring inside a bubble, round the same centre, is its blur or the inner edge of its rim.
/// Both are shares of the bubble's radius.
const CONCENTRIC_GAP: f32 = 0.15;
const CONCENTRIC_RADIUS: f32 = 0.4;

/// A proposal that is longer than this, as a log aspect ratio, measures gaps in its own frame, in which it is round.
const LONG: f32 = 0.4;
/// A candidate is a part of a contour, such as a slug's nose, if this share of it lies inside...
const PART_SHARE: f64 = 0.8;
/// ...and it spans this share of the contour's width, or is as slender as a stretch of its rim.
const PART_WIDTH: f32 = 0.55;
/// A contour with this support is the object itself. A stray copy of it has at least this share of its area, or the reverse.
const TRACED_SUPPORT: f32 = 0.85;
const COPY_AREA: f64 = 0.3;
/// An outline that is less round than this is a slug's. Slugs fill their channels, so two share no more than this of their area.
const SLUG_ROUNDNESS: f32 = 0.3;
const SLUG_OVERLAP: f64 = 0.2;

/// Whether the proposal reaches into the frame. One from a canvas's margin can lie wholly outside it.
fn is_in_view(proposal: &Proposal, [width, height]: [usize; 2]) -> bool {
    let margin = proposal.radius / 2.0;
    (-margin..width as f32 + margin).contains(&proposal.x) && (-margin..height as f32 + margin).contains(&proposal.y)
}

pub fn sort(proposals: &mut [Proposal]) {
    let key = |proposal: &Proposal| {
        [!proposal.score.to_bits(), proposal.y.to_bits(), proposal.x.to_bits(), proposal.radius.to_bits()]
    };
    // Scores are positive, and sort as their bits do. Integers alone sort twice as fast as whole proposals.
    let mut order: Vec<u64> =
        proposals.iter().zip(0..).map(|(proposal, index)| u64::from(key(proposal)[0]) << 32 | index).collect();
    order.sort_unstable();
    let mut sorted: Vec<_> = order.into_iter().map(|entry| proposals[entry as u32 as usize]).collect();
    for ties in sorted.chunk_by_mut(|a, b| a.score == b.score) {
        ties.sort_unstable_by_key(key);
    }
    proposals.copy_from_slice(&sorted);
}

/// Returns [`Ellipse::circle_overlap`], or a lower bound where that already shows that two proposals agree, as most do.
fn overlap(gap: f32, smaller: f32, larger: f32) -> f32 {
    // Each circle holds the one of this radius, so they share at least its area.
    let shared = (smaller.min((smaller + larger - gap) / 2.0)).max(0.0).powi(2);
    let least = shared / (smaller * smaller + larger * larger - shared);
    if least > AGREEING_OVERLAP { least } else { Ellipse::circle_overlap(gap, smaller, larger) }
}

/// Takes the proposals best first, averages those that agree with the best, and drops those that overlap it.
/// They must be [sorted](sort).
pub fn weighted_nms(proposals: &[Proposal], frame_size: [usize; 2]) -> Vec<Proposal> {
    let grid = Grid::new(proposals, frame_size);
    let mut used = vec![false; proposals.len()];
    let mut merged = Vec::new();
    for (index, best) in proposals.iter().enumerate().take_while(|(_, proposal)| proposal.score >= SCORE_FLOOR) {
        if used[index] {
            continue;
        }
        used[index] = true;
        let mut agreeing = Mean::around(best);
        agreeing.add(best);
        let (reach, long) = (best.radius + 1.0, (best.log_aspect() > LONG).then(|| best.ellipse()));
        for other in grid.near(best.x, best.y, long.map_or(reach, |long| long.axes().0 / 2.0 + 1.0)) {
            let proposal = &proposals[other];
            let gap = match long {
                Some(long) => long.relative_distance(proposal.x, proposal.y) * best.radius,
                None => ((proposal.x - best.x).powi(2) + (proposal.y - best.y).powi(2)).sqrt(),
            };
            if gap > reach || used[other] {
                continue;
            }

            let (smaller, larger) = (proposal.radius.min(best.radius), proposal.radius.max(best.radius));
            let overlap = overlap(gap, smaller, larger);
            let is_concentric =
                gap < CONCENTRIC_GAP * larger && (CONCENTRIC_RADIUS * larger..larger).contains(&proposal.radius);
            used[other] = overlap > SAME_OVERLAP || is_concentric || gap.max(larger - smaller) < SAME_DISTANCE;
            if overlap > AGREEING_OVERLAP {
                agreeing.add(proposal);
            }
        }
        merged.push(agreeing.finish());
    }
    merged.retain(|proposal| is_in_view(proposal, frame_size));
    merged
}

/// A mean of proposals, weighted by the cubes of their scores. It has the best one's score.
struct Mean<'a> {
    best: &'a Proposal,
    /// Sums are of differences from the best, which keeps precision far from the origin.
    sums: [f32; HEAD_OUTPUTS],
    total: f32,
}

impl<'a> Mean<'a> {
    fn around(best: &'a Proposal) -> Self {
        Self { best, sums: [0.0; HEAD_OUTPUTS], total: 0.0 }
    }

    fn add(&mut self, proposal: &Proposal) {
        let weight = proposal.score.powi(3);
        self.total += weight;
        for ((sum, value), base) in self.sums.iter_mut().zip(terms(proposal)).zip(terms(self.best)) {
            *sum += weight * (value - base);
        }
    }

    fn finish(self) -> Proposal {
        let mean: [f32; HEAD_OUTPUTS] =
            std::array::from_fn(|term| terms(self.best)[term] + self.sums[term] / self.total);
        Proposal { score: self.best.score, ..bytemuck::cast(mean) }
    }
}

fn terms(proposal: &Proposal) -> [f32; HEAD_OUTPUTS] {
    bytemuck::cast(*proposal)
}

/// Drops the worse of two candidates whose proposals lay apart but were fitted to one rim, and the parts of a contour.
/// `bubbles` must be best first.
pub fn without_twins(bubbles: Vec<Bubble>) -> Vec<Bubble> {
    let entry = |(index, bubble): (usize, &Bubble)| {
        let [least, most] = bubble.outline.bounds();
        GeomWithData::new(Rectangle::from_corners(least, most), index)
    };
    let boxes = RTree::bulk_load(bubbles.iter().enumerate().map(entry).collect());
    let mut is_kept = vec![true; bubbles.len()];
    for (index, own) in bubbles.iter().enumerate() {
        let gives_way_to = |other: usize| {
            let Bubble { outline, score, .. } = &bubbles[other];
            let is_near = outline.distance(&own.outline) < own.outline.bounding_radius() / 2.0;
            (other < index && is_near && outline.overlap(&own.outline) > AGREEING_OVERLAP)
                || (*score >= own.score.min(0.5)
                    && (is_stray_copy(own, &bubbles[other]) || is_part_of(&own.outline, outline)))
        };
        // A stray copy of a slug can lie beside its axis.
        let reach = if own.outline.roundness() < SLUG_ROUNDNESS { own.outline.axes().1 / 2.0 } else { 0.0 };
        let [least, most] = [-reach, reach].map(|reach| own.outline.centre().map(|place| place + reach));
        let mut others = boxes.locate_in_envelope_intersecting(AABB::from_corners(least, most)).map(|other| other.data);
        is_kept[index] = !others.any(|other| other != index && is_kept[other] && gives_way_to(other));
    }
    bubbles.into_iter().zip(is_kept).filter(|&(_, is_kept)| is_kept).map(|(bubble, _)| bubble).collect()
}

/// Whether a candidate with no rim of its own is only another guess at a contour that was traced.
fn is_stray_copy(own: &Bubble, traced: &Bubble) -> bool {
    let (smaller, larger) =
        (own.outline.area().min(traced.outline.area()), own.outline.area().max(traced.outline.area()));
    let are_slugs = own.outline.roundness().max(traced.outline.roundness()) < SLUG_ROUNDNESS;
    let (most_support, least_shared) =
        if are_slugs { (TRACED_SUPPORT, SLUG_OVERLAP) } else { (MIN_SUPPORT, f64::from(AGREEING_OVERLAP)) };
    own.support < most_support
        && traced.outline.is_contour()
        && traced.support > TRACED_SUPPORT
        && smaller > COPY_AREA * larger
        && traced.outline.shared_area(&own.outline) > least_shared * smaller
}

fn is_part_of(part: &Shape, whole: &Shape) -> bool {
    whole.is_contour()
        && part.area() < f64::from(AGREEING_OVERLAP) * whole.area()
        && (part.axes().1 > PART_WIDTH * whole.axes().1 || part.roundness() < SLUG_ROUNDNESS)
        && whole.shared_area(part) > PART_SHARE * part.area()
}

/// Proposal indices by square cell. Within a row of cells they are contiguous.
struct Grid {
    columns: usize,
    rows: usize,
    starts: Vec<u32>,
    members: Vec<u32>,
}

impl Grid {
    const CELL: f32 = 24.0;

    fn new(proposals: &[Proposal], frame_size: [usize; 2]) -> Self {
        let [columns, rows] = frame_size.map(|side| side / Self::CELL as usize + 1);
        let cell = |proposal: &Proposal| Self::line(proposal.y, rows) * columns + Self::line(proposal.x, columns);
        let mut starts = vec![0; columns * rows + 1];
        for proposal in proposals {
            starts[cell(proposal)] += 1;
        }
        for index in 1..starts.len() {
            starts[index] += starts[index - 1];
        }
        let mut members = vec![0; proposals.len()];
        for (index, proposal) in proposals.iter().enumerate().rev() {
            starts[cell(proposal)] -= 1;
            members[starts[cell(proposal)] as usize] = index as u32;
        }
        Self { columns, rows, starts, members }
    }

    fn line(position: f32, lines: usize) -> usize {
        (((position * Self::CELL.recip()) as i32).max(0) as usize).min(lines - 1)
    }

    fn near(&self, x: f32, y: f32, reach: f32) -> impl Iterator<Item = usize> {
        let [left, right] = [x - reach, x + reach].map(|x| Self::line(x, self.columns));
        let [top, bottom] = [y - reach, y + reach].map(|y| Self::line(y, self.rows));
        (top..=bottom).flat_map(move |row| {
            let starts = &self.starts[row * self.columns..];
            self.members[starts[left] as usize..starts[right + 1] as usize].iter().map(|&index| index as usize)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn proposal(x: f32, y: f32, radius: f32, score: f32) -> Proposal {
        Proposal { score, ..Proposal::certain(x, y, radius) }
    }

    fn merged_of(proposals: &mut [Proposal], frame_size: [usize; 2]) -> Vec<Proposal> {
        sort(proposals);
        weighted_nms(proposals, frame_size)
    }

    #[test]
    fn slugs_side_by_side_stay_two_and_one_seen_twice_along_its_length_is_one() {
        let slug = |x, y, score| Proposal { stretch: [2.0, 0.0], ..proposal(x, y, 27.0, score) };
        let mut proposals = [slug(100.0, 50.0, 0.9), slug(100.0, 71.0, 0.8), slug(135.0, 50.0, 0.7)];
        assert_eq!(merged_of(&mut proposals, [300, 100]), proposals[..2]);
    }

    #[test]
    fn a_slugs_nose_gives_way_to_it_and_a_small_bubble_before_it_does_not() {
        let slug = Shape::from_path(&[[10.0, 10.0], [150.0, 10.0], [150.0, 40.0], [10.0, 40.0]]).unwrap();
        let bubble = |outline, score| Bubble { outline, score, ..Bubble::default() };
        let all = [
            bubble(Shape::circle(25.0, 25.0, 15.0), 0.9),
            bubble(Shape::circle(90.0, 25.0, 4.0), 0.8),
            bubble(slug, 0.7),
        ];
        assert_eq!(without_twins(all.to_vec()), all[1..]);
    }

    #[test]
    fn agreeing_proposals_are_averaged_and_a_nested_bubble_survives() {
        let mut proposals =
            [proposal(50.0, 50.0, 20.0, 1.0), proposal(50.9, 50.0, 20.0, 0.5), proposal(52.0, 50.0, 5.0, 0.7)];
        let merged = merged_of(&mut proposals, [100, 100]);
        assert_eq!(merged, [proposal(50.1, 50.0, 20.0, 1.0), proposal(52.0, 50.0, 5.0, 0.7)]);
    }

    #[test]
    fn two_rings_round_one_centre_are_one_bubble() {
        let mut proposals = [proposal(50.0, 50.0, 15.6, 0.28), proposal(51.5, 50.5, 8.5, 0.23)];
        assert_eq!(merged_of(&mut proposals, [100, 100]), [proposal(50.0, 50.0, 15.6, 0.28)]);
    }

    #[test]
    fn two_fits_of_one_rim_are_one_bubble_and_a_neighbour_is_another() {
        let bubble = |y, radius| Bubble { outline: Ellipse::circle(23.9, y, radius).into(), ..Bubble::default() };
        let fitted = vec![bubble(23.9, 5.0), bubble(24.1, 4.7), bubble(28.0, 5.0)];
        assert_eq!(without_twins(fitted.clone()), [fitted[0].clone(), fitted[2].clone()]);
    }

    #[test]
    fn circles_a_radius_apart_overlap_by_a_quarter() {
        assert!((Ellipse::circle_overlap(3.0, 3.0, 3.0) - 0.243).abs() < 1e-3);
        assert_eq!(Ellipse::circle_overlap(0.0, 3.0, 3.0), 1.0);
        assert_eq!(Ellipse::circle_overlap(7.0, 3.0, 3.0), 0.0);
    }

    #[test]
    fn the_order_of_proposals_changes_nothing() {
        let mut random = fastrand::Rng::with_seed(2);
        let mut proposals: Vec<_> = (0..2000)
            .map(|_| {
                let score = f32::from(random.u8(2..10)) / 10.0;
                proposal(random.f32() * 300.0, random.f32() * 200.0, 2.0 + random.f32() * 20.0, score)
            })
            .collect();
        let merged = merged_of(&mut proposals, [300, 200]);
        assert!((50..1900).contains(&merged.len()));
        random.shuffle(&mut proposals);
        assert_eq!(merged_of(&mut proposals, [300, 200]), merged);
    }
}
