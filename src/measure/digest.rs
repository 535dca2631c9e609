//! What verdicts and statistics need of a frame's candidates, packed and sorted by size.
//! A drag of a threshold then reads a third of the memory, and sorts nothing.

use super::select::Facts;
use super::{Candidate, DepthOfField, Particle};
use crate::model::{Limits, Quantity};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Entry {
    /// The candidate's index.
    pub index: u32,
    pub facts: Facts,
    pub centre: [f32; 2],
    pub is_too_blurred: bool,
    pub place_in_layer: Option<f32>,
    area: f64,
    /// The other terms of its [`Particle`], in their order there.
    terms: [f32; 5],
}

impl Entry {
    pub fn particle(&self) -> Particle {
        let [diameter, surface, edge_weight, depth_weight, weight_error] = self.terms.map(f64::from);
        Particle { diameter, surface, area: self.area, edge_weight, depth_weight, weight_error }
    }
}

#[derive(Debug, PartialEq)]
pub(super) struct Digest {
    /// Smallest first, by the diameter of the sphere of equal volume, and then by weight.
    pub entries: Vec<Entry>,
    limits: Limits,
}

impl Digest {
    pub fn new(candidates: &[Candidate], limits: &Limits, depth_of_field: &DepthOfField) -> Self {
        let particles: Vec<_> = candidates.iter().map(|candidate| candidate.particle(limits, depth_of_field)).collect();
        // Positive floats sort as their bits do.
        let key = |(particle, index): (&Particle, u32)| {
            ((particle.diameter as f32).to_bits(), (particle.weight() as f32).to_bits(), index)
        };
        let mut order: Vec<_> = particles.iter().zip(0..).map(key).collect();
        order.sort_unstable();
        let entry = |(_, _, index)| {
            let candidate = &candidates[index as usize];
            let Particle { diameter, surface, area, edge_weight, depth_weight, weight_error } =
                particles[index as usize];
            Entry {
                index,
                facts: Facts::of(candidate),
                centre: candidate.bubble.outline.centre(),
                is_too_blurred: depth_of_field.is_too_blurred(&candidate.bubble),
                place_in_layer: depth_of_field.place_in_layer(&candidate.bubble, limits),
                area,
                terms: [diameter, surface, edge_weight, depth_weight, weight_error].map(|term| term as f32),
            }
        };
        Self { entries: order.into_iter().map(entry).collect(), limits: *limits }
    }

    /// Whether it holds for other limits too. Those of sharpness and contrast change the weights in a deep cell.
    pub fn holds_for(&self, limits: &Limits, depth_of_field: &DepthOfField) -> bool {
        let is_same = |quantity: Quantity| limits[quantity as usize] == self.limits[quantity as usize];
        depth_of_field.is_all_in_focus() || (is_same(Quantity::Sharpness) && is_same(Quantity::Contrast))
    }
}
