//! The summary of one sample, or of several pooled. Its field names are the JSON's keys, and a promise.

use std::f64::consts::PI;

use serde::Serialize;

use super::cautions::cautions;
use super::intervals::{count_interval, d32_interval};
use super::tally::{Tally, other_scores};
use super::{Basis, Caution, Sizes};
use crate::model::{Recipe, Unit};

/// What one bubble of a summary is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Per {
    Picture,
    /// What is present: a bubble counts in each frame that shows it.
    Frame,
    /// What passes: a bubble counts once.
    Track,
}

/// Lengths are in `unit`, and shares run from 0 to 1. What cannot be known is `None`.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Summary {
    pub per: Per,
    /// Pictures and frames.
    pub frames: usize,
    pub count: usize,
    pub count_interval: [f64; 2],
    pub cut: usize,
    pub unit: Unit,
    pub area: Option<f64>,
    pub count_per_megapixel: Option<f64>,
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
    pub covered_area: Option<f64>,
    pub gas_fraction: Option<f64>,
    pub interfacial_area_m2_per_m3: Option<f64>,
    pub size_classes: Vec<SizeClass>,
    pub sensitivity: Vec<Sensitivity>,
    pub warnings: Vec<Caution>,
    #[serde(skip)]
    pub sizes: Sizes,
    /// How many sightings are worth one independent bubble.
    #[serde(skip)]
    pub repeats: f64,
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
    /// The tally must not be [mixed](Tally::is_mixed).
    pub fn of(tally: &Tally, recipe: &Recipe) -> Self {
        let sizes: Sizes = tally.sizes.iter().map(|&[diameter, weight]| (diameter.into(), weight.into())).collect();
        let (count, area, is_calibrated) = (sizes.all().len() as f64, tally.area, !tally.scales.contains(&None));
        let (per, repeats, d32_interval) = if tally.has_clip && tally.frames > 1 {
            (Per::Frame, tally.heaps.repeats(), sizes.mean(3, 2).and_then(|d32| tally.heaps.d32_interval(d32)))
        } else {
            (Per::Picture, 1.0, d32_interval(&sizes))
        };
        let volume = recipe.depth.and_then(|depth| depth.in_um()).filter(|_| is_calibrated).map(|depth| depth * area);
        let others = other_scores(recipe.thresholds.min_score).into_iter().zip(tally.at_other_scores);
        let mut summary = Self {
            count_interval: count_interval(count / repeats).map(|end| end * repeats),
            cut: tally.cut,
            area: Some(area),
            count_per_megapixel: Some(sizes.moment(0) / tally.square_pixels * 1e6),
            count_per_mm2: is_calibrated.then(|| sizes.moment(0) / area * 1e6),
            covered_area: Some(PI / 4.0 * sizes.moment(2) / area),
            gas_fraction: volume.map(|volume| PI / 6.0 * sizes.moment(3) / volume),
            interfacial_area_m2_per_m3: volume.map(|volume| PI * sizes.moment(2) / volume * 1e6),
            sensitivity: others
                .map(|(min_score, sums)| Sensitivity { min_score, count: sums.count, d32: sums.d32() })
                .collect(),
            d32_interval,
            repeats,
            ..Self::of_sizes(per, sizes, tally.frames, &tally.scales, recipe)
        };
        summary.warnings = cautions(&summary, recipe, tally.near_floor);
        summary
    }

    /// In a picture or a frame, on average.
    pub fn mean_count(&self) -> f64 {
        self.count as f64 / self.frames as f64
    }

    /// From each track's diameter in pixels.
    pub fn of_tracks(diameters: &[f64], frames: usize, um_per_px: Option<f64>, recipe: &Recipe) -> Self {
        let sizes: Sizes = diameters.iter().map(|diameter| (diameter * um_per_px.unwrap_or(1.0), 1.0)).collect();
        let near_floor = diameters.iter().filter(|&&diameter| diameter < super::tally::NEAR_FLOOR_PX.into()).count();
        let mut summary = Self {
            d32_interval: d32_interval(&sizes),
            ..Self::of_sizes(Per::Track, sizes, frames, &[um_per_px], recipe)
        };
        summary.warnings = cautions(&summary, recipe, near_floor);
        summary
    }

    /// With nothing that needs an area.
    fn of_sizes(per: Per, sizes: Sizes, frames: usize, scales: &[Option<f64>], recipe: &Recipe) -> Self {
        let [[dn10, dn50, dn90], [dv10, dv50, dv90]] =
            [Basis::Number, Basis::Volume].map(|basis| sizes.percentiles(basis, [0.1, 0.5, 0.9]));
        Self {
            per,
            frames,
            count: sizes.all().len(),
            count_interval: count_interval(sizes.all().len() as f64),
            cut: 0,
            unit: if scales.contains(&None) { Unit::Px } else { Unit::Um },
            area: None,
            count_per_megapixel: None,
            count_per_mm2: None,
            mean_diameter: sizes.mean(1, 0),
            d32: sizes.mean(3, 2),
            d32_interval: None,
            d43: sizes.mean(4, 3),
            dn10,
            dn50,
            dn90,
            dv10,
            dv50,
            dv90,
            span: dv10.zip(dv50).zip(dv90).map(|((dv10, dv50), dv90)| (dv90 - dv10) / dv50),
            covered_area: None,
            gas_fraction: None,
            interfacial_area_m2_per_m3: None,
            size_classes: size_classes(scales, recipe, &sizes),
            sensitivity: Vec::new(),
            warnings: Vec::new(),
            repeats: 1.0,
            sizes,
        }
    }
}

/// Empty if a boundary has no one size in the summary's unit.
fn size_classes(scales: &[Option<f64>], recipe: &Recipe, sizes: &Sizes) -> Vec<SizeClass> {
    let boundaries = recipe.size_classes.iter().map(|length| match (length.in_um(), scales) {
        (Some(um), _) => (!scales.contains(&None)).then_some(um),
        (None, [only]) => Some(length.value * only.unwrap_or(1.0)),
        (None, _) => None,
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
