//! A sample's diameters, sorted into the bars of its histogram.

use super::Wording;
use super::chart::{Chart, Ink, Series, Style};
use crate::measure::{Basis, Summary};
use crate::model::{DisplayUnit, Unit, round_step};

const MAX_BINS: f64 = 50.0;
const BINS_PER_DECADE: f64 = 20.0;

/// One bar of a histogram. Lengths are in the unit shown.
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
    /// The conversion from the summary's unit to the one shown.
    pub display_unit: DisplayUnit,
}

/// Returns bin edges from 0 to past `largest`, in about `most_bins` round steps or fewer.
pub fn linear_edges(largest: f64, most_bins: f64) -> Vec<f64> {
    let width = round_step(largest / most_bins);
    (0..=(largest / width) as u32 + 2).map(|edge| f64::from(edge) * width).collect()
}

impl Bins {
    pub fn new(summary: &Summary, unit: Unit, basis: Basis, is_logarithmic: bool) -> Self {
        let (sizes, display_unit) = (&summary.sizes, Wording::new(summary, unit).display_unit);
        let ends = sizes
            .all()
            .first()
            .zip(sizes.all().last())
            .map(|(first, last)| [first, last].map(|size| size.diameter * display_unit.per_px));
        let edges: Vec<f64> = match ends {
            None => Vec::new(),
            Some(ends) if is_logarithmic => {
                let [first, last] = ends.map(|end| (end.log10() * BINS_PER_DECADE).floor() as i32);
                (first - 3..=last + 4).map(|edge| 10_f64.powf(f64::from(edge) / BINS_PER_DECADE)).collect()
            }
            Some([_, most]) => linear_edges(most, MAX_BINS),
        };
        Self { is_logarithmic, ..Self::between(&edges, summary, display_unit, basis) }
    }

    /// Sorts the diameters between `edges`, which are in the unit shown.
    pub fn between(edges: &[f64], summary: &Summary, display_unit: DisplayUnit, basis: Basis) -> Self {
        let sizes = &summary.sizes;
        let mut cumulative = 0.0;
        let bins = edges.array_windows().map(|&range: &[f64; 2]| {
            let members = sizes.between(range[0] / display_unit.per_px, range[1] / display_unit.per_px);
            let share = sizes.share(members, basis);
            cumulative += share;
            Bin { range, count: members.iter().map(|size| size.count).sum(), share, cumulative }
        });
        Self { bins: bins.collect(), basis, is_logarithmic: false, display_unit }
    }

    /// Returns each bin's middle, and its share in percent.
    pub fn points(&self) -> Vec<[f64; 2]> {
        self.bins.iter().map(|bin| [bin.range[0].midpoint(bin.range[1]), 100.0 * bin.share]).collect()
    }

    /// Returns a chart of these series, with axes for linear bins.
    pub fn chart(&self, series: Vec<Series>) -> Chart {
        Chart {
            title: format!("Share by {}, %", self.basis_name()),
            x_title: format!("Diameter, {}", self.display_unit.unit.symbol()),
            x_range: [0.0, self.bins.last().map_or(1.0, |last| last.range[1])],
            y_start: 0.0,
            series,
        }
    }

    pub fn histogram(&self) -> Chart {
        let rising = [[0.0; 2]].into_iter().chain(self.bins.iter().map(|bin| [bin.range[1], 100.0 * bin.cumulative]));
        self.chart(vec![
            Series::new("", Style::Bars, Ink::Measured, self.points()),
            Series::new("Cumulative, %", Style::Line, Ink::Cumulative, rising.collect()),
        ])
    }

    pub fn basis_name(&self) -> &'static str {
        if self.basis == Basis::Number { "number" } else { "volume" }
    }

    /// Returns the bins as a table with tabs between the cells.
    pub fn as_text(&self) -> String {
        let (unit, basis) = (self.display_unit.unit.symbol(), self.basis_name());
        let lines = self.bins.iter().map(|Bin { range: [from, below], count, share, cumulative }| {
            format!("{}\t{}\t{count}\t{:.3}\t{:.3}\n", *from as f32, *below as f32, 100.0 * share, 100.0 * cumulative)
        });
        format!("From ({unit})\tBelow ({unit})\tCount\t% by {basis}\tCumulative %\n{}", lines.collect::<String>())
    }
}
