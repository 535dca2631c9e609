//! What is said of an oil, for the report, the workbook, the window and the terminal alike.

use super::assessment::Assessment;
use super::method::limit_result_cells;
use super::oil::{Oil, ReplicateFigures};
use super::rounding::Rounded;
use super::statistics::Wording;
use crate::measure::{LimitResult, MAX_MORE_PHOTOS, MoreNeeded, Per, SampleVerdict};
use crate::model::{Bound, DisplayUnit, Statistic, counted, grouped, significant};

/// The statistics that head a page, as far as the oil has them.
const LEADING: [Statistic; 6] = [
    Statistic::GasFraction,
    Statistic::D32,
    Statistic::TimeToLevel,
    Statistic::HalvingTime,
    Statistic::Dv50,
    Statistic::Count,
];
const MAX_LEADING: usize = 4;

pub struct OilPage {
    pub name: String,
    pub verdict: Option<SampleVerdict>,
    pub verdict_text: String,
    /// The method, the sampling and the details that all its samples share, each with its title.
    pub facts: Vec<(String, String)>,
    /// Each has a name, a value with its unit, and its interval.
    pub key_figures: Vec<[String; 3]>,
    /// Why the intervals are narrower or wider than a reader would expect.
    pub interval_note: Option<&'static str>,
    /// The cells are in the order of `LIMIT_TITLES`.
    pub limits: Vec<([String; 4], SampleVerdict)>,
    /// What a reader must know beside the verdict, each as a sentence.
    pub remarks: Vec<String>,
    /// A row of titles, one for each replicate, and the spread.
    pub replicates: Vec<Vec<String>>,
}

impl OilPage {
    pub fn new(assessment: &Assessment, oil: &Oil) -> Self {
        let shown = Shown {
            oil,
            display_unit: DisplayUnit::converting(oil.length_unit(), assessment.study.recipe.display.unit),
        };
        let leading: Vec<_> =
            LEADING.into_iter().filter(|&statistic| oil.figure(statistic).is_some()).take(MAX_LEADING).collect();
        Self {
            name: oil.name.clone(),
            verdict: assessment.shown_verdict(oil),
            verdict_text: assessment.verdict_text(oil),
            facts: facts(assessment, oil),
            key_figures: leading.iter().filter_map(|&statistic| shown.key_figure(statistic)).collect(),
            interval_note: match oil.replicates.iter().filter(|one| one.bubbles.is_some()).count() {
                1 => Some("With one replicate, the intervals leave out the scatter between fillings."),
                2 => Some("Two replicates say little of the scatter between fillings. A third narrows the intervals."),
                _ => None,
            },
            limits: oil.limits.iter().map(|(result, _)| (limit_cells(result), result.verdict())).collect(),
            remarks: remarks(assessment, oil),
            replicates: shown.replicate_rows(&leading),
        }
    }

    /// Also says if corrections by hand or deviations turned the verdict, which takes as long again as the oil did.
    pub fn for_print(assessment: &Assessment, oil: &Oil) -> Self {
        let mut page = Self::new(assessment, oil);
        if let Some(before) = assessment.verdict_before_corrections(oil) {
            page.remarks.push(format!(
                "Before its {} by hand, the verdict was: {}.",
                counted(oil.corrections(), "correction"),
                before.name()
            ));
        }
        if let Some(by_method) = assessment.verdict_by_method(oil) {
            page.remarks.push(format!("By the method's own settings, the verdict is: {}.", by_method.name()));
        }
        page
    }
}

/// An oil's figures in the unit that is shown.
struct Shown<'a> {
    oil: &'a Oil,
    display_unit: DisplayUnit,
}

impl Shown<'_> {
    fn factor(&self, statistic: Statistic) -> f64 {
        if matches!(statistic.typical_bound(), Bound::Length(_)) { self.display_unit.per_px } else { 1.0 }
    }

    fn name(&self, statistic: Statistic) -> &'static str {
        match statistic {
            Statistic::Count if self.oil.pooled.as_ref().is_some_and(|pooled| pooled.per == Per::Frame) => {
                "Bubbles a frame"
            }
            Statistic::Count => "Bubbles a photo",
            other => other.name(),
        }
    }

    fn key_figure(&self, statistic: Statistic) -> Option<[String; 3]> {
        // It has the digits that it has beside its limit.
        let judged = self.oil.limits.iter().filter(|(result, _)| result.measured.is_some());
        let mut limits = judged.map(|(result, _)| result.limit).filter(|limit| limit.statistic == statistic);
        let unit = statistic.unit(self.display_unit.unit);
        let bound =
            limits.find(|limit| !matches!(limit.bound, Bound::Length(length) if length.unit != self.display_unit.unit));
        let mean = self.oil.figure(statistic)?.mean.times(self.factor(statistic));
        let Rounded { value, interval } = Rounded::new(mean, bound.map(|limit| limit.bound.value()));
        let name = match statistic {
            Statistic::D32 => "Sauter mean size, D[3,2]",
            Statistic::Dv50 => "Median size, Dv50",
            other => self.name(other),
        };
        Some([
            name.into(),
            format!("{value} {unit}").trim_end().into(),
            interval.map(|ends| format!("95%: {ends}")).unwrap_or_default(),
        ])
    }

    fn replicate_rows(&self, statistics: &[Statistic]) -> Vec<Vec<String>> {
        let row = |first: [String; 3], cell: &dyn Fn(Statistic) -> Option<String>| -> Vec<String> {
            first.into_iter().chain(statistics.iter().map(|&statistic| cell(statistic).unwrap_or("–".into()))).collect()
        };
        let title = |statistic: Statistic| {
            Some(
                format!("{}, {}", self.name(statistic), statistic.unit(self.display_unit.unit))
                    .trim_end_matches(", ")
                    .to_owned(),
            )
        };
        let mut rows = vec![row(["Replicate", "Photos", "Bubbles"].map(String::from), &title)];
        for ReplicateFigures { name, photos, bubbles, values } in &self.oil.replicates {
            let value = |statistic| {
                values
                    .iter()
                    .find(|(own, _)| *own == statistic)
                    .map(|(_, value)| significant(value * self.factor(statistic), 3))
            };
            rows.push(row([name.clone(), grouped(*photos), bubbles.map_or("–".into(), grouped)], &value));
        }
        if self.oil.replicates.len() > 1 {
            let sd = |statistic| Some(significant(self.oil.figure(statistic)?.sd? * self.factor(statistic), 2));
            rows.push(row(["Standard deviation", "", ""].map(String::from), &sd));
        }
        rows
    }
}

