//! The layer list that drives both engines, and its weights.

use std::sync::LazyLock;

use safetensors::SafeTensors;
use sha2::{Digest, Sha256};

const WEIGHTS: &[u8] = include_bytes!("../../assets/detector.safetensors");

/// Outputs of a head: logit, dx, dy, log radius, and the two terms of the stretch.
pub const HEAD_OUTPUTS: usize = 6;
/// A cell votes above this logit, which is a score of 0.14.
pub const VOTE_LOGIT: f32 = -1.8;
/// A head whose log radius is 0 means a radius of this many cells.
pub const RADIUS_IN_CELLS: f32 = 1.5;

/// The shape of a buffer between layers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Slot {
    /// Picture pixels for each cell, along one side.
    pub stride: usize,
    pub channels: usize,
}

/// A convolution's weights, as `[output][input][y][x]`.
#[derive(Clone, Debug)]
pub struct Filter {
    pub outputs: usize,
    pub inputs: usize,
    /// 1, 3 or 4. The last two have one cell of zero padding.
    pub size: usize,
    pub weights: Vec<f32>,
    pub bias: Vec<f32>,
}

impl Filter {
    pub fn weight(&self, output: usize, input: usize, y: usize, x: usize) -> f32 {
        self.weights[((output * self.inputs + input) * self.size + y) * self.size + x]
    }

    pub fn padding(&self) -> usize {
        usize::from(self.size > 1)
    }
}

/// `output = skip + relu(filter * input)`, where `skip`, `input` and `output` are slots.
#[derive(Clone, Debug)]
pub struct Layer {
    pub filter: Filter,
    pub resample: Resample,
    pub input: usize,
    pub skip: Option<usize>,
    pub output: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Resample {
    Keep,
    /// The filter moves two cells at a time.
    Halve,
    /// Each result fills two by two cells.
    Double,
}

impl Resample {
    pub fn step(self) -> usize {
        if self == Self::Halve { 2 } else { 1 }
    }

    pub fn repeat(self) -> usize {
        if self == Self::Double { 2 } else { 1 }
    }
}

/// A 1×1 filter that turns each cell of a slot into a vote.
#[derive(Clone, Debug)]
pub struct Head {
    pub filter: Filter,
    pub input: usize,
}

/// Layers run in order, then the heads. Slot 0 holds the picture.
#[derive(Clone, Debug)]
pub struct Network {
    pub slots: Vec<Slot>,
    pub layers: Vec<Layer>,
    pub heads: Vec<Head>,
}

impl Network {
    pub fn embedded() -> &'static Self {
        static NETWORK: LazyLock<Network> = LazyLock::new(feature_pyramid);
        &NETWORK
    }

    /// The first hex digits of the weights' SHA-256.
    pub fn embedded_hash() -> String {
        Sha256::digest(WEIGHTS)[..6].iter().map(|byte| format!("{byte:02x}")).collect()
    }

    /// Tiles start at multiples of this, and their sides are multiples of it.
    pub fn alignment(&self) -> usize {
        self.slots.iter().map(|slot| slot.stride).max().unwrap_or(1)
    }

    /// How far beyond its own cell any vote can see, in pixels.
    pub fn reach(&self) -> usize {
        let mut reach = vec![0; self.slots.len()];
        for layer in &self.layers {
            let padding = layer.filter.padding() * self.slots[layer.input].stride;
            let doubling = (layer.resample.repeat() - 1) * self.slots[layer.output].stride;
            let skipped = layer.skip.map_or(0, |slot| reach[slot]);
            reach[layer.output] = skipped.max(reach[layer.input] + padding + doubling);
        }
        self.heads.iter().map(|head| reach[head.input]).max().unwrap_or(0)
    }

    /// The slots' memory for each pixel of a tile, rounded up.
    pub fn bytes_per_pixel(&self) -> usize {
        let bytes = |slot: &Slot| (slot.channels * size_of::<f32>()).div_ceil(slot.stride.pow(2));
        self.slots.iter().map(bytes).sum()
    }

    /// Appends a layer and returns the slot that it writes.
    ///
    /// A slot of the same shape is used again unless this layer reads it, which is safe
    /// because only the newest result of each shape is ever needed later.
    pub fn push(&mut self, filter: Filter, resample: Resample, input: usize, skip: Option<usize>) -> usize {
        let stride = self.slots[input].stride * resample.step() / resample.repeat();
        let shape = Slot { stride, channels: filter.outputs };
        let is_free = |slot: usize| slot != input && Some(slot) != skip && self.slots[slot] == shape;
        let output = (0..self.slots.len()).find(|&slot| is_free(slot)).unwrap_or_else(|| {
            self.slots.push(shape);
            self.slots.len() - 1
        });
        self.layers.push(Layer { filter, resample, input, skip, output });
        output
    }

    pub fn with_input(channels: usize) -> Self {
        Self { slots: vec![Slot { stride: 1, channels }], layers: Vec::new(), heads: Vec::new() }
    }
}

/// Four levels down, each with residual layers, then back up with a head on each level.
fn feature_pyramid() -> Network {
    const RESIDUAL_LAYERS: [usize; 4] = [1, 2, 3, 3];
    let mut network = Network::with_input(1);
    let mut push = |name: String, resample, input, skip| network.push(embedded_filter(&name), resample, input, skip);

    let mut slot = push("stem".into(), Resample::Halve, 0, None);
    let mut levels = Vec::new();
    for (level, depth) in RESIDUAL_LAYERS.into_iter().enumerate() {
        slot = push(format!("down{level}"), Resample::Halve, slot, None);
        for block in 0..depth {
            slot = push(format!("down{level}.res{block}"), Resample::Keep, slot, Some(slot));
        }
        levels.push(slot);
    }
    for level in (0..levels.len() - 1).rev() {
        let (fine, coarse) = (levels[level], levels[level + 1]);
        let sum = push(format!("side{level}"), Resample::Double, coarse, Some(fine));
        levels[level] = push(format!("up{level}"), Resample::Keep, sum, Some(sum));
    }
    let head = |(level, input)| Head { filter: embedded_filter(&format!("head{level}")), input };
    network.heads = levels.into_iter().enumerate().map(head).collect();
    network
}

#[expect(clippy::expect_used, reason = "the weights are part of the binary, and tests load them")]
fn embedded_filter(name: &str) -> Filter {
    let file = SafeTensors::deserialize(WEIGHTS).expect("the embedded weights are well formed");
    let tensor = |part| file.tensor(&format!("{name}.{part}")).expect("every layer has weights");
    let floats = |bytes: &[u8]| bytes.as_chunks().0.iter().map(|b| f32::from_le_bytes(*b)).collect();
    let weights = tensor("weight");
    Filter {
        outputs: weights.shape()[0],
        inputs: weights.shape()[1],
        size: weights.shape()[2],
        weights: floats(weights.data()),
        bias: floats(tensor("bias").data()),
    }
}
