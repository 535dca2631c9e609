//! The summary of one sample, or of several pooled. Its field names are the JSON's keys, and a promise.

use std::f64::consts::PI;

use serde::Serialize;

use super::cautions::cautions;
use super::intervals::{count_interval, d32_interval};
use super::{Basis, Caution, Selection, Sizes, Verdict};
use crate::model::{Quantity, Recipe, Unit};

/// How far the score threshold is moved each way, to show how much it matters.
const SCORE_STEP: f64 = 0.1;

/// One sample's share of a summary.
#[derive(Clone, Copy)]
pub struct Part<'a> {
    pub selection: &'a Selection,
    pub square_pixels: f64,
    pub um_per_px: Option<f64>,
}

impl Part<'_> {
    fn unit_per_px(&self) -> f64 {
        self.um_per_px.unwrap_or(1.0)
    }
}

/// Lengths are in `unit`, and shares run from 0 to 1. What cannot be known is `None`.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Summary {
    pub count: usize,
    pub count_interval: [f64; 2],
    pub cut: usize,
    pub unit: Unit,
    pub area: f64,
    pub count_per_megapixel: f64,
    pub count_per_mm2: Option<f64>,
    /// D[1,0], which is not called d10 because that also means a percentile.
    pub mean_diameter: Option<f64>,
    pub d32: Option<f64>,
    pub d32_interval: Option<[f64; 2]>,
    pub d43: Option<f64>,
    pub dn10: Option<f64>,
    pub dn50: Option<f64>,
    pub dn90: Option<f64>,
    pub dv10: Option<f64>,
    pub dv50: Option<f64>,
    pub dv90: Option<f64>,
    pub span: Option<f64>,
    pub covered_area: f64,
    pub gas_fraction: Option<f64>,
    pub interfacial_area_m2_per_m3: Option<f64>,
    pub size_classes: Vec<SizeClass>,
    pub sensitivity: [Sensitivity; 2],
    pub warnings: Vec<Caution>,
    #[serde(skip)]
    pub sizes: Sizes,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct SizeClass {
    pub from: f64,
    pub below: Option<f64>,
    pub count: usize,
    pub number_share: f64,
    pub volume_share: f64,
}

/// What another score threshold would give.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Sensitivity {
    pub min_score: f64,
    pub count: usize,
    pub d32: Option<f64>,
}

impl Summary {
    /// Returns `None` for no parts, and for parts with a scale beside parts without.
    pub fn pooled(parts: &[Part], recipe: &Recipe) -> Option<Self> {
        let is_calibrated = parts.first()?.um_per_px.is_some();
        parts
            .iter()
            .all(|part| part.um_per_px.is_some() == is_calibrated)
            .then(|| Self::of_like(parts, recipe, is_calibrated))
    }

    pub fn of(part: Part, recipe: &Recipe) -> Self {
        Self::of_like(&[part], recipe, part.um_per_px.is_some())
    }

