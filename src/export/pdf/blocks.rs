//! What pages are made of: blocks as wide as the text, none of which is ever split. Lengths are in points.

use crate::export::plot;
use crate::export::svg::{self, Align, Drawing, Type};
use crate::measure::{PassFail, SampleVerdict};
use crate::report::Chart;

pub const WIDTH: f32 = 503.0;
const RULE: [u8; 3] = [0xd8, 0xda, 0xe0];
const GUTTER: f32 = 16.0;
const LINE: f32 = 1.45;
const CELL_GAP: f32 = 8.0;

pub const TEXT: Type = Type { size: 8.0, rgb: [0x1c, 0x1e, 0x22] };
pub const WEAK: Type = Type { rgb: [0x5f, 0x64, 0x6e], ..TEXT };
pub const WARNING: Type = Type { rgb: [0x8f, 0x5a, 0x00], ..TEXT };
pub const SMALL: Type = Type { size: 7.0, ..WEAK };
const HEADING: Type = Type { size: 9.5, rgb: [0x14, 0x4f, 0xb0] };
const TITLE: Type = Type { size: 17.0, ..TEXT };

pub fn graded(verdict: SampleVerdict) -> Type {
    match verdict.pass_fail {
        PassFail::Pass if !verdict.is_close => Type { rgb: [0x17, 0x79, 0x4a], ..TEXT },
        PassFail::Pass | PassFail::NotJudged => WARNING,
        PassFail::Fail => Type { rgb: [0xc2, 0x2d, 0x22], ..TEXT },
    }
}

#[derive(Clone, Default)]
pub struct Block {
    pub body: String,
    pub height: f32,
    pub keeps_with_next: bool,
    /// The header that stands above this block where it begins a page.
    pub header: Option<Box<Block>>,
}

impl Block {
    fn new(body: String, height: f32) -> Self {
        Self { body, height, ..Self::default() }
    }

    pub fn gap(height: f32) -> Self {
        Self::new(String::new(), height)
    }

    fn leading(self) -> Self {
        Self { keeps_with_next: true, ..self }
    }
}

fn rule(y: f32, width: f32) -> String {
    svg::line(&[[0.0, y], [width, y]], 0.5, RULE)
}

pub fn title(text: &str, badge: Option<(&str, SampleVerdict)>) -> Vec<Block> {
    let white = Type { size: 10.0, rgb: [0xff; 3] };
    let room = badge.map_or(0.0, |(words, _)| white.width(words) + 20.0);
    let line = |line: &String| Block::new(TITLE.set(line, [0.0, 11.0], Align::Left), 24.0).leading();
    let mut blocks: Vec<_> = TITLE.wrap(text, WIDTH - room - GUTTER).iter().map(line).collect();
    if let Some(((words, verdict), first)) = badge.zip(blocks.first_mut()) {
        first.body += &(svg::rectangle([WIDTH - room, 1.0], [room, 20.0], graded(verdict).rgb)
            + &white.set(words, [WIDTH - room / 2.0, 11.0], Align::Centre));
    }
    blocks
}

pub fn heading(text: &str) -> Block {
    Block::new(HEADING.set(&HEADING.shortened(text, WIDTH), [0.0, 15.0], Align::Left), 24.0).leading()
}

pub fn paragraph(text: &str, style: Type) -> Vec<Block> {
    let line =
        |line: &String| Block::new(style.set(line, [0.0, LINE * style.size / 2.0], Align::Left), LINE * style.size);
    style.wrap(text, WIDTH).iter().map(line).collect()
}

/// Sets short facts in a row, which breaks only between them.
pub fn byline(facts: impl IntoIterator<Item = String>) -> Vec<Block> {
    let unbroken = |fact: String| if WEAK.width(&fact) < WIDTH / 2.0 { fact.replace(' ', "\u{a0}") } else { fact };
    paragraph(&facts.into_iter().map(unbroken).collect::<Vec<_>>().join("  ·  "), WEAK)
}

/// A column's width, as a share of the page's.
pub type Column = (f32, Align);
pub type StyledText = (String, Type);

/// Sets a table's row as a block for each line, so that even the longest note can run on to the next page.
fn row(columns: &[Column], cells: &[StyledText]) -> Vec<Block> {
    let (mut lines, mut left) = (vec![Block::gap(LINE * TEXT.size)], 0.0);
    for (place, (&(share, align), (text, style))) in columns.iter().zip(cells).enumerate() {
        let inset = if place > 0 { CELL_GAP } else { 0.0 };
        let x = if matches!(align, Align::Right) { left + share * WIDTH } else { left + inset };
        for (number, line) in style.wrap(text, share * WIDTH - inset).iter().enumerate() {
            lines.resize(lines.len().max(number + 1), Block::gap(LINE * TEXT.size));
            lines[number].body += &style.set(line, [x, LINE * TEXT.size / 2.0], align);
        }
        left += share * WIDTH;
    }
    for line in lines.iter_mut().rev().skip(1).take(4) {
        line.keeps_with_next = true;
    }
    lines
}

/// Stacks blocks into one.
pub fn joined(blocks: impl IntoIterator<Item = Block>) -> Block {
    blocks.into_iter().fold(Block::default(), |all, next| {
        Block::new(all.body + &svg::shifted([0.0, all.height], &next.body), all.height + next.height)
    })
}

