//! Doubts what is seen through a large bubble.
//!
//! A back-lit bubble is a lens: its bright middle shows the wall's texture and its neighbours,
//! shrunk. These look like bubbles, and the network sees too little round them to know better.

use super::merge::SCORE_FLOOR;
use crate::model::Bubble;

/// Smaller ones the network sees whole, and judges itself.
const LEAST_LENS_RADIUS: f32 = 40.0;
const LEAST_LENS_SCORE: f32 = 0.5;
/// A lens's rim is darker than this share of its surroundings. A round window is the other way round.
const DARK_RIM: f32 = 0.5;
const LARGEST_IMAGE: f32 = 0.25;
const FARTHEST_IMAGE: f32 = 0.85;
/// Takes any score below the default threshold, and leaves the user the choice.
const DOUBT: f32 = 0.45;

/// Takes and returns candidates with the best score first.
pub fn doubt_lens_images(mut bubbles: Vec<Bubble>) -> Vec<Bubble> {
    let lenses: Vec<_> = bubbles.iter().filter(|bubble| is_lens(bubble)).map(|lens| lens.outline).collect();
    let mut has_doubted = false;
    for bubble in &mut bubbles {
        let (x, y, radius) = (bubble.outline.x, bubble.outline.y, bubble.outline.radius());
        let near = lenses.iter().filter(|lens| (lens.x - x).abs() < lens.xx + lens.xy.abs());
        if near
            .filter(|lens| radius < LARGEST_IMAGE * lens.radius())
            .any(|lens| lens.relative_distance(x, y) < FARTHEST_IMAGE)
        {
            (bubble.score, has_doubted) = (DOUBT * bubble.score, true);
        }
    }
    if has_doubted {
        bubbles.retain(|bubble| bubble.score >= SCORE_FLOOR);
        bubbles.sort_by(|a, b| b.score.total_cmp(&a.score));
    }
    bubbles
}

fn is_lens(bubble: &Bubble) -> bool {
    // Rings 5 and 6 lie at 0.69 and 0.81 of the radius, and ring 9 just outside.
    let has_dark_rim = bubble.profile[5].max(bubble.profile[6]) < DARK_RIM * bubble.profile[9];
    bubble.score >= LEAST_LENS_SCORE && bubble.outline.radius() >= LEAST_LENS_RADIUS && has_dark_rim
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::Outline;

    #[test]
    fn a_speck_is_doubted_inside_a_dark_bubble_but_not_beside_it_or_inside_a_round_window() {
        let speck = |x| Bubble { outline: Outline::circle(x, 200.0, 5.0), score: 0.8, ..Bubble::default() };
        let scores = |rim: f32, outside: f32| {
            let profile = std::array::from_fn(|ring| if ring < 8 { rim } else { outside });
            let large =
                Bubble { outline: Outline::circle(200.0, 200.0, 100.0), score: 0.9, profile, ..Bubble::default() };
            doubt_lens_images(vec![large, speck(210.0), speck(310.0)])
                .iter()
                .map(|one| (one.outline.x, one.score >= 0.5))
                .collect::<Vec<_>>()
        };
        assert_eq!(scores(0.1, 0.8), [(200.0, true), (310.0, true), (210.0, false)]);
        assert_eq!(scores(0.8, 0.1), [(200.0, true), (210.0, true), (310.0, true)]);
    }
}
