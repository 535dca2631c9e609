//! The strip below an annotated picture: its scale bar, its key, and the settings behind its count.

use super::overlay::{Annotation, marked_path};
use super::svg::{self, Align, Drawing, Type, hex};
use crate::model::{Shape, counted, duration, grouped};
use crate::pipeline::FrameAnalysis;
use crate::report::{CUT_BESIDE_RAMP, Colouring, Mark, Wording};

const ROW_HEIGHT: f32 = 1.7;
const BRIGHT: [u8; 3] = [0xee; 3];
const DIM: [u8; 3] = [0xaa; 3];
const GROUND: [u8; 3] = [0x14; 3];

#[derive(Clone, Copy)]
pub struct Layout {
    /// The picture's width over the text's size.
    width_in_ems: f32,
    spare_rows: usize,
}

impl Layout {
    pub const PICTURE: Self = Self { width_in_ems: 70.0, spare_rows: 0 };
    /// A report may print the picture at half the page's width.
    pub const PAGE: Self = Self { width_in_ems: 48.0, ..Self::PICTURE };
    /// A video's size is fixed, and its legend's words are not.
    pub const VIDEO: Self = Self { spare_rows: 1, ..Self::PICTURE };
}

pub struct Legend {
    body: String,
    width: f32,
    text_size: f32,
    /// Where the next entry goes: its left end and its middle.
    place: [f32; 2],
}

impl Legend {
    pub fn draw(
        analysis: &FrameAnalysis,
        annotation: Annotation,
        Layout { width_in_ems, spare_rows }: Layout,
        add_key: impl FnOnce(&mut Self),
    ) -> Drawing {
        if !annotation.has_legend && !annotation.has_scale_bar {
            return Drawing::default();
        }
        let frame_width = analysis.info.frame_size[0] as f32;
        let text_size = (frame_width / width_in_ems).clamp(11.0, 160.0).round();
        let width = frame_width.max(30.0 * text_size);
        let mut legend = Self { body: String::new(), width, text_size, place: [0.7 * text_size, 1.1 * text_size] };
        if annotation.has_scale_bar {
            let (bar, label) = analysis.display_unit().bar(f64::from(width) / 8.0);
            legend.entry(bar as f32, &label, BRIGHT, |[x, y]| {
                svg::line(&[[x, y], [x + bar as f32, y]], text_size / 4.0, BRIGHT)
            });
        }
        if annotation.has_legend {
            add_key(&mut legend);
            legend.add_facts(analysis);
        }
        let size = [width, (legend.place[1] + (1.1 + ROW_HEIGHT * spare_rows as f32) * text_size).floor()];
        Drawing { body: svg::rectangle([0.0; 2], size, GROUND) + &legend.body, size }
    }

    fn add_facts(&mut self, analysis: &FrameAnalysis) {
        self.new_row();
        let name = Type { size: self.text_size, rgb: DIM }.shortened(&analysis.sample.listed_name(), 0.9 * self.width);
        let time = analysis.time().map(|time| format!(", {}", duration(time))).unwrap_or_default();
        let when = analysis.info.is_clip().then(|| format!("Frame {}{time}", analysis.frame));
        for words in
            [name].into_iter().chain(when).chain(Wording::from_analysis(analysis).headline()).chain(settings(analysis))
        {
            self.entry(0.0, &words, DIM, |_| String::new());
        }
    }

    pub fn add_key(&mut self, analysis: &FrameAnalysis, colouring: Option<&Colouring>) {
        let (selection, size) = (&analysis.selection, self.text_size);
        let marked =
            |mark| selection.iter().filter(|&(candidate, verdict)| Mark::new(candidate, verdict) == mark).count();
        let count = format!("{} counted", counted(selection.count(), "bubble"));
        if let Some(Colouring { ramp, title, labels: [least, most], .. }) = colouring {
            let step = 4.0 * size / ramp.len() as f32;
            self.entry(0.0, &count, BRIGHT, |_| String::new());
            self.entry(4.0 * size, &format!("{title} {least} to {most}"), BRIGHT, |[x, y]| {
                let slice = |(index, &rgb): (usize, _)| {
                    svg::line(&[[x + index as f32 * step, y], [x + 4.0 * size, y]], 0.7 * size, rgb)
                };
                ramp.iter().enumerate().map(slice).collect()
            });
        }
        let others = [
            (Mark::Corrected, "of them by hand"),
            (Mark::Cut, "cut by the edge"),
            (Mark::Solid, "solid"),
            (Mark::Fibre, "fibre"),
            (Mark::Deleted, "deleted by hand"),
        ];
        let others = others.into_iter().filter(|&(mark, _)| marked(mark) > 0).map(|(mark, words)| match mark {
            Mark::Solid | Mark::Fibre => {
                let summary = analysis.summary();
                let whole = if mark == Mark::Solid { summary.solids.count } else { summary.fibres.count };
                match marked(mark).saturating_sub(whole) {
                    0 => (mark, counted(whole, words)),
                    cut => (mark, format!("{}, and {} cut", counted(whole, words), grouped(cut))),
                }
            }
            _ => (mark, format!("{} {words}", grouped(marked(mark)))),
        });
        for (mark, words) in colouring.is_none().then_some((Mark::Counted, count)).into_iter().chain(others) {
            self.add_mark(
                mark,
                if mark == Mark::Cut && colouring.is_some() { CUT_BESIDE_RAMP } else { mark.rgb() },
                &words,
            );
        }
    }

    pub fn add_mark(&mut self, mark: Mark, rgb: [u8; 3], words: &str) {
        let size = self.text_size;
        self.entry(size, words, BRIGHT, |[x, y]| {
            let shape = marked_path(mark, [Shape::circle(x + size / 2.0, y, 0.45 * size)].iter(), size / 9.0);
            format!(r#"<path stroke="{}" stroke-width="{}" {shape}/>"#, hex(rgb), size / 9.0)
        });
    }

    fn new_row(&mut self) {
        self.place = [0.7 * self.text_size, self.place[1] + ROW_HEIGHT * self.text_size];
    }

    /// Adds a symbol of the given width, and then its words.
    fn entry(&mut self, symbol_width: f32, words: &str, rgb: [u8; 3], symbol: impl FnOnce([f32; 2]) -> String) {
        let size = self.text_size;
        let indent = if symbol_width > 0.0 { symbol_width + 0.4 * size } else { 0.0 };
        let style = Type { size, rgb };
        let width = indent + style.width(words);
        if self.place[0] > size && self.place[0] + width > self.width {
            self.new_row();
        }
        let [x, y] = self.place;
        self.body += &(symbol(self.place) + &style.set(words, [x + indent, y], Align::Left));
        self.place[0] += width + 1.4 * size;
    }
}

fn settings(analysis: &FrameAnalysis) -> impl Iterator<Item = String> {
    let thresholds = analysis.recipe.thresholds;
    let fractions = [
        ("Score", thresholds.min_score),
        ("Sharpness", thresholds.min_sharpness),
        ("Contrast", thresholds.min_contrast),
        ("Roundness", thresholds.min_roundness),
    ];
    let fractions =
        fractions.into_iter().filter(|&(_, least)| least > 0.0).map(|(name, least)| format!("{name} ≥ {least}"));
    let diameters = [("≥", thresholds.min_diameter), ("≤", thresholds.max_diameter)];
    let diameters = diameters.into_iter().filter_map(|(sign, limit)| Some(format!("Diameter {sign} {}", limit?)));
    let rescorer =
        analysis.rescorer().map(|rescorer| format!("Taught by {}", counted(rescorer.corrections, "correction")));
    fractions.chain(diameters).chain(rescorer)
}
