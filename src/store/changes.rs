//! Words what differs between two states of a study, for the audit trail.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::settings::{self, Setting, differences, or_none};
use super::{Sample, Study};
use crate::model::{Correction, Recipe, counted, grouped};

/// So many samples are named in one line, and so many corrections are listed for one frame. The rest are counted.
const MAX_NAMED: usize = 12;
const MAX_CORRECTIONS: usize = 40;

pub(super) fn between(old: &Study, new: &Study) -> Vec<String> {
    let of_study = |study: &Study| {
        let own = [
            ("Method", or_none(study.method.as_ref().map(|method| method.describe()))),
            ("Customer", quoted(&study.cover.customer)),
            ("Report number", quoted(&study.cover.report_number)),
            ("Bias check", or_none(study.recipe.bias_checks.last().map(|check| check.describe()))),
        ];
        own.into_iter().chain(settings::of_recipe(&study.recipe)).collect()
    };
    let mut lines: Vec<_> =
        differences(of_study(old), of_study(new)).map(|(title, old, new)| format!("{title}: {old} → {new}")).collect();

    let mut earlier: HashMap<_, _> = old.samples.iter().map(|sample| (sample.id, sample)).collect();
    let (mut added, mut alike) = (Vec::new(), BTreeMap::<_, Vec<&Sample>>::new());
    for sample in &new.samples {
        let Some(before) = earlier.remove(&sample.id) else {
            added.push(&**sample);
            continue;
        };
        for change in differences(of_sample(before, &old.recipe), of_sample(sample, &new.recipe)) {
            // A sample that was moved may have another's name now.
            let has_moved = ["Group", "Replicate"].contains(&change.0);
            alike.entry(change).or_default().push(if has_moved { before } else { sample });
        }
        if let Some((was, is)) = before.info.as_ref().zip(sample.info.as_ref())
            && (was.sha256 != is.sha256 || was.detector != is.detector)
        {
            lines.push(format!(
                "Measured {} again: file {:.8} → {:.8}, detector {} → {}",
                sample.full_name(),
                was.sha256,
                is.sha256,
                was.detector,
                is.detector
            ));
        }
        lines.extend(corrections(before, sample));
    }
    for ((title, old, new), samples) in alike {
        lines.push(format!("{title} of {}: {old} → {new}", names(&samples)));
    }
    let removed: Vec<_> =
        old.samples.iter().filter(|sample| earlier.contains_key(&sample.id)).map(|sample| &**sample).collect();
    for (verb, samples) in [("Added", added), ("Removed", removed)] {
        if !samples.is_empty() {
            lines.push(format!("{verb} {}", names(&samples)));
        }
    }
    lines
}

fn quoted(text: &str) -> String {
    or_none((!text.is_empty()).then(|| format!("“{text}”")))
}

fn of_sample(sample: &Sample, recipe: &Recipe) -> Vec<Setting> {
    let (mut details, clip) = (sample.details.clone(), &sample.clip);
    let mut all = settings::of_picture(sample.scale(recipe), &sample.region, sample.background.as_deref(), clip);
    all.extend(details.standard_fields().map(|(title, text)| (title, quoted(text))));
    let fields: Vec<_> = details.fields.iter().map(|(name, value)| format!("{name}={value}")).collect();
    all.extend([
        ("Replicate", quoted(&details.replicate)),
        ("Fields", quoted(&fields.join("; "))),
        ("Notes", quoted(&details.notes)),
        ("File", sample.file_name()),
        ("Frames", format!("{} to {}", clip.first, clip.last.map_or("the end".into(), |last| last.to_string()))),
        ("Time zero", format!("{} s", clip.time_zero)),
        ("Tracking", if clip.is_tracked { "on" } else { "off" }.into()),
        ("Role", if sample.is_ruler { "no sample" } else { "sample" }.into()),
    ]);
    all
}

fn names(samples: &[&Sample]) -> String {
    match samples {
        [only] => only.full_name(),
        _ if samples.len() > MAX_NAMED => counted(samples.len(), "sample"),
        _ => samples.iter().map(|sample| sample.full_name()).collect::<Vec<_>>().join(", "),
    }
}

fn corrections(old: &Sample, new: &Sample) -> Vec<String> {
    let mut lines = Vec::new();
    for frame in BTreeSet::from_iter(old.corrections.frames().chain(new.corrections.frames())) {
        let (before, after) = (old.corrections.in_frame(frame), new.corrections.in_frame(frame));
        let same = before.iter().zip(after).take_while(|(a, b)| a == b).count();
        let (before, after) = (&before[same..], &after[same..]);
        let made = after.iter().filter(|one| !before.contains(one)).map(|one| ("", one));
        let taken_back = before.iter().filter(|one| !after.contains(one)).map(|one| ("no longer ", one));
        let changed: Vec<(&str, &Correction)> = made.chain(taken_back).collect();
        let place = if new.is_clip() { format!("{}, frame {frame}", new.full_name()) } else { new.full_name() };
        for (prefix, Correction { kind, bubble, .. }) in changed.iter().take(MAX_CORRECTIONS) {
            let ([x, y], diameter) = (bubble.outline.centre(), bubble.outline.diameter());
            lines.push(format!(
                "{place}: a {} of {diameter:.1} px at {x:.0}, {y:.0} is {prefix}{}",
                bubble.kind.name(),
                kind.name()
            ));
        }
        if changed.len() > MAX_CORRECTIONS {
            lines.push(format!("{place}: and {} more", grouped(changed.len() - MAX_CORRECTIONS)));
        }
    }
    lines
}
