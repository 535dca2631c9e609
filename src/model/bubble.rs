//! What the detector knows about one candidate.

use super::Shape;

/// The number of rings in a radial profile. They are an eighth of the radius apart, so four lie outside.
pub const PROFILE_LEN: usize = 12;
/// The blur, in pixels, at which sharpness is one half.
const HALF_SHARP_BLUR: f32 = 2.0;
/// Above this radius, that blur grows with the radius's root: even in focus, a large bubble's edge is wider.
const PLAIN_RADIUS: f32 = 8.0;

/// A candidate. Whether it counts is for its kind and the thresholds to say.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Bubble {
    /// The outer edge, as it would look in focus.
    pub outline: Shape,
    pub kind: Kind,
    /// The detector's confidence, from 0 to 1.
    pub score: f32,
    /// The standard deviation of the edge's blur, in pixels.
    pub blur: f32,
    /// The rim's step over the local level, from 0 to 1.
    pub contrast: f32,
    /// How well the fit agrees with the picture, from 0 to 1.
    pub support: f32,
    /// Mean brightness from 0 to 1, in rings from the centre outwards.
    pub profile: [f32; PROFILE_LEN],
    pub sizing: Sizing,
    /// Whether the blank photo shows it, so that it is no part of the sample.
    pub is_in_blank: bool,
    pub artefact: Option<Artefact>,
}

/// What a candidate is. Only bubbles hold gas.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Kind {
    #[default]
    Bubble,
    Solid,
    Fibre,
}

impl Kind {
    pub const ALL: [Self; 3] = [Self::Bubble, Self::Solid, Self::Fibre];

    pub fn name(self) -> &'static str {
        match self {
            Self::Bubble => "bubble",
            Self::Solid => "solid",
            Self::Fibre => "fibre",
        }
    }
}

/// Why a candidate is only a trick of the light. The network sees too little of the frame to tell.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Artefact {
    /// It is what a larger bubble, being a lens and a mirror, shows of its surroundings.
    LensImage,
    /// It is the uneven light of the lamp.
    Shading,
    /// It is slender, and no rim runs along it. The network mistakes the oil between two slugs for a third.
    Rimless,
}

/// What a candidate's outline was measured from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Sizing {
    #[default]
    Rim,
    Shadow,
}

impl Bubble {
    /// Returns the sharpness, from 0 to 1, which falls as the edge widens.
    pub fn sharpness(&self) -> f32 {
        let half_sharp = half_sharp_blur(&self.outline);
        half_sharp / (half_sharp + self.blur)
    }

    /// Returns the blur at which a bubble with this outline has this sharpness.
    pub fn blur_at_sharpness(outline: &Shape, sharpness: f32) -> f32 {
        half_sharp_blur(outline) * (1.0 / sharpness - 1.0)
    }

    /// Returns the apparent radius, which for a blurred shadow is larger than the true one.
    pub fn blurred_radius(&self) -> f32 {
        match self.sizing {
            Sizing::Rim => self.outline.radius(),
            Sizing::Shadow => self.outline.radius().hypot(2.0 * self.blur),
        }
    }

    /// Returns the background level round the bubble, clear of its rim.
    pub fn ground(&self) -> f32 {
        self.profile[PROFILE_LEN - 3..].iter().sum::<f32>() / 3.0
    }

    /// Returns the difference from the profile's darkest ring to its brightest.
    pub fn range(&self) -> f32 {
        self.profile.into_iter().fold(f32::MIN, f32::max) - self.profile.into_iter().fold(f32::MAX, f32::min)
    }
}

fn half_sharp_blur(outline: &Shape) -> f32 {
    HALF_SHARP_BLUR * (outline.radius() / PLAIN_RADIUS).max(1.0).sqrt()
}