fn limit_cells(result: &LimitResult) -> [String; 4] {
    let [limit, value, interval, verdict] = limit_result_cells(result);
    let (Some(measured), suffix) = (result.measured, result.limit.bound.suffix()) else {
        return [limit, value, interval, verdict];
    };
    let rounded = Rounded::new(measured, Some(result.limit.bound.value()));
    match rounded.interval {
        Some(ends) => [limit, rounded.value + &suffix, ends + &suffix, verdict],
        None => [limit, value, interval, verdict],
    }
}

fn facts(assessment: &Assessment, oil: &Oil) -> Vec<(String, String)> {
    let method = assessment
        .study
        .method
        .as_ref()
        .map_or("None is named; the settings are at the end".into(), |method| method.describe());
    let noun = if oil.samples.iter().any(|sample| sample.is_clip()) { "clip" } else { "photo" };
    let mut sampling = format!("{} in {}", counted(oil.photos(), noun), counted(oil.replicates.len(), "replicate"));
    let incomplete = oil.replicates.iter().filter(|replicate| replicate.bubbles.is_none()).count();
    if incomplete > 0 {
        sampling += &format!(" ({} incomplete and left out)", grouped(incomplete));
    }
    if let Some(day) = oil.samples.iter().filter_map(|sample| sample.measured_on).max() {
        sampling += &format!(", measured on {day}");
    }
    sampling += &format!(", with {} by hand", counted(oil.corrections(), "correction"));
    let mut facts = vec![("Method".to_owned(), method), ("Sampling".to_owned(), sampling)];
    let details: Vec<_> = oil.samples.iter().map(|sample| sample.details.filled()).collect();
    for detail in details.first().into_iter().flatten() {
        if !["Group", "Replicate"].contains(&detail.0.as_str()) && details.iter().all(|own| own.contains(detail)) {
            facts.push(detail.clone());
        }
    }
    facts
}

fn remarks(assessment: &Assessment, oil: &Oil) -> Vec<String> {
    let mut remarks = oil.gaps.clone();
    if !oil.gaps.is_empty() && !oil.figures.is_empty() {
        remarks.push("The figures cover only the complete replicates.".into());
    }
    remarks.extend(assessment.deviations_of(oil).map(|deviation| format!("Deviation. {}", deviation.describe())));
    // More photos cannot save an oil that clearly fails another limit.
    if oil.verdict().is_some_and(|verdict| verdict.is_close) {
        remarks.extend(oil.limits.iter().filter_map(|(result, more)| {
            Some(format!("{} is borderline. {}", result.limit.describe(), what_settles((*more)?)))
        }));
    }
    let scales = oil.samples.iter().filter_map(|sample| sample.scale(&assessment.study.recipe));
    let pixels: Vec<_> = scales.map(|scale| scale.um_per_px.0).collect();
    let [least, most] =
        [f64::min, f64::max].map(|pick| pixels.iter().copied().reduce(pick).map(|size| significant(size, 4)));
    if let Some((least, most)) = least.zip(most).filter(|(least, most)| least != most) {
        remarks.push(format!("Its samples differ in pixel size, from {least} to {most} µm."));
    }
    if oil.has_copies {
        remarks.push("Some of its photos are copies of one another, so the intervals are too narrow.".into());
    }
    let Some(pooled) = &oil.pooled else { return remarks };
    if pooled.scale_quality.has_expired {
        remarks.push("The calibration had expired when it was measured.".into());
    }
    if let Some(lack) = Wording::new(pooled, pooled.unit).gas_lack() {
        remarks.push(format!("No gas fraction: {lack}."));
    }
    remarks
}

fn what_settles(more: MoreNeeded) -> String {
    let photos_of =
        |photos: usize| format!("About {} more photo{}", grouped(photos), if photos == 1 { "" } else { "s" });
    match more {
        MoreNeeded::Photos { photos, replicates: 0 } => format!("{} would settle it.", photos_of(photos)),
        MoreNeeded::Photos { photos, replicates: 1 } => {
            format!("{} of a new replicate would settle it.", photos_of(photos))
        }
        MoreNeeded::Photos { photos, replicates } => {
            format!(
                "{} would settle it, if they are spread over {}.",
                photos_of(photos),
                counted(replicates, "new replicate")
            )
        }
        MoreNeeded::BetterCalibration => {
            "No number of photos would settle it: it lies within the calibration's uncertainty of the limit.".into()
        }
        MoreNeeded::TooMany => {
            format!("It lies so near the limit that {MAX_MORE_PHOTOS} more photos would not settle it.")
        }
    }
}
