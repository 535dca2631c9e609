//! Plain warnings about statistics that should not be trusted as they stand.

use serde::{Serialize, Serializer};

use super::tally::NEAR_FLOOR_PX;
use super::{Basis, Lack, Per, Summary};
use crate::model::{Code, Recipe, Unit, grouped, significant};

/// D[3,2] should be known to this share of itself.
const WANTED_PRECISION: f64 = 0.05;
/// A wider interval reaches much farther up than down, and a ± would mislead.
const LOPSIDED_PRECISION: f64 = 0.1;
/// With fewer bubbles than this, the interval itself cannot be trusted to show the imprecision.
const MIN_BUBBLES: usize = 30;
const MAX_VOLUME_IN_ONE: f64 = 0.1;
const MAX_NEAR_FLOOR: f64 = 0.1;
const MAX_WEIGHT: f64 = 4.0;
/// More sightings than this for each different bubble count as repetition.
const REPEATED: f64 = 1.5;

#[derive(Clone, Debug, PartialEq)]
pub struct Caution {
    pub code: Code,
    pub title: &'static str,
    pub advice: String,
}

impl Serialize for Caution {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(&format_args!("{}. {}", self.title, self.advice))
    }
}

pub fn cautions(summary: &Summary, recipe: &Recipe, near_floor: usize, max_edge_weight: f64) -> Vec<Caution> {
    let mut cautions = Vec::new();
    let mut warn = |code, title, advice: String| cautions.push(Caution { code, title, advice });
    let Summary { count, ref sizes, d32, d32_interval, per, .. } = *summary;
    let design_effect = summary.sampling.design_effect.by_number;
    let is_repeated = design_effect > REPEATED;
    let precision = d32_interval.zip(d32).map_or(0.0, |([low, high], d32)| (high - low) / 2.0 / d32);
    let shortfall = (precision / WANTED_PRECISION).powi(2);
    let known = match d32_interval.zip(d32) {
        Some((ends, d32)) if precision > LOPSIDED_PRECISION => {
            let [low, high] = ends.map(|end| significant(end / d32, 3));
            format!("The true D[3,2] may be {low} to {high} times this one")
        }
        _ => format!("D[3,2] is known to ±{:.1}%", 100.0 * precision),
    };
    let lack = summary.depth_lack.or(summary.gas_fraction_lacks.filter(|&lack| lack == Lack::Room));
    if let Some(lack) = lack.filter(|_| recipe.depth.is_some() && summary.defect.is_none()) {
        let [cause, remedy] = lack.explain();
        let sizes =
            if lack == Lack::DepthSeen { "The sizes are valid, but" } else { "The sizes may be wrong too, since" };
        warn(lack.code(), "No gas fraction", format!("{sizes} {cause}. {remedy}."));
    }
    if count as f64 / design_effect < MIN_BUBBLES as f64 {
        let advice = match per {
            Per::Picture if !is_repeated => "Measure more photos",
            Per::Picture => "These photos repeat the same ones, so stir or refill between them",
            Per::Frame | Per::Track => "The frames repeat the same ones, so film a larger area or more fillings",
        };
        let effective = (count as f64 / design_effect) as usize;
        let worth =
            if effective < count { format!(" The effective sample size is {effective}.") } else { String::new() };
        warn(
            Code::TooFewBubbles,
            "Too few bubbles",
            format!(
                "Size statistics need at least {MIN_BUBBLES} different ones, and usually hundreds.{worth} {advice}."
            ),
        );
    } else if shortfall > 1.0 && per == Per::Frame {
        warn(
            Code::Imprecise,
            "More bubbles would help",
            format!("{known}, since frames repeat the same bubbles. Record for longer."),
        );
    } else if shortfall > 1.0 && is_repeated {
        warn(
            Code::Imprecise,
            "More bubbles would help",
            format!("{known}, since the photos repeat the same bubbles. Stir or refill between them."),
        );
    } else if shortfall > 1.0 {
        // The upper end, which allows for a large bubble that was missed, closes in faster than with the root of the count.
        let lower_margin = d32_interval.zip(d32).map_or(0.0, |([low, _], d32)| 1.0 - low / d32);
        let factor = (1.4 * lower_margin / WANTED_PRECISION).powi(2).max(1.2).min(shortfall);
        warn(
            Code::Imprecise,
            "More bubbles would help",
            format!("{known}. For ±5%, measure about {} bubbles.", significant(count as f64 * factor, 2)),
        );
    }

    let largest_share = sizes.all().last().map_or(0.0, |&size| sizes.share(&[size], Basis::Volume) / size.count as f64);
    if count > 1 && largest_share > MAX_VOLUME_IN_ONE {
        let advice =
            format!("The largest has {:.0}% of it. Check its outline, and measure more photos.", 100.0 * largest_share);
        warn(Code::DominantBubble, "One bubble dominates the gas volume", advice);
    }

    if near_floor as f64 > MAX_NEAR_FLOOR * count as f64 {
        let advice = format!(
            "{} are under {NEAR_FLOOR_PX} px across, so smaller ones are probably missed. Use a higher magnification.",
            grouped(near_floor)
        );
        warn(Code::AtSizeFloor, "Many bubbles are near the detection limit", advice);
    }

    if max_edge_weight > MAX_WEIGHT {
        warn(
            Code::BarelyFits,
            "A bubble nearly fills the region",
            format!("The edge correction counts it {max_edge_weight:.1} times. Measure a larger area."),
        );
    }

    let has_real_lengths = recipe.size_classes.iter().chain(&recipe.depth).any(|length| length.in_um().is_some());
    if has_real_lengths && summary.unit == Unit::Px {
        warn(
            Code::NeedsScale,
            "No scale",
            "The cell depth, and size classes in µm or mm, need a scale. Set the pixel size.".into(),
        );
    }
    cautions
}
