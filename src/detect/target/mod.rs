//! Finds a calibration target in a photo, and fits the scale and the distortion to its marks.
//!
//! It runs once for a calibration and on the host alone, so every device gives the same scale.

mod dots;
mod fit;
mod lines;

pub use fit::TargetFit;

use super::Job;

/// The ground is judged in about so many blocks along the picture's shorter side.
const BLOCKS: usize = 5;
/// Fainter marks are noise. It is a share of the ground's level.
const MIN_CONTRAST: f32 = 0.08;

/// Returns the fit to a dot grid or a stage micrometer, whose marks may be dark or bright.
pub fn fit_target(job: &Job) -> Option<TargetFit> {
    let size = job.frame.size();
    let planes = [true, false].map(|is_dark| Marks::new(job, is_dark));
    let planes = || planes.iter().filter(|marks| marks.threshold > MIN_CONTRAST / 2.0);
    let of_dots = planes().filter_map(dots::find).max_by_key(Vec::len).map(|dots| fit::to_dots(dots, size));
    of_dots.unwrap_or_else(|| {
        let fits = planes().filter_map(lines::find).filter_map(|lines| fit::to_lines(lines, size));
        fits.max_by_key(|fit| fit.marks)
    })
}

/// How far each pixel stands out from its ground, row by row.
struct Marks {
    width: usize,
    height: usize,
    depths: Vec<f32>,
    /// A pixel that stands out farther belongs to a mark.
    threshold: f32,
}

impl Marks {
    fn new(job: &Job, is_dark: bool) -> Self {
        let [width, height] = job.frame.size();
        let level = |x: usize, y: usize| if is_dark { job.level_at([x, y]) } else { 1.0 - job.level_at([x, y]) };
        let side = width.min(height).div_ceil(BLOCKS).max(8);
        let [columns, rows] = [width, height].map(|length| (length / side).max(1));
        let mut grounds = Vec::new();
        for block in 0..columns * rows {
            let span = |place: usize, count: usize, length: usize| {
                (place * length / count..(place + 1) * length / count).step_by(side.div_ceil(60))
            };
            let pixels = span(block / columns, rows, height)
                .flat_map(|y| span(block % columns, columns, width).map(move |x| (x, y)));
            grounds.push(quantile(pixels.map(|(x, y)| level(x, y)).collect(), 0.8));
        }
        let mut depths = Vec::with_capacity(width * height);
        for y in 0..height {
            for x in 0..width {
                let place =
                    [(x as f32 + 0.5) * columns as f32 / width as f32, (y as f32 + 0.5) * rows as f32 / height as f32];
                depths.push(1.0 - level(x, y) / bilinear(&grounds, [columns, rows], place).max(0.02));
            }
        }
        // A micrometer's lines cover little of the picture.
        let deepest = quantile(depths.iter().copied().step_by(1 + depths.len() / 4_000_000).collect(), 0.999);
        Self { width, height, depths, threshold: deepest / 2.0 }
    }

    /// Returns the depth between the pixels, or 0 outside the picture.
    fn at(&self, [x, y]: [f32; 2]) -> f32 {
        let is_inside = (0.0..self.width as f32).contains(&x) && (0.0..self.height as f32).contains(&y);
        if is_inside { bilinear(&self.depths, [self.width, self.height], [x, y]) } else { 0.0 }
    }
}

/// Interpolates a grid whose first value lies at (0.5, 0.5).
fn bilinear(values: &[f32], [width, height]: [usize; 2], [x, y]: [f32; 2]) -> f32 {
    let split = |place: f32, length: usize| {
        let place = (place - 0.5).clamp(0.0, (length - 1) as f32);
        ((place as usize).min(length - 1), (place as usize + 1).min(length - 1), place.fract())
    };
    let ((left, right, across), (top, bottom, down)) = (split(x, width), split(y, height));
    let in_row = |row: usize| values[row * width + left] * (1.0 - across) + values[row * width + right] * across;
    in_row(top) * (1.0 - down) + in_row(bottom) * down
}

/// Returns a quantile of the values, or 0 if there are none.
fn quantile(mut values: Vec<f32>, share: f32) -> f32 {
    let Some(last) = values.len().checked_sub(1) else { return 0.0 };
    *values.select_nth_unstable_by(((share * last as f32) as usize).min(last), f32::total_cmp).1
}
