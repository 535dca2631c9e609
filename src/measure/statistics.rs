//! The summary of one sample, or of several pooled. Its field names are the JSON's keys, and a promise.

use serde::Serialize;

use super::cautions::cautions;
use super::estimate::Estimate;
use super::intervals::{Sampling, count_interval};
use super::recurrence::DesignEffect;
use super::tally::{ScaleQuality, Tally, other_scores};
use super::{Basis, Caution, Contaminants, Lack, Sizes, Track};
use crate::model::{Code, Defect, Px, Recipe, Um, UmPerPx, Unit};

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

/// The statistics of a sample. Lengths are in `unit`, and shares run from 0 to 1. What cannot be known is `None`.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Summary {
    pub per: Per,
    /// The number of pictures and frames.
    pub frames: usize,
    pub count: usize,
    pub count_interval: [f64; 2],
    pub cut: usize,
    /// The numbers of candidates that are left out as dirt on the window, and as too blurred to size.
    pub stuck: usize,
    pub too_blurred: usize,
    /// What is no bubble, and no part of any other figure. Tracks have none.
    pub solids: Contaminants,
    pub fibres: Contaminants,
    /// Why the sample's picture cannot show all bubbles. No amount of gas is then given, and no verdict.
    pub defect: Option<Defect>,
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
    pub gas_fraction_interval: Option<[f64; 2]>,
    pub gas_fraction_lacks: Option<Lack>,
    pub interfacial_area_m2_per_m3: Option<f64>,
    pub size_classes: Vec<SizeClass>,
    pub sensitivity: Vec<Sensitivity>,
    pub warnings: Vec<Caution>,
    pub warning_codes: Vec<Code>,
    #[serde(skip)]
    pub sizes: Sizes,
    #[serde(skip)]
    pub(super) sampling: Sampling,
    /// Why nothing is known of the cell's whole depth, if that is so.
    #[serde(skip)]
    pub depth_lack: Option<Lack>,
    #[serde(skip)]
    pub scale_quality: ScaleQuality,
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
    /// Summarises a tally. All of its pictures must have a scale, or none of them.
    pub fn new(tally: &Tally, recipe: &Recipe) -> Self {
        let (sizes, sums, area) = (tally.sizes.sizes(), tally.sums, tally.area);
        let per = if tally.has_clip && tally.frames > 1 { Per::Frame } else { Per::Picture };
        let design_effect = tally.recurrence.design_effect(tally.frames);
        let sampling = Sampling::new(&sizes, design_effect, (area / tally.frames as f64).sqrt());

        let is_calibrated = !tally.scales.contains(&None);
        let depth_lack = tally.defect.map(Lack::Defect).or(tally.depth.lack());
        let number = depth_lack.is_none().then(|| sizes.moment(0));
        let volume = match (recipe.depth.and_then(|depth| depth.in_um()), depth_lack) {
            _ if !is_calibrated => Err(Lack::Scale),
            (None, _) => Err(Lack::Depth),
            (_, Some(lack)) => Err(lack),
            (Some(Um(depth)), None) if sums.volume > depth * area => Err(Lack::Room),
            (Some(Um(depth)), None) => Ok(depth * area),
        };
        let gas_fraction = volume.ok().map(|volume| sums.volume / volume);
        let gas_interval = |fraction: f64| sampling.total_interval(fraction, 3);
        let others = other_scores(recipe.thresholds.min_score).into_iter().zip(tally.at_other_scores);
        let mut summary = Self {
            scale_quality: tally.scale_quality,
            cut: tally.cut,
            stuck: tally.stuck,
            too_blurred: tally.depth.too_blurred,
            solids: tally.solids.summary(is_calibrated.then_some(area)),
            fibres: tally.fibres.summary(is_calibrated.then_some(area)),
            defect: tally.defect,
            area: Some(area),
            count_per_megapixel: number.map(|number| number / tally.square_pixels * 1e6),
            count_per_mm2: number.filter(|_| is_calibrated).map(|number| number / area * 1e6),
            covered_area: Some(sums.covered / area),
            gas_fraction,
            gas_fraction_interval: gas_fraction.and_then(gas_interval),
            gas_fraction_lacks: volume.err(),
            interfacial_area_m2_per_m3: volume.ok().map(|volume| sums.surface / volume * 1e6),
            sensitivity: others
                .map(|(min_score, sums)| Sensitivity { min_score, count: sums.count, d32: sums.d32() })
                .collect(),
            depth_lack,
            ..Self::from_sizes(per, (sizes, sampling), tally.frames, &tally.scales, recipe)
        };
        let widened = |value: Option<f64>, interval, maximum| {
            Estimate { value: value?, interval }.widened(tally.scale_quality.uncertainty).capped(maximum).interval
        };
        summary.d32_interval = widened(summary.d32, summary.d32_interval, f64::INFINITY);
        // However large an unseen bubble is, the cell holds no more gas than its own volume.
        summary.gas_fraction_interval = widened(summary.gas_fraction, summary.gas_fraction_interval, 1.0);
        summary.warned(recipe, tally.near_floor, tally.max_edge_weight)
    }

    fn warned(mut self, recipe: &Recipe, near_floor: usize, max_edge_weight: f64) -> Self {
        self.warnings = cautions(&self, recipe, near_floor, max_edge_weight);
        self.warning_codes = self.warnings.iter().map(|caution| caution.code).collect();
        self
    }

    /// Returns the design effect: for how many frames a bubble that holds much of the gas stays in sight.
    pub fn design_effect(&self) -> f64 {
        self.sampling.design_effect.by_surface
    }

    /// Returns the mean number of bubbles in a picture or a frame.
    pub fn mean_count(&self) -> f64 {
        self.count as f64 / self.frames as f64
    }

    /// Summarises tracks, counting each bubble once. `area` is the measured area, in square pixels.
    pub fn from_tracks(
        tracks: &[Track],
        frames: usize,
        area: f64,
        um_per_px: Option<UmPerPx>,
        recipe: &Recipe,
    ) -> Self {
        let unit_per_px = UmPerPx::factor(um_per_px);
        let particles = tracks.iter().filter_map(Track::particle).map(|particle| particle.scaled(unit_per_px));
        let sizes: Sizes =
            particles.map(|one| [one.diameter, one.weight(), one.weight_error].map(|value| value as f32)).collect();
        let diameters = tracks.iter().filter_map(Track::diameter);
        let near_floor = diameters.filter(|&diameter| diameter < Px(super::tally::NEAR_FLOOR_PX.into())).count();
        let sampling = Sampling::new(&sizes, DesignEffect::NONE, area.sqrt() * unit_per_px);
        let summary = Self::from_sizes(Per::Track, (sizes, sampling), frames, &[um_per_px], recipe);
        summary.warned(recipe, near_floor, 1.0)
    }

    /// Builds a summary from sizes alone, with no figure that needs an area.
    fn from_sizes(
        per: Per,
        (sizes, sampling): (Sizes, Sampling),
        frames: usize,
        scales: &[Option<UmPerPx>],
        recipe: &Recipe,
    ) -> Self {
        let design_effect = sampling.design_effect.by_number;
        let [[dn10, dn50, dn90], [dv10, dv50, dv90]] =
            [Basis::Number, Basis::Volume].map(|basis| sizes.percentiles(basis, [0.1, 0.5, 0.9]));
        Self {
            per,
            frames,
            count: sizes.count(),
            count_interval: count_interval(sizes.count() as f64 / design_effect).map(|end| end * design_effect),
            cut: 0,
            stuck: 0,
            too_blurred: 0,
            solids: Contaminants::default(),
            fibres: Contaminants::default(),
            defect: None,
            unit: if scales.contains(&None) { Unit::Px } else { Unit::Um },
            area: None,
            count_per_megapixel: None,
            count_per_mm2: None,
            mean_diameter: sizes.mean(1, 0),
            d32: sizes.mean(3, 2),
            d32_interval: sizes.mean(3, 2).and_then(|d32| sampling.mean_interval(d32, 2)),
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
            gas_fraction_interval: None,
            gas_fraction_lacks: None,
            interfacial_area_m2_per_m3: None,
            size_classes: size_classes(scales, recipe, &sizes),
            sensitivity: Vec::new(),
            warnings: Vec::new(),
            warning_codes: Vec::new(),
            sampling,
            depth_lack: None,
            scale_quality: ScaleQuality::default(),
            sizes,
        }
    }
}

/// Returns the size classes, or none if a boundary has no single size in the summary's unit.
fn size_classes(scales: &[Option<UmPerPx>], recipe: &Recipe, sizes: &Sizes) -> Vec<SizeClass> {
    let boundaries = recipe.size_classes.iter().map(|length| match (length.in_um(), scales) {
        (Some(Um(um)), _) => (!scales.contains(&None)).then_some(um),
        (None, [only]) => Some(length.value * UmPerPx::factor(*only)),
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
        SizeClass {
            from,
            below: below.is_finite().then_some(below),
            count: sizes.count_between(from, below),
            number_share,
            volume_share,
        }
    };
    boundaries.array_windows().map(class).collect()
}
