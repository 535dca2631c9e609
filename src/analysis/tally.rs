//! Adds up pictures and frames, one at a time, to all that a summary needs.

use super::heaps::Heaps;
use super::{Area, Selection, Verdict};
use crate::model::Quantity;

/// How far the score threshold is moved each way, to show how much it matters.
const SCORE_STEP: f64 = 0.1;
/// The detector's floor is 4 px, so a crowd just above it hints at more below.
pub(super) const NEAR_FLOOR_PX: f32 = 5.0;

/// One picture, or one frame of a clip.
#[derive(Clone, Copy)]
pub struct Part<'a> {
    pub selection: &'a Selection,
    pub area: &'a Area,
    pub um_per_px: Option<f64>,
    /// For a frame: how far into the analysed range it lies, from 0 to below 1.
    pub progress: Option<f32>,
}

/// Running sums over counted bubbles. Lengths are in µm with a scale, and else in pixels.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Sums {
    pub count: usize,
    /// Of the weight times the diameter squared, and cubed.
    pub surface: f64,
    pub volume: f64,
}

impl Sums {
    pub(super) fn of_one(diameter: f64, weight: f32) -> Self {
        let surface = f64::from(weight) * diameter * diameter;
        Self { count: 1, surface, volume: surface * diameter }
    }

    pub fn of(part: Part) -> Self {
        let mut sums = Self::default();
        for (_, one) in part.selection.counted() {
            sums += Self::of_one(f64::from(one.value(Quantity::Diameter)) * part.um_per_px.unwrap_or(1.0), one.weight);
        }
        sums
    }

    pub fn d32(self) -> Option<f64> {
        (self.surface > 0.0).then(|| self.volume / self.surface)
    }
}

impl std::ops::AddAssign for Sums {
    fn add_assign(&mut self, other: Self) {
        self.count += other.count;
        self.surface += other.surface;
        self.volume += other.volume;
    }
}

#[derive(Clone, Debug, Default)]
pub struct Tally {
    /// Each counted bubble's diameter and weight.
    pub(super) sizes: Vec<[f32; 2]>,
    pub(super) frames: usize,
    pub(super) cut: usize,
    pub(super) near_floor: usize,
    pub(super) square_pixels: f64,
    pub(super) area: f64,
    /// Each once.
    pub(super) scales: Vec<Option<f64>>,
    /// At each of [`other_scores`].
    pub(super) at_other_scores: [Sums; 2],
    pub(super) heaps: Heaps,
    pub(super) has_clip: bool,
}

/// A step lower and a step higher. They are rounded, so that they are the very thresholds that a user would type.
pub(super) fn other_scores(min_score: f64) -> [f64; 2] {
    [-SCORE_STEP, SCORE_STEP].map(|step| ((min_score + step).clamp(0.0, 1.0) * 1e9).round() / 1e9)
}

impl Tally {
    pub fn of(part: Part, min_score: f64) -> Self {
        let (unit_per_px, square_pixels) = (part.um_per_px.unwrap_or(1.0), part.area.square_pixels());
        let mut tally = Self {
            frames: 1,
            cut: part.selection.cut(),
            square_pixels,
            area: square_pixels * unit_per_px.powi(2),
            scales: vec![part.um_per_px],
            heaps: Heaps::for_frame(part.progress),
            has_clip: part.progress.is_some(),
            ..Self::default()
        };
        let [lower, higher] = other_scores(min_score).map(|score| score as f32);
        let mut looser = *part.selection.limits();
        looser[Quantity::Score as usize][0] = lower;
        for (one, verdict) in part.selection.iter().filter(|(one, _)| Verdict::of(one, &looser) == Verdict::Counted) {
            let diameter = f64::from(one.value(Quantity::Diameter)) * unit_per_px;
            let own = Sums::of_one(diameter, one.weight);
            tally.at_other_scores[0] += own;
            if one.correction.is_some() || one.value(Quantity::Score) >= higher {
                tally.at_other_scores[1] += own;
            }
            if verdict == Verdict::Counted {
                tally.heaps.add(own, part.area.shares(&one.bubble.outline), part.progress, tally.sizes.len());
                tally.sizes.push([diameter as f32, one.weight]);
                tally.near_floor += usize::from(one.value(Quantity::Diameter) < NEAR_FLOOR_PX);
            }
        }
        tally
    }

    pub fn add(&mut self, other: &Self) {
        self.sizes.extend(&other.sizes);
        self.frames += other.frames;
        self.cut += other.cut;
        self.near_floor += other.near_floor;
        self.square_pixels += other.square_pixels;
        self.area += other.area;
        for scale in &other.scales {
            self.scales.extend((!self.scales.contains(scale)).then_some(scale));
        }
        self.at_other_scores.iter_mut().zip(other.at_other_scores).for_each(|(own, other)| *own += other);
        self.heaps.join(&other.heaps);
        self.has_clip |= other.has_clip;
    }

    /// Whether some of it has a scale and some has none.
    pub fn is_mixed(&self) -> bool {
        self.scales.contains(&None) && self.scales.len() > 1
    }
}
