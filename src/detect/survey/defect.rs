//! Tells a dead lamp, burn-out and a lost focus from clear oil. `docs/limits.md` has the rules.

use super::{Grid, quantile};
use crate::detect::Job;
use crate::model::{Bubble, Defect, Rig, polygon};

const CELLS: usize = 96;
/// The least level of the ground, from 0 to 1: in a picture with no bubbles, and in one that shows some.
const MIN_EMPTY_LEVEL: f32 = 0.1;
const MIN_LEVEL: f32 = 0.02;
/// Few sensors that are stored in 16 bits have under 12, and one in the dark cannot show how many it has.
const USUAL_DEEP_WHITE: f32 = 4095.0;
/// Such a sensor's black level can be that high, but is more even than this share of itself, which no lamp is.
const MIN_UNEVENNESS: f32 = 0.01;
/// The most noise, as a share of the level. An automatic gain makes this much of a dark picture.
const MAX_NOISE: f32 = 0.15;

/// The least level that counts as clipped. Video ends at 235 of 255, and many a sensor a little under its last count.
const MIN_CLIPPED_LEVEL: f32 = 0.91;
/// The shares of the field that are clipped in a partly and in a wholly burnt-out picture.
const PARTLY_BURNT: f32 = 0.1;
const BURNT: f32 = 0.5;
/// Clipping hardly moves the edge of a bubble that is this dark and this sharp.
const MAX_SILHOUETTE_LEVEL: f32 = 0.35;
const MIN_SILHOUETTE_SHARPNESS: f32 = 0.6;

/// The sharpest bubble of a picture in focus has at least this sharpness, and so a small one at most this blur.
const MIN_SHARPNESS: f32 = 1.0 / 3.0;
const MAX_SHARP_BLUR: f32 = 4.0;
/// Below this sharpness, the picture itself must show a sharp edge.
const CLEAR_SHARPNESS: f32 = 0.4;
/// In a deep cell, fewer bubbles may all lie far from the focus by chance.
const MANY_BUBBLES: usize = 30;
/// A blotch is this much darker than the cells at one of these distances on all four sides.
const BLOTCH_DEPTH: f32 = 0.05;
const BLOTCH_DISTANCES: [usize; 3] = [3, 6, 12];
/// The least share of the cells that must be blotches.
const MIN_BLOTCHED: f32 = 0.005;
/// Many bubbles that are blurred beyond all shape leave a mottle: this share of the cells is this much darker than the
/// mean of those at this distance, both across and down.
const MIN_MOTTLED: f32 = 0.04;
const MOTTLE_DEPTH: f32 = 0.015;
const MOTTLE_DISTANCE: usize = 14;
/// An edge in focus makes a step of this share of the level between neighbouring pixels, in this share of a blotch.
const SHARP_STEP: f32 = 0.06;
const MIN_SHARP_SHARE: f32 = 0.03;

/// Whether most of the bubbles are brighter than their ground, and that is dark.
pub fn is_dark_field(bubbles: &[Bubble]) -> bool {
    let is_lit = |bubble: &&Bubble| {
        bubble.ground() < 0.2 && bubble.profile.iter().any(|&ring| ring > 1.5 * bubble.ground() + MIN_LEVEL)
    };
    2 * bubbles.iter().filter(is_lit).count() > bubbles.len()
}

/// Returns the picture's defect, if it has one. `bubbles` are its sure candidates, and `field` is its field of view.
pub fn find_defect(job: &Job, bubbles: &[Bubble], field: Option<&[[f32; 2]]>, rig: &Rig) -> Option<Defect> {
    let grid = Grid::new(job, CELLS);
    let is_in_view = |cell: &usize| field.is_none_or(|field| polygon::encloses(field, grid.centre(*cell)));
    let view = View { cells: (0..grid.levels.len()).filter(is_in_view).collect(), job, grid };
    if let Some(burn_out) = view.burn_out(bubbles) {
        Some(burn_out)
    } else if rig.is_dark_field || is_dark_field(bubbles) {
        lacks_sharp_bubbles(bubbles, rig).then_some(Defect::OutOfFocus)
    } else if view.is_dark(bubbles.is_empty()) {
        Some(Defect::Dark)
    } else if lacks_sharp_bubbles(bubbles, rig) || (is_all_soft(bubbles, rig) && view.has_only_blotches()) {
        Some(Defect::OutOfFocus)
    } else {
        None
    }
}

