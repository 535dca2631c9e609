//! What counts as the same: every digit on one device, and nearly every bubble across two.

use rstar::RTree;
use serde_json::Value;

use super::{Finding, Outcome};
use crate::model::{Outline, grouped};

const SAME_PX: f32 = 0.05;
const LEAST_SHARE: f64 = 0.998;
/// Words and paths, which may change while every number stays.
const PROSE: [&str; 5] = ["warnings", "error", "source", "name", "timed_by"];

/// Of figures.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Tolerance {
    Exact,
    /// Every bubble has its twin.
    Rounding,
    /// A few lie so near a threshold that only one device has them.
    Strays,
}

impl Tolerance {
    fn allows(self, stored: f64, fresh: f64, place: &str) -> bool {
        let is_about = |words: &[&str]| words.iter().any(|word| place.contains(word));
        let share = match self {
            Self::Exact => return stored == fresh,
            // These are small beside their own errors, or hang on other bubbles near another threshold.
            _ if is_about(&["difference", "_sd", "sensitivity"]) => return true,
            // A resample falls otherwise when two bubbles change places.
            _ if is_about(&["interval"]) => 0.05,
            Self::Rounding => 1e-3,
            Self::Strays => 0.02,
        };
        (stored - fresh).abs() <= share * stored.abs()
            || (self == Self::Strays && stored.fract() == 0.0 && (stored - fresh).abs() <= 2.0)
    }
}

/// The first of the stored values under these keys that the fresh ones do not bear out. A later version may add keys.
pub fn first(stored: &Value, fresh: &Value, keys: &[&str], tolerance: Tolerance) -> Option<String> {
    keys.iter().find_map(|key| difference(&stored[key], &fresh[key], key, tolerance))
}

fn difference(stored: &Value, fresh: &Value, place: &str, tolerance: Tolerance) -> Option<String> {
    let within =
        |stored, fresh, step: &dyn std::fmt::Display| difference(stored, fresh, &format!("{place}/{step}"), tolerance);
    match (stored, fresh) {
        _ if stored == fresh => None,
        (Value::Object(keys), Value::Object(_)) => keys
            .iter()
            .filter(|(key, _)| !PROSE.contains(&key.as_str()))
            .find_map(|(key, stored)| within(stored, &fresh[key], key)),
        (Value::Array(stored), Value::Array(fresh)) if stored.len() == fresh.len() => {
            stored.iter().zip(fresh).enumerate().find_map(|(index, (stored, fresh))| within(stored, fresh, &index))
        }
        (Value::Array(stored), Value::Array(fresh)) => {
            Some(format!("{place} has {} entries, and a new run gives {}", stored.len(), fresh.len()))
        }
        _ if stored
            .as_f64()
            .zip(fresh.as_f64())
            .is_some_and(|(stored, fresh)| tolerance.allows(stored, fresh, place)) =>
        {
            None
        }
        _ => Some(format!("{place} is {:.60}, and a new run gives {:.60}", stored.to_string(), fresh.to_string())),
    }
}

pub fn of_samples(stored: &Value, fresh: &Value) -> (Outcome, Tolerance) {
    const FIGURES: [&str; 7] = ["width", "height", "summary", "verdict", "limits", "air_release", "frames"];
    let all = first(
        stored,
        fresh,
        &[&FIGURES[..], &["clip", "corrections", "tracking", "bubbles"]].concat(),
        Tolerance::Exact,
    );
    match all {
        None => return ((Finding::Same, "exactly".into()), Tolerance::Exact),
        Some(reason) if stored["engine"] == fresh["engine"] => return ((Finding::Differs, reason), Tolerance::Exact),
        Some(_) => {}
    }
    let mut pairing = Pairing::default();
    pairing.add(&circles(stored), &circles(fresh));
    let tolerance = if pairing.paired == pairing.all { Tolerance::Rounding } else { Tolerance::Strays };
    // One stray bubble can be all of a frame's difference, and moves the numbers of all later tracks.
    let figures =
        first(stored, fresh, &FIGURES[..FIGURES.len() - usize::from(tolerance == Tolerance::Strays)], tolerance);
    let tracks = || first(&stored["tracking"], &fresh["tracking"], &["summary", "flux"], Tolerance::Strays);
    match (pairing.outcome(), figures.or_else(tracks)) {
        ((Finding::Same, _), Some(reason)) => ((Finding::Differs, reason), tolerance),
        (outcome, _) => (outcome, tolerance),
    }
}

/// The frame, x, y and the radius.
pub type Circle = [f32; 4];

pub fn circle(frame: usize, outline: &Outline) -> Circle {
    [frame as f32, outline.x, outline.y, outline.radius()]
}

fn circles(sample: &Value) -> Vec<Circle> {
    let number = |value: &Value| value.as_f64().filter(|number| number.abs() < 1e12).unwrap_or(-1.0) as f32;
    sample["bubbles"]
        .as_array()
        .into_iter()
        .flatten()
        .map(|row| {
            let [frame, x, y, radius, diameter, um] =
                ["frame", "x_px", "y_px", "radius_px", "diameter_px", "diameter_um"].map(|key| number(&row[key]));
            let um_per_px = sample["scale"]["um_per_px"].as_f64().map(|scale| scale as f32);
            // A row whose own sizes disagree was edited, and pairs with none.
            let is_sound = [Some(diameter), um_per_px.map(|scale| um / scale)]
                .into_iter()
                .flatten()
                .all(|diameter| (diameter / 2.0 - radius).abs() < SAME_PX);
            [frame, x, y, if is_sound { radius } else { -1.0 }]
        })
        .collect()
}

#[derive(Default)]
pub struct Pairing {
    paired: usize,
    all: usize,
}

impl Pairing {
    pub fn add(&mut self, stored: &[Circle], fresh: &[Circle]) {
        let places = RTree::bulk_load(stored.to_vec());
        let has_twin = |new: &&Circle| {
            places
                .nearest_neighbor(**new)
                .is_some_and(|old| old.iter().zip(*new).all(|(old, new)| (old - new).abs() <= SAME_PX))
        };
        self.paired += fresh.iter().filter(has_twin).count().min(stored.len());
        self.all += stored.len().max(fresh.len());
    }

    pub fn outcome(&self) -> Outcome {
        let finding =
            if self.paired as f64 >= LEAST_SHARE * self.all as f64 { Finding::Same } else { Finding::Differs };
        (
            finding,
            format!(
                "on another device, {} of {} bubbles lie within {SAME_PX} px",
                grouped(self.paired),
                grouped(self.all)
            ),
        )
    }
}
