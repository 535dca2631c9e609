//! 95% intervals for counts and mean diameters. They cover sampling, and no fault of detection or scale.

use statrs::function::gamma::gamma_lr;

use super::distribution::Sizes;

const TAIL: f64 = 0.025;
/// With 999, the 25th and the 975th cut off exactly the tails.
const RESAMPLES: usize = 999;
/// More bubbles are dealt at random into this many heaps, which are resampled in their place.
/// The sums keep their spread and skew, and the time stays within a frame of the window.
const MOST_HEAPS: usize = 250;
/// With fewer, many a resample is one bubble repeated, and has no spread.
pub(super) const LEAST_BUBBLES: usize = 5;

/// The exact Poisson interval.
pub fn count_interval(count: f64) -> [f64; 2] {
    let quantile = |shape: f64, share: f64| {
        let (mut low, mut high) = (0.0, shape + 4.0 * shape.sqrt() + 4.0);
        for _ in 0..40 {
            let middle = (low + high) / 2.0;
            *(if gamma_lr(shape, middle) < share { &mut low } else { &mut high }) = middle;
        }
        high
    };
    [if count > 0.0 { quantile(count, TAIL) } else { 0.0 }, quantile(count + 1.0, 1.0 - TAIL)]
}

pub fn d32_interval(sizes: &Sizes) -> Option<[f64; 2]> {
    mean_interval(sizes, 2)
}

/// Of D[power + 1, power], by bootstrap-t with a fixed seed.
pub fn mean_interval(sizes: &Sizes, power: usize) -> Option<[f64; 2]> {
    let mean = sizes.mean(power + 1, power).filter(|_| sizes.all().len() >= LEAST_BUBBLES)?;
    let mut random = SplitMix::default();
    // For D[3,2]: each heap's surface, and how far its volume lies above what the mean predicts for that surface.
    let mut heaps = vec![[0.0; 2]; sizes.all().len().min(MOST_HEAPS)];
    for (index, size) in sizes.all().iter().enumerate() {
        let heap = &mut heaps[if sizes.all().len() > MOST_HEAPS { random.below(MOST_HEAPS) } else { index }];
        let amount = size.moment(power as i32);
        *heap = [heap[0] + amount, heap[1] + amount * (size.diameter - mean)];
    }
    Some(bootstrap(mean, &heaps, &mut random))
}

pub(super) fn bootstrap(d32: f64, heaps: &[[f64; 2]], random: &mut SplitMix) -> [f64; 2] {
    let (_, error) = shift_and_error(heaps.iter().copied());
    let mut pivots: Vec<f64> = (0..RESAMPLES)
        .map(|_| shift_and_error((0..heaps.len()).map(|_| heaps[random.below(heaps.len())])))
        .map(|(shift, error)| if error > 0.0 { shift / error } else { 0.0 })
        .collect();
    pivots.sort_by(f64::total_cmp);
    let tail = (TAIL * (RESAMPLES + 1) as f64) as usize;
    [(d32 - pivots[RESAMPLES - tail] * error).max(0.0), d32 - pivots[tail - 1] * error]
}

/// How far these heaps' D[3,2] lies from the sample's, and its standard error as a ratio's.
fn shift_and_error(heaps: impl Iterator<Item = [f64; 2]>) -> (f64, f64) {
    let [mut s, mut e, mut ss, mut se, mut ee] = [0.0; 5];
    for [surface, excess] in heaps {
        (s, e) = (s + surface, e + excess);
        (ss, se, ee) = (ss + surface * surface, se + surface * excess, ee + excess * excess);
    }
    let shift = e / s;
    (shift, (ee - 2.0 * shift * se + shift * shift * ss).max(0.0).sqrt() / s)
}

/// Written out because reports must give the same interval for ever, which no crate's stream promises.
#[derive(Default)]
pub(super) struct SplitMix(u64);

impl SplitMix {
    fn below(&mut self, count: usize) -> usize {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        (((mixed >> 32) * count as u64) >> 32) as usize
    }
}