/// The gaps in a blurred crowd can pass for soft bubbles, so those do not vouch for the focus. Fitted shadows do.
fn is_all_soft(bubbles: &[Bubble], rig: &Rig) -> bool {
    bubbles.is_empty()
        || (rig.optics.is_none() && quantile(bubbles.iter().map(Bubble::sharpness), 0.9) < CLEAR_SHARPNESS)
}

fn lacks_sharp_bubbles(bubbles: &[Bubble], rig: &Rig) -> bool {
    let has_shown_sharp = rig.learned_from.len() > 1 && rig.sharp_blur < MAX_SHARP_BLUR;
    let is_chance = rig.optics.is_some() && has_shown_sharp && bubbles.len() < MANY_BUBBLES;
    // Where no shadow is fitted, one sharp bubble among many that cannot be sized proves nothing.
    let share = if rig.optics.is_some() { 1.0 } else { 0.9 };
    !bubbles.is_empty() && !is_chance && quantile(bubbles.iter().map(Bubble::sharpness), share) < MIN_SHARPNESS
}

/// The cells of a picture's field of view.
struct View<'a> {
    job: &'a Job,
    grid: Grid,
    cells: Vec<usize>,
}

impl View<'_> {
    fn ground(&self) -> f32 {
        quantile(self.cells.iter().map(|&cell| self.grid.levels[cell]), 0.9)
    }

    /// Returns the step in level from a cell's pixel to the next one across or down, whichever is larger.
    fn step(&self, cell: usize) -> f32 {
        let [x, y] = self.grid.pixel(cell);
        let [across, down] =
            [[x + 1, y], [x, y + 1]].map(|next| (self.job.level_at(next) - self.grid.levels[cell]).abs());
        across.max(down)
    }

    fn noise(&self) -> f32 {
        quantile(self.cells.iter().map(|&cell| self.step(cell)), 0.5)
    }

    /// Returns the difference between the darkest and the brightest of twelve parts, over the brightest.
    fn unevenness(&self) -> f32 {
        let mut parts = [(0.0, 0.0); 12];
        for &cell in &self.cells {
            let (column, row) = (cell % self.grid.columns, cell / self.grid.columns);
            let (sum, count) = &mut parts[3 * row / self.grid.rows * 4 + 4 * column / self.grid.columns];
            *sum += self.grid.levels[cell];
            *count += 1.0;
        }
        let means = parts.into_iter().filter(|&(_, count)| count > 0.0).map(|(sum, count)| sum / count);
        1.0 - quantile(means.clone(), 0.0) / quantile(means, 1.0).max(f32::MIN_POSITIVE)
    }

    fn is_dark(&self, is_empty: bool) -> bool {
        let (frame, ground) = (&self.job.frame, self.ground());
        let of_sensor = if frame.bytes_per_sample() == 2 { (frame.range().1 / USUAL_DEEP_WHITE).min(1.0) } else { 1.0 };
        if is_empty {
            let is_black_level = frame.bytes_per_sample() == 2
                && frame.range().1 <= USUAL_DEEP_WHITE
                && self.unevenness() < MIN_UNEVENNESS;
            ground * of_sensor < MIN_EMPTY_LEVEL || is_black_level || self.noise() > MAX_NOISE * ground
        } else {
            ground * of_sensor < MIN_LEVEL
        }
    }

    fn burn_out(&self, bubbles: &[Bubble]) -> Option<Defect> {
        let ceiling = quantile(self.grid.levels.iter().copied(), 1.0).max(MIN_CLIPPED_LEVEL) - 0.002;
        // Floats have no ceiling, and their range is the picture's own.
        let is_clipped = |cell: usize| self.job.frame.bytes_per_sample() < 4 && self.grid.levels[cell] >= ceiling;
        let clipped =
            self.cells.iter().filter(|&&cell| is_clipped(cell)).count() as f32 / self.cells.len().max(1) as f32;
        if clipped < PARTLY_BURNT {
            return None;
        }
        let is_silhouette = |bubble: &&Bubble| {
            let ([x, y], reach) = (bubble.outline.centre(), 1.5 * bubble.outline.bounding_radius());
            [x - reach, x + reach].into_iter().any(|x| is_clipped(self.grid.cell_at([x, y])))
                && bubble.sharpness() > MIN_SILHOUETTE_SHARPNESS
                && bubble.profile.iter().any(|&ring| ring < MAX_SILHOUETTE_LEVEL)
        };
        // A white ground is sound if it shows its share of the bubbles, and shows them well.
        let silhouettes = bubbles.iter().filter(is_silhouette).count();
        if silhouettes as f32 > clipped * bubbles.len() as f32 / 3.0 {
            None
        } else if clipped < BURNT {
            Some(Defect::PartlyBurntOut)
        } else {
            Some(Defect::BurntOut)
        }
    }

    /// Whether the view has dark spots, and no edge in focus.
    fn has_only_blotches(&self) -> bool {
        let mut levels = vec![None; self.grid.levels.len()];
        for &cell in &self.cells {
            levels[cell] = Some(self.smooth_level(cell));
        }
        let is_blotch = |cell: usize, distance: usize| {
            let is_brighter = |other: Option<usize>| {
                let pair = levels[cell].zip(other.and_then(|other| levels[other]));
                pair.is_some_and(|(own, other)| own < (1.0 - BLOTCH_DEPTH) * other)
            };
            self.grid.around(cell, distance).into_iter().all(is_brighter)
        };
        let least_mottle = (MOTTLE_DEPTH * self.ground()).max(0.7 * self.noise());
        let is_mottle = |cell: usize| {
            let [Some(left), Some(right), Some(above), Some(below)] =
                self.grid.around(cell, MOTTLE_DISTANCE).map(|other| levels[other?])
            else {
                return false;
            };
            levels[cell].is_some_and(|own| own + least_mottle < (left + right).min(above + below) / 2.0)
        };
        let least_step = (SHARP_STEP * self.ground()).max(4.0 * self.noise());
        let is_soft = |is_dark: &dyn Fn(usize) -> bool, least_share: f32| {
            let dark: Vec<_> = self.cells.iter().copied().filter(|&cell| is_dark(cell)).collect();
            let sharp = dark.iter().filter(|&&cell| self.step(cell) > least_step).count();
            dark.len() as f32 > least_share * self.cells.len() as f32
                && (sharp as f32) < MIN_SHARP_SHARE * dark.len() as f32
        };
        is_soft(&|cell| BLOTCH_DISTANCES.into_iter().any(|distance| is_blotch(cell, distance)), MIN_BLOTCHED)
            || is_soft(&is_mottle, MIN_MOTTLED)
    }

    /// Returns the mean of a small square, with what the blank photo shows taken out.
    fn smooth_level(&self, cell: usize) -> f32 {
        const SIDE: usize = 4;
        let [x, y] = self.grid.pixel(cell);
        let mut sum = 0.0;
        for index in 0..SIDE * SIDE {
            let pixel = [x + index % SIDE, y + index / SIDE];
            sum += self.job.level_at(pixel) * self.job.flat_field.as_ref().map_or(1.0, |blank| blank.gain_at(pixel));
        }
        sum / (SIDE * SIDE) as f32
    }
}
