//! What `detect` prints for a person.

use super::hints::with_flags;
use super::messages::printable;
use crate::measure::Summary;
use crate::model::{DisplayUnit, counted, grouped, significant};
use crate::pipeline::SampleResult;
use crate::report::{self, Assessment, Line, OilPage, TotalLine, Wording};
use crate::store::SignerRole;

/// Returns the sample's lines: all its statistics, or just the main ones. A photo of an oil is not judged by itself.
pub fn sample_lines(result: &SampleResult, is_full: bool, is_judged: bool) -> String {
    let mut text = headline(result, result.first_frame.summary_unit());
    if let Some(verdict) = result.verdict().filter(|_| is_judged) {
        text += &format!("; {}", verdict.name().to_uppercase());
    }
    if is_full {
        text += &details(result);
    } else {
        for caution in result.summary.iter().flat_map(|summary| &summary.warnings) {
            text += &format!("; {}", caution.title.to_lowercase());
        }
    }
    for objection in report::objections(&result.limit_results).into_iter().filter(|_| is_judged) {
        text += &format!("\n  {objection}");
    }
    text
}

/// Returns each oil's figures and verdict, and who has signed for them.
pub fn oil_lines(assessment: &Assessment) -> String {
    let mut lines =
        Vec::from_iter(assessment.study.method.as_ref().map(|method| format!("Method: {}", method.describe())));
    for oil in &assessment.oils {
        let page = OilPage::for_print(assessment, oil);
        let sampling = format!("{} in {}", counted(oil.photos(), "sample"), counted(oil.replicates.len(), "replicate"));
        lines.push(
            format!("Oil {}: {sampling}; {}", page.name, page.verdict_text.to_uppercase())
                .trim_end_matches("; ")
                .into(),
        );
        lines.extend(
            page.key_figures
                .iter()
                .map(|[name, value, interval]| format!("  {name:<26}{value:<14}{interval}").trim_end().into()),
        );
        lines
            .extend(page.limits.iter().map(|([limit, value, _, verdict], _)| format!("  {limit}: {value}. {verdict}")));
        lines.extend(page.remarks.iter().map(|remark| format!("  {remark}")));
    }
    if assessment.loose > 0 {
        lines.push(format!("In no oil: {}", counted(assessment.loose, "sample")));
    }
    for role in SignerRole::ALL {
        lines.extend(assessment.signature(role).map(|signature| format!("{}: {}", role.name(), signature.describe())));
    }
    Vec::from_iter(lines.iter().map(|line| printable(line))).join("\n")
}

pub fn total_lines(TotalLine { mut text, gas_lack }: TotalLine) -> String {
    if let Some((path, lack)) = gas_lack {
        let ([cause, remedy], name) = (lack.explain(), printable(&path.to_string_lossy()));
        text += &format!("\nNo gas fraction, first for {name}: {cause}. {}", with_flags(lack.code(), remedy));
    }
    text
}

fn headline(result: &SampleResult, display_unit: DisplayUnit) -> String {
    let (first_frame, sums, frames) = (&result.first_frame, result.sums(), result.frame_stats.len());
    let mut text = printable(&first_frame.sample.path.to_string_lossy()) + ": ";
    if first_frame.info.is_clip() {
        let mean = significant(sums.count as f64 / frames as f64, 3);
        text += &format!("{mean} bubbles a frame in {}", counted(frames, "frame"));
    } else {
        text += &counted(sums.count, "bubble");
        if first_frame.selection.cut() > 0 {
            text += &format!(", and {} cut by the edge", grouped(first_frame.selection.cut()));
        }
    }
    if !first_frame.sample.corrections.is_empty() {
        text += &format!(", after {}", counted(first_frame.sample.corrections.count(), "correction"));
    }
    if let Some(d32) = sums.d32() {
        text += &format!("; D[3,2] {}", display_unit.text(d32));
    }
    if let Some(summary) = &result.summary {
        let wording = Wording::new(summary, first_frame.recipe.display.unit);
        if let Some(gas) = wording.gas_fraction() {
            text += &format!("; gas {gas}");
        }
        if let Some(counts) = wording.contaminant_counts() {
            text += &format!("; also {counts}");
        }
        if summary.stuck > 0 {
            text += "; left out what is on the window";
        }
    }
    if let Some(channel) = &first_frame.info.channel {
        text += &format!("; channel {}", printable(&channel.to_string()));
    }
    if first_frame.field_of_view().is_some() {
        text += "; left out the dark surround";
    }
    if !result.left_out.is_empty() {
        text += &format!("; left out {}", counted(result.left_out.len(), "frame"));
    }
    if let Some(offered) = first_frame.sample.offered_scale().filter(|_| first_frame.scale.is_none()) {
        text += &format!("; its tags suggest --um-per-px {}", significant(offered.um_per_px.0, 5));
    }
    if let Some(tracking) = &result.tracking {
        text += &format!("; {}", counted(tracking.summary.count, "track"));
    }
    if let Some(rescorer) = first_frame.rescorer() {
        text += &format!("; taught by {}", counted(rescorer.corrections, "correction"));
    }
    text
}

fn details(result: &SampleResult) -> String {
    let first_frame = &result.first_frame;
    let group = |(title, lines): (&str, Vec<Line>)| {
        format!(
            "\n{title}{}",
            lines.iter().map(|line| format!("\n  {:<20}{}", line.name, line.value)).collect::<String>()
        )
    };
    let statistics = |summary: &Summary| {
        let groups = Wording::new(summary, first_frame.recipe.display.unit).groups().into_iter().map(group);
        groups
            .chain(
                summary
                    .warnings
                    .iter()
                    .map(|warning| format!("\n{}. {}", warning.title, with_flags(warning.code, &warning.advice))),
            )
            .collect::<String>()
    };
    let timing =
        report::timing(first_frame.sample.clip.clock, &first_frame.info.timeline).map(|timing| format!("\n{timing}"));
    let capture = first_frame.sample.capture().map(|capture| {
        format!(
            "\n{}\n{}",
            printable(&capture.describe_camera()),
            capture.describe_frames(first_frame.info.timeline.frames)
        )
    });
    let release = result.release.as_ref().map(|release| group(("Air release", report::release_lines(release))));
    let tracks = result
        .tracking
        .as_ref()
        .map(|tracking| group(("Tracks", report::track_lines(result, tracking))) + &statistics(&tracking.summary));
    let rig: String = report::rig_facts(first_frame)
        .iter()
        .map(|(title, text)| format!("\n  {title:<20}{}", printable(text)))
        .collect();
    [capture, timing, result.summary.as_ref().map(statistics), Some(format!("\nRig{rig}")), release, tracks]
        .into_iter()
        .flatten()
        .collect()
}
