//! The workbook's first sheet: a page that a person reads. The numbers to work with are in the other sheets.

use rust_xlsxwriter::{Format, FormatAlign, FormatBorder, Workbook, Worksheet, XlsxError};

use super::sheets::clipped;
use crate::measure::{PassFail, SampleVerdict};
use crate::report::{self, Assessment, LIMIT_TITLES, OilPage, Report};
use crate::store::SignerRole;

const WIDTHS: [f64; 7] = [30.0, 17.0, 22.0, 20.0, 17.0, 17.0, 17.0];
/// About so many letters fit into a line across the whole page.
const LINE_LETTERS: usize = 135;
const LINE_HEIGHT: f64 = 15.0;
const MAX_SAMPLES: usize = 30;

struct Page<'a> {
    sheet: &'a mut Worksheet,
    row: u32,
}

pub fn add(book: &mut Workbook, report: &Report, lab: &str) -> Result<(), XlsxError> {
    let sheet = book
        .add_worksheet()
        .set_name("Overview")?
        .set_screen_gridlines(false)
        .set_landscape()
        .set_print_fit_to_pages(1, 0);
    for (column, width) in (0..).zip(WIDTHS) {
        sheet.set_column_width(column, width)?;
    }
    let mut page = Page { sheet, row: 0 };
    page.cells(&["Gas bubbles in oil"], &Format::new().set_bold().set_font_size(16))?;
    for (title, text) in
        [("Lab", lab), ("Customer", &report.study.cover.customer), ("Report number", &report.study.cover.report_number)]
    {
        if !text.trim().is_empty() {
            page.fact(title, text)?;
        }
    }
    match report.release() {
        Some(assessment) => page.oils(assessment),
        None => page.samples(report),
    }
}

fn graded(verdict: Option<SampleVerdict>) -> Format {
    Format::new().set_bold().set_font_color(match verdict {
        Some(SampleVerdict { pass_fail: PassFail::Pass, is_close: false }) => 0x17_79_4A,
        Some(SampleVerdict { pass_fail: PassFail::Fail, .. }) => 0xC2_2D_22,
        _ => 0x8F_5A_00,
    })
}

impl Page<'_> {
    /// Writes a row. A string is never taken for a formula, whatever it starts with.
    fn cells(&mut self, cells: &[impl AsRef<str>], format: &Format) -> Result<(), XlsxError> {
        for (column, text) in (0..).zip(cells) {
            self.sheet.write_string_with_format(self.row, column, clipped(text.as_ref()), format)?;
        }
        self.row += 1;
        Ok(())
    }

    fn titles(&mut self, titles: &[impl AsRef<str>]) -> Result<(), XlsxError> {
        self.row += 1;
        self.cells(
            titles,
            &Format::new().set_bold().set_background_color(0xE9_EB_EF).set_border_bottom(FormatBorder::Thin),
        )
    }

    /// Writes a text that runs across the rest of the page, in as many lines as it needs.
    fn fact(&mut self, title: &str, text: &str) -> Result<(), XlsxError> {
        let lines: usize =
            text.lines().map(|line| 1 + line.chars().count() / (LINE_LETTERS - WIDTHS[0] as usize)).sum();
        let top = Format::new().set_align(FormatAlign::Top);
        self.sheet.merge_range(
            self.row,
            1,
            self.row,
            WIDTHS.len() as u16 - 1,
            &clipped(text),
            &top.clone().set_text_wrap(),
        )?;
        self.sheet.set_row_height(self.row, LINE_HEIGHT * lines.clamp(1, 20) as f64)?;
        self.cells(&[title], &top.set_font_color(0x5F_64_6E))
    }

    fn oils(&mut self, assessment: &Assessment) -> Result<(), XlsxError> {
        for role in SignerRole::ALL {
            self.fact(
                role.name(),
                &assessment.signature(role).map_or("Not signed".into(), |signature| signature.describe()),
            )?;
        }
        for oil in &assessment.oils {
            let page = OilPage::for_print(assessment, oil);
            self.row += 1;
            self.cells(&[&page.name], &Format::new().set_bold().set_font_size(14))?;
            if !page.verdict_text.is_empty() {
                self.cells(&["Verdict", &page.verdict_text], &graded(page.verdict))?;
            }
            for figure in &page.key_figures {
                self.cells(figure, &Format::new())?;
            }
            for (title, text) in page
                .facts
                .iter()
                .map(|(title, text)| (title.as_str(), text))
                .chain(page.remarks.iter().map(|text| ("Note", text)))
            {
                self.fact(title, text)?;
            }
            if !page.limits.is_empty() {
                self.titles(&LIMIT_TITLES)?;
            }
            for (cells, _) in &page.limits {
                self.cells(cells, &Format::new())?;
            }
        }
        Ok(())
    }

    fn samples(&mut self, report: &Report) -> Result<(), XlsxError> {
        let Some(page) = report.front_page() else { return self.lone_sample(report) };
        if let Some((tally, verdict)) = &page.verdict {
            self.cells(&["Verdict", tally], &graded(Some(*verdict)))?;
        }
        self.fact("Measured", &page.facts.join(" · "))?;
        self.titles(&page.titles)?;
        for line in page.lines.iter().take(MAX_SAMPLES) {
            self.cells(&[&line.cells[..], &[line.remark.replace('\n', "; ")]].concat(), &Format::new())?;
        }
        if page.lines.len() > MAX_SAMPLES {
            self.cells(&["The sheet Summary has all samples."], &Format::new().set_italic())?;
        }
        for [name, cause] in page.failures.iter().take(MAX_SAMPLES) {
            self.fact(name, &format!("Not measured. {cause}"))?;
        }
        Ok(())
    }

    fn lone_sample(&mut self, report: &Report) -> Result<(), XlsxError> {
        let Some(only) = report.samples.first() else { return Ok(()) };
        self.fact(&only.first_frame.sample.name(), &report::byline(only).join(" · "))?;
        let deviations: Vec<_> = report.deviations_of(&only.first_frame.sample).collect();
        if only.verdict().is_some() {
            self.cells(
                &["Verdict", &report::with_deviations(only.verdict(), deviations.len())],
                &graded(only.verdict()),
            )?;
        }
        for figure in report::key_figures(only.best_summary(), report.recipe.display.unit) {
            self.cells(&figure, &Format::new())?;
        }
        for note in deviations.iter().map(|one| one.describe()).chain(report::printed_warnings(only)) {
            self.fact("Note", &report.local_folders.strip(&note))?;
        }
        Ok(())
    }
}
