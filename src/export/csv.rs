//! The table of bubbles as CSV.

use std::io::{self, Write};

use super::row::{self, COLUMNS, Cell, DECIMALS};
use crate::study::Measurement;

/// Streams rows as they come, so memory stays flat however many samples there are.
pub struct CsvTable<W: Write> {
    writer: csv::Writer<W>,
}

impl<W: Write> CsvTable<W> {
    /// For a program that reads a pipe.
    pub fn plain(out: W) -> io::Result<Self> {
        let mut writer = csv::Writer::from_writer(out);
        writer.write_record(COLUMNS.map(|(name, _)| name)).map_err(into_io)?;
        Ok(Self { writer })
    }

    /// With the byte-order mark that Excel needs to read names as UTF-8.
    pub fn for_spreadsheets(mut out: W) -> io::Result<Self> {
        out.write_all("\u{feff}".as_bytes())?;
        Self::plain(out)
    }

    pub fn add(&mut self, measurement: &Measurement) -> io::Result<()> {
        for row in row::rows(measurement) {
            self.writer.write_record(COLUMNS.iter().map(|(_, cell)| field(cell(&row)))).map_err(into_io)?;
        }
        self.writer.flush()
    }

    pub fn finish(self) -> io::Result<W> {
        self.writer.into_inner().map_err(csv::IntoInnerError::into_error)
    }
}

fn field(cell: Cell) -> String {
    match cell {
        Cell::Empty => String::new(),
        // The only text that users choose is a path, which stays the same path this way.
        Cell::Text(text) if looks_like_formula(&text) => format!("./{text}"),
        Cell::Text(text) => text.into_owned(),
        Cell::Whole(number) => number.to_string(),
        Cell::Real(number) => format!("{number:.DECIMALS$}"),
        Cell::Flag(flag) => u8::from(flag).to_string(),
    }
}

fn looks_like_formula(text: &str) -> bool {
    text.starts_with(|first: char| first.is_whitespace() || "=+-@＝＋－＠".contains(first))
}

/// `csv`'s own conversion hides the kind, which tells a full disk from a closed pipe.
fn into_io(error: csv::Error) -> io::Error {
    match error.into_kind() {
        csv::ErrorKind::Io(error) => error,
        other => io::Error::other(format!("{other:?}")),
    }
}