pub fn table(titles: &[&str], columns: &[Column], rows: impl Iterator<Item = Vec<StyledText>>) -> Vec<Block> {
    let ruled = |mut lines: Vec<Block>| {
        if let Some(last) = lines.last_mut() {
            last.body += &rule(last.height + 1.5, WIDTH);
            last.height += 3.0;
        }
        lines
    };
    let header =
        joined(ruled(row(columns, &titles.iter().map(|title| (title.to_string(), SMALL)).collect::<Vec<_>>())))
            .leading();
    let lines = rows
        .flat_map(|cells| ruled(row(columns, &cells)))
        .map(|line| Block { header: Some(Box::new(header.clone())), ..line });
    [header.clone()].into_iter().chain(lines).collect()
}

pub fn facts(facts: impl IntoIterator<Item = (impl ToString, String)>) -> Vec<Block> {
    let columns = [(0.17, Align::Left), (0.83, Align::Left)];
    facts.into_iter().flat_map(|(title, text)| row(&columns, &[(title.to_string(), WEAK), (text, TEXT)])).collect()
}

/// Sets large figures side by side, each with its title and a remark.
pub fn figures(figures: &[[String; 3]]) -> Block {
    let width = WIDTH / figures.len() as f32;
    let figure = |(place, [title, value, remark]): (usize, &[String; 3])| {
        let lines = [(title, SMALL, 17.0), (value, Type { size: 14.0, ..TEXT }, 31.5), (remark, SMALL, 45.0)];
        lines.map(|(text, style, y)| style.set(text, [place as f32 * width + 10.0, y], Align::Left)).concat()
    };
    Block::new(
        svg::rectangle([0.0, 7.0], [WIDTH, 48.0], [0xf2, 0xf4, 0xf7])
            + &figures.iter().enumerate().map(figure).collect::<String>(),
        61.0,
    )
}

/// A title over names and values.
type Group = (&'static str, Vec<[String; 2]>);

/// Sets groups up to four abreast. The groups of a later row get more room, which size classes need.
pub fn groups(groups: &[Group]) -> Vec<Block> {
    let abreast = |groups: &[Group]| {
        let width = (WIDTH + GUTTER) / groups.len().max(3) as f32 - GUTTER;
        let across = |draw: &dyn Fn(&Group) -> String| -> String {
            groups
                .iter()
                .enumerate()
                .map(|(place, group)| svg::shifted([place as f32 * (width + GUTTER), 0.0], &draw(group)))
                .collect()
        };
        let titles =
            Block::new(across(&|(title, _)| TEXT.set(title, [0.0, 11.0], Align::Left) + &rule(17.5, width)), 19.5)
                .leading();
        let pair = |[name, value]: &[String; 2]| {
            let fit = ((width - 6.0) / (WEAK.width(name) + TEXT.width(value))).min(1.0);
            Type { size: fit * WEAK.size, ..WEAK }.set(name, [0.0, 5.5], Align::Left)
                + &Type { size: fit * TEXT.size, ..TEXT }.set(value, [width, 5.5], Align::Right)
        };
        let longest = groups.iter().map(|(_, lines)| lines.len()).max().unwrap_or(0);
        let line = |number: usize| Block {
            keeps_with_next: number + 1 < longest.min(10),
            ..Block::new(across(&|(_, lines)| lines.get(number).map(pair).unwrap_or_default()), 11.0)
        };
        [titles].into_iter().chain((0..longest).map(line)).collect::<Vec<_>>()
    };
    groups.chunks(4).flat_map(abreast).collect()
}

/// Draws charts side by side.
pub fn charts(charts: &[&Chart], height: f32) -> Block {
    let width = (WIDTH + GUTTER) / charts.len() as f32 - GUTTER;
    let placed = |(place, chart): (usize, &&Chart)| {
        svg::shifted([place as f32 * (width + GUTTER), 10.0], &plot::draw(chart, [width, height]).body)
    };
    Block::new(charts.iter().enumerate().map(placed).collect(), height + 10.0)
}

pub fn picture(drawing: &Drawing, most_height: f32) -> Block {
    let [own_width, own_height] = drawing.size;
    let width = WIDTH.min((most_height - 6.0) * own_width / own_height);
    Block::new(drawing.placed([(WIDTH - width) / 2.0, 6.0], width), 6.0 + width * own_height / own_width)
}

/// Draws a chart on the left and a picture on the right.
pub fn chart_and_picture(chart: Option<&Chart>, picture: Option<&Drawing>, height: f32) -> Block {
    let half = (WIDTH - GUTTER) / 2.0;
    let mut body =
        chart.map(|chart| svg::shifted([0.0, 10.0], &plot::draw(chart, [half, height]).body)).unwrap_or_default();
    if let Some(picture) = picture {
        let width = half.min(height * picture.size[0] / picture.size[1]);
        body += &picture.placed([WIDTH - (half + width) / 2.0, 10.0], width);
    }
    Block::new(body, height + 10.0)
}

/// Sets lines to sign on, side by side. Each has its title below it, and any recorded sign-off above.
pub fn signature_lines(lines: &[(&str, String, Type)]) -> Block {
    let width = (WIDTH + 2.0 * GUTTER) / lines.len() as f32 - 2.0 * GUTTER;
    let mut body = String::new();
    for (place, (title, signed, style)) in lines.iter().enumerate() {
        let mut own = svg::line(&[[0.0, 46.0], [width, 46.0]], 0.6, TEXT.rgb)
            + &SMALL.set(&format!("{title}: name, date and signature"), [0.0, 53.0], Align::Left);
        for (row, line) in style.wrap(signed, width).iter().take(3).rev().enumerate() {
            own += &style.set(line, [0.0, 39.0 - 11.0 * row as f32], Align::Left);
        }
        body += &svg::shifted([place as f32 * (width + 2.0 * GUTTER), 0.0], &own);
    }
    Block::new(body, 66.0)
}
