//! The workbook: the same tables as the CSV files, with headings for people, the settings, and a chart.

mod headings;
mod overview;
mod sheets;

use std::io::{self, Write};
use std::panic::{self, AssertUnwindSafe};
use std::slice::from_ref;

use rust_xlsxwriter::{Chart, ChartLegendPosition, ChartType, Workbook, XlsxError};

use crate::model::{Statistic, Unit};
use crate::report::{
    Cell, ClassPlot, ClassTable, LocalFolders, Report, SET_RGB, Table, audit_table, bubble_table, each_frame,
    oil_table, solid_table, summary_table,
};
use sheets::Sheets;

const CLASSES: &str = "Size classes";

pub fn write_xlsx(out: &mut (dyn Write + Send), report: &Report, lab: &str) -> io::Result<()> {
    // The crate panics where it cannot write its temporary files.
    let written = panic::catch_unwind(AssertUnwindSafe(|| workbook(report, lab)?.save_to_writer(out)));
    match written
        .map_err(|_| io::Error::other(format!("the drive of {} is full or failed", std::env::temp_dir().display())))?
    {
        Err(XlsxError::IoError(error) | XlsxError::ZipError(zip::result::ZipError::Io(error))) => Err(error),
        other => other.map_err(io::Error::other),
    }
}

fn workbook(report: &Report, lab: &str) -> Result<Workbook, XlsxError> {
    let (mut book, unit) = (Workbook::new(), report.unit().map_or("see Unit", Unit::symbol));
    let add = |book: &mut Workbook, title, table| add_table(book, title, table, unit, &report.local_folders);
    overview::add(&mut book, report, lab)?;
    add(&mut book, "Oils", report.release().map(oil_table).map(with_statistic_names))?;
    let summary = summary_table(report);
    add(&mut book, "Summary", Some(if report.release().is_some() { without_verdicts(summary) } else { summary }))?;
    add(&mut book, "Limits", report.limit_table())?;
    size_classes(&mut book, report.class_table(), unit)?;
    add(&mut book, "Comparison", report.worth_comparing().map(|compared| compared.table()))?;
    let mut bubbles = Sheets::new(&mut book, "Bubbles", &bubble_table(&[]).names, unit)?;
    for one in report.samples {
        each_frame(one, |frame| {
            bubbles.add(without_folders(bubble_table(from_ref(frame)), &report.local_folders)).map_err(io::Error::other)
        })?;
    }
    if report.samples.iter().any(|one| one.has_contaminants()) {
        let mut solids = Sheets::new(&mut book, "Solids", &solid_table(&[]).names, unit)?;
        for one in report.samples {
            each_frame(one, |frame| {
                solids
                    .add(without_folders(solid_table(from_ref(frame)), &report.local_folders))
                    .map_err(io::Error::other)
            })?;
        }
    }
    add(&mut book, "Frames", report.frame_table())?;
    add(&mut book, "Tracks", report.track_table())?;
    add(&mut book, "Settings", Some(report.setting_table()))?;
    let trail = report.release().map(|assessment| &assessment.study.audit).filter(|trail| !trail.entries().is_empty());
    add(&mut book, "Audit trail", trail.map(audit_table))?;
    Ok(book)
}

fn add_table<'a>(
    book: &mut Workbook,
    title: &str,
    table: Option<Table<'a>>,
    unit: &str,
    folders: &'a LocalFolders,
) -> Result<(), XlsxError> {
    let Some(table) = table else { return Ok(()) };
    Sheets::new(book, title, &table.names, unit)?.add(without_folders(table, folders))
}

/// Replaces each statistic's key by the name that the window and the report give it.
fn with_statistic_names(Table { names, rows }: Table) -> Table {
    let column = names.iter().position(|name| name == "statistic");
    let row = move |mut cells: Vec<_>| {
        if let Some(Cell::Text(text)) = column.and_then(|column| cells.get_mut(column))
            && let Ok(statistic) = text.parse::<Statistic>()
        {
            *text = statistic.name().into();
        }
        cells
    };
    Table { names, rows: Box::new(rows.map(row)) }
}

/// Takes out the photos' own verdicts, which would seem to contradict their oil's.
fn without_verdicts(Table { mut names, rows }: Table) -> Table {
    let stays: Vec<_> = names.iter().map(|name| !name.starts_with("verdict")).collect();
    names.retain(|name| !name.starts_with("verdict"));
    let row =
        move |cells: Vec<_>| cells.into_iter().zip(&stays).filter(|(_, stays)| **stays).map(|(cell, _)| cell).collect();
    Table { names, rows: Box::new(rows.map(row)) }
}

/// Takes this computer's folders out of the table's paths and errors, since a workbook is handed on.
fn without_folders<'a>(Table { names, rows }: Table<'a>, folders: &'a LocalFolders) -> Table<'a> {
    let error_column = names.iter().position(|name| name == "error");
    let cell = move |(column, cell): (usize, Cell<'a>)| match cell {
        Cell::Path(path) => Cell::Text(folders.strip(&path.to_string_lossy()).into()),
        Cell::Text(text) if Some(column) == error_column => Cell::Text(folders.strip(&text).into()),
        other => other,
    };
    Table { names, rows: Box::new(rows.map(move |cells| cells.into_iter().enumerate().map(cell).collect())) }
}

fn size_classes(book: &mut Workbook, ClassTable { table, plot }: ClassTable, unit: &str) -> Result<(), XlsxError> {
    let (mut sheets, columns) = (Sheets::new(book, CLASSES, &table.names, unit)?, table.names.len());
    sheets.add(table)?;
    let Some(ClassPlot { title, unit, rows }) = plot else { return Ok(()) };
    let rows = rows as u32;
    let mut chart = Chart::new(ChartType::Column);
    for ((column, title), [red, green, blue]) in [(5, "By number"), (6, "By volume")].into_iter().zip(SET_RGB) {
        let colour = rust_xlsxwriter::Color::RGB(u32::from_be_bytes([0, red, green, blue]));
        let series = chart
            .add_series()
            .set_name(title)
            .set_categories((CLASSES, 1, 1, rows, 1))
            .set_values((CLASSES, 1, column, rows, column));
        series.set_gap(40).set_format(rust_xlsxwriter::ChartSolidFill::new().set_color(colour));
    }
    chart.title().set_name(title);
    chart.x_axis().set_name(&format!("Diameter ({})", unit.symbol()));
    chart.y_axis().set_name("Share").set_num_format("0%");
    chart.legend().set_position(ChartLegendPosition::Bottom);
    sheets.sheet()?.set_print_fit_to_pages(1, 0).insert_chart(
        1,
        columns as u16 + 1,
        chart.set_width(720).set_height(400),
    )?;
    Ok(())
}
