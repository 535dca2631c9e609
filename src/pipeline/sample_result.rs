//! All that a sample's frames add up to: statistics, curves, tracks and air release.

use std::sync::Arc;

use super::FrameAnalysis;
use super::accumulator::SampleAccumulator;
use crate::measure::{Flux, Gas, LimitResult, Liquid, Release, SampleVerdict, Summary, Sums, Tally, Track};
use crate::model::{Defect, Problem, Px, Recipe, UmPerPx};
use crate::store::{Sample, Study};

pub struct SampleResult {
    /// The first frame that was measured, which knows the sample and its settings.
    pub first_frame: FrameAnalysis,
    /// The statistics of each frame that was measured, in order.
    pub frame_stats: Vec<FrameStats>,
    /// The frames that are left out, and why: they could not be read, show nothing for a defect, or repeat another.
    pub left_out: Vec<(usize, Problem)>,
    /// The warnings about the sample's files, recipe and tracks. Those about its statistics are the summaries'.
    pub warnings: Vec<Problem>,
    /// The summary of all frames, or `None` if the accumulator kept only running sums.
    pub summary: Option<Summary>,
    pub tracking: Option<Tracking>,
    pub release: Option<Release>,
    /// The result of each of the recipe's limits.
    pub limit_results: Vec<LimitResult>,
    /// The defect of the first frame which was measured in spite of one.
    pub defect: Option<Defect>,
    /// Whether all of the sample was read, was usable and was analysed.
    pub is_whole: bool,
    pub tally: Option<Tally>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct FrameStats {
    pub frame: usize,
    pub time: Option<f64>,
    pub sums: Sums,
    pub cut: usize,
    pub gas_fraction: Option<f64>,
}

impl FrameStats {
    /// Returns the gas fraction where that is known, and else the volume in view.
    pub fn gas(&self) -> f64 {
        self.gas_fraction.unwrap_or(self.gas_volume())
    }

    pub(super) fn timed_gas(&self) -> Option<Gas> {
        let per_volume = if self.sums.volume > 0.0 { self.gas() / self.sums.volume } else { 0.0 };
        Some(Gas {
            time: self.time?,
            amount: self.gas(),
            variance: self.sums.volume_variance * per_volume * per_volume,
        })
    }

    /// Returns the volume of the gas: in cubic µm with a scale, and else in cubic pixels.
    pub fn gas_volume(&self) -> f64 {
        self.sums.volume
    }
}

pub struct Tracking {
    pub tracks: Vec<Track>,
    pub summary: Summary,
    /// The share of the counted sightings that belongs to a track.
    pub followed: f64,
    pub flux: Option<Flux>,
}

impl SampleResult {
    /// Whether any solid or fibre is counted.
    pub fn has_contaminants(&self) -> bool {
        self.summary.as_ref().is_some_and(|summary| summary.solids.count + summary.fibres.count > 0)
    }

    /// Adds up the frames that the sample holds. `each` gets every one, with its tracks.
    pub fn follow<E: From<Problem>>(
        sample: &Arc<Sample>,
        recipe: &Recipe,
        mut each: impl FnMut(FrameAnalysis) -> Result<(), E>,
    ) -> Result<Self, E> {
        let mut accumulator = SampleAccumulator::new(sample, recipe, true);
        for (frame, result) in sample.frames.numbers().filter_map(|frame| Some((frame, sample.frames.get(frame)?))) {
            for analysis in accumulator.add(frame, result)? {
                each(analysis)?;
            }
        }
        let (rest, result) = accumulator.finish()?;
        for analysis in rest {
            each(analysis)?;
        }
        Ok(result)
    }

    pub fn new(sample: &Arc<Sample>, recipe: &Recipe) -> Result<Self, Problem> {
        Self::follow(sample, recipe, |_| Ok(()))
    }

    /// Adds up each sample of the study that is fully analysed.
    pub fn of_study(study: &Study) -> Vec<Arc<Self>> {
        let roles = study.roles();
        let is_done = |sample: &&Arc<Sample>| {
            !roles.contains_key(&sample.id) && sample.current_result(&study.recipe).is_some() && sample.is_complete()
        };
        study
            .samples
            .iter()
            .filter(is_done)
            .filter_map(|sample| Self::new(sample, &study.recipe).ok().map(Arc::new))
            .collect()
    }

    /// Returns `None` if the recipe has no limits.
    pub fn verdict(&self) -> Option<SampleVerdict> {
        SampleVerdict::from_limits(&self.limit_results)
    }

    /// Returns the summary of all frames, or of the first where only running sums were kept.
    pub fn best_summary(&self) -> &Summary {
        self.summary.as_ref().unwrap_or_else(|| self.first_frame.summary())
    }

    /// Returns the sums over all frames.
    pub fn sums(&self) -> Sums {
        let mut sums = Sums::default();
        for stats in &self.frame_stats {
            sums += stats.sums;
        }
        sums
    }

    /// Whether speeds are per second, and not per frame.
    pub fn is_timed(&self) -> bool {
        self.first_frame.time().is_some()
    }

    /// Returns the factor that takes a track's speed to mm/s.
    pub fn mm_s_per_speed(&self) -> Option<f64> {
        self.first_frame.um_per_px().filter(|_| self.is_timed()).map(UmPerPx::mm_per_px)
    }

    pub fn liquid(&self) -> Option<Liquid> {
        let clip = &self.first_frame.sample.clip;
        Some(Liquid { viscosity_mpa_s: clip.viscosity_mpa_s?, density_kg_m3: clip.density_kg_m3? })
    }

    /// Whether a tenth of the tracks or more have a Reynolds number above 1.
    pub fn outruns_stokes(&self) -> bool {
        let tracks = self.tracking.as_ref().map_or(&[][..], |tracking| &tracking.tracks);
        let reynolds = |track: &Track| {
            Some(self.liquid()?.reynolds(
                Px(track.particle()?.diameter) * self.first_frame.um_per_px()?,
                track.speed() * self.mm_s_per_speed()?,
            ))
        };
        10 * tracks.iter().filter(|track| reynolds(track) > Some(1.0)).count() >= tracks.len().max(1)
    }
}
