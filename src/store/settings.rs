//! Each setting that a result hangs on, by its title and as text. Deviations and the audit trail both compare these.

use std::path::Path;

use super::digest::digest;
use crate::model::{Boundary, ClipSettings, Clock, Patch, Recipe, Scale, counted};

pub(super) type Setting = (&'static str, String);

pub(super) const REPLICATES: &str = "Replicates of an oil";
pub(super) const PHOTOS: &str = "Photos of a replicate";

pub(super) fn or_none(value: Option<impl ToString>) -> String {
    value.map_or("none".into(), |value| value.to_string())
}

fn list(items: impl Iterator<Item = String>) -> String {
    or_none(items.reduce(|all, next| format!("{all}; {next}")))
}

fn yes_or_no(is_on: bool) -> String {
    if is_on { "yes" } else { "no" }.into()
}

pub(super) fn of_recipe(recipe: &Recipe) -> Vec<Setting> {
    // The scale is compared for each sample, since a file or the sample may overrule the recipe's. The others change no result.
    let Recipe {
        channel,
        edge_rule,
        um_per_px: _,
        scale_for_size: _,
        depth,
        aperture,
        blur_per_mm,
        bubble_shape,
        keep_stuck,
        keep_surround,
        size_classes,
        release_level,
        limits,
        replicates,
        photos,
        camera,
        thresholds,
        display: _,
        calibration,
        bias_checks: _,
        rescorer,
    } = recipe;
    let lesson = rescorer
        .as_ref()
        .map(|lesson| format!("from {} ({:.8})", counted(lesson.corrections, "correction"), digest(lesson)));
    vec![
        ("Channel", channel.to_string()),
        ("Edge rule", edge_rule.name().into()),
        ("Depth", or_none(*depth)),
        ("Aperture", or_none(*aperture)),
        ("Blur per mm", or_none(*blur_per_mm)),
        ("Bubble shape", bubble_shape.name().into()),
        ("Counting stuck bubbles", yes_or_no(*keep_stuck)),
        ("Measuring the surround", yes_or_no(*keep_surround)),
        ("Size classes", list(size_classes.iter().map(ToString::to_string))),
        ("Air-release level", or_none(*release_level)),
        ("Limits", list(limits.iter().map(|limit| limit.describe()))),
        (REPLICATES, or_none(*replicates)),
        (PHOTOS, or_none(*photos)),
        ("Camera", or_none(camera.describe())),
        ("Minimum score", thresholds.min_score.to_string()),
        ("Minimum diameter", or_none(thresholds.min_diameter)),
        ("Maximum diameter", or_none(thresholds.max_diameter)),
        ("Minimum sharpness", thresholds.min_sharpness.to_string()),
        ("Minimum contrast", thresholds.min_contrast.to_string()),
        ("Minimum roundness", thresholds.min_roundness.to_string()),
        ("Calibration", or_none(calibration.as_ref().map(|one| format!("of {} ({:.8})", one.date, digest(one))))),
        ("Lesson", or_none(lesson)),
    ]
}

pub(super) fn of_picture(
    scale: Option<Scale>,
    region: &[Patch],
    blank: Option<&Path>,
    clip: &ClipSettings,
) -> Vec<Setting> {
    let clock = match clip.clock {
        Clock::Own => "the file's own".into(),
        Clock::FileTimes => "by the files' dates".into(),
        Clock::Rate(rate) => format!("{rate} a second"),
        Clock::Interval(seconds) => format!("one in {seconds} s"),
    };
    vec![
        ("Scale", or_none(scale.map(|scale| format!("{} µm a pixel", scale.um_per_px.0 as f32)))),
        ("Region", list(region.iter().map(describe_patch))),
        ("Blank photo", or_none(blank.and_then(Path::file_name).map(|name| name.display()))),
        ("Capture rate", clock),
        ("Step between frames", clip.step.to_string()),
        ("Leaving out stationary objects", yes_or_no(clip.leaves_out_stuck)),
        ("Flux line", or_none(clip.flux_line.map(|[[a, b], [c, d]]| format!("{a:.1}, {b:.1} to {c:.1}, {d:.1} px")))),
        ("Viscosity", or_none(clip.viscosity_mpa_s.map(|value| format!("{value} mPa·s")))),
        ("Density", or_none(clip.density_kg_m3.map(|value| format!("{value} kg/m³")))),
    ]
}

fn describe_patch(patch: &Patch) -> String {
    let place = match &patch.shape {
        Boundary::Rectangle([[a, b], [c, d]]) => format!("{a:.1}, {b:.1} to {c:.1}, {d:.1} px"),
        Boundary::Circle { centre: [x, y], radius } => format!("{x:.1}, {y:.1}, radius {radius:.1} px"),
        Boundary::Polygon(corners) => format!("{}, {:.8}", counted(corners.len(), "corner"), digest(corners)),
    };
    format!("{} {} ({place})", if patch.is_included { "inside" } else { "outside" }, patch.shape.name().to_lowercase())
}

/// Returns the title and both texts of each setting that differs. The two lists must come from one function.
pub(super) fn differences(
    old: Vec<Setting>,
    new: Vec<Setting>,
) -> impl Iterator<Item = (&'static str, String, String)> {
    old.into_iter().zip(new).filter(|(old, new)| old != new).map(|((title, old), (_, new))| (title, old, new))
}
