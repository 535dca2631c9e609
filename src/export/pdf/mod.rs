//! The report: a page for each oil or else a summary, a comparison, a page for each sample, and the method.

mod blocks;
mod oil;
mod overview;
mod sample;

use std::collections::HashMap;
use std::io::{self, Write};
use std::sync::Arc;

use krilla::Document;
use krilla::destination::XyzDestination;
use krilla::geom::{Point, Size};
use krilla::metadata::Metadata;
use krilla::outline::{Outline, OutlineNode};
use krilla::page::PageSettings;
use krilla_svg::{SurfaceExt, SvgSettings};

use super::letterhead::Letterhead;
use super::svg::{self, Align, Drawing};
use crate::model::SampleId;
use crate::report::{Oil, Report};
use blocks::{Block, SMALL, WIDTH};

/// The margins above the text and below it, in points.
const TOP: f32 = 44.0;
const BOTTOM: f32 = 48.0;
/// A chapter's last page holds at least this height, so that no footnote stands alone.
const MIN_LAST_PAGE: f32 = 60.0;
const TITLE: &str = "Bubble size report";

/// Each sample's annotated picture.
pub type PagePictures = HashMap<SampleId, Arc<Drawing>>;

/// The letterhead, with its logo read.
pub struct Stationery<'a> {
    pub letterhead: &'a Letterhead,
    pub logo: Option<&'a Drawing>,
}

impl Stationery<'_> {
    /// Returns the height of a page's text.
    fn height(&self) -> f32 {
        self.letterhead.paper.size()[1] - TOP - BOTTOM
    }
}

/// A chapter starts on a new page, and has a bookmark.
struct Chapter {
    name: String,
    blocks: Vec<Block>,
}

/// Writes the report as a PDF. Before each page, `progress` is called with the share that is done, and can stop it.
pub fn write_pdf(
    out: &mut dyn Write,
    report: &Report,
    page_pictures: &PagePictures,
    stationery: &Stationery,
    mut progress: impl FnMut(f32) -> io::Result<()>,
) -> io::Result<()> {
    let (mut pages, mut outline) = (Vec::new(), Outline::new());
    for Chapter { name, mut blocks } in chapters(report, page_pictures, stationery) {
        progress(0.0)?;
        outline.push_child(OutlineNode::new(name, XyzDestination::new(pages.len(), Point::from_xy(0.0, 0.0))));
        keep_ending_together(&mut blocks);
        pages.extend(paginate(&blocks, stationery.height()));
    }

    let (mut document, count) = (Document::new(), pages.len());
    let paper = stationery.letterhead.paper.size();
    let size = Size::from_wh(paper[0], paper[1]).ok_or(io::ErrorKind::InvalidInput)?;
    let software = format!("Bubblescope {}", env!("CARGO_PKG_VERSION"));
    let number_text = Some(report.study.cover.report_number.trim()).filter(|number| !number.is_empty());
    let title = number_text.map_or(TITLE.into(), |number| format!("Report {number:.40}"));
    let date = chrono::Local::now().format("%Y-%m-%d %H:%M");
    for (number, body) in (1..).zip(pages) {
        progress(number as f32 / count as f32)?;
        let footer = [
            (format!("{title} · {date} · {software}"), 0.0, Align::Left),
            (format!("Page {number} of {count}"), WIDTH, Align::Right),
        ];
        let footer = footer.map(|(text, x, align)| SMALL.set(&text, [x, stationery.height() + 20.0], align)).concat();
        let tree =
            Drawing { body: svg::shifted([(paper[0] - WIDTH) / 2.0, TOP], &(body + &footer)), size: paper }.tree()?;
        let mut page = document.start_page_with(PageSettings::new(size));
        page.surface().draw_svg(&tree, size, SvgSettings::default());
    }
    document.set_outline(outline);
    document.set_metadata(Metadata::new().title(title).creator(software).language("en".into()));
    out.write_all(&document.finish().map_err(|error| io::Error::other(format!("{error:?}")))?)
}

fn chapters<'a>(
    report: &'a Report,
    page_pictures: &'a PagePictures,
    stationery: &'a Stationery,
) -> impl Iterator<Item = Chapter> + 'a {
    let (release, picture) = (report.release(), |id: SampleId| page_pictures.get(&id).map(Arc::as_ref));
    let mut first = Vec::new();
    match release {
        Some(assessment) => {
            let page = |oil: &Oil| {
                oil::chapter(assessment, oil, oil.typical_sample(report.samples).and_then(picture), stationery)
            };
            first.extend(assessment.oils.iter().map(page));
        }
        None => first.extend(overview::summary(report)),
    }
    first.extend(overview::comparison(report));
    let is_brief = release.is_some() && !stationery.letterhead.has_photo_pages;
    // An oil's page has a letterhead of its own.
    let has_letterhead = stationery.logo.is_some() || !stationery.letterhead.lab.trim().is_empty();
    let mut letterhead = (release.is_none() && has_letterhead).then(|| oil::letterhead(stationery));
    let height = stationery.height() - letterhead.iter().flatten().map(|block| block.height).sum::<f32>();
    let samples = report
        .samples
        .iter()
        .filter(move |_| !is_brief)
        .map(move |one| sample::chapter(report, one, picture(one.first_frame.sample.id), height));
    let last = [overview::method(report, is_brief)].into_iter().chain(release.and_then(oil::audit_trail));
    first.into_iter().chain(samples).chain(last).map(move |mut chapter| {
        chapter.blocks.splice(..0, letterhead.take().unwrap_or_default());
        chapter
    })
}

fn keep_ending_together(blocks: &mut [Block]) {
    let mut below = 0.0;
    for block in blocks.iter_mut().rev() {
        if below >= MIN_LAST_PAGE {
            break;
        }
        block.keeps_with_next = true;
        below += block.height;
    }
}

fn paginate(blocks: &[Block], height: f32) -> Vec<String> {
    let (mut pages, mut page, mut filled) = (Vec::new(), String::new(), 0.0);
    for run in blocks.split_inclusive(|block| !block.keeps_with_next) {
        let run_height: f32 = run.iter().map(|block| block.height).sum();
        for (place, block) in run.iter().enumerate() {
            let needed = if place == 0 && run_height <= height { run_height } else { block.height };
            let breaks = filled > 0.0 && filled + needed > height;
            if breaks {
                pages.push(std::mem::take(&mut page));
                filled = 0.0;
            }
            for block in block.header.as_deref().filter(|_| breaks).into_iter().chain([block]) {
                page += &svg::shifted([0.0, filled], &block.body);
                filled += block.height;
            }
        }
    }
    pages.push(page);
    pages
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_last_line_does_not_stand_alone_on_a_page() {
        for lines in 1..40 {
            let mut blocks = vec![Block { body: "line".into(), height: 10.0, ..Block::default() }; lines];
            keep_ending_together(&mut blocks);
            let counts: Vec<_> = paginate(&blocks, 150.0).iter().map(|page| page.matches("line").count()).collect();
            assert_eq!([counts.len(), counts.iter().sum()], [lines.div_ceil(15), lines]);
            assert!(counts[counts.len() - 1] >= lines.min(6), "{counts:?}");
        }
    }
}
