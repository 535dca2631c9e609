//! The limits that decide which candidates count as bubbles.

use serde::{Deserialize, Serialize};

use super::Bubble;

/// A value of a bubble that a threshold can cut.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Quantity {
    Score,
    Diameter,
    Sharpness,
    Contrast,
    Roundness,
}

impl Quantity {
    /// In the order in which the thresholds are shown and applied.
    pub const ALL: [Self; 5] = [Self::Score, Self::Diameter, Self::Sharpness, Self::Contrast, Self::Roundness];

    pub fn name(self) -> &'static str {
        match self {
            Self::Score => "Score",
            Self::Diameter => "Diameter",
            Self::Sharpness => "Sharpness",
            Self::Contrast => "Contrast",
            Self::Roundness => "Roundness",
        }
    }

    /// Diameters are in pixels; the others run from 0 to 1.
    pub fn of(self, bubble: &Bubble) -> f32 {
        match self {
            Self::Score => bubble.score,
            Self::Diameter => bubble.outline.diameter(),
            Self::Sharpness => bubble.sharpness,
            Self::Contrast => bubble.contrast,
            Self::Roundness => bubble.outline.roundness(),
        }
    }
}

/// A value equal to its limit passes.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Thresholds {
    pub min_score: f32,
    pub min_diameter_px: Option<f32>,
    pub max_diameter_px: Option<f32>,
    pub min_sharpness: f32,
    pub min_contrast: f32,
    pub min_roundness: f32,
}

impl Default for Thresholds {
    fn default() -> Self {
        Self {
            min_score: 0.5,
            min_diameter_px: None,
            max_diameter_px: None,
            min_sharpness: 0.0,
            min_contrast: 0.0,
            min_roundness: 0.0,
        }
    }
}

impl Thresholds {
    /// The lowest and highest value that pass.
    pub fn range(&self, quantity: Quantity) -> [f32; 2] {
        let lowest = match quantity {
            Quantity::Score => self.min_score,
            Quantity::Diameter => self.min_diameter_px.unwrap_or(0.0),
            Quantity::Sharpness => self.min_sharpness,
            Quantity::Contrast => self.min_contrast,
            Quantity::Roundness => self.min_roundness,
        };
        let highest = self.max_diameter_px.filter(|_| quantity == Quantity::Diameter);
        [lowest, highest.unwrap_or(f32::INFINITY)]
    }

    /// The inverse of [`Self::range`]. Only the diameter keeps an upper limit.
    pub fn set_range(&mut self, quantity: Quantity, [lowest, highest]: [f32; 2]) {
        match quantity {
            Quantity::Score => self.min_score = lowest,
            Quantity::Diameter => {
                self.min_diameter_px = (lowest > 0.0).then_some(lowest);
                self.max_diameter_px = highest.is_finite().then_some(highest);
            }
            Quantity::Sharpness => self.min_sharpness = lowest,
            Quantity::Contrast => self.min_contrast = lowest,
            Quantity::Roundness => self.min_roundness = lowest,
        }
    }
}
