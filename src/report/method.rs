//! How a result was made, and what the limits say of it, in words.

use crate::detect::DETECTOR_ID;
use crate::measure::{Estimate, LimitResult, PassFail, SampleVerdict};
use crate::model::{Boundary, Calibration, Capture, Recipe, Scale, Statistic, counted, significant};
use crate::pipeline::SampleResult;
use crate::store::{Sample, Study};

/// A title and its text.
pub type Fact = (&'static str, String);

pub const LIMIT_TITLES: [&str; 4] = ["Limit", "Measured", "95% interval", "Verdict"];

/// Returns a limit result's cells, in the order of [`LIMIT_TITLES`].
pub fn limit_result_cells(limit_result: &LimitResult) -> [String; 4] {
    let suffix = limit_result.limit.bound.suffix();
    let is_whole_count = matches!(limit_result.limit.statistic, Statistic::Count | Statistic::ClassCount)
        && limit_result.measured.is_some_and(|measured| measured.value.fract() == 0.0);
    let number = |value: f64| {
        if is_whole_count || ((value - value.round()).abs() < 1e-6 && value >= 1.0) {
            value.round().to_string()
        } else {
            significant(value, 4)
        }
    };
    let value = limit_result.measured.map(|Estimate { value, .. }| number(value) + &suffix);
    let interval =
        limit_result.measured.and_then(|measured| Some(measured.interval?.map(number).join(" to ") + &suffix));
    let name = SampleVerdict { pass_fail: limit_result.verdict, is_close: false }.name();
    let verdict = match limit_result.lacks {
        Some(lack) => format!("{name}: {}", lack.explain()[0]),
        None if limit_result.straddles => format!("{name}, but the interval straddles the limit"),
        None if limit_result.measured.is_none() => format!("{name}: the level was not reached by then"),
        None => name.to_owned(),
    };
    [limit_result.limit.describe(), value.unwrap_or("–".into()), interval.unwrap_or("–".into()), verdict]
}

/// Returns a sentence for each limit that is not clearly met.
pub fn objections(limit_results: &[LimitResult]) -> Vec<String> {
    let notable =
        limit_results.iter().filter(|one| one.verdict != PassFail::Pass || one.straddles).map(limit_result_cells);
    notable.map(|[limit, value, _, verdict]| format!("{limit}: {value}. {verdict}")).collect()
}

/// Returns a sentence that says so if the verdict hangs on corrections by hand.
pub fn turned_by_corrections(result: &SampleResult) -> Option<String> {
    let (first_frame, pass_fail) = (&result.first_frame, result.verdict()?.pass_fail);
    let corrections = first_frame.sample.corrections.count();
    if corrections == 0 {
        return None;
    }
    let uncorrected = Sample { corrections: Default::default(), ..Sample::clone(&first_frame.sample) };
    let before =
        SampleVerdict::from_limits(&SampleResult::new(&uncorrected.into(), &first_frame.recipe).ok()?.limit_results)?;
    (before.pass_fail != pass_fail).then(|| {
        format!("Before its {} by hand, the verdict was: {}.", counted(corrections, "correction"), before.name())
    })
}

/// Returns the method, the recipe and the calibration.
pub fn method_facts(study: &Study) -> Vec<Fact> {
    let mut facts = Vec::new();
    if let Some(method) = &study.method {
        let author = if method.author.is_empty() { String::new() } else { format!(" by {}", method.author) };
        facts.push(("Method", format!("{}, saved on {}{author}", method.describe(), method.date)));
    }
    facts.extend(study.deviations().iter().map(|deviation| ("Deviation", deviation.describe())));
    facts.extend(recipe_facts(&study.recipe));
    facts.extend(study.recipe.calibration.iter().flat_map(Calibration::facts));
    facts.extend(study.recipe.bias_checks.iter().map(|check| ("Bias check", check.describe())));
    facts
}

pub fn recipe_facts(recipe: &Recipe) -> Vec<Fact> {
    let thresholds = recipe.thresholds;
    let list = |items: Vec<String>| (!items.is_empty()).then(|| items.join("; "));
    let facts = [
        ("Software", Some(format!("Bubblescope {}", env!("CARGO_PKG_VERSION")))),
        ("Detector", Some(DETECTOR_ID.to_owned())),
        ("Camera settings", recipe.camera.describe()),
        ("Channel", Some(recipe.channel.to_string())),
        ("Edge rule", Some(recipe.edge_rule.name().to_owned())),
        ("Minimum score", Some(thresholds.min_score.to_string())),
        ("Minimum diameter", thresholds.min_diameter.map(|length| length.to_string())),
        ("Maximum diameter", thresholds.max_diameter.map(|length| length.to_string())),
        ("Minimum sharpness", Some(thresholds.min_sharpness.to_string())),
        ("Minimum contrast", Some(thresholds.min_contrast.to_string())),
        ("Minimum roundness", Some(thresholds.min_roundness.to_string())),
        ("Depth", recipe.depth.map(|length| length.to_string())),
        ("Aperture", recipe.aperture.map(|aperture| aperture.to_string())),
        ("Blur per mm", recipe.blur_per_mm.map(|length| length.to_string())),
        ("Size classes", list(recipe.size_classes.iter().map(ToString::to_string).collect())),
        ("Air-release level", recipe.release_level.map(|level| level.to_string())),
        (
            "Lesson",
            recipe.rescorer.as_ref().map(|rescorer| format!("From {}", counted(rescorer.corrections, "correction"))),
        ),
        ("Replicates", recipe.replicates.map(|count| format!("At least {count} of an oil"))),
        ("Photos", recipe.photos.map(|count| format!("At least {count} of a replicate"))),
        ("Limits", list(recipe.limits.iter().map(|limit| limit.describe()).collect())),
    ];
    facts.into_iter().filter_map(|(title, text)| Some((title, text?))).collect()
}

pub fn scale_text(result: &SampleResult) -> String {
    describe_scale(result.first_frame.scale.as_ref())
}

fn describe_scale(scale: Option<&Scale>) -> String {
    scale.map_or("None: sizes are in pixels".into(), |scale| {
        // Parsing drops the trailing zeros.
        let rounded: f64 = significant(scale.um_per_px.0, 5).parse().unwrap_or(scale.um_per_px.0);
        format!("{rounded} µm a pixel ({})", scale.origin)
    })
}

/// Returns a sample's own settings that a method holds.
pub fn picture_facts(sample: &Sample, recipe: &Recipe) -> Vec<Fact> {
    let blank = sample.background.as_ref().and_then(|path| path.file_name()).map(|name| name.display().to_string());
    vec![
        ("Scale", describe_scale(sample.scale(recipe).as_ref())),
        (
            "Region",
            if sample.region.is_empty() { "The whole picture".into() } else { counted(sample.region.len(), "shape") },
        ),
        ("Blank photo", blank.unwrap_or("None".into())),
    ]
}

pub fn sample_facts(result: &SampleResult) -> Vec<Fact> {
    let (sample, info) = (&result.first_frame.sample, &result.first_frame.info);
    let patches = sample.region.iter().map(|patch| {
        let place = match patch.shape {
            Boundary::Rectangle([[a, b], [c, d]]) => format!("{a:.0}, {b:.0} to {c:.0}, {d:.0} px"),
            Boundary::Circle { centre: [x, y], radius } => format!("{x:.0}, {y:.0}, radius {radius:.0} px"),
            Boundary::Polygon(ref corners) => counted(corners.len(), "corner"),
        };
        format!("{} {} ({place})", if patch.is_included { "In:" } else { "Out:" }, patch.shape.name().to_lowercase())
    });
    let blank = sample.background.as_ref().zip(info.background_sha256.as_ref());
    let frames =
        result.frame_stats.first().zip(result.frame_stats.last()).filter(|_| info.is_clip()).map(|(first, last)| {
            format!("{} to {} in steps of {}, of {}", first.frame, last.frame, sample.clip.step, info.timeline.frames)
        });
    let facts = [
        ("File", Some(sample.file_name())),
        ("Size", Some(format!("{} × {} px", info.frame_size[0], info.frame_size[1]))),
        ("SHA-256", Some(info.sha256.clone())),
        ("Scale", Some(scale_text(result))),
        ("Channel", info.channel.as_ref().map(ToString::to_string)),
        (
            "Focus stack",
            info.slices.map(|slices| format!("{} merged, each bubble from its sharpest", counted(slices, "slice"))),
        ),
        ("Field of view", result.first_frame.field_of_view().map(|_| "The dark surround is left out".to_owned())),
        ("Region", (!sample.region.is_empty()).then(|| patches.collect::<Vec<_>>().join("; "))),
        (
            "Blank photo",
            blank.map(|(path, hash)| format!("{}, SHA-256 {hash}", path.file_name().unwrap_or_default().display())),
        ),
        ("Camera", sample.capture().map(Capture::describe_camera)),
        (
            "Run",
            sample.capture().map(|capture| {
                format!(
                    "From {:.19}: {}",
                    capture.started.replace('T', " "),
                    capture.describe_frames(info.timeline.frames)
                )
            }),
        ),
        ("Goal of the run", sample.capture().and_then(|capture| capture.plan.describe())),
        ("Frames", frames),
        (
            "Times",
            super::timing(sample.clip.clock, &info.timeline)
                .map(|timing| format!("{timing}; time zero at {} s", sample.clip.time_zero as f32)),
        ),
        ("Oil", result.liquid().map(|oil| format!("{} mPa·s, {} kg/m³", oil.viscosity_mpa_s, oil.density_kg_m3))),
        ("Corrections", Some(sample.corrections.count().to_string())),
        ("Detected by", Some(format!("{} on {}", info.detector, result.first_frame.detected.engine))),
    ];
    let known = facts.into_iter().filter_map(|(title, text)| Some((title, text?)));
    known.chain(super::rig_facts(&result.first_frame)).collect()
}

pub const DEFINITIONS: &str = "A bubble's diameter is that of the sphere of its volume, which follows from its outer edge and the bubble shape. \
    The gas fraction is the bubbles' volume over the measured area times the cell's depth. A bubble that can be sized through only a part \
    of that depth has more weight in all statistics. D[3,2] is the Sauter mean, \
    D[1,0] the mean and D[4,3] the mean by volume. Dn and Dv are percentiles by number and by volume, and the span is (Dv90 − Dv10) / Dv50. \
    The edge rule \"Whole only, weighted\" leaves out cut bubbles, and gives the others more weight the less room they have to lie whole, \
    so an amount per area is above the count over the area. \
    Intervals are 95% intervals. They cover sampling, the error of those weights and a calibration's uncertainty: no missed bubble, and no error of shape or of the cell's depth. \
    A verdict goes by the measured value, and is borderline where the interval straddles the limit. No compliance with a standard is claimed.";
