//! A sample's diameters, sorted into the bars of its histogram.

use crate::analysis::{Basis, Summary};
use crate::export::Wording;
use crate::model::{Measure, Unit, round_step};

const MOST_BINS: f64 = 50.0;
const BINS_PER_DECADE: f64 = 20.0;

/// Lengths are in the unit shown.
pub struct Bin {
    pub range: [f64; 2],
    pub count: usize,
    pub share: f64,
    /// The share of this bin and all before it.
    pub cumulative: f64,
}

pub struct Bins {
    pub bins: Vec<Bin>,
    pub basis: Basis,
    pub is_logarithmic: bool,
    /// From the summary's unit to the one shown.
    pub measure: Measure,
}

impl Bins {
    pub fn new(summary: &Summary, unit: Unit, basis: Basis, is_logarithmic: bool) -> Self {
        let (sizes, measure) = (&summary.sizes, Wording::new(summary, unit).measure);
        let ends = sizes
            .all()
            .first()
            .zip(sizes.all().last())
            .map(|(first, last)| [first, last].map(|size| size.diameter * measure.per_px));
        let edges: Vec<f64> = match ends {
            None => Vec::new(),
            Some(ends) if is_logarithmic => {
                let [first, last] = ends.map(|end| (end.log10() * BINS_PER_DECADE).floor() as i32);
                (first - 3..=last + 4).map(|edge| 10_f64.powf(f64::from(edge) / BINS_PER_DECADE)).collect()
            }
            Some([_, most]) => {
                let width = round_step(most / MOST_BINS);
                (0..=(most / width) as u32 + 2).map(|edge| f64::from(edge) * width).collect()
            }
        };
        let mut cumulative = 0.0;
        let bins = edges.array_windows().map(|&range: &[f64; 2]| {
            let members = sizes.between(range[0] / measure.per_px, range[1] / measure.per_px);
            let share = sizes.share(members, basis);
            cumulative += share;
            Bin { range, count: members.len(), share, cumulative }
        });
        Self { bins: bins.collect(), basis, is_logarithmic, measure }
    }

    pub fn basis_name(&self) -> &'static str {
        if self.basis == Basis::Number { "number" } else { "volume" }
    }

    /// With tabs between the cells.
    pub fn as_text(&self) -> String {
        let (unit, basis) = (self.measure.unit.symbol(), self.basis_name());
        let lines = self.bins.iter().map(|Bin { range: [from, below], count, share, cumulative }| {
            format!("{}\t{}\t{count}\t{:.3}\t{:.3}\n", *from as f32, *below as f32, 100.0 * share, 100.0 * cumulative)
        });
        format!("From ({unit})\tBelow ({unit})\tCount\t% by {basis}\tCumulative %\n{}", lines.collect::<String>())
    }
}
