//! Intervals for a clip, in which one bubble is seen in many frames.
//!
//! The sightings are dealt into heaps in three ways: by upright strips, by level strips, and by stretches of time.
//! Whether a bubble hangs still, rises, drifts or darts through, one of these keeps it within a heap or two.
//! The heaps then stand in for the bubbles, and the way that gives the widest interval is taken.

use super::intervals::{self, LEAST_BUBBLES};
use super::tally::Sums;

const HEAPS: usize = 16;
/// A spread that is judged from so few heaps needs Student's 2.2 in place of 1.96. This is that ratio, squared.
const FEW_HEAPS: f64 = 1.25;

#[derive(Clone, Debug, Default)]
pub(super) struct Heaps {
    ways: [[Sums; HEAPS]; 3],
    /// In each stretch of time.
    frames: [f64; HEAPS],
}

fn heap_at(share: f32) -> usize {
    ((share * HEAPS as f32) as usize).min(HEAPS - 1)
}

impl Heaps {
    pub fn for_frame(progress: Option<f32>) -> Self {
        let share = |heap| progress.map_or(1.0 / HEAPS as f64, |progress| f64::from(heap == heap_at(progress)));
        Self { frames: std::array::from_fn(share), ..Self::default() }
    }

    /// A still's bubbles have no time, and take turns by their number.
    pub fn add(&mut self, bubble: Sums, [across, down]: [f32; 2], progress: Option<f32>, number: usize) {
        let heaps = [heap_at(across), heap_at(down), progress.map_or(number % HEAPS, heap_at)];
        self.ways.iter_mut().zip(heaps).for_each(|(way, heap)| way[heap] += bubble);
    }

    pub fn join(&mut self, other: &Self) {
        let pairs = self.ways.as_flattened_mut().iter_mut().zip(other.ways.as_flattened());
        pairs.for_each(|(own, &other)| *own += other);
        self.frames.iter_mut().zip(other.frames).for_each(|(own, other)| *own += other);
    }

    /// How many sightings are worth one independent bubble: the count's variance over Poisson's.
    pub fn repeats(&self) -> f64 {
        let count = self.ways[0].iter().map(|heap| heap.count as f64).sum::<f64>().max(1.0);
        let variance = |(way, sizes): (&[Sums; HEAPS], [f64; HEAPS])| {
            let rate = count / sizes.iter().sum::<f64>();
            let filled = way.iter().zip(sizes).filter(|&(_, size)| size > 0.0);
            let excess: Vec<_> = filled.map(|(heap, size)| heap.count as f64 - rate * size).collect();
            // From neighbours' differences, so that a plume or a decay does not pass for chance.
            let steps: f64 = excess.array_windows().map(|[a, b]| (a - b).powi(2)).sum();
            steps * excess.len() as f64 / (2.0 * (excess.len() as f64 - 1.0).max(1.0))
        };
        let widest = self.ways.iter().zip([[1.0; HEAPS], [1.0; HEAPS], self.frames]).map(variance).fold(0.0, f64::max);
        (FEW_HEAPS * widest / count).max(1.0)
    }

    /// `None` if the bubbles keep to too few strips to tell.
    pub fn d32_interval(&self, d32: f64) -> Option<[f64; 2]> {
        let filled = self.ways.map(|way| way.into_iter().filter(|heap| heap.count > 0).collect::<Vec<_>>());
        let is_usable = |way: &&Vec<Sums>| way.len() >= LEAST_BUBBLES;
        filled[..2].iter().all(|way| is_usable(&way)).then_some(())?;
        let interval = |way: &Vec<Sums>| {
            let heaps: Vec<_> = way.iter().map(|heap| [heap.surface, heap.volume - d32 * heap.surface]).collect();
            intervals::bootstrap(d32, &heaps, &mut Default::default())
        };
        filled.iter().filter(is_usable).map(interval).max_by(|a, b| (a[1] - a[0]).total_cmp(&(b[1] - b[0])))
    }
}
