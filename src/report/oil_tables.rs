//! The tables of a study's oils and of its audit trail. Their column names are a promise.

use super::assessment::Assessment;
use super::oil::{Figure, Oil};
use super::table::Cell::{self, Text, Whole};
use super::table::{Column, Table, number};
use crate::store::{AuditEntry, AuditTrail};

struct OilRow<'a> {
    assessment: &'a Assessment,
    oil: &'a Oil,
    /// An oil with no figure still has one row, which says so.
    figure: Option<Figure>,
}

impl<'a> OilRow<'a> {
    const COLUMNS: [Column<'a, Self>; 13] = [
        ("oil", |row| Text((&row.oil.name).into())),
        ("statistic", |row| row.figure.map_or(Cell::Empty, |figure| Text(figure.statistic.key().into()))),
        ("unit", |row| {
            row.figure.map_or(Cell::Empty, |figure| {
                Text(figure.statistic.unit(row.oil.length_unit()).replace('µ', "u").into())
            })
        }),
        ("mean", |row| number(row.figure.map(|figure| figure.mean.value))),
        ("sd", |row| number(row.figure.and_then(|figure| figure.sd))),
        ("low", |row| number(row.figure.and_then(|figure| Some(figure.mean.interval?[0])))),
        ("high", |row| number(row.figure.and_then(|figure| Some(figure.mean.interval?[1])))),
        ("replicates", |row| Whole(row.oil.replicates.len())),
        ("photos", |row| Whole(row.oil.photos())),
        ("verdict", |row| row.oil.verdict().map_or(Cell::Empty, |verdict| Text(verdict.name().into()))),
        ("deviations", |row| {
            Text(Vec::from_iter(row.assessment.deviations_of(row.oil).map(|one| one.describe())).join("; ").into())
        }),
        ("gaps", |row| Text(row.oil.gaps.join(" ").into())),
        ("method", |row| {
            row.assessment.study.method.as_ref().map_or(Cell::Empty, |method| Text(method.describe().into()))
        }),
    ];
}

/// Returns a row for each statistic of each oil.
pub fn oil_table(assessment: &Assessment) -> Table<'_> {
    let rows = assessment.oils.iter().flat_map(move |oil| {
        let figures = oil.figures.iter().copied().map(Some).chain(oil.figures.is_empty().then_some(None));
        figures.map(move |figure| OilRow { assessment, oil, figure })
    });
    Table::new(&OilRow::COLUMNS, rows)
}

pub fn audit_table<'a>(trail: &'a AuditTrail) -> Table<'a> {
    let columns: [Column<'a, (usize, &'a AuditEntry)>; 8] = [
        ("id", |(number, _)| Whole(*number)),
        ("time", |(_, entry)| Text((&entry.time).into())),
        ("user", |(_, entry)| Text((&entry.user).into())),
        ("account", |(_, entry)| Text((&entry.account).into())),
        ("action", |(_, entry)| Text((&entry.action).into())),
        ("changes", |(_, entry)| Text(entry.changes.join("; ").into())),
        ("reason", |(_, entry)| Text((&entry.reason).into())),
        ("hash", |(_, entry)| Text((&entry.hash).into())),
    ];
    Table::new(&columns, (1..).zip(trail.entries().iter().map(|entry| &**entry)))
}

/// Returns an entry's time, its user, and what was done and why on lines of their own.
pub fn audit_cells(entry: &AuditEntry) -> [String; 3] {
    let mut lines = [vec![entry.action.clone()], entry.changes.clone()].concat();
    if let Some(sign_off) = &entry.sign_off {
        lines.push(format!("Results {:.12}", sign_off.results));
    }
    if !entry.reason.is_empty() {
        lines.push(if entry.action == "Note" { entry.reason.clone() } else { format!("Reason: {}", entry.reason) });
    }
    [entry.when(), entry.who().into(), lines.join("\n")]
}
