//! Writes a table into a workbook, row by row and through temporary files, over as many sheets as it needs.

use rust_xlsxwriter::{Format, FormatAlign, FormatBorder, Workbook, Worksheet, XlsxError};

use super::headings::{heading, is_share};
use crate::report::{Cell, Table};

/// Excel's limits.
const MAX_ROWS: u32 = 1 << 20;
const MAX_COLUMNS: usize = 1 << 14;
const MAX_LETTERS: usize = 32_767 / 2;

pub struct Sheets<'a> {
    book: &'a mut Workbook,
    title: &'a str,
    /// Each column's heading, and its format.
    columns: Vec<(String, Format)>,
    widths: Vec<f64>,
    /// The number of sheets so far, and of rows in the last.
    count: usize,
    rows: u32,
}

impl<'a> Sheets<'a> {
    pub fn new(book: &'a mut Workbook, title: &'a str, names: &[String], length_unit: &str) -> Result<Self, XlsxError> {
        let column = |name: &String| (heading(name, length_unit), Format::new().set_num_format(number_format(name)));
        let width = |name: &String| match name.as_str() {
            "source" | "warnings" | "error" | "verdict_reasons" | "value" | "limit" | "changes" | "reason"
            | "deviations" | "gaps" | "method" => 44.0,
            "sample" | "name" | "setting" | "verdict" | "edge_rule" | "notes" | "oil" | "statistic" | "time"
            | "action" => 24.0,
            _ => 12.5,
        };
        let columns = names.iter().take(MAX_COLUMNS).map(column).collect();
        let mut sheets = Self { book, title, columns, widths: names.iter().map(width).collect(), count: 0, rows: 0 };
        sheets.start_sheet().map(|()| sheets)
    }

    fn start_sheet(&mut self) -> Result<(), XlsxError> {
        self.count += 1;
        self.rows = 1;
        let sheet = self.book.add_worksheet_with_constant_memory()?;
        sheet.set_name(if self.count > 1 {
            format!("{} {}", self.title, self.count)
        } else {
            self.title.to_owned()
        })?;
        sheet.set_freeze_panes(1, 0)?.set_row_height(0, 46)?.set_landscape().set_repeat_rows(0, 0)?;
        let format = Format::new()
            .set_bold()
            .set_text_wrap()
            .set_align(FormatAlign::VerticalCenter)
            .set_align(FormatAlign::Center);
        let format = format.set_background_color(0xE9_EB_EF).set_border_bottom(FormatBorder::Thin);
        for (column, ((heading, _), &width)) in (0..).zip(self.columns.iter().zip(&self.widths)) {
            sheet.set_column_width(column, width)?.write_string_with_format(0, column, clipped(heading), &format)?;
        }
        Ok(())
    }

    /// Returns the newest sheet.
    pub fn sheet(&mut self) -> Result<&mut Worksheet, XlsxError> {
        last(self.book)
    }

    pub fn add(&mut self, table: Table) -> Result<(), XlsxError> {
        for cells in table.rows {
            if self.rows == MAX_ROWS {
                self.start_sheet()?;
            }
            let (sheet, row) = (last(self.book)?, self.rows);
            for (column, (cell, (_, format))) in (0..).zip(cells.into_iter().zip(&self.columns)) {
                // A string is never taken for a formula, whatever it starts with.
                match cell {
                    Cell::Empty => continue,
                    Cell::Path(path) => sheet.write_string(row, column, clipped(&path.to_string_lossy())),
                    Cell::Text(text) => sheet.write_string(row, column, clipped(&text)),
                    Cell::Whole(number) => sheet.write_number(row, column, number as f64),
                    Cell::Flag(flag) => sheet.write_number(row, column, u8::from(flag)),
                    Cell::Real(number) | Cell::Time(number) => sheet.write_number(row, column, number),
                    // Through text, so that 0.1 does not become 0.100000001.
                    Cell::Exact(number) => sheet.write_number_with_format(
                        row,
                        column,
                        number.to_string().parse().unwrap_or(f64::from(number)),
                        format,
                    ),
                }?;
            }
            self.rows += 1;
        }
        Ok(())
    }
}

fn number_format(name: &str) -> &'static str {
    match name {
        _ if is_share(name) => "0.000%",
        _ if name.starts_with("half_life") || name.starts_with("halving_time") => "General",
        "low" | "high" | "mean" | "sd" | "bound" | "measured" => "0.00##",
        // These can be tiny, or are whole.
        "flux_mm3_s" | "um_per_px" | "reynolds" | "stokes_mm_s" | "speed_mm_s" | "time_to_level_s" | "value"
        | "crossings" | "from" | "below" => "General",
        _ => "0.00",
    }
}

fn last(book: &mut Workbook) -> Result<&mut Worksheet, XlsxError> {
    let count = book.worksheets().len();
    book.worksheet_from_index(count.saturating_sub(1))
}

pub fn clipped(text: &str) -> String {
    text.chars().take(MAX_LETTERS).collect()
}

#[cfg(test)]
mod tests {
    use calamine::{Data, Reader, Xlsx};

    use super::*;

    #[test]
    fn rows_past_the_limit_go_on_in_another_sheet() {
        let mut book = Workbook::new();
        let table = Table::new(&[("id", |&number: &usize| Cell::Whole(number))], 1..=3);
        let mut sheets = Sheets::new(&mut book, "Bubbles", &table.names, "px").unwrap();
        sheets.rows = MAX_ROWS - 1;
        sheets.add(table).unwrap();
        let mut read = Xlsx::new(std::io::Cursor::new(book.save_to_buffer().unwrap())).unwrap();
        assert_eq!(read.worksheet_range("Bubbles").unwrap().get_value((1_048_575, 0)), Some(&Data::Float(1.0)));
        let second: Vec<_> =
            read.worksheet_range("Bubbles 2").unwrap().cells().map(|(.., cell)| cell.to_string()).collect();
        assert_eq!(second, ["No.", "2", "3"]);
    }
}
