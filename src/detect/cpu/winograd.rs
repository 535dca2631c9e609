//! 3×3 layers by Winograd's F(4×4, 3×3): 36 products for 16 cells, where direct takes 144.
//!
//! Each 6×6 input tile is transformed, each of its 36 points is multiplied by its own matrix of
//! transformed weights, and the products are transformed back into 4×4 cells.

use pulp::{Arch, Simd};
use rayon::prelude::*;

use super::convolve::bias_blocks;
use super::simd::{self, BLOCK, Block, MOST_PIXELS, Task, accumulate, load};
use super::tensor::{BAND, Band, Tensor};
use crate::detect::network::{Filter, Layer, Resample};

const SIDE: usize = BAND + 2;
const POINTS: usize = SIDE * SIDE;
/// Tiles that are transformed together: enough to reuse the weights, few enough for the cache.
const GROUP: usize = MOST_PIXELS;

const WEIGHT_TRANSFORM: [[f64; 3]; SIDE] = [
    [1.0 / 4.0, 0.0, 0.0],
    [-1.0 / 6.0, -1.0 / 6.0, -1.0 / 6.0],
    [-1.0 / 6.0, 1.0 / 6.0, -1.0 / 6.0],
    [1.0 / 24.0, 1.0 / 12.0, 1.0 / 6.0],
    [1.0 / 24.0, -1.0 / 12.0, 1.0 / 6.0],
    [0.0, 0.0, 1.0],
];

pub struct Winograd {
    /// As `[point][output block][input]`.
    weights: Vec<Block>,
    bias: Vec<Block>,
}

impl Winograd {
    /// Returns `None` for a layer of another kind.
    pub fn new(layer: &Layer) -> Option<Self> {
        let filter = &layer.filter;
        if filter.size != 3 || layer.resample != Resample::Keep || !filter.inputs.is_multiple_of(BLOCK) {
            return None;
        }
        let mut weights = Vec::new();
        for point in 0..POINTS {
            for first in (0..filter.outputs).step_by(BLOCK) {
                weights.extend((0..filter.inputs).map(|input| {
                    Block(std::array::from_fn(|lane| transformed_weight(filter, first + lane, input, point)))
                }));
            }
        }
        Some(Self { weights, bias: bias_blocks(filter) })
    }

    pub fn run(&self, arch: Arch, input: &Tensor, skip: Option<&Tensor>, output: &mut Tensor) {
        let scratch_len = POINTS * (point_pitch(input.channels) + point_pitch(output.channels));
        output.bands(skip).for_each_init(
            || bytemuck::zeroed_vec(scratch_len),
            |scratch, band| simd::dispatch(arch, Tiles { layer: self, input, band, scratch }),
        );
    }
}

fn transformed_weight(filter: &Filter, output: usize, input: usize, point: usize) -> f32 {
    let (down, across) = (WEIGHT_TRANSFORM[point / SIDE], WEIGHT_TRANSFORM[point % SIDE]);
    let term = |y: usize, x: usize| down[y] * across[x] * f64::from(filter.weight(output, input, y, x));
    (0..9).map(|tap| term(tap / 3, tap % 3)).sum::<f64>() as f32
}

/// Blocks from one point's tiles to the next. It is odd, so points fall in different cache sets.
fn point_pitch(channels: usize) -> usize {
    GROUP * channels / BLOCK + 1
}

struct Tiles<'a> {
    layer: &'a Winograd,
    input: &'a Tensor,
    band: Band<'a>,
    scratch: &'a mut [Block],
}

impl Task for Tiles<'_> {
    #[inline(always)]
    fn run<S: Simd, const V: usize, const P: usize>(self, simd: S) {
        let Self { layer, input, mut band, scratch } = self;
        let (in_pitch, out_pitch) = (point_pitch(input.channels), point_pitch(band.depth * BLOCK));
        let (points, products) = scratch.split_at_mut(POINTS * in_pitch);
        let tiles = band.width.div_ceil(BAND);
        for first in (0..tiles).step_by(GROUP) {
            let count = GROUP.min(tiles - first);
            for tile in 0..count {
                let points = &mut points[tile * input.channels / BLOCK..];
                transform_input::<S, V>(simd, input, [(first + tile) * BAND, band.top], points, in_pitch);
            }
            for point in 0..POINTS {
                let values: &[f32] = bytemuck::cast_slice(&points[point * in_pitch..]);
                for block in 0..band.depth {
                    let weights = &layer.weights[(point * band.depth + block) * input.channels..];
                    for tile in (0..count).step_by(P) {
                        let mut sums = [[simd.splat_f32s(0.0); V]; P];
                        let values = &values[tile * input.channels..];
                        accumulate(simd, &mut sums, values, input.channels, &weights[..input.channels]);
                        let products = &mut products[point * out_pitch + block * GROUP + tile..][..P];
                        for p in 0..P {
                            products[p] = bytemuck::cast(sums[p]);
                        }
                    }
                }
            }
            for tile in 0..count {
                for block in 0..band.depth {
                    let products = &products[block * GROUP + tile..];
                    let cells = transform_output::<S, V>(simd, products, out_pitch, &layer.bias[block]);
                    let left = (first + tile) * BAND;
                    for y in 0..band.height {
                        for x in 0..BAND.min(band.width - left) {
                            band.store(simd, [left + x, y], block, cells[y][x]);
                        }
                    }
                }
            }
        }
    }
}

