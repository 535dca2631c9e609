//! Knows a plain back-lit bubble by its middle: it is a lens, and shows a bright one inside a dark ring.

use crate::model::{Bubble, Kind};

/// A back-lit object's darkest ring is darker than this share of the ground.
const DARK: f32 = 0.7;
/// A dark ring with a bright middle is a bubble if it has this support and contrast, and then has at least this score.
const PLAIN_SUPPORT: f32 = 0.95;
const PLAIN_CONTRAST: f32 = 0.45;
const PLAIN_MIDDLE: f32 = 0.2;
const PLAIN_SCORE: f32 = 0.6;

/// Raises the scores of plain bubbles, of which the network can be unsure where a few lie in a row, as the digits of a caption do.
pub fn vouch_for_plain_bubbles(bubbles: &mut [Bubble]) {
    for bubble in bubbles {
        let is_bold_ring = bubble.support >= PLAIN_SUPPORT && bubble.contrast >= PLAIN_CONTRAST;
        if bubble.kind == Kind::Bubble && is_bold_ring && middle(bubble).is_some_and(|middle| middle > PLAIN_MIDDLE) {
            bubble.score = bubble.score.max(PLAIN_SCORE);
        }
    }
}

/// Returns how bright a dark object's middle is, from 0 at its darkest ring to 1 at the ground.
fn middle(bubble: &Bubble) -> Option<f32> {
    let darkest = bubble.profile[..7].iter().copied().fold(f32::MAX, f32::min);
    (darkest < DARK * bubble.ground()).then(|| (bubble.profile[0] - darkest) / (bubble.ground() - darkest))
}
