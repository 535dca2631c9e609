//! Draws a [`Chart`] for paper: on white, in points.

use super::svg::{self, Align, Drawing, Type};
use crate::report::{Chart, Ink, SET_RGB, Series, Style};

const LABEL: Type = Type { size: 7.0, rgb: [0x5f, 0x64, 0x6e] };
const TITLE: Type = Type { size: 8.0, rgb: [0x1c, 0x1e, 0x22] };
const GRID: [u8; 3] = [0xe1, 0xe3, 0xe8];
const KEY_ROW: f32 = 11.0;
const SWATCH: f32 = 16.0;

fn rgb(ink: Ink) -> [u8; 3] {
    match ink {
        Ink::Measured => [0x2f, 0x74, 0xde],
        Ink::Model | Ink::Cumulative => [0xc2, 0x74, 0x00],
        Ink::Guide => LABEL.rgb,
        Ink::Alarm => [0xc2, 0x2d, 0x22],
        Ink::Set(place) => SET_RGB[place % SET_RGB.len()],
    }
}

pub fn draw(chart: &Chart, size @ [width, height]: [f32; 2]) -> Drawing {
    let (key, key_bottom) = key(chart, width);
    let (ticks, [first, last]) = (chart.y_ticks(), chart.x_range);
    let has_second_axis = chart.series.iter().any(|series| series.ink == Ink::Cumulative);
    let left = 6.0 + ticks.iter().map(|&tick| LABEL.width(&Chart::tick_text(tick))).fold(0.0, f32::max);
    let [right, top, bottom] = [width - if has_second_axis { 19.0 } else { 10.0 }, key_bottom + 6.0, height - 24.0];
    let place = |[x, y]: [f64; 2], tallest: f64| {
        [
            left + ((x - first) / (last - first)) as f32 * (right - left),
            bottom - ((y - ticks[0]) / (tallest - ticks[0])).clamp(-1.0, 100.0) as f32 * (bottom - top),
        ]
    };
    let tallest = ticks[ticks.len() - 1];
    let mut body = TITLE.set(&chart.title, [0.0, KEY_ROW / 2.0], Align::Left) + &key;

    for &tick in &ticks {
        let [_, y] = place([first, tick], tallest);
        body += &(svg::line(&[[left, y], [right, y]], 0.5, GRID)
            + &LABEL.set(&Chart::tick_text(tick), [left - 4.0, y], Align::Right));
    }
    for percent in [0.0, 50.0, 100.0].into_iter().filter(|_| has_second_axis) {
        let label = Type { rgb: rgb(Ink::Cumulative), ..LABEL };
        body += &label.set(&percent.to_string(), [right + 4.0, place([last, percent], 100.0)[1]], Align::Left);
    }
    for tick in chart.x_ticks((right - left) / 28.0) {
        let [x, _] = place([tick, 0.0], tallest);
        body += &(svg::line(&[[x, bottom], [x, bottom + 2.5]], 0.5, LABEL.rgb)
            + &LABEL.set(&Chart::tick_text(tick), [x, bottom + 8.5], Align::Centre));
    }
    body += &LABEL.set(&chart.x_title, [left.midpoint(right), height - 5.0], Align::Centre);

    let marks = chart.series.iter().filter(|series| !series.points.is_empty()).map(|series| {
        let tallest = if series.ink == Ink::Cumulative { 100.0 } else { tallest };
        marks(series, &series.points.iter().map(|&point| place(point, tallest)).collect::<Vec<_>>(), bottom)
    });
    // A law's curve may leave through the top.
    let in_sight =
        Drawing { body: svg::shifted([0.0, 2.0 - top], &marks.collect::<String>()), size: [width, bottom - top + 4.0] };
    body +=
        &(in_sight.placed([0.0, top - 2.0], width) + &svg::line(&[[left, bottom], [right, bottom]], 0.5, LABEL.rgb));
    Drawing { body, size }
}

/// Draws the key beside the title if it fits, or else in rows below. Returns its lower edge too.
fn key(chart: &Chart, width: f32) -> (String, f32) {
    let named = chart.series.iter().filter(|series| !series.name.is_empty() && !series.points.is_empty());
    let entries: Vec<_> =
        named.map(|series| (series, LABEL.shortened(&series.name, width / 2.0 - 2.0 * SWATCH))).collect();
    let span = |name: &str| SWATCH + LABEL.width(name) + 8.0;
    let start = width + 8.0 - entries.iter().map(|(_, name)| span(name)).sum::<f32>();
    let mut x = if start > TITLE.width(&chart.title) + 10.0 { start - 1.0 } else { f32::INFINITY };
    let mut y = KEY_ROW / 2.0;
    let mut body = String::new();
    for (series, name) in &entries {
        if x + span(name) > width + 8.0 {
            x = 0.0;
            y += KEY_ROW;
        }
        body += &(marks(series, &[[x, y], [x + SWATCH - 4.0, y]], y) + &LABEL.set(name, [x + SWATCH, y], Align::Left));
        x += span(name);
    }
    (body, y + KEY_ROW / 2.0)
}

fn marks(series: &Series, points: &[[f32; 2]], floor: f32) -> String {
    let (rgb, radius) = (rgb(series.ink), if series.ink == Ink::Alarm { 2.6 } else { 1.4 });
    match series.style {
        Style::Line => svg::line(points, 1.1, rgb),
        Style::Dashed => format!(r#"<g stroke-dasharray="3 2">{}</g>"#, svg::line(points, 0.9, rgb)),
        Style::Dots => points
            .iter()
            .map(|[x, y]| format!(r#"<circle cx="{x:.2}" cy="{y:.2}" r="{radius}" fill="{}"/>"#, svg::hex(rgb)))
            .collect(),
        Style::Bars => {
            let width = points.get(1).map_or(1.0, |second| 0.88 * (second[0] - points[0][0]));
            let filled = points.iter().filter(|&&[_, y]| y < floor);
            filled
                .map(|&[x, y]| {
                    svg::rectangle([x - width / 2.0, y.min(floor - 0.8)], [width, (floor - y).max(0.8)], rgb)
                })
                .collect()
        }
    }
}

/// Draws the chart by itself, with a white margin.
pub fn plot_on_paper(chart: &Chart) -> Drawing {
    const SIZE: [f32; 2] = [400.0, 250.0];
    const MARGIN: f32 = 10.0;
    let size = SIZE.map(|side| side + 2.0 * MARGIN);
    let body = svg::rectangle([0.0; 2], size, [0xff; 3]) + &svg::shifted([MARGIN; 2], &draw(chart, SIZE).body);
    Drawing { body, size }
}
