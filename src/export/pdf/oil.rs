//! An oil's page, which says all that a customer needs, and the pages that back it up.

use std::collections::HashMap;
use std::path::Path;

use super::blocks::{self, Block, SMALL, TEXT, WARNING, WEAK, WIDTH, graded};
use super::{Chapter, Stationery};
use crate::export::svg::Align::{Left, Right};
use crate::export::svg::{Drawing, Type};
use crate::measure::Basis;
use crate::model::grouped;
use crate::report::{self, Assessment, Bins, LIMIT_TITLES, Oil, OilPage, Report, SIGN_OFF_MEANING};
use crate::store::SignerRole;

/// The distribution and the picture take the room that the page has left, within these heights.
const PICTURE_HEIGHTS: [f32; 2] = [120.0, 220.0];
const LOGO_SIZE: [f32; 2] = [150.0, 40.0];

pub fn chapter(assessment: &Assessment, oil: &Oil, picture: Option<&Drawing>, stationery: &Stationery) -> Chapter {
    let page = OilPage::for_print(assessment, oil);
    let mut above = letterhead(stationery);
    above.extend(blocks::title(&page.name, page.verdict.map(|verdict| (page.verdict_text.as_str(), verdict))));
    let cover =
        [("Customer", &assessment.study.cover.customer), ("Report number", &assessment.study.cover.report_number)];
    above.extend(blocks::facts(
        cover.into_iter().filter(|(_, text)| !text.trim().is_empty()).map(|(title, text)| (title, text.clone())),
    ));
    above.extend(blocks::facts(page.facts));
    if !page.key_figures.is_empty() {
        above.push(blocks::figures(&page.key_figures));
    }
    if !page.limits.is_empty() {
        let rows = page
            .limits
            .into_iter()
            .map(|(cells, verdict)| cells.into_iter().zip([TEXT, TEXT, TEXT, graded(verdict)]).collect());
        above.extend(blocks::table(&LIMIT_TITLES, &[0.31, 0.13, 0.2, 0.36].map(|share| (share, Left)), rows));
        above.push(Block::gap(4.0));
    }
    for remark in &page.remarks {
        above.extend(blocks::paragraph(remark, WARNING));
    }

    let (replicates, signatures) = (replicates(&page.replicates), signatures(assessment));
    let room = stationery.height()
        - 12.0
        - above.iter().chain(&replicates).chain(&signatures).map(|block| block.height).sum::<f32>();
    let unit = assessment.study.recipe.display.unit;
    let chart = oil
        .pooled
        .as_ref()
        .filter(|pooled| pooled.count > 0)
        .map(|pooled| Bins::new(pooled, unit, Basis::Volume, false).histogram());
    above.push(blocks::chart_and_picture(chart.as_ref(), picture, room.clamp(PICTURE_HEIGHTS[0], PICTURE_HEIGHTS[1])));
    Chapter { name: page.name, blocks: [above, replicates, signatures].concat() }
}

pub fn letterhead(Stationery { letterhead, logo }: &Stationery) -> Vec<Block> {
    let lab = Type { size: 11.0, ..TEXT };
    let mut body = lab.set(&lab.shortened(letterhead.lab.trim(), WIDTH - LOGO_SIZE[0] - 10.0), [0.0, 8.0], Left);
    body += &WEAK.set(
        "Test report: gas bubbles in oil, by image analysis",
        [0.0, if letterhead.lab.trim().is_empty() { 8.0 } else { 23.0 }],
        Left,
    );
    if let Some(logo) = logo {
        let width = LOGO_SIZE[0].min(LOGO_SIZE[1] * logo.size[0] / logo.size[1]);
        body += &logo.placed([WIDTH - width, 0.0], width);
    }
    let height = if logo.is_some() || !letterhead.lab.trim().is_empty() { LOGO_SIZE[1] + 8.0 } else { 20.0 };
    vec![Block { body, height, ..Block::default() }]
}

