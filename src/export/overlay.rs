//! Draws the region, the outlines and their legend as SVG, from which every annotated picture is made.

use serde::{Deserialize, Serialize};

use super::legend::{Layout, Legend};
use super::svg::{self, Drawing, hex, polyline};
use crate::model::{Shape, grouped};
use crate::pipeline::FrameAnalysis;
use crate::report::{
    Colouring, FLUX_RGB, Group, HALO_OPACITY, Mark, OUTSIDE_OPACITY, REGION_RGB, TRAIL_RGB, Trails, number_place,
};

/// The SVG reader refuses a million elements, so a larger crowd shares them.
const MAX_PATHS: usize = 200_000;
/// The most bubbles that get a number, since more would hide the picture. The best scores get them.
const MAX_NUMBERS: usize = 20_000;

/// What goes with the outlines. The legend and the scale bar are in a strip below the picture, so they hide no bubble.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Annotation {
    pub has_numbers: bool,
    pub has_legend: bool,
    pub has_scale_bar: bool,
}

impl Default for Annotation {
    fn default() -> Self {
        Self { has_numbers: false, has_legend: true, has_scale_bar: true }
    }
}

type Styled<'a> = (Mark, [u8; 3], &'a Shape);

pub fn draw_overlay(analysis: &FrameAnalysis, annotation: Annotation) -> Drawing {
    draw_over(analysis, annotation, "", Layout::PICTURE)
}

/// Draws the overlay for a report's page, which always has the legend and the scale bar.
pub fn draw_page_overlay(analysis: &FrameAnalysis, has_numbers: bool) -> Drawing {
    draw_over(analysis, Annotation { has_numbers, ..Annotation::default() }, "", Layout::PAGE)
}

