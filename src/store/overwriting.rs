//! Guards a saved study against a run that would put a poorer one in its place.

use std::collections::HashMap;
use std::path::Path;

use super::{Sample, Study, absolute, open_study};
use crate::model::{ClipSettings, Code, Problem, Recipe};

/// Refuses if the study at `path` holds work that `new` lacks. The same run again lacks none.
pub fn check_overwriting(path: &Path, new: &Study) -> Result<(), Problem> {
    // What does not open is refused when it is saved.
    let Some(old) = path.is_file().then(|| open_study(path).ok()).flatten() else { return Ok(()) };
    let successors: HashMap<_, _> = new.samples.iter().map(|sample| (absolute(&sample.path), sample)).collect();
    let of_sample = |old: &Sample| {
        let lost = successors.get(&old.path).map_or(Some("the result"), |new| lost_of_sample(old, new));
        Some(format!("{} of {}", lost?, old.file_name()))
    };
    let lost = old
        .samples
        .iter()
        .find_map(|old| of_sample(old))
        .or(lost_of_recipe(&old.recipe, &new.recipe).map(String::from));
    // A trail of one entry only tells of the run that made the study.
    let keeps_trail = old.audit.entries().len() < 2 || new.audit.entries().starts_with(old.audit.entries());
    let lost = lost.or((!keeps_trail).then(|| "its audit trail".into()));
    let lost = lost.or((old.method.is_some() && new.method.is_none()).then(|| "its method".into()));
    lost.map_or(Ok(()), |lost| {
        Err(Problem::file(
            Code::WouldLoseWork,
            path,
            format!("it holds work that this run would lose, such as {lost}"),
            "Choose another name, measure that study itself, or overwrite it",
        ))
    })
}

/// Returns what the sample would lose. A setting that the run gives another value is not lost.
fn lost_of_sample(old: &Sample, new: &Sample) -> Option<&'static str> {
    let new_details = new.details.filled();
    let has_details = old.details.filled().iter().all(|(title, _)| new_details.iter().any(|(new, _)| new == title));
    let losses = [
        (!old.corrections.is_empty() && old.corrections != new.corrections, "the corrections"),
        (!has_details || (!old.details.name.is_empty() && new.details.name.is_empty()), "the details"),
        ((old.scale.is_some() && new.scale.is_none()) || (old.is_ruler && !new.is_ruler), "the scale"),
        (!old.region.is_empty() && new.region.is_empty(), "the region"),
        (old.background.is_some() && new.background.is_none(), "the blank photo"),
        (old.clip != ClipSettings::default() && new.clip == ClipSettings::default(), "the video settings"),
        (old.is_reviewed && !new.is_reviewed, "the review"),
    ];
    losses.into_iter().find(|&(is_lost, _)| is_lost).map(|(_, what)| what)
}

fn lost_of_recipe(old: &Recipe, new: &Recipe) -> Option<&'static str> {
    let default = Recipe::default();
    let losses = [
        (old.rescorer.is_some() && new.rescorer.is_none(), "its lesson"),
        (!old.limits.is_empty() && new.limits.is_empty(), "its limits"),
        (old.thresholds != default.thresholds && new.thresholds == default.thresholds, "its thresholds"),
        (old.depth.is_some() && new.depth.is_none(), "its depth"),
        (!old.size_classes.is_empty() && new.size_classes.is_empty(), "its size classes"),
    ];
    losses.into_iter().find(|&(is_lost, _)| is_lost).map(|(_, what)| what)
}
