//! The pages that cover all samples: the summary, the comparison and the method.

use super::blocks::{self, Block, SMALL, TEXT, WARNING, WEAK, graded};
use super::{Chapter, TITLE, sample};
use crate::export::svg::Align::{Left, Right};
use crate::measure::Basis;
use crate::model::Statistic;
use crate::report::{
    Assessment, COMPARISON_REMARK, DEFINITIONS, FrontPage, Report, SET_RGB, SampleLine, key_figures, method_facts,
    sample_facts,
};

pub fn summary(report: &Report) -> Option<Chapter> {
    let FrontPage { verdict, facts, titles, lines, unmet_limits, failures } = report.front_page()?;
    let mut page = blocks::title(TITLE, verdict.as_ref().map(|(tally, verdict)| (tally.as_str(), *verdict)));
    page.extend(blocks::byline(facts));
    let row = |SampleLine { cells, verdict, remark }| {
        cells.into_iter().map(|text| (text, TEXT)).chain([(remark, verdict.map_or(WARNING, graded))]).collect()
    };
    let columns = [(0.27, Left), (0.15, Right), (0.12, Right), (0.19, Right), (0.12, Right), (0.15, Right)];
    page.push(blocks::heading("Samples"));
    page.extend(blocks::table(&titles, &columns, lines.into_iter().map(row)));
    page.extend(list("Limits that are not clearly met", ["Sample", "Limit"], unmet_limits));
    page.extend(list("Files that were not measured", ["File", "Cause"], failures));
    if let Some(pooled) = &report.pooled {
        let unit = report.recipe.display.unit;
        page.extend([blocks::heading("All samples pooled"), blocks::figures(&key_figures(pooled, unit))]);
        page.extend(sample::distributions(pooled, unit));
    }
    if let Some(warning) = &report.warning {
        page.extend(blocks::paragraph(&report.local_folders.strip(&warning.to_string()), WARNING));
    }
    Some(Chapter { name: "Summary".into(), blocks: page })
}

/// Returns a heading over two columns, or nothing if there are no rows.
pub(super) fn list(heading: &str, titles: [&str; 2], rows: Vec<[String; 2]>) -> Vec<Block> {
    if rows.is_empty() {
        return Vec::new();
    }
    let rows = rows.into_iter().map(|cells| cells.map(|text| (text, TEXT)).into());
    [vec![blocks::heading(heading)], blocks::table(&titles, &[(0.27, Left), (0.73, Left)], rows)].concat()
}

pub fn comparison(report: &Report) -> Option<Chapter> {
    let compared =
        report.worth_comparing().filter(|compared| compared.sets().len() > 1 || report.release().is_none())?;
    let (mut page, count) = (blocks::title("Comparison", None), compared.sets().len());
    page.extend(report.release().into_iter().flat_map(verdicts));
    page.extend(blocks::paragraph(&compared.conclusion(), TEXT));
    let has_gas = compared.sets().iter().all(|set| set.scatter(Statistic::GasFraction).is_some());
    if has_gas && compared.statistic != Statistic::GasFraction {
        page.extend(blocks::paragraph(&compared.with_statistic(Statistic::GasFraction).conclusion(), TEXT));
    }
    for oil in report.release().iter().flat_map(|assessment| &assessment.oils).filter(|oil| !oil.gaps.is_empty()) {
        page.extend(blocks::paragraph(
            &format!("{} is incomplete: only its complete replicates are compared.", oil.name),
            WARNING,
        ));
    }
    page.extend(compared.release_chart(0..count).map(|chart| blocks::charts(&[&chart], 180.0)));
    page.extend([Basis::Number, Basis::Volume].map(|basis| blocks::charts(&[&compared.chart(0..count, basis)], 180.0)));
    if count > SET_RGB.len() {
        page.extend(blocks::paragraph(&format!("The curves are of the first {} of {count}.", SET_RGB.len()), SMALL));
    }
    let rows = (0..count).map(|place| compared.cells(place).map(|text| (text, TEXT)).into());
    let columns = [(0.19, Left), (0.08, Right), (0.14, Right), (0.16, Right), (0.16, Right), (0.27, Right)];
    page.extend(
        [
            vec![Block::gap(12.0)],
            blocks::table(&compared.titles().each_ref().map(String::as_str), &columns, rows),
            vec![Block::gap(6.0)],
            blocks::paragraph(COMPARISON_REMARK, SMALL),
        ]
        .concat(),
    );
    Some(Chapter { name: "Comparison".into(), blocks: page })
}

/// Lists the verdicts of all oils, or nothing if they have none.
fn verdicts(assessment: &Assessment) -> Vec<Block> {
    let mut rows = Vec::new();
    for oil in &assessment.oils {
        if let Some(verdict) = assessment.shown_verdict(oil) {
            rows.push(vec![(oil.name.clone(), TEXT), (assessment.verdict_text(oil), graded(verdict))]);
        }
    }
    if rows.is_empty() {
        return Vec::new();
    }
    let table = blocks::table(&["Oil", "Verdict"], &[(0.5, Left), (0.5, Left)], rows.into_iter());
    [table, vec![Block::gap(10.0)]].concat()
}

/// Returns the method's pages. If they are brief, the photos are listed, and only what all of them share is spelled out.
pub fn method(report: &Report, is_brief: bool) -> Chapter {
    let mut page = [
        blocks::title("Method", None),
        blocks::paragraph(DEFINITIONS, WEAK),
        vec![blocks::heading("Recipe")],
        blocks::facts(method_facts(report.study)),
    ]
    .concat();
    if is_brief {
        let all: Vec<_> = report.samples.iter().map(|one| sample_facts(one)).collect();
        let shared = all.first().into_iter().flatten().filter(|fact| all.iter().all(|own| own.contains(fact)));
        page.extend(
            [
                vec![blocks::heading("Settings of each photo")],
                blocks::facts(shared.cloned()),
                super::oil::photos(report),
            ]
            .concat(),
        );
    }
    for result in report.samples.iter().filter(|_| !is_brief) {
        let mut facts = blocks::facts(sample_facts(result));
        for line in facts.iter_mut().rev().skip(1) {
            line.keeps_with_next = true;
        }
        page.extend([blocks::heading(&result.first_frame.sample.listed_name())].into_iter().chain(facts));
    }
    Chapter { name: "Method".into(), blocks: page }
}