/// Draws a video frame's overlay.
pub fn draw_frame(analysis: &FrameAnalysis, annotation: Annotation, trails: &Trails) -> Drawing {
    let line = line_width(analysis);
    let stroke = |rgb, width: f32, path: String| {
        format!(r#"<path stroke="{}" stroke-width="{width}" stroke-linejoin="round" {path}/>"#, hex(rgb))
    };
    let open =
        |paths: &[Vec<[f32; 2]>]| format!(r#"d="{}""#, paths.iter().map(|path| polyline(path)).collect::<String>());
    let hidden = analysis.links.iter().filter(|link| link.index.is_none());
    let hidden: Vec<_> = hidden.map(|link| Shape::circle(link.centre[0], link.centre[1], link.radius)).collect();
    let flux_line = analysis.sample.clip.flux_line.filter(|_| analysis.sample.clip.is_tracked).map(Vec::from);
    let beneath = [
        stroke(TRAIL_RGB, 0.8 * line, open(&trails.paths(analysis.frame))),
        stroke(TRAIL_RGB, 0.8 * line, marked_path(Mark::LeftOut, hidden.iter(), line)),
        stroke(FLUX_RGB, 1.5 * line, open(flux_line.as_slice())),
    ];
    draw_over(analysis, annotation, &beneath.concat(), Layout::VIDEO)
}

fn draw_over(analysis: &FrameAnalysis, annotation: Annotation, beneath: &str, layout: Layout) -> Drawing {
    let colouring = Colouring::new(analysis);
    let styled = analysis.selection.iter().map(|(candidate, verdict)| {
        (
            Mark::new(candidate, verdict),
            Colouring::rgb(colouring.as_ref(), candidate, verdict),
            &candidate.bubble.outline,
        )
    });
    let legend = Legend::draw(analysis, annotation, layout, |legend| legend.add_key(analysis, colouring.as_ref()));
    let mut drawing =
        assemble(analysis, beneath, styled.filter(|(mark, ..)| *mark != Mark::LeftOut).collect(), &legend);
    if annotation.has_numbers {
        drawing.body += &numbers(analysis);
    }
    drawing
}

/// Draws each bubble's number, which is its `id` in the tables.
fn numbers(analysis: &FrameAnalysis) -> String {
    let size = (6.5 * line_width(analysis)).round();
    let number = |(index, candidate): (usize, &crate::measure::Candidate)| {
        let [x, y] = number_place(&candidate.bubble.outline, size);
        format!(r#"<text x="{x:.1}" y="{:.1}">{}</text>"#, y + 0.36 * size, index + 1)
    };
    let all: String = analysis.selection.rows().take(MAX_NUMBERS).map(number).collect();
    format!(
        r##"<g font-size="{size}" text-anchor="middle" fill="#fff" stroke="#000" stroke-width="{}" stroke-linejoin="round" paint-order="stroke">{all}</g>"##,
        size / 5.0
    )
}

/// Draws these groups of outlines in place of the analysis's own.
pub fn draw_groups(analysis: &FrameAnalysis, groups: &[Group]) -> Drawing {
    let styled =
        groups.iter().flat_map(|&(mark, _, outlines)| outlines.iter().map(move |outline| (mark, mark.rgb(), outline)));
    let legend = Legend::draw(analysis, Annotation::default(), Layout::PICTURE, |legend| {
        for &(mark, name, outlines) in groups {
            legend.add_mark(mark, mark.rgb(), &format!("{} {name}", grouped(outlines.len())));
        }
    });
    assemble(analysis, "", styled.collect(), &legend)
}

fn line_width(analysis: &FrameAnalysis) -> f32 {
    (analysis.info.frame_size.into_iter().max().unwrap_or(0) as f32 / 700.0).max(1.4)
}

fn assemble(analysis: &FrameAnalysis, beneath: &str, styled: Vec<Styled>, legend: &Drawing) -> Drawing {
    let ([width, height], line) = (analysis.info.frame_size.map(|side| side as f32), line_width(analysis));
    let body =
        [region(analysis, line), beneath.to_owned(), outlines(styled, line), svg::shifted([0.0, height], &legend.body)];
    Drawing { body: body.concat(), size: [width.max(legend.size[0]), height + legend.size[1]] }
}

fn region(analysis: &FrameAnalysis, line: f32) -> String {
    let Some(boundary) = analysis.area.boundary() else { return String::new() };
    let closed = |path: &Vec<[f32; 2]>| polyline(path) + "Z";
    let (path, [width, height]) = (boundary.iter().map(closed).collect::<String>(), analysis.info.frame_size);
    format!(
        r##"<path fill="#000" fill-opacity="{OUTSIDE_OPACITY}" fill-rule="evenodd" d="M0 0H{width}V{height}H0Z{path}"/><path stroke="{}" stroke-width="{line}" d="{path}"/>"##,
        hex(REGION_RGB),
    )
}

fn outlines(mut styled: Vec<Styled>, widest_line: f32) -> String {
    styled.sort_by_key(|&(mark, rgb, _)| (mark as u8, rgb));
    let (mut halos, mut lines) = (String::new(), String::new());
    for alike in styled.chunk_by(|a, b| (a.0, a.1) == (b.0, b.1)) {
        for shared in alike.chunks(1 + styled.len() / MAX_PATHS) {
            let (mark, rgb, first) = shared[0];
            // A line as wide as a tiny bubble would hide it.
            let line = (first.axes().1 / 10.0).clamp(1.0, widest_line);
            let shape = marked_path(mark, shared.iter().map(|&(.., outline)| outline), line);
            halos += &format!(r#"<path stroke-width="{:.2}" {shape}/>"#, 1.8 * line);
            lines += &format!(r#"<path stroke="{}" stroke-width="{line:.2}" {shape}/>"#, hex(rgb));
        }
    }
    format!(r##"<g stroke="#000" stroke-opacity="{HALO_OPACITY}">{halos}</g>{lines}"##)
}

/// Returns the attributes of a path that draws these outlines with the mark's dashes and sign.
pub(super) fn marked_path<'a>(mark: Mark, outlines: impl Iterator<Item = &'a Shape>, line: f32) -> String {
    let mut path = String::new();
    for outline in outlines {
        path += &if outline.is_contour() { polyline(&outline.corners()) + "Z" } else { ellipse_path(outline) };
        for &[u, v] in mark.sign() {
            let ([x1, y1], [x2, y2]) = (outline.point(u, v), outline.point(-u, -v));
            path += &format!("M{x1:.2} {y1:.2}L{x2:.2} {y2:.2}");
        }
    }
    let dashes =
        if mark.is_dashed() { format!(r#" stroke-dasharray="{:.2} {line:.2}""#, 2.5 * line) } else { String::new() };
    format!(r#"d="{path}"{dashes}"#)
}

fn ellipse_path(outline: &Shape) -> String {
    let ((major, minor), angle) = (outline.axes(), outline.angle_degrees());
    let (sin, cos) = angle.to_radians().sin_cos();
    // Quarter arcs, since rounding the ends of a half arc moves its centre visibly.
    let tip = |u: f32, v: f32| outline.point(u * cos - v * sin, u * sin + v * cos);
    let [x, y] = tip(1.0, 0.0);
    let arcs = [tip(0.0, 1.0), tip(-1.0, 0.0), tip(0.0, -1.0), [x, y]]
        .map(|[x, y]| format!("A{:.2} {:.2} {angle:.1} 0 1 {x:.2} {y:.2}", major / 2.0, minor / 2.0));
    format!("M{x:.2} {y:.2}{}Z", arcs.concat())
}
