//! Draws the outlines and their legend as SVG, from which every annotated picture is made.

use crate::analysis::Verdict;
use crate::model::{Outline, counted, grouped};
use crate::study::Measurement;

/// Inter Medium. Its licence lies beside it.
pub const FONT: &[u8] = include_bytes!("../../assets/fonts/Inter-Medium.otf");

/// A dark line under each outline keeps it visible on a picture of its own colour.
pub const HALO_OPACITY: f32 = 0.45;

/// The SVG reader refuses a million elements, so a larger crowd shares them.
const MOST_PATHS: usize = 200_000;

/// How a candidate is drawn, in the window and in exports.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mark {
    Counted,
    Cut,
    LeftOut,
}

impl Mark {
    pub fn of(verdict: Verdict) -> Self {
        match verdict {
            Verdict::Counted => Self::Counted,
            Verdict::Cut => Self::Cut,
            Verdict::Below(_) | Verdict::Above(_) => Self::LeftOut,
        }
    }

    /// These stay apart under red-green colour blindness.
    pub fn rgb(self) -> [u8; 3] {
        match self {
            Self::Counted => [0x22, 0xe5, 0xff],
            Self::Cut => [0xff, 0xe0, 0x3d],
            Self::LeftOut => [0xff, 0x5a, 0x4e],
        }
    }

    fn hex(self) -> String {
        let [red, green, blue] = self.rgb();
        format!("#{red:02x}{green:02x}{blue:02x}")
    }
}

/// The picture keeps its own pixels and place; the legend is a strip below it, so it hides no bubble.
pub struct Overlay {
    pub svg: String,
    pub size: [usize; 2],
}

pub fn draw(measurement: &Measurement) -> Overlay {
    let [width, height] = measurement.found.frame_size;
    let text_size = (width as f32 / 64.0).clamp(11.0, 160.0).round();
    let strip = (2.2 * text_size) as usize;
    let size = [width.max(30 * text_size as usize), height + strip];
    let svg = format!(
        r#"<svg xmlns="http://www.w3.org/2000/svg" width="{}" height="{}">{}{}</svg>"#,
        size[0],
        size[1],
        outlines(measurement),
        legend(measurement, size, text_size),
    );
    Overlay { svg, size }
}

fn outlines(measurement: &Measurement) -> String {
    let [width, height] = measurement.found.frame_size;
    let widest_line = (width.max(height) as f32 / 700.0).max(1.4);
    let mut svg = String::from(r#"<g fill="none">"#);
    let mut halos = format!(r##"<g fill="none" stroke="#000" stroke-opacity="{HALO_OPACITY}">"##);
    for mark in [Mark::Cut, Mark::Counted] {
        let marked = measurement.selection.iter().filter(|&(_, verdict)| Mark::of(verdict) == mark);
        let outlines: Vec<_> = marked.map(|(candidate, _)| candidate.bubble.outline).collect();
        for shared in outlines.chunks(1 + outlines.len() / MOST_PATHS) {
            // A line as wide as a tiny bubble would hide it.
            let line = (shared[0].radius() / 5.0).clamp(1.0, widest_line);
            let path: String = shared.iter().map(ellipse_path).collect();
            halos += &format!(r#"<path stroke-width="{:.2}" d="{path}"/>"#, 1.8 * line);
            svg += &format!(r#"<path stroke="{}" stroke-width="{line:.2}" d="{path}"/>"#, mark.hex());
        }
    }
    halos + "</g>" + &svg + "</g>"
}

fn ellipse_path(outline: &Outline) -> String {
    let ((major, minor), angle) = (outline.axes(), outline.angle_degrees());
    let (sin, cos) = angle.to_radians().sin_cos();
    // Quarter arcs, since rounding the ends of a half arc moves its centre visibly.
    let tip = |u: f32, v: f32| outline.point(u * cos - v * sin, u * sin + v * cos);
    let [x, y] = tip(1.0, 0.0);
    let arcs = [tip(0.0, 1.0), tip(-1.0, 0.0), tip(0.0, -1.0), [x, y]]
        .map(|[x, y]| format!("A{:.2} {:.2} {angle:.1} 0 1 {x:.2} {y:.2}", major / 2.0, minor / 2.0));
    format!("M{x:.2} {y:.2}{}Z", arcs.concat())
}

fn legend(measurement: &Measurement, [width, height]: [usize; 2], text_size: f32) -> String {
    let (selection, top) = (&measurement.selection, measurement.found.frame_size[1]);
    let middle = (top + height) as f32 / 2.0;
    let mut entries = vec![(Mark::Counted, format!("{} counted", counted(selection.count(), "bubble")))];
    if selection.cut() > 0 {
        entries.push((Mark::Cut, format!("{} cut by the edge", grouped(selection.cut()))));
    }
    let mut svg = format!(r##"<rect y="{top}" width="{width}" height="{}" fill="#141414"/>"##, height - top);
    let mut x = text_size;
    for (mark, words) in entries {
        svg += &format!(
            r##"<circle cx="{x}" cy="{middle}" r="{}" fill="none" stroke="{}" stroke-width="{}"/>
            <text x="{}" y="{}" font-family="Inter" font-size="{text_size}" fill="#eee">{words}</text>"##,
            0.4 * text_size,
            mark.hex(),
            text_size / 8.0,
            x + 0.8 * text_size,
            middle + 0.36 * text_size,
        );
        x += text_size * (2.2 + 0.56 * words.chars().count() as f32);
    }
    svg
}
