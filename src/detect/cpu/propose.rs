//! Runs the layer list on one tile and reads the votes off its heads.

use pulp::Arch;
use rayon::prelude::*;

use super::convolve::Direct;
use super::simd::BLOCK;
use super::tensor::Tensor;
use super::winograd::Winograd;
use crate::detect::engine::Failure;
use crate::detect::merge::Vote;
use crate::detect::network::{Filter, Layer, Network, RADIUS_IN_CELLS, VOTE_LOGIT};
use crate::detect::plan::{Level, Tile};

enum Method {
    Direct(Direct),
    Winograd(Winograd),
}

pub struct Proposer<'a> {
    network: &'a Network,
    arch: Arch,
    methods: Vec<Method>,
    pub slots: Vec<Tensor>,
}

impl<'a> Proposer<'a> {
    pub fn new(network: &'a Network, arch: Arch) -> Self {
        let method =
            |layer: &Layer| Winograd::new(layer).map_or_else(|| Method::Direct(Direct::new(layer)), Method::Winograd);
        let methods = network.layers.par_iter().map(method).collect();
        Self { network, arch, methods, slots: vec![Tensor::default(); network.slots.len()] }
    }

    pub fn input(&mut self) -> &mut Tensor {
        &mut self.slots[0]
    }

    /// Calls `report` before each layer with the share that is done, and stops if it fails.
    pub fn run_layers(&mut self, report: impl Fn(f32) -> Result<(), Failure>) -> Result<(), Failure> {
        let size = [self.slots[0].width, self.slots[0].height].map(|cells| cells * self.network.slots[0].stride);
        let cost = |layer: &Layer| layer.filter.outputs as f32 / self.network.slots[layer.output].stride.pow(2) as f32;
        let (total, mut done) = (self.network.layers.iter().map(cost).sum::<f32>(), 0.0);
        for (layer, method) in self.network.layers.iter().zip(&self.methods) {
            report(done / total)?;
            let slot = self.network.slots[layer.output];
            let mut output = std::mem::take(&mut self.slots[layer.output]);
            output.reshape(size.map(|side| side / slot.stride), slot.channels);
            let (input, skip) = (&self.slots[layer.input], layer.skip.map(|slot| &self.slots[slot]));
            match method {
                Method::Direct(method) => method.run(self.arch, input, skip, &mut output),
                Method::Winograd(method) => method.run(self.arch, input, skip, &mut output),
            }
            self.slots[layer.output] = output;
            done += cost(layer);
        }
        Ok(())
    }

    /// Twin of `kernels/vote.cl`.
    pub fn vote(&self, tile: &Tile, level: &Level) -> Vec<Vote> {
        let mut votes = Vec::new();
        for head in &self.network.heads {
            let (features, stride) = (&self.slots[head.input], self.network.slots[head.input].stride);
            let cell_size = (stride * level.shrink) as f32;
            let [left, top] = tile.origin().map(|start| start / stride);
            votes.par_extend(tile.rows.core_cells(stride).into_par_iter().flat_map_iter(|y| {
                let row = features.row(y);
                tile.columns.core_cells(stride).filter_map(move |x| {
                    let cell = &row[x * features.channels..][..features.channels];
                    let vote = cell_vote(&head.filter, cell, [left + x, top + y], cell_size, level)?;
                    level.radii.contains(&vote.radius).then_some(vote)
                })
            }));
        }
        votes
    }
}

fn cell_vote(head: &Filter, cell: &[f32], [x, y]: [usize; 2], cell_size: f32, level: &Level) -> Option<Vote> {
    let output = |index: usize| head.bias[index] + dot(&head.weights[index * head.inputs..], cell);
    let logit = output(0);
    (logit > VOTE_LOGIT).then(|| Vote {
        x: (x as f32 + 0.5 + output(1)) * cell_size,
        y: (y as f32 + 0.5 + output(2)) * cell_size,
        radius: RADIUS_IN_CELLS * output(3).exp() * cell_size,
        stretch: [output(4), output(5)],
        score: 1.0 / (1.0 + (-logit).exp()),
        blur: output(6).exp() * level.shrink as f32,
    })
}

/// Sums lane by lane, which the compiler may vectorise; a single running sum it may not.
fn dot(a: &[f32], b: &[f32]) -> f32 {
    const LANES: usize = BLOCK / 4;
    let mut sums = [0.0; LANES];
    for (a, b) in a.as_chunks::<LANES>().0.iter().zip(b.as_chunks::<LANES>().0) {
        for lane in 0..LANES {
            sums[lane] += a[lane] * b[lane];
        }
    }
    sums.iter().sum()
}
