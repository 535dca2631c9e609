//! One row for each sample, with its details, statistics and settings, as CSV.

use std::collections::BTreeSet;
use std::io::{self, Write};
use std::sync::Arc;

use super::csv::{BYTE_ORDER_MARK, field, inert, into_io};
use super::row::Cell::{self, Empty, Path, Text, Whole};
use crate::model::Length;
use crate::study::Measurement;

/// Gas fractions are tiny and areas huge, so these keep digits and not decimals.
fn number(value: impl Into<Option<f64>>) -> Cell<'static> {
    value.into().map_or(Empty, |value| Cell::Exact(value as f32))
}

fn length(length: Option<Length>) -> Cell<'static> {
    length.map_or(Empty, |length| Text(length.to_string().into()))
}

type Column = (&'static str, fn(&Measurement) -> Cell);

const COLUMNS: [Column; 40] = [
    ("source", |m| Path(&m.sample.path)),
    ("sample", |m| Text(m.sample.name().into())),
    ("count", |m| Whole(m.summary().count)),
    ("count_low", |m| number(m.summary().count_interval[0])),
    ("count_high", |m| number(m.summary().count_interval[1])),
    ("cut", |m| Whole(m.summary().cut)),
    ("corrections", |m| Whole(m.sample.corrections.len())),
    ("unit", |m| Text(m.summary().unit.symbol().replace('µ', "u").into())),
    ("mean_diameter", |m| number(m.summary().mean_diameter)),
    ("d32", |m| number(m.summary().d32)),
    ("d32_low", |m| number(m.summary().d32_interval.map(|[low, _]| low))),
    ("d32_high", |m| number(m.summary().d32_interval.map(|[_, high]| high))),
    ("d43", |m| number(m.summary().d43)),
    ("dn10", |m| number(m.summary().dn10)),
    ("dn50", |m| number(m.summary().dn50)),
    ("dn90", |m| number(m.summary().dn90)),
    ("dv10", |m| number(m.summary().dv10)),
    ("dv50", |m| number(m.summary().dv50)),
    ("dv90", |m| number(m.summary().dv90)),
    ("span", |m| number(m.summary().span)),
    ("count_per_megapixel", |m| number(m.summary().count_per_megapixel)),
    ("count_per_mm2", |m| number(m.summary().count_per_mm2)),
    ("covered_area", |m| number(m.summary().covered_area)),
    ("gas_fraction", |m| number(m.summary().gas_fraction)),
    ("interfacial_area_m2_per_m3", |m| number(m.summary().interfacial_area_m2_per_m3)),
    ("warnings", |m| {
        let warnings = m.warnings();
        let of_files = warnings.iter().map(|warning| warning.cause.as_str());
        Text(
            of_files
                .chain(m.summary().warnings.iter().map(|warning| warning.title))
                .collect::<Vec<_>>()
                .join("; ")
                .into(),
        )
    }),
    ("um_per_px", |m| number(m.um_per_px())),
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
];

/// The size classes follow, and then the user's own fields, each as `field: NAME`, which no later column can clash with.
pub fn write_summary_table(out: &mut dyn Write, measurements: &[Arc<Measurement>]) -> io::Result<()> {
    out.write_all(BYTE_ORDER_MARK.as_bytes())?;
    let own_names: BTreeSet<_> =
        measurements.iter().flat_map(|m| &m.sample.details.fields).map(|(name, _)| name).collect();
    let mut writer = csv::Writer::from_writer(out);
    let classes = measurements.iter().map(|m| m.summary().size_classes.len()).max().unwrap_or(0);
    let class_names = (1..=classes).flat_map(|class| {
        ["from", "count", "number_share", "volume_share"].map(|what| format!("class_{class}_{what}"))
    });
    let names = COLUMNS.iter().map(|(name, _)| name.to_string()).chain(class_names);
    writer.write_record(names.chain(own_names.iter().map(|name| format!("field: {name}")))).map_err(into_io)?;
    for measurement in measurements {
        let own = own_names.iter().map(|&wanted| {
            let values = measurement.sample.details.fields.iter().filter(|(name, _)| name == wanted);
            inert(&values.map(|(_, value)| value.as_str()).collect::<Vec<_>>().join("; "))
        });
        let of_classes = (0..classes).flat_map(|index| match measurement.summary().size_classes.get(index) {
            Some(class) => {
                [number(class.from), Whole(class.count), number(class.number_share), number(class.volume_share)]
            }
            None => [Empty, Empty, Empty, Empty],
        });
        let cells = COLUMNS.iter().map(|(_, cell)| cell(measurement)).chain(of_classes);
        writer.write_record(cells.map(field).chain(own)).map_err(into_io)?;
    }
    writer.flush()
}
