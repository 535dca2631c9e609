//! Plain warnings about statistics that should not be trusted as they stand.

use serde::{Serialize, Serializer};

use super::{Basis, Part, Sizes};
use crate::model::{Quantity, Recipe, grouped, significant};

/// D[3,2] should be known to this share of itself.
const WANTED_PRECISION: f64 = 0.05;
/// With fewer, the interval itself cannot be trusted to say so.
const LEAST_BUBBLES: usize = 30;
const MOST_VOLUME_IN_ONE: f64 = 0.1;
/// The detector's floor is 4 px, so a crowd just above it hints at more below.
const NEAR_FLOOR_PX: f32 = 5.0;
const MOST_NEAR_FLOOR: f64 = 0.1;
const MOST_WEIGHT: f64 = 4.0;
const MOST_GEOMETRIC_SD: f64 = 1.5;

#[derive(Clone, Debug, PartialEq)]
pub struct Caution {
    pub title: &'static str,
    pub advice: String,
}

impl Serialize for Caution {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(&format_args!("{}. {}", self.title, self.advice))
    }
}

pub fn cautions(parts: &[Part], recipe: &Recipe, sizes: &Sizes, d32_interval: Option<[f64; 2]>) -> Vec<Caution> {
    let mut cautions = Vec::new();
    let mut warn = |title, advice: String| cautions.push(Caution { title, advice });
    let count = sizes.all().len();
    let precision = d32_interval.zip(sizes.mean(3, 2)).map_or(0.0, |([low, high], d32)| (high - low) / 2.0 / d32);
    if count < LEAST_BUBBLES {
        warn(
            "Too few bubbles",
            format!("Size statistics need at least {LEAST_BUBBLES}, and usually hundreds. Measure more photos."),
        );
    } else if precision > WANTED_PRECISION {
        let needed = significant(count as f64 * (precision / WANTED_PRECISION).powi(2), 2);
        warn(
            "Too few bubbles for ±5%",
            format!("D[3,2] is known to ±{:.1}%. Measure about {needed}.", 100.0 * precision),
        );
    }

    let largest_share = sizes.share(&sizes.all()[count.saturating_sub(1)..], Basis::Volume);
    if count > 1 && largest_share > MOST_VOLUME_IN_ONE {
        let advice =
            format!("The largest has {:.0}% of it. Check its outline, and measure more photos.", 100.0 * largest_share);
        warn("One bubble holds much of the volume", advice);
    }

    let near_floor = match parts {
        // The sizes are sorted, which spares the window a pass over every candidate.
        [only] => sizes.between(0.0, f64::from(NEAR_FLOOR_PX) * only.um_per_px.unwrap_or(1.0)).len(),
        _ => parts
            .iter()
            .flat_map(|part| part.selection.counted())
            .filter(|(_, one)| one.value(Quantity::Diameter) < NEAR_FLOOR_PX)
            .count(),
    };
    if near_floor as f64 > MOST_NEAR_FLOOR * count as f64 {
        let advice = format!(
            "{} are under {NEAR_FLOOR_PX} px across, so smaller ones are probably missed. Magnify more.",
            grouped(near_floor)
        );
        warn("Many bubbles at the size floor", advice);
    }

    if let Some(heaviest) =
        sizes.all().iter().map(|size| size.weight).filter(|&weight| weight > MOST_WEIGHT).reduce(f64::max)
    {
        warn(
            "A bubble barely fits the region",
            format!("The edge correction counts it {heaviest:.1} times. Measure a larger area."),
        );
    }
    if count >= LEAST_BUBBLES && sizes.geometric_sd() > Some(MOST_GEOMETRIC_SD) {
        warn(
            "Sizes spread widely",
            "The interval of D[3,2] is then too narrow: it holds nearer 90% of the time than 95%.".into(),
        );
    }

    let has_real_lengths = recipe.size_classes.iter().chain(&recipe.depth).any(|length| length.in_um().is_some());
    if has_real_lengths && parts.iter().any(|part| part.um_per_px.is_none()) {
        warn("No scale", "The depth, and size classes in µm or mm, need one. Set the scale.".into());
    }
    cautions
}
