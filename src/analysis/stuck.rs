//! Finds what stays in one place throughout a clip: dirt, and bubbles that cling to the glass.

use std::sync::Arc;

use rstar::RTree;
use rstar::primitives::GeomWithData;

use super::Candidate;
use crate::model::{Bubble, Outline};

/// Spread over the whole clip.
const MOST_LOOKS: usize = 40;
const LEAST_LOOKS: usize = 3;
/// Of the looks. In the others it may be hidden by what passes.
const LEAST_SHARE: f32 = 0.7;

struct Places(RTree<GeomWithData<[f32; 2], Outline>>);

impl Places {
    fn new(outlines: impl Iterator<Item = Outline>) -> Self {
        Self(RTree::bulk_load(outlines.map(|outline| GeomWithData::new([outline.x, outline.y], outline)).collect()))
    }

    fn holds(&self, outline: &Outline) -> bool {
        let mut near = self.0.locate_within_distance([outline.x, outline.y], outline.tolerance().powi(2));
        near.any(|other| other.data.difference(outline) < outline.tolerance())
    }
}

/// The frames to look at, in a clip of so many.
pub fn frames_to_search(frames: usize) -> impl Iterator<Item = usize> {
    let looks = if frames < LEAST_LOOKS { 0 } else { frames.min(MOST_LOOKS) };
    (0..looks).map(move |look| look * (frames - 1) / (looks - 1))
}

pub fn find_stuck(looks: &[Vec<Bubble>]) -> Vec<Outline> {
    let outlines = |look: &Vec<Bubble>| look.iter().map(|bubble| bubble.outline).collect::<Vec<_>>();
    let places: Vec<_> = looks.iter().map(|look| Places::new(outlines(look).into_iter())).collect();
    let needed = ((LEAST_SHARE * looks.len() as f32).ceil() as usize).max(LEAST_LOOKS);
    let mut stuck = Vec::new();
    // What is in enough of the looks is in one of these.
    for look in looks.iter().take((looks.len() + 1).saturating_sub(needed)) {
        let known = Places::new(stuck.iter().copied());
        let stays = |outline: &Outline| places.iter().filter(|look| look.holds(outline)).count() >= needed;
        stuck.extend(outlines(look).into_iter().filter(|outline| !known.holds(outline) && stays(outline)));
    }
    stuck
}

pub fn mark_stuck(candidates: &[Candidate], stuck: &[Outline]) -> Arc<[Candidate]> {
    let places = Places::new(stuck.iter().copied());
    candidates.iter().map(|one| Candidate { is_stuck: places.holds(&one.bubble.outline), ..*one }).collect()
}