fn replicates(rows: &[Vec<String>]) -> Vec<Block> {
    let Some((titles, rows)) = rows.split_first() else { return Vec::new() };
    let mut columns = vec![(0.2, Left), (0.08, Right), (0.1, Right)];
    columns.resize(titles.len(), (0.155, Right));
    let rows = rows.iter().map(|cells| cells.iter().map(|text| (text.clone(), TEXT)).collect());
    [vec![Block::gap(8.0)], blocks::table(&Vec::from_iter(titles.iter().map(String::as_str)), &columns, rows)].concat()
}

fn signatures(assessment: &Assessment) -> Vec<Block> {
    let line = |role: SignerRole| {
        let (text, style) = match assessment.signature(role) {
            Some(signature) if signature.holds => (format!("Signed: {}", signature.describe()), TEXT),
            Some(signature) => (signature.describe(), WARNING),
            None => (String::new(), TEXT),
        };
        (role.name(), text, style)
    };
    let mut remark = format!("Results {:.12}.", assessment.fingerprint);
    if !assessment.study.audit.head().is_empty() {
        remark += &format!(" Audit trail {:.12}.", assessment.study.audit.head());
    }
    remark += " An interval of two or more replicates is Student's, over their means. That of one covers only the sampling of its bubbles.";
    vec![blocks::joined(
        [vec![blocks::signature_lines(&SignerRole::ALL.map(line))], blocks::paragraph(&remark, SMALL)].concat(),
    )]
}

/// Lists each photo in a line.
pub fn photos(report: &Report) -> Vec<Block> {
    let Some(page) = report.front_page() else { return Vec::new() };
    let mut uses = HashMap::<String, usize>::new();
    for line in &page.lines {
        *uses.entry(line.cells[0].clone()).or_default() += 1;
    }
    let rows = page.lines.into_iter().zip(report.samples).map(|(line, result)| {
        let [mut name, count, d32, _, last] = line.cells;
        // A photo that was moved may share its name with one of its new replicate.
        if let Some(folder) =
            result.first_frame.sample.path.parent().and_then(Path::file_name).filter(|_| uses[&name] > 1)
        {
            name += &format!(", from the folder {}", folder.display());
        }
        let notes =
            Vec::from_iter(result.warnings.iter().map(|warning| report.local_folders.strip(&warning.cause))).join("; ");
        let cells = [name, count, d32, last, format!("{:.12}", result.first_frame.info.sha256)];
        cells.into_iter().map(|text| (text, TEXT)).chain([(notes, WARNING)]).collect()
    });
    let columns = [(0.3, Left), (0.13, Right), (0.11, Right), (0.13, Right), (0.16, Right), (0.17, Left)];
    let titles = ["Photo", page.titles[1], page.titles[2], page.titles[4], "SHA-256", "Warnings"];
    let mut all = [vec![blocks::heading("Photos")], blocks::table(&titles, &columns, rows)].concat();
    all.extend(super::overview::list("Files that were not measured", ["File", "Cause"], page.failures));
    all
}

pub fn audit_trail(assessment: &Assessment) -> Option<Chapter> {
    let trail = &assessment.study.audit;
    trail.entries().first()?;
    let mut page = [blocks::title("Audit trail", None), blocks::paragraph(SIGN_OFF_MEANING, WEAK)].concat();
    if let Some(fault) = assessment.study.audit_fault() {
        page.extend(blocks::paragraph(&format!("The study was altered: {fault}."), WARNING));
    }
    let rows = (1..).zip(trail.entries()).map(|(number, entry)| {
        [grouped(number)].into_iter().chain(report::audit_cells(entry)).map(|text| (text, TEXT)).collect()
    });
    page.push(Block::gap(6.0));
    page.extend(blocks::table(
        &["No.", "When", "Who", "What, and why"],
        &[(0.05, Left), (0.17, Left), (0.16, Left), (0.62, Left)],
        rows,
    ));
    page.push(Block::gap(6.0));
    page.extend(blocks::paragraph(&format!("Last hash: {}", trail.head()), SMALL));
    Some(Chapter { name: "Audit trail".into(), blocks: page })
}
