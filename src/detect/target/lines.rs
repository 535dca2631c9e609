//! Finds the evenly spaced lines of a stage micrometer, at any angle and among its numerals.

use std::f32::consts::FRAC_PI_2;

use super::{Marks, quantile};

const MIN_LINES: usize = 10;
/// A line is at least so many times as long as it is wide, which tells it from a row of dots.
const MIN_SLENDERNESS: f32 = 2.5;
/// Along the lines, no more than this share is bare.
const MAX_BREAKS: f32 = 0.15;
/// A gap is a whole number of divisions if it is within this share of one.
const TOLERANCE: f32 = 0.2;
/// The spacing of samples across the lines, in pixels: when they are counted, and when they are placed.
const COARSE_STEP: f32 = 0.7;
const FINE_STEP: f32 = 0.2;
const MAX_ANGLE_PIXELS: usize = 100_000;

pub struct Lines {
    /// The unit vector across the lines.
    pub normal: [f64; 2],
    /// A point of each line in pixels, and the line's number.
    pub ticks: Vec<([f64; 2], f64)>,
}

/// The picture, turned so that the lines stand upright. Places count from its middle.
struct Turned<'a> {
    marks: &'a Marks,
    normal: [f32; 2],
    reach: f32,
}

/// A mark's centre and width in a profile, in pixels.
struct Run {
    centre: f32,
    width: f32,
}

pub fn find(marks: &Marks) -> Option<Lines> {
    let angle = main_direction(marks);
    // A long base line or a frame may outweigh the lines that stand on it.
    [angle, angle + FRAC_PI_2].into_iter().find_map(|angle| {
        let (sin, cos) = sharpest_angle(marks, angle).sin_cos();
        Turned { marks, normal: [cos, sin], reach: (marks.width as f32).hypot(marks.height as f32) / 2.0 }.lines()
    })
}

/// Returns the direction in which the marks' edges mostly face, by their structure tensor.
fn main_direction(&Marks { width, ref depths, threshold, .. }: &Marks) -> f32 {
    let (mut cos, mut sin) = (0.0, 0.0);
    for pixel in width + 1..depths.len().saturating_sub(width + 1) {
        let slope = |along: usize, aside: usize| {
            let step = |middle: usize| depths[middle + along] - depths[middle - along];
            // Scharr's weights favour no direction.
            (10.0 * step(pixel) + 3.0 * (step(pixel - aside) + step(pixel + aside))) / 16.0
        };
        let (across, down) = (slope(1, width), slope(width, 1));
        if across.hypot(down) > threshold / 2.0 {
            cos += f64::from(across * across - down * down);
            sin += f64::from(2.0 * across * down);
        }
    }
    sin.atan2(cos) as f32 / 2.0
}

/// Returns the angle near this one along which the marks pile up most.
fn sharpest_angle(marks: &Marks, mut angle: f32) -> f32 {
    let marked = || (0..marks.depths.len()).filter(|&pixel| marks.depths[pixel] > marks.threshold);
    let pixels: Vec<_> = marked().step_by(1 + marked().count() / MAX_ANGLE_PIXELS).collect();
    let reach = marks.width + marks.height;
    let energy = |angle: f32| {
        let ((sin, cos), mut piles) = (angle.sin_cos(), vec![0.0_f32; 4 * reach + 8]);
        for &pixel in &pixels {
            let place = 2.0 * ((pixel % marks.width) as f32 * cos + (pixel / marks.width) as f32 * sin + reach as f32);
            piles[place as usize] += (1.0 - place.fract()) * (marks.depths[pixel] - marks.threshold);
            piles[place as usize + 1] += place.fract() * (marks.depths[pixel] - marks.threshold);
        }
        // Smoothed over a pixel or two, or the pixels' own rows would pile up best.
        piles
            .windows(5)
            .map(|five| (five[0] + 2.0 * five[1] + 2.0 * five[2] + 2.0 * five[3] + five[4]).powi(2))
            .sum::<f32>()
    };
    for degrees in [0.5_f32, 0.05] {
        let tried = (-10_i8..=10).map(|step| angle + f32::from(step) * degrees.to_radians());
        angle =
            tried.map(|angle| (angle, energy(angle))).max_by(|a, b| a.1.total_cmp(&b.1)).map_or(angle, |best| best.0);
    }
    angle
}

