//! One row for each sample, with its details, statistics and settings. Its column names are a promise.

use std::collections::BTreeSet;

use super::run::Report;
use super::table::Cell::{self, Empty, Path, Text, Whole};
use super::table::{Column, Table, number, unit};
use crate::measure::{Flux, Release, Summary};
use crate::model::{Length, Problem, Recipe};
use crate::pipeline::SampleResult;
use crate::store::Sample;

fn length(length: Option<Length>) -> Cell<'static> {
    length.map_or(Empty, |length| Text(length.to_string().into()))
}

struct SampleRow<'a> {
    result: &'a SampleResult,
    summary: &'a Summary,
    sample: &'a Sample,
    recipe: &'a Recipe,
    report: &'a Report<'a>,
}

impl<'a> SampleRow<'a> {
    const COLUMNS: [Column<'a, Self>; 77] = [
        ("source", |m| Path((&m.sample.path).into())),
        ("sample", |m| Text(m.sample.name().into())),
        ("group", |m| Text((&m.sample.details.group).into())),
        ("verdict", |m| m.result.verdict().map_or(Empty, |verdict| Text(verdict.name().into()))),
        ("verdict_reasons", |m| Text(super::objections(&m.result.limit_results).join("; ").into())),
        ("count", |m| Whole(m.summary.count)),
        ("count_low", |m| number(m.summary.count_interval[0])),
        ("count_high", |m| number(m.summary.count_interval[1])),
        ("cut", |m| Whole(m.summary.cut)),
        ("corrections", |m| Whole(m.sample.corrections.count())),
        ("unit", |m| unit(m.summary.unit)),
        ("mean_diameter", |m| number(m.summary.mean_diameter)),
        ("d32", |m| number(m.summary.d32)),
        ("d32_low", |m| number(m.summary.d32_interval.map(|[low, _]| low))),
        ("d32_high", |m| number(m.summary.d32_interval.map(|[_, high]| high))),
        ("d43", |m| number(m.summary.d43)),
        ("dn10", |m| number(m.summary.dn10)),
        ("dn50", |m| number(m.summary.dn50)),
        ("dn90", |m| number(m.summary.dn90)),
        ("dv10", |m| number(m.summary.dv10)),
        ("dv50", |m| number(m.summary.dv50)),
        ("dv90", |m| number(m.summary.dv90)),
        ("span", |m| number(m.summary.span)),
        ("count_per_megapixel", |m| number(m.summary.count_per_megapixel)),
        ("count_per_mm2", |m| number(m.summary.count_per_mm2)),
        ("covered_area", |m| number(m.summary.covered_area)),
        ("gas_fraction", |m| number(m.summary.gas_fraction)),
        ("interfacial_area_m2_per_m3", |m| number(m.summary.interfacial_area_m2_per_m3)),
        ("warnings", |m| {
            let of_files = m.result.warnings.iter().map(|warning| warning.cause.as_str());
            Text(
                of_files
                    .chain(m.summary.warnings.iter().map(|warning| warning.title))
                    .collect::<Vec<_>>()
                    .join("; ")
                    .into(),
            )
        }),
        ("um_per_px", |m| number(m.result.first_frame.um_per_px().map(|scale| scale.0))),
        ("depth", |m| length(m.recipe.depth)),
        ("edge_rule", |m| Text(m.recipe.edge_rule.name().into())),
        ("min_score", |m| number(m.recipe.thresholds.min_score)),
        ("min_diameter", |m| length(m.recipe.thresholds.min_diameter)),
        ("max_diameter", |m| length(m.recipe.thresholds.max_diameter)),
        ("min_sharpness", |m| number(m.recipe.thresholds.min_sharpness)),
        ("min_contrast", |m| number(m.recipe.thresholds.min_contrast)),
        ("min_roundness", |m| number(m.recipe.thresholds.min_roundness)),
        ("date", |m| Text((&m.sample.details.date).into())),
        ("operator", |m| Text((&m.sample.details.operator).into())),
        ("oil_grade", |m| Text((&m.sample.details.oil_grade).into())),
        ("temperature", |m| Text((&m.sample.details.temperature).into())),
        ("notes", |m| Text((&m.sample.details.notes).into())),
        ("lesson_corrections", |m| {
            m.result.first_frame.rescorer().map_or(Empty, |rescorer| Whole(rescorer.corrections))
        }),
        ("frames", |m| Whole(m.summary.frames)),
        ("count_per_frame", |m| number(m.summary.mean_count())),
        ("track_count", |m| m.result.tracking.as_ref().map_or(Empty, |tracking| Whole(tracking.summary.count))),
        ("track_d32", |m| number(m.result.tracking.as_ref().and_then(|tracking| tracking.summary.d32))),
        ("flux_per_s", |m| number(m.flux().and_then(|flux| flux.per_second))),
        ("flux_mm3_s", |m| number(m.flux().and_then(|flux| flux.gas_mm3_s))),
        ("half_life_s", |m| number(m.release(|release| release.half_life_s))),
        ("time_to_level_s", |m| number(m.release(|release| release.time_to_level_s))),
        ("error", |_| Empty),
        ("gas_fraction_low", |m| number(m.summary.gas_fraction_interval.map(|[low, _]| low))),
        ("gas_fraction_high", |m| number(m.summary.gas_fraction_interval.map(|[_, high]| high))),
        ("gas_fraction_lacks", |m| m.summary.gas_fraction_lacks.map_or(Empty, |lack| Text(lack.explain()[0].into()))),
        ("stuck", |m| Whole(m.summary.stuck)),
        ("too_blurred", |m| Whole(m.summary.too_blurred)),
        ("bubble_shape", |m| Text(m.result.first_frame.cell.shape.name().into())),
        ("half_life_low_s", |m| number(m.release(|release| Some(release.half_life_interval_s?[0])))),
        ("half_life_high_s", |m| number(m.release(|release| Some(release.half_life_interval_s?[1])))),
        ("halving_time_s", |m| number(m.release(|release| release.halving_time_s))),
        ("halving_time_low_s", |m| number(m.release(|release| Some(release.halving_time_interval_s?[0])))),
        ("halving_time_high_s", |m| number(m.release(|release| Some(release.halving_time_interval_s?[1])))),
        ("defect", |m| m.summary.defect.map_or(Empty, |defect| Text(defect.explain()[0].into()))),
        ("channel", |m| m.result.first_frame.info.channel.as_ref().map_or(Empty, |channel| Whole(channel.number))),
        ("solids", |m| Whole(m.summary.solids.count)),
        ("solids_per_mm2", |m| number(m.summary.solids.count_per_mm2)),
        ("solid_mean_diameter", |m| number(m.summary.solids.mean_size)),
        ("solid_largest_diameter", |m| number(m.summary.solids.largest_size)),
        ("fibres", |m| Whole(m.summary.fibres.count)),
        ("fibres_per_mm2", |m| number(m.summary.fibres.count_per_mm2)),
        ("fibre_mean_length", |m| number(m.summary.fibres.mean_size)),
        ("fibre_largest_length", |m| number(m.summary.fibres.largest_size)),
        ("replicate", |m| Text((&m.sample.details.replicate).into())),
        ("method", |m| m.report.study.method.as_ref().map_or(Empty, |method| Text(method.describe().into()))),
        ("deviations", |m| {
            Text(Vec::from_iter(m.report.deviations_of(m.sample).map(|one| one.describe())).join("; ").into())
        }),
    ];

