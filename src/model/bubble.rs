//! What the detector knows about one candidate.

use bytemuck::{Pod, Zeroable};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use super::Outline;

/// Rings in a radial profile. They are an eighth of the radius apart, so four lie outside.
pub const PROFILE_LEN: usize = 12;

/// A candidate bubble. Whether it counts is for the thresholds to say.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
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

impl Bubble {
    /// The level round it, clear of its rim.
    pub fn ground(&self) -> f32 {
        self.profile[PROFILE_LEN - 3..].iter().sum::<f32>() / 3.0
    }

    /// From the profile's darkest ring to its brightest.
    pub fn range(&self) -> f32 {
        self.profile.into_iter().fold(f32::MIN, f32::max) - self.profile.into_iter().fold(f32::MAX, f32::min)
    }
}

type Floats = [f32; size_of::<Bubble>() / size_of::<f32>()];

/// One line of numbers, in the order of the fields: a study holds hundreds of thousands.
impl Serialize for Bubble {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&bytemuck::cast::<_, Floats>(*self).map(|value| value.to_string()).join(" "))
    }
}

impl<'de> Deserialize<'de> for Bubble {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let text = String::deserialize(deserializer)?;
        let values: Option<Vec<f32>> =
            text.split(' ').map(|word| word.parse().ok().filter(|value: &f32| value.abs() < 1e12)).collect();
        let bubble = values.and_then(|values| Floats::try_from(values).ok()).map(bytemuck::cast::<_, Self>);
        bubble
            .filter(|bubble| bubble.outline.radius() > 0.0)
            .ok_or_else(|| de::Error::custom("this is not a bubble's line of numbers"))
    }
}