impl Turned<'_> {
    fn point(&self, across: f32, along: f32) -> [f32; 2] {
        let [cos, sin] = self.normal;
        [
            self.marks.width as f32 / 2.0 + across * cos - along * sin,
            self.marks.height as f32 / 2.0 + across * sin + along * cos,
        ]
    }

    /// Returns the marks in the mean of these rows.
    fn runs(&self, rows: &[f32], step: f32) -> Vec<Run> {
        let (mut runs, mut weight, mut moment, mut width) = (Vec::new(), 0.0, 0.0, 0.0);
        for sample in 0..(2.0 * self.reach / step) as usize {
            let across = sample as f32 * step - self.reach;
            let depth =
                rows.iter().map(|&along| self.marks.at(self.point(across, along))).sum::<f32>() / rows.len() as f32;
            // The short lines are often thinner, and so fainter, than the long ones.
            let excess = depth - 0.7 * self.marks.threshold;
            if excess > 0.0 {
                weight += excess;
                moment += excess * across;
                width += step;
            } else if weight > 0.0 {
                runs.push(Run { centre: moment / weight, width });
                (weight, moment, width) = (0.0, 0.0, 0.0);
            }
        }
        runs
    }

    /// Returns the longest band of rows that cross nearly all lines, and so no numerals.
    fn band(&self) -> Option<Vec<f32>> {
        let rows = (0..(2.0 * self.reach) as usize).map(|row| row as f32 - self.reach);
        let counts: Vec<_> = rows.map(|along| (along, numbered(&self.runs(&[along], COARSE_STEP)).len())).collect();
        let most = counts.iter().map(|&(_, count)| count).max().filter(|&most| most >= MIN_LINES)?;
        let band = counts.split(|&(_, count)| 10 * count < 7 * most).max_by_key(|band| band.len())?;
        Some(band.iter().map(|&(along, _)| along).collect())
    }

    fn lines(&self) -> Option<Lines> {
        let band = self.band()?;
        let runs = self.runs(&band[band.len() / 8..band.len() - band.len() / 8], FINE_STEP);
        let width = quantile(runs.iter().map(|run| run.width).collect(), 0.5);
        let middle = band[band.len() / 2];
        let ticks: Vec<_> = numbered(&runs)
            .into_iter()
            .map(|(across, number)| (self.point(across, middle).map(f64::from), number))
            .collect();
        let samples =
            runs.iter().flat_map(|run| band.iter().map(|&along| self.marks.at(self.point(run.centre, along))));
        let breaks = samples.filter(|&depth| depth < 0.5 * self.marks.threshold).count();
        let are_unbroken = (breaks as f32) < MAX_BREAKS * (runs.len() * band.len()) as f32;
        let is_micrometer = are_unbroken
            && band.len() as f32 >= MIN_SLENDERNESS * width
            && ticks.len() >= MIN_LINES.max(runs.len() * 3 / 4);
        is_micrometer.then(|| Lines { normal: self.normal.map(f64::from), ticks })
    }
}

/// Returns the places of the evenly spaced runs, each with its number. A line may be missing, and dirt is passed over.
fn numbered(runs: &[Run]) -> Vec<(f32, f64)> {
    let gaps: Vec<_> = runs.array_windows().map(|[a, b]| b.centre - a.centre).collect();
    let pitch = quantile(gaps.clone(), 0.5);
    let is_even = |three: &[f32]| three.iter().all(|gap| (gap / pitch - 1.0).abs() < TOLERANCE);
    let Some(first) = gaps.windows(3).position(is_even) else { return Vec::new() };
    let (mut last, mut ticks) = ((runs[first].centre, 0.0), vec![(runs[first].centre, 0.0)]);
    for run in &runs[first + 1..] {
        let divisions = (run.centre - last.0) / pitch;
        if (1.0..=3.0).contains(&divisions.round()) && (divisions - divisions.round()).abs() < TOLERANCE {
            last = (run.centre, last.1 + f64::from(divisions.round()));
            ticks.push(last);
        }
    }
    ticks
}
