//! Evens out a picture's light and contrast for the network. Twin of `kernels/even.cl` and `training/even.py`.
//!
//! Each square gets a gain and an offset from the mean and the deviation round it. Pixels interpolate them.

use rayon::prelude::*;

use super::prepare::Plane;
use crate::detect::parameters::parameters;

parameters! {
    /// The side of a square, in pixels.
    SQUARE: usize = 16;
    /// Added to the whole picture's deviation, so that a flat frame's noise is not blown up: 2% of white.
    CONTRAST_FLOOR: f32 = 1310.7;
    /// Added to the deviation round a square, as a share of the whole picture's.
    LOCAL_FLOOR: f32 = 0.04;
    LOCAL_GAIN: f32 = 0.7;
    /// The share of the light's unevenness that is left in, so that a large bubble keeps its inside.
    KEPT_LIGHT: f32 = 0.25;
    /// Squares count less and less, out to this many away.
    SMOOTHING_REACH: usize = 2;
}

#[derive(Clone, Debug, Default)]
pub struct Evening {
    pub size: [usize; 2],
    /// For each square, row by row: the network sees `grey * gain + offset`.
    pub squares: Vec<[f32; 2]>,
}

impl Evening {
    pub fn of(plane: &Plane) -> Self {
        let size @ [columns, rows] = [plane.width, plane.height].map(|side| side.div_ceil(SQUARE));
        let moments: Vec<_> = (0..rows).into_par_iter().flat_map_iter(|row| moments(plane, row)).collect();
        let average = |term: &dyn Fn([f64; 2]) -> f64| {
            moments.iter().map(|square| term(square.map(f64::from))).sum::<f64>() / moments.len() as f64
        };
        let mean = average(&|[own, _]| own);
        let variance = average(&|[own, deviation]| (own - mean).powi(2) + deviation.powi(2));
        let (mean, deviation) = (mean as f32, variance.sqrt() as f32 + CONTRAST_FLOOR);

        let squares = (0..columns * rows).into_par_iter().map(|index| {
            let [near_mean, near_deviation] = smoothed(&moments, size, [index % columns, index / columns]);
            let gain = LOCAL_GAIN / (near_deviation + LOCAL_FLOOR * deviation);
            [gain, KEPT_LIGHT * (near_mean - mean) / deviation - near_mean * gain]
        });
        Self { size, squares: squares.collect() }
    }

    /// Row `y` of `plane` from column `left` on, a multiple of [`SQUARE`]. Past the plane's edge, its last repeats.
    pub fn apply(&self, plane: &Plane, [left, y]: [usize; 2], values: &mut [f32]) {
        const HALF: usize = SQUARE / 2;
        let (y, [columns, rows]) = (y.min(plane.height - 1), self.size);
        // From the centre of one square to the next, starting with one that lies outside the picture.
        let between = |place: usize, count: usize| {
            let (next, share) = ((place + HALF) / SQUARE, (((place + HALF) % SQUARE) as f32 + 0.5) / SQUARE as f32);
            ([next.saturating_sub(1), next.min(count - 1)], share)
        };
        let ([above, below], down) = between(y, rows);
        let at = |column: usize| {
            let [upper, lower] = [above, below].map(|row| self.squares[row * columns + column]);
            [0, 1].map(|term| upper[term] + down * (lower[term] - upper[term]))
        };
        let greys = &plane.row(y)[left..];
        let (inside, beyond) = values.split_at_mut(greys.len().min(values.len()));
        for (run, (values, greys)) in inside.chunks_mut(HALF).zip(greys.chunks(HALF)).enumerate() {
            let (neighbours, first) = between(left + run * HALF, columns);
            let [from, to] = neighbours.map(at);
            for (step, (value, &grey)) in values.iter_mut().zip(greys).enumerate() {
                let across = first + f32::from(step as u8) / SQUARE as f32;
                let [gain, offset] = [0, 1].map(|term| from[term] + across * (to[term] - from[term]));
                *value = f32::from(grey) * gain + offset;
            }
        }
        beyond.fill(inside[inside.len() - 1]);
    }
}

/// The mean and the standard deviation in each square of a row. The plane's edge repeats.
fn moments(plane: &Plane, row: usize) -> Vec<[f32; 2]> {
    const AREA: u64 = (SQUARE * SQUARE) as u64;
    let (mut sums, mut squares) = (vec![0_u32; plane.width], vec![0_u64; plane.width]);
    for y in row * SQUARE..(row + 1) * SQUARE {
        for ((sum, square), &grey) in sums.iter_mut().zip(&mut squares).zip(plane.row(y)) {
            *sum += u32::from(grey);
            *square += u64::from(u32::from(grey).pow(2));
        }
    }
    let square = |left: usize| {
        let columns = (left..left + SQUARE).map(|x| x.min(plane.width - 1));
        let (sum, square) = columns.fold((0, 0), |(sum, square), x| (sum + u64::from(sums[x]), square + squares[x]));
        [sum as f32, ((AREA * square - sum * sum) as f32).sqrt()].map(|total| total / AREA as f32)
    };
    (0..plane.width).step_by(SQUARE).map(square).collect()
}

fn smoothed(moments: &[[f32; 2]], [columns, rows]: [usize; 2], [x, y]: [usize; 2]) -> [f32; 2] {
    let taps = |centre: usize, count: usize| {
        (0..=2 * SMOOTHING_REACH).map(move |tap| {
            let weight = SMOOTHING_REACH + 1 - tap.abs_diff(SMOOTHING_REACH);
            ((centre + tap).saturating_sub(SMOOTHING_REACH).min(count - 1), weight)
        })
    };
    let mut sums = [0.0; 2];
    for (row, down) in taps(y, rows) {
        for (column, across) in taps(x, columns) {
            sums = [0, 1].map(|term| sums[term] + (down * across) as f32 * moments[row * columns + column][term]);
        }
    }
    sums.map(|sum| sum / (SMOOTHING_REACH + 1).pow(4) as f32)
}