    fn of_like(parts: &[Part], recipe: &Recipe, is_calibrated: bool) -> Self {
        let sizes: Sizes = (parts.iter())
            .flat_map(|part| part.selection.counted().map(|(_, candidate)| (part.unit_per_px(), candidate)))
            .map(|(unit_per_px, candidate)| {
                (f64::from(candidate.value(Quantity::Diameter)) * unit_per_px, candidate.weight.into())
            })
            .collect();
        let square_pixels: f64 = parts.iter().map(|part| part.square_pixels).sum();
        let area: f64 = parts.iter().map(|part| part.square_pixels * part.unit_per_px().powi(2)).sum();
        let volume = recipe.depth.and_then(|depth| depth.in_um()).filter(|_| is_calibrated).map(|depth| depth * area);
        let [[dn10, dn50, dn90], [dv10, dv50, dv90]] =
            [Basis::Number, Basis::Volume].map(|basis| sizes.percentiles(basis, [0.1, 0.5, 0.9]));
        let d32_interval = d32_interval(&sizes);
        Self {
            count: sizes.all().len(),
            count_interval: count_interval(sizes.all().len()),
            cut: parts.iter().map(|part| part.selection.cut()).sum(),
            unit: if is_calibrated { Unit::Um } else { Unit::Px },
            area,
            count_per_megapixel: sizes.moment(0) / square_pixels * 1e6,
            count_per_mm2: is_calibrated.then(|| sizes.moment(0) / area * 1e6),
            mean_diameter: sizes.mean(1, 0),
            d32: sizes.mean(3, 2),
            d32_interval,
            d43: sizes.mean(4, 3),
            dn10,
            dn50,
            dn90,
            dv10,
            dv50,
            dv90,
            span: dv10.zip(dv50).zip(dv90).map(|((dv10, dv50), dv90)| (dv90 - dv10) / dv50),
            covered_area: PI / 4.0 * sizes.moment(2) / area,
            gas_fraction: volume.map(|volume| PI / 6.0 * sizes.moment(3) / volume),
            interfacial_area_m2_per_m3: volume.map(|volume| PI * sizes.moment(2) / volume * 1e6),
            size_classes: size_classes(parts, recipe, &sizes),
            sensitivity: sensitivity(parts, recipe.thresholds.min_score),
            warnings: cautions(parts, recipe, &sizes, d32_interval),
            sizes,
        }
    }
}

/// Empty if a boundary has no one size in the summary's unit.
fn size_classes(parts: &[Part], recipe: &Recipe, sizes: &Sizes) -> Vec<SizeClass> {
    let has_one_scale = parts.iter().all(|part| part.um_per_px == parts[0].um_per_px);
    let boundaries = recipe.size_classes.iter().map(|length| match length.in_um() {
        Some(um) => parts[0].um_per_px.map(|_| um),
        None => has_one_scale.then(|| length.value * parts[0].unit_per_px()),
    });
    let Some(mut boundaries) = boundaries.collect::<Option<Vec<_>>>().filter(|boundaries| !boundaries.is_empty())
    else {
        return Vec::new();
    };
    boundaries.extend([0.0, f64::INFINITY]);
    boundaries.sort_by(f64::total_cmp);
    boundaries.dedup();
    let class = |&[from, below]: &[f64; 2]| {
        let members = sizes.between(from, below);
        let [number_share, volume_share] = [Basis::Number, Basis::Volume].map(|basis| sizes.share(members, basis));
        SizeClass { from, below: below.is_finite().then_some(below), count: members.len(), number_share, volume_share }
    };
    boundaries.array_windows().map(class).collect()
}

/// For the score threshold a step lower and a step higher.
fn sensitivity(parts: &[Part], min_score: f64) -> [Sensitivity; 2] {
    // Rounded, so that they are the very thresholds that a user would type.
    let scores = [-SCORE_STEP, SCORE_STEP].map(|step| ((min_score + step).clamp(0.0, 1.0) * 1e9).round() / 1e9);
    let mut sums = [(0, 0.0, 0.0); 2];
    for part in parts {
        let mut limits = *part.selection.limits();
        limits[Quantity::Score as usize][0] = scores[0] as f32;
        for candidate in part.selection.candidates().iter().filter(|one| Verdict::of(one, &limits) == Verdict::Counted)
        {
            let diameter = f64::from(candidate.value(Quantity::Diameter)) * part.unit_per_px();
            let own_surface = f64::from(candidate.weight) * diameter * diameter;
            let passes_both = candidate.correction.is_some() || candidate.value(Quantity::Score) >= scores[1] as f32;
            for (count, surface, volume) in &mut sums[..1 + usize::from(passes_both)] {
                (*count, *surface, *volume) = (*count + 1, *surface + own_surface, *volume + own_surface * diameter);
            }
        }
    }
    [0, 1].map(|index| {
        let (count, surface, volume) = sums[index];
        Sensitivity { min_score: scores[index], count, d32: (surface > 0.0).then(|| volume / surface) }
    })
}
