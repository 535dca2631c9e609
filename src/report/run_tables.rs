//! Which tables a run has, and those of its limits, size classes and settings.

use super::method::{limit_result_cells, method_facts, sample_facts};
use super::table::Cell::{Text, Whole};
use super::table::number;
use super::{Bins, Report, Table, frame_table, linear_edges, track_table};
use crate::measure::{Basis, LimitResult, Summary};
use crate::model::{DisplayUnit, Unit};

const MAX_BINS: f64 = 30.0;

/// The table of size classes. Its first rows are the ones to plot.
pub struct ClassTable<'a> {
    pub table: Table<'a>,
    pub plot: Option<ClassPlot>,
}

pub struct ClassPlot {
    pub title: &'static str,
    pub unit: Unit,
    pub rows: usize,
}

impl<'a> Report<'a> {
    /// Returns the samples' unit, or `None` unless all have the same one.
    pub fn unit(&self) -> Option<Unit> {
        let unit = self.samples.first()?.best_summary().unit;
        self.samples.iter().all(|one| one.best_summary().unit == unit).then_some(unit)
    }

    pub fn frame_table(&self) -> Option<Table<'a>> {
        self.samples.iter().any(|one| one.first_frame.info.is_clip()).then(|| frame_table(self.samples))
    }

    pub fn track_table(&self) -> Option<Table<'a>> {
        self.samples.iter().any(|one| one.tracking.is_some()).then(|| track_table(self.samples))
    }

    pub fn limit_table(&self) -> Option<Table<'a>> {
        if self.recipe.limits.is_empty() {
            return None;
        }
        let mut judged: Vec<(String, LimitResult)> = Vec::new();
        if let Some(assessment) = self.release() {
            for oil in &assessment.oils {
                judged.extend(oil.limits.iter().map(|(result, _)| (oil.name.clone(), *result)));
            }
        } else {
            for one in self.samples {
                judged.extend(one.limit_results.iter().map(|result| (one.first_frame.sample.listed_name(), *result)));
            }
        }
        let rows = judged.into_iter().map(|(name, limit_result)| {
            let (bound, [limit, .., verdict]) = (limit_result.limit.bound, limit_result_cells(&limit_result));
            let end = |end: usize| limit_result.measured.and_then(|measured| Some(measured.interval?[end]));
            let texts = [name, limit, verdict, bound.suffix().trim().to_owned()].map(|text| Text(text.into()));
            let numbers =
                [Some(bound.value()), limit_result.measured.map(|measured| measured.value), end(0), end(1)].map(number);
            texts.into_iter().chain(numbers).collect()
        });
        let subject = if self.release().is_some() { "oil" } else { "sample" };
        let names = [subject, "limit", "verdict", "unit", "bound", "measured", "low", "high"];
        Some(Table { names: names.map(String::from).into(), rows: Box::new(rows) })
    }

    pub fn setting_table(&self) -> Table<'a> {
        let shared = method_facts(self.study).into_iter().map(|fact| ("All".to_owned(), fact));
        let own = self
            .samples
            .iter()
            .flat_map(|one| sample_facts(one).into_iter().map(|fact| (one.first_frame.sample.listed_name(), fact)));
        let rows = shared.chain(own).map(|(sample, (title, text))| {
            // A name or a hash may look like a number.
            let value = text
                .parse::<f32>()
                .ok()
                .filter(|_| !["File", "SHA-256"].contains(&title))
                .map_or(Text(text.into()), |value| number(f64::from(value)));
            vec![Text(sample.into()), Text(title.into()), value]
        });
        Table { names: ["sample", "setting", "value"].map(String::from).into(), rows: Box::new(rows) }
    }

    /// Returns the table of size classes. The pool of several samples comes first.
    pub fn class_table(&self) -> ClassTable<'a> {
        let pooled = self.pooled.as_ref().filter(|_| self.samples.len() > 1);
        let mut summaries = Vec::from_iter(pooled.map(|pooled| ("All samples".to_owned(), pooled)));
        summaries.extend(self.samples.iter().map(|one| (one.first_frame.sample.listed_name(), one.best_summary())));
        let largest = self
            .samples
            .iter()
            .filter_map(|one| Some(one.best_summary().sizes.all().last()?.diameter))
            .reduce(f64::max);
        let title = if self.samples.len() > 1 && pooled.is_none() {
            "Sizes in the first sample"
        } else {
            "Sizes of all bubbles"
        };
        let (mut rows, mut plot) = (Vec::new(), None);
        for (name, summary) in summaries {
            let [by_number, by_volume] = classes(summary, largest.unwrap_or(1.0));
            plot.get_or_insert(ClassPlot { title, unit: summary.unit, rows: by_number.bins.len() });
            for (bin, volume) in by_number.bins.iter().zip(&by_volume.bins) {
                let (from, below) = (bin.range[0], Some(bin.range[1]).filter(|end| end.is_finite()));
                let class = below
                    .map_or(format!("{} and up", from as f32), |below| format!("{} to {}", from as f32, below as f32));
                rows.push(vec![
                    Text(name.clone().into()),
                    Text(class.into()),
                    number(from),
                    number(below),
                    Whole(bin.count),
                    number(bin.share),
                    number(volume.share),
                ]);
            }
        }
        let names = ["sample", "class", "from", "below", "count", "number_share", "volume_share"];
        ClassTable { table: Table { names: names.map(String::from).into(), rows: Box::new(rows.into_iter()) }, plot }
    }
}

/// Returns the recipe's classes, or else even ones that all samples share.
fn classes(summary: &Summary, largest: f64) -> [Bins; 2] {
    let edges = match &summary.size_classes[..] {
        [] => linear_edges(largest, MAX_BINS),
        own => own.iter().map(|class| class.from).chain([f64::INFINITY]).collect(),
    };
    [Basis::Number, Basis::Volume]
        .map(|basis| Bins::between(&edges, summary, DisplayUnit::converting(summary.unit, Unit::Um), basis))
}
