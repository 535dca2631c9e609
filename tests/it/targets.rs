//! Draws calibration targets and beads through a camera whose scale, aspect and distortion are known exactly.

use crate::lab::Lab;

pub const SIZE: [usize; 2] = [640, 480];
pub const UM_PER_PX: f64 = 3.7;

#[derive(Clone, Copy)]
pub struct Camera {
    pub aspect: f64,
    /// How much farther out a corner's point truly lies than it looks.
    pub barrel: f64,
    pub degrees: f64,
}

impl Camera {
    /// Returns the point of the target, in µm, that a point of the picture shows.
    fn sees(self, x: f64, y: f64) -> [f64; 2] {
        let (x, y) = ((x - 326.0) * self.aspect.sqrt(), (y - 236.0) / self.aspect.sqrt());
        let (factor, (sin, cos)) =
            (UM_PER_PX * (1.0 + self.barrel * (x * x + y * y) / 400_f64.powi(2)), self.degrees.to_radians().sin_cos());
        [factor * (x * cos + y * sin), factor * (y * cos - x * sin)]
    }

    /// Saves a noisy photo in uneven light. `level` is the target's, from 0 to 1.
    pub fn photograph(self, lab: &Lab, name: &str, level: impl Fn([f64; 2]) -> f64) {
        let pixel = |index: usize| {
            let (x, y) = ((index % SIZE[0]) as f64, (index / SIZE[0]) as f64);
            let part = |part: u8| {
                level(self.sees(x + (f64::from(part % 4) + 0.5) / 4.0, y + (f64::from(part / 4) + 0.5) / 4.0))
            };
            ((0..16).map(part).sum::<f64>() / 16.0 * (220.0 - x / 20.0)) as u8
        };
        let sharp =
            image::GrayImage::from_raw(SIZE[0] as u32, SIZE[1] as u32, (0..SIZE[0] * SIZE[1]).map(pixel).collect())
                .unwrap();
        let mut random = fastrand::Rng::with_seed(1);
        lab.save_pixels(
            name,
            SIZE,
            image::imageops::blur(&sharp, 0.7).into_raw().into_iter().map(|grey| grey + random.u8(..6)).collect(),
        );
    }
}

/// Returns how far a point lies from the nearest point of a square grid.
pub fn from_grid([x, y]: [f64; 2], pitch: f64) -> f64 {
    let [across, down] = [x, y].map(|place| place - pitch * (place / pitch).round());
    (across * across + down * down).sqrt()
}

/// Dots with a pitch of 100 µm.
pub fn dots(point: [f64; 2]) -> f64 {
    if from_grid(point, 100.0) < 22.0 { 0.1 } else { 1.0 }
}

/// A micrometer with divisions of 50 µm: a base line, longer fifth lines, and rings for numerals.
pub fn micrometer([x, y]: [f64; 2]) -> f64 {
    let number = (x / 50.0).round();
    let length = if number % 5.0 == 0.0 { 260.0 } else { 160.0 };
    let is_line = (x - 50.0 * number).abs() < 5.5 && (0.0..length).contains(&y);
    let is_numeral = (20.0..30.0).contains(&from_grid([x + 12.0, 0.0], 500.0).hypot(y - 320.0));
    if x.abs() < 810.0 && (is_line || is_numeral || y.abs() < 5.0) { 0.1 } else { 1.0 }
}