/// Transforms the tile whose first output cell is `(left, top)`.
#[inline(always)]
fn transform_input<S: Simd, const V: usize>(
    simd: S,
    input: &Tensor,
    [left, top]: [usize; 2],
    points: &mut [Block],
    point_pitch: usize,
) {
    let (pitch, depth) = (input.pitch() / S::F32_LANES, input.channels / S::F32_LANES);
    let cells: &[S::f32s] = bytemuck::cast_slice(input.floats());
    let cells = &cells[top * pitch + left * depth..];
    let points: &mut [S::f32s] = bytemuck::cast_slice_mut(points);
    for v in 0..depth {
        let mut half = [[simd.splat_f32s(0.0); SIDE]; SIDE];
        for y in 0..SIDE {
            let mut line = half[y];
            for x in 0..SIDE {
                line[x] = cells[y * pitch + x * depth + v];
            }
            half[y] = input_line(simd, line);
        }
        for x in 0..SIDE {
            let line = input_line(simd, column(&half, x));
            for y in 0..SIDE {
                points[(y * SIDE + x) * point_pitch * V + v] = line[y];
            }
        }
    }
}

#[inline(always)]
fn transform_output<S: Simd, const V: usize>(
    simd: S,
    products: &[Block],
    point_pitch: usize,
    bias: &Block,
) -> [[[S::f32s; V]; BAND]; BAND] {
    let zero = simd.splat_f32s(0.0);
    let (bias, mut cells) = (load::<S, V>(bias), [[[zero; V]; BAND]; BAND]);
    for v in 0..V {
        let mut half = [[zero; BAND]; SIDE];
        for y in 0..SIDE {
            let mut line = [zero; SIDE];
            for x in 0..SIDE {
                line[x] = load::<S, V>(&products[(y * SIDE + x) * point_pitch])[v];
            }
            half[y] = output_line(simd, line);
        }
        for x in 0..BAND {
            let line = output_line(simd, column(&half, x));
            for y in 0..BAND {
                cells[y][x][v] = simd.add_f32s(line[y], bias[v]);
            }
        }
    }
    cells
}

#[inline(always)]
fn column<T: Copy, const N: usize>(rows: &[[T; N]; SIDE], x: usize) -> [T; SIDE] {
    [rows[0][x], rows[1][x], rows[2][x], rows[3][x], rows[4][x], rows[5][x]]
}

/// `factor * a + b`
#[inline(always)]
fn scaled<S: Simd>(simd: S, factor: f32, a: S::f32s, b: S::f32s) -> S::f32s {
    simd.mul_add_e_f32s(simd.splat_f32s(factor), a, b)
}

#[inline(always)]
fn input_line<S: Simd>(simd: S, d: [S::f32s; SIDE]) -> [S::f32s; SIDE] {
    let (even_4, odd_4) = (scaled(simd, -4.0, d[2], d[4]), scaled(simd, -4.0, d[1], d[3]));
    let (even_1, odd_1) = (simd.sub_f32s(d[4], d[2]), simd.sub_f32s(d[3], d[1]));
    [
        scaled(simd, 4.0, simd.sub_f32s(d[0], d[2]), even_1),
        simd.add_f32s(even_4, odd_4),
        simd.sub_f32s(even_4, odd_4),
        scaled(simd, 2.0, odd_1, even_1),
        scaled(simd, -2.0, odd_1, even_1),
        scaled(simd, -4.0, odd_1, simd.sub_f32s(d[5], d[3])),
    ]
}

#[inline(always)]
fn output_line<S: Simd>(simd: S, m: [S::f32s; SIDE]) -> [S::f32s; BAND] {
    let (near_sum, near_gap) = (simd.add_f32s(m[1], m[2]), simd.sub_f32s(m[1], m[2]));
    let (far_sum, far_gap) = (simd.add_f32s(m[3], m[4]), simd.sub_f32s(m[3], m[4]));
    [
        simd.add_f32s(simd.add_f32s(m[0], near_sum), far_sum),
        scaled(simd, 2.0, far_gap, near_gap),
        scaled(simd, 4.0, far_sum, near_sum),
        simd.add_f32s(scaled(simd, 8.0, far_gap, near_gap), m[5]),
    ]
}
