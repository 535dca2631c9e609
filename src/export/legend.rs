//! The strip below an annotated picture: its key, its scale bar, and the settings behind its count.
//!
//! None of the user's own text goes in, so nothing here needs escaping.

use super::marks::{CUT_BESIDE_RAMP, Colouring, Mark};
use super::overlay::{hex, marked_path};
use super::statistics::Wording;
use crate::model::{Outline, counted, duration, grouped};
use crate::study::Measurement;

/// Inter's mean advance, in text sizes, with a little to spare.
const LETTER_WIDTH: f32 = 0.56;
const ROW_HEIGHT: f32 = 1.7;

pub struct Legend {
    pub svg: String,
    pub size: [usize; 2],
    text_size: f32,
    /// Where the next entry goes: its left end and its middle.
    place: [f32; 2],
}

impl Legend {
    pub fn new(measurement: &Measurement, spare_rows: usize, add_key: impl FnOnce(&mut Self)) -> Self {
        let frame_width = measurement.found.frame_size[0];
        let text_size = (frame_width as f32 / 70.0).clamp(11.0, 160.0).round();
        let width = frame_width.max(30 * text_size as usize);
        let mut legend =
            Self { svg: String::new(), size: [width, 0], text_size, place: [0.7 * text_size, 1.1 * text_size] };

        let (bar, label) = measurement.measure().bar(width as f64 / 8.0);
        legend.entry(bar as f32, &label, "#eee", |[x, y]| {
            format!(r##"<path stroke="#eee" stroke-width="{}" d="M{x} {y}h{bar}"/>"##, text_size / 4.0)
        });
        add_key(&mut legend);
        legend.new_row();
        let time = measurement.time().map(|time| format!(", {}", duration(time))).unwrap_or_default();
        let when = measurement.found.is_clip().then(|| format!("Frame {}{time}", measurement.frame));
        for words in when.into_iter().chain(Wording::of(measurement).headline()).chain(settings(measurement)) {
            legend.entry(0.0, &words, "#aaa", |_| String::new());
        }
        legend.size[1] = (legend.place[1] + (1.1 + ROW_HEIGHT * spare_rows as f32) * text_size) as usize;
        legend.svg = format!(r##"<rect width="{width}" height="{}" fill="#141414"/>{}"##, legend.size[1], legend.svg);
        legend
    }

    pub fn add_key(&mut self, measurement: &Measurement, colouring: Option<&Colouring>) {
        let (selection, size) = (&measurement.selection, self.text_size);
        let marked =
            |mark| selection.iter().filter(|&(candidate, verdict)| Mark::of(candidate, verdict) == mark).count();
        let count = format!("{} counted", counted(selection.count(), "bubble"));
        if let Some(Colouring { ramp, title, labels: [least, most], .. }) = colouring {
            let step = 4.0 * size / ramp.len() as f32;
            self.entry(0.0, &count, "#eee", |_| String::new());
            self.entry(4.0 * size, &format!("{title} {least} to {most}"), "#eee", |[x, y]| {
                let slices = (0..).zip(ramp).map(|(index, &rgb)| (x + index as f32 * step, hex(rgb)));
                slices
                    .map(|(left, colour)| {
                        format!(
                            r#"<path stroke="{colour}" stroke-width="{}" d="M{left} {y}H{}"/>"#,
                            0.7 * size,
                            x + 4.0 * size
                        )
                    })
                    .collect()
            });
        }
        let others =
            [(Mark::Corrected, "of them by hand"), (Mark::Cut, "cut by the edge"), (Mark::Deleted, "deleted by hand")];
        let others = others
            .into_iter()
            .filter(|&(mark, _)| marked(mark) > 0)
            .map(|(mark, words)| (mark, format!("{} {words}", grouped(marked(mark)))));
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
        self.entry(size, words, "#eee", |[x, y]| {
            let shape = marked_path(mark, [Outline::circle(x + size / 2.0, y, 0.45 * size)].iter(), size / 9.0);
            format!(r#"<path stroke="{}" stroke-width="{}" {shape}/>"#, hex(rgb), size / 9.0)
        });
    }

    fn new_row(&mut self) {
        self.place = [0.7 * self.text_size, self.place[1] + ROW_HEIGHT * self.text_size];
    }

    /// A symbol of the given width, and then its words.
    fn entry(&mut self, symbol_width: f32, words: &str, colour: &str, symbol: impl FnOnce([f32; 2]) -> String) {
        let size = self.text_size;
        let indent = if symbol_width > 0.0 { symbol_width + 0.4 * size } else { 0.0 };
        let width = indent + size * LETTER_WIDTH * words.chars().count() as f32;
        if self.place[0] > size && self.place[0] + width > self.size[0] as f32 {
            self.new_row();
        }
        let [x, y] = self.place;
        self.svg += &symbol(self.place);
        self.svg += &format!(
            r#"<text x="{}" y="{}" font-size="{size}" fill="{colour}">{words}</text>"#,
            x + indent,
            y + 0.36 * size
        );
        self.place[0] += width + 1.4 * size;
    }
}

fn settings(measurement: &Measurement) -> impl Iterator<Item = String> {
    let thresholds = measurement.recipe.thresholds;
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
    let lesson = measurement.lesson().map(|lesson| format!("Taught by {}", counted(lesson.corrections, "correction")));
    fractions.chain(diameters).chain(lesson)
}
