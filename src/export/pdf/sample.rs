//! A sample's own pages.

use super::Chapter;
use super::blocks::{self, Block, SMALL, TEXT, WARNING, graded};
use crate::export::svg::{Align, Drawing};
use crate::measure::{Basis, Summary};
use crate::model::{Unit, counted};
use crate::pipeline::SampleResult;
use crate::report::{
    self, Bins, LIMIT_TITLES, Line, RELEASE_REMARK, Report, Wording, key_figures, limit_result_cells, over_time,
    printed_warnings, release_lines, speeds, track_groups,
};

/// The picture takes the room that the page has left, within these heights.
const PICTURE_HEIGHTS: [f32; 2] = [190.0, 380.0];
const CHART_HEIGHT: f32 = 112.0;

pub fn chapter(report: &Report, result: &SampleResult, page_picture: Option<&Drawing>, height: f32) -> Chapter {
    let (first_frame, summary) = (&result.first_frame, result.best_summary());
    let unit = first_frame.recipe.display.unit;
    // A photo of an oil has no verdict of its own.
    let verdict = result.verdict().filter(|_| report.release().is_none());
    let deviations: Vec<_> = report.deviations_of(&first_frame.sample).collect();
    let verdict_text = report::with_deviations(verdict, deviations.len());
    let mut above =
        blocks::title(&first_frame.sample.listed_name(), verdict.map(|verdict| (verdict_text.as_str(), verdict)));
    above.extend(blocks::byline(report::byline(result)));
    above.push(blocks::figures(&key_figures(summary, unit)));
    if verdict.is_some() {
        above.extend(limits(result));
    }
    for deviation in deviations {
        above.extend(blocks::paragraph(&format!("Deviation. {}", deviation.describe()), WARNING));
    }
    for warning in printed_warnings(result) {
        above.extend(blocks::paragraph(&report.local_folders.strip(&warning), WARNING));
    }
    let below = [distributions(summary, unit), statistics(Wording::new(summary, unit).groups())].concat();
    let room = height - 1.0 - above.iter().chain(&below).map(|block| block.height).sum::<f32>();
    let picture = match page_picture {
        Some(drawing) => vec![blocks::picture(drawing, room.clamp(PICTURE_HEIGHTS[0], PICTURE_HEIGHTS[1]))],
        None => blocks::paragraph(
            "The picture is not shown: its file is missing, or has changed since it was measured.",
            WARNING,
        ),
    };
    Chapter {
        name: first_frame.sample.listed_name(),
        blocks: [above, picture, below, over_time_section(result)].concat(),
    }
}

fn limits(result: &SampleResult) -> Vec<Block> {
    if result.limit_results.is_empty() {
        return Vec::new();
    }
    let rows = result
        .limit_results
        .iter()
        .map(|one| limit_result_cells(one).into_iter().zip([TEXT, TEXT, TEXT, graded(one.verdict())]).collect());
    let columns = [0.31, 0.13, 0.2, 0.36].map(|share| (share, Align::Left));
    [blocks::table(&LIMIT_TITLES, &columns, rows), vec![Block::gap(4.0)]].concat()
}

pub fn distributions(summary: &Summary, unit: Unit) -> Vec<Block> {
    let charts = [Basis::Number, Basis::Volume].map(|basis| Bins::new(summary, unit, basis, false).histogram());
    if summary.count > 0 { vec![blocks::charts(&charts.each_ref(), CHART_HEIGHT)] } else { Vec::new() }
}

/// Sets groups of statistics, and leaves out the values that are unknown.
fn statistics(groups: Vec<(&'static str, Vec<Line>)>) -> Vec<Block> {
    let known = |lines: Vec<Line>| {
        lines.into_iter().filter(Line::is_known).map(|line| [line.name, line.value]).collect::<Vec<_>>()
    };
    let groups = groups.into_iter().map(|(title, lines)| (title, known(lines))).filter(|(_, lines)| !lines.is_empty());
    blocks::groups(&groups.collect::<Vec<_>>())
}

/// Returns the section with a clip's curves and tracks.
fn over_time_section(result: &SampleResult) -> Vec<Block> {
    if !result.first_frame.info.is_clip() {
        return Vec::new();
    }
    let [count, size, gas] = &over_time(result);
    let mut section = vec![blocks::heading(&format!(
        "{} over time, in {}",
        result.first_frame.sample.name(),
        counted(result.frame_stats.len(), "frame")
    ))];
    section.push(blocks::joined([blocks::charts(&[count, size], CHART_HEIGHT), blocks::charts(&[gas], CHART_HEIGHT)]));
    if let Some(release) = &result.release {
        section.extend(statistics(vec![("Air release", release_lines(release))]));
        section.extend(blocks::paragraph(RELEASE_REMARK, SMALL));
    }
    if let Some(tracking) = &result.tracking {
        let groups = track_groups(result, tracking);
        section.extend([
            blocks::heading(&format!("Tracks in {}: each bubble once", result.first_frame.sample.name())),
            blocks::charts(&[&speeds(result, tracking)], CHART_HEIGHT),
        ]);
        section.extend(statistics(groups));
    }
    section
}
