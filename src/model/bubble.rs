//! What the detector knows about one candidate.

use super::Outline;

/// Rings in a radial profile. They are an eighth of the radius apart, so four lie outside.
pub const PROFILE_LEN: usize = 12;

/// A candidate bubble. Whether it counts is for the thresholds to say.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Bubble {
    /// The outer edge.
    pub outline: Outline,
    /// The network's confidence, from 0 to 1.
    pub score: f32,
    /// From 0 to 1; it falls as the edge widens.
    pub sharpness: f32,
    /// The rim's step over the local level, from 0 to 1.
    pub contrast: f32,
    /// The share of the outline on which an edge was found.
    pub support: f32,
    /// Mean brightness from 0 to 1, in rings from the centre outwards.
    pub profile: [f32; PROFILE_LEN],
}
