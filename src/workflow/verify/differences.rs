//! What counts as the same: every digit on one device, and nearly every bubble across two.

use rstar::RTree;
use serde_json::Value;

use super::{StatusAndReason, VerifyStatus};
use crate::model::{Shape, grouped};

const SAME_PX: f32 = 0.05;
const MIN_SHARE: f64 = 0.998;
/// Where shadows overlap, rounding can tip their joint fit to another that is as good. Twins then differ by a share of
/// their radius, faint ones may have none, and only the figures that hang on the large bubbles are steady.
const SAME_SHADOW: f32 = 0.05;
const MIN_SHADOW_SHARE: f64 = 0.9;
const STEADY_FIGURES: [&str; 5] = ["/count", "/d32", "/d43", "/dv50", "/gas_fraction"];
/// Words and paths, which may change while every number stays.
const PROSE: [&str; 7] = ["gaps", "more_photos", "warnings", "error", "source", "name", "timed_by"];

/// How far a stored figure may differ from a fresh one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Tolerance {
    Exact,
    /// Every bubble has its twin.
    Rounding,
    /// A few lie so near a threshold that only one device has them.
    Strays,
    /// The shadow fit sized some of them.
    Shadows,
}

impl Tolerance {
    fn allows(self, stored: f64, fresh: f64, place: &str) -> bool {
        let is_about = |words: &[&str]| words.iter().any(|word| place.contains(word));
        let share = match self {
            Self::Exact => return stored == fresh,
            // These are small beside their own errors, or hang on other bubbles near another threshold.
            _ if is_about(&["difference", "_sd", "sensitivity"]) => return true,
            Self::Shadows if !STEADY_FIGURES.iter().any(|figure| place.ends_with(figure)) => return true,
            // An interval's ends hang on the few largest bubbles.
            _ if is_about(&["interval"]) => 0.05,
            Self::Rounding => 1e-3,
            Self::Strays | Self::Shadows => 0.02,
        };
        (stored - fresh).abs() <= share * stored.abs()
            || (self >= Self::Strays && stored.fract() == 0.0 && (stored - fresh).abs() <= 2.0)
    }
}

/// Describes the first stored value under these keys that the fresh ones do not bear out. A later version may add keys.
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

pub fn of_samples(stored: &Value, fresh: &Value, has_shadows: bool) -> (StatusAndReason, Tolerance) {
    const FIGURES: [&str; 7] = ["width", "height", "summary", "verdict", "limits", "air_release", "frames"];
    let all = first(
        stored,
        fresh,
        &[&FIGURES[..], &["clip", "corrections", "tracking", "bubbles"]].concat(),
        Tolerance::Exact,
    );
    match all {
        None => return ((VerifyStatus::Same, "exactly".into()), Tolerance::Exact),
        Some(reason) if stored["engine"] == fresh["engine"] => {
            return ((VerifyStatus::Differs, reason), Tolerance::Exact);
        }
        Some(_) => {}
    }
    let mut pairing = Pairing::new(has_shadows);
    pairing.add(&circles(stored), &circles(fresh));
    let tolerance = pairing.tolerance();
    // One stray bubble can be all of a frame's difference, and moves the numbers of all later tracks.
    let figures =
        first(stored, fresh, &FIGURES[..FIGURES.len() - usize::from(tolerance >= Tolerance::Strays)], tolerance);
    let tracks =
        || first(&stored["tracking"], &fresh["tracking"], &["summary", "flux"], tolerance.max(Tolerance::Strays));
    match (pairing.outcome(), figures.or_else(tracks)) {
        ((VerifyStatus::Same, _), Some(reason)) => ((VerifyStatus::Differs, reason), tolerance),
        (outcome, _) => (outcome, tolerance),
    }
}

/// The frame, x, y and the radius.
pub type Circle = [f32; 4];

pub fn circle(frame: usize, outline: &Shape) -> Circle {
    [frame as f32, outline.x(), outline.y(), outline.radius()]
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

pub struct Pairing {
    has_shadows: bool,
    paired: usize,
    all: usize,
}

impl Pairing {
    pub fn new(has_shadows: bool) -> Self {
        Self { has_shadows, paired: 0, all: 0 }
    }

    pub fn add(&mut self, stored: &[Circle], fresh: &[Circle]) {
        let places = RTree::bulk_load(stored.to_vec());
        let has_twin = |&&new: &&Circle| {
            let [frame, .., radius] = new;
            let most = SAME_PX + if self.has_shadows { SAME_SHADOW * radius } else { 0.0 };
            let is_twin = |old: &Circle| old[0] == frame && old.iter().zip(new).all(|(a, b)| (a - b).abs() <= most);
            places.nearest_neighbor(new).is_some_and(is_twin)
        };
        self.paired += fresh.iter().filter(has_twin).count().min(stored.len());
        self.all += stored.len().max(fresh.len());
    }

    fn tolerance(&self) -> Tolerance {
        if self.has_shadows {
            Tolerance::Shadows
        } else if self.paired < self.all {
            Tolerance::Strays
        } else {
            Tolerance::Rounding
        }
    }

    pub fn outcome(&self) -> StatusAndReason {
        let (least_share, within) = if self.has_shadows {
            (MIN_SHADOW_SHARE, format!("{:.0}% of their radius", 100.0 * SAME_SHADOW))
        } else {
            (MIN_SHARE, format!("{SAME_PX} px"))
        };
        let status = if self.paired as f64 >= least_share * self.all as f64 {
            VerifyStatus::Same
        } else {
            VerifyStatus::Differs
        };
        let [paired, all] = [self.paired, self.all].map(grouped);
        (status, format!("on another device, {paired} of {all} bubbles lie within {within}"))
    }
}