    fn new(report: &'a Report<'a>, result: &'a SampleResult) -> Option<Self> {
        let first_frame = &result.first_frame;
        Some(Self {
            result,
            summary: result.summary.as_ref()?,
            sample: &first_frame.sample,
            recipe: &first_frame.recipe,
            report,
        })
    }

    fn release(&self, figure: impl FnOnce(&Release) -> Option<f64>) -> Option<f64> {
        figure(self.result.release.as_ref()?)
    }

    fn flux(&self) -> Option<Flux> {
        self.result.tracking.as_ref()?.flux
    }

    fn class(&self, index: usize) -> [Cell<'a>; 4] {
        self.summary.size_classes.get(index).map_or([Empty, Empty, Empty, Empty], |class| {
            [number(class.from), Whole(class.count), number(class.number_share), number(class.volume_share)]
        })
    }

    fn own_field(&self, wanted: &str) -> Cell<'a> {
        let values = self.sample.details.fields.iter().filter(|(name, _)| name == wanted);
        Text(values.map(|(_, value)| value.as_str()).collect::<Vec<_>>().join("; ").into())
    }
}

/// Returns the summary table. After the fixed columns come the size classes, and then the user's own fields,
/// each as `field: NAME`, which no later column can clash with.
/// An input that failed has a row at the end, with its error and no count.
pub fn summary_table<'a>(report: &'a Report<'a>) -> Table<'a> {
    let rows = move || report.samples.iter().filter_map(move |result| SampleRow::new(report, result));
    let own_names: BTreeSet<_> = rows().flat_map(|row| &row.sample.details.fields).map(|(name, _)| name).collect();
    let classes = rows().map(|row| row.summary.size_classes.len()).max().unwrap_or(0);
    let class_names = (1..=classes).flat_map(|class| {
        ["from", "count", "number_share", "volume_share"].map(|what| format!("class_{class}_{what}"))
    });
    let names = SampleRow::COLUMNS.iter().map(|(name, _)| name.to_string()).chain(class_names);
    let names: Vec<String> = names.chain(own_names.iter().map(|name| format!("field: {name}"))).collect();
    let cells = move |row: SampleRow<'a>| {
        let cells = SampleRow::COLUMNS
            .iter()
            .map(|(_, cell)| cell(&row))
            .chain((0..classes).flat_map(|index| row.class(index)));
        cells.chain(own_names.iter().map(|name| row.own_field(name))).collect()
    };
    let failed = |problem: &'a Problem| {
        let cell = |name: &String| match name.as_str() {
            "source" => Path(std::path::Path::new(&problem.subject).into()),
            "error" => Text((&problem.cause).into()),
            _ => Empty,
        };
        names.iter().map(cell).collect()
    };
    let failed: Vec<_> = report.failures.iter().map(failed).collect();
    Table { names, rows: Box::new(rows().map(cells).chain(failed)) }
}
