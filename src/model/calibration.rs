//! What a calibration target showed of the camera and its lens, and what beads of known size showed of the bias.

use serde::{Deserialize, Deserializer, Serialize};

use super::{Date, Length, Origin, Scale, UmPerPx, counted, signed_percent, significant};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum TargetKind {
    DotGrid,
    StageMicrometer,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Calibration {
    /// The scale at the centre of the distortion. With pixels that are not square, it is that of a square of their area.
    pub um_per_px: UmPerPx,
    /// The half-width of the scale's 95% interval, as a share of it. It holds the fit's error and the target's own.
    pub uncertainty: f64,
    /// The part of that which the target's certificate gives.
    #[serde(default)]
    pub pitch_uncertainty: f64,
    pub date: Date,
    pub valid_until: Option<Date>,
    pub target: TargetKind,
    pub pitch: Length,
    /// The number of dots or lines that were fitted, and the root mean square of their misses.
    pub marks: usize,
    pub residual_px: f64,
    pub photo: String,
    /// Only pictures of this size are corrected.
    pub photo_size: [usize; 2],
    pub distortion: Distortion,
}

/// Takes the picture's pixels to those of a perfect camera, by the radial terms of the Brown–Conrady model.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Distortion {
    /// A pixel's width over its height, in the oil.
    pub aspect: f64,
    pub centre: [f64; 2],
    /// The terms of r² and r⁴, where r is 1 at `radius` pixels from the centre.
    pub radial: [f64; 2],
    pub radius: f64,
}

/// What beads or dots of a known diameter measured. It is reported, and corrects nothing.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct BiasCheck {
    pub date: Date,
    pub count: usize,
    pub known_um: f64,
    pub measured_um: f64,
    pub measured_interval_um: [f64; 2],
}

impl Distortion {
    /// Returns where a point lies without the distortion, from the centre.
    pub fn undo(&self, [x, y]: [f64; 2]) -> [f64; 2] {
        let stretch = self.aspect.sqrt();
        let (x, y) = ((x - self.centre[0]) * stretch, (y - self.centre[1]) / stretch);
        let square = (x * x + y * y) / (self.radius * self.radius);
        let factor = 1.0 + square * (self.radial[0] + square * self.radial[1]);
        [x * factor, y * factor]
    }

    /// Returns what a pixel's step to the right and one downwards become at this point: the columns of the Jacobian.
    pub fn steps_at(&self, [x, y]: [f64; 2]) -> [[f64; 2]; 2] {
        [[0.5, 0.0], [0.0, 0.5]].map(|[across, down]| {
            let (after, before) = (self.undo([x + across, y + down]), self.undo([x - across, y - down]));
            [after[0] - before[0], after[1] - before[1]]
        })
    }

    /// Returns how many times larger an area at this point is than it looks.
    pub fn area_factor(&self, point: [f64; 2]) -> f64 {
        let [right, down] = self.steps_at(point);
        right[0] * down[1] - right[1] * down[0]
    }

    /// Returns how far the picture's corners lie outwards of their true place, as a share. Barrel distortion is negative.
    pub fn at_corners(&self) -> f64 {
        1.0 / (1.0 + self.radial[0] + self.radial[1]) - 1.0
    }

    /// Whether a lens could have it. A stronger one would fold the picture over.
    pub fn is_possible(&self, [width, height]: [usize; 2]) -> bool {
        let is_mild = |step: u8| {
            let share = |place: u8| f64::from(place) / 4.0;
            (0.25..4.0).contains(&self.area_factor([share(step % 5) * width as f64, share(step / 5) * height as f64]))
        };
        (0.5..=2.0).contains(&self.aspect) && self.radius >= 1.0 && (0..25).all(is_mild)
    }
}

impl Calibration {
    pub fn scale(&self) -> Scale {
        Scale { um_per_px: self.um_per_px, origin: Origin::Target { date: self.date } }
    }

    pub fn has_expired_by(&self, day: Date) -> bool {
        self.valid_until.is_some_and(|last| last < day)
    }

    /// Returns the calibration in words, each fact with its title.
    pub fn facts(&self) -> Vec<(&'static str, String)> {
        let (target, mark, aspect) = match self.target {
            TargetKind::DotGrid => ("Dot grid", "dot", format!("{:.4}, corrected", self.distortion.aspect)),
            TargetKind::StageMicrometer => ("Stage micrometer", "line", "Taken as 1: lines do not show it".into()),
        };
        let validity = self.valid_until.map_or("does not expire".into(), |last| format!("valid until {last}"));
        vec![
            (
                "Scale",
                format!(
                    "{} µm a pixel ± {}% (95%){}",
                    significant(self.um_per_px.0, 5),
                    significant(100.0 * self.uncertainty, 2),
                    if self.pitch_uncertainty > 0.0 { "" } else { ", if the target's pitch is exact" }
                ),
            ),
            ("Pixel aspect", aspect),
            ("Distortion", format!("{} in the corners, corrected", signed_percent(self.distortion.at_corners()))),
            (
                "Target",
                format!(
                    "{target} of {} in {}: {}, fitted to {:.2} px",
                    self.pitch,
                    self.photo,
                    counted(self.marks, mark),
                    self.residual_px
                ),
            ),
            ("Calibrated", format!("{}; {validity}", self.date)),
        ]
    }
}

impl BiasCheck {
    pub fn describe(&self) -> String {
        let bias = |measured: f64| signed_percent(measured / self.known_um - 1.0);
        let [low, high] = self.measured_interval_um.map(bias);
        format!(
            "{}: {} of {} µm measured {} µm, a bias of {} (95%: {low} to {high})",
            self.date,
            counted(self.count, "bead"),
            self.known_um as f32,
            significant(self.measured_um, 4),
            bias(self.measured_um),
        )
    }
}

pub(super) fn checked<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Calibration>, D::Error> {
    let is_possible = |one: &Calibration| {
        Scale::RANGE.contains(&one.um_per_px.0)
            && (0.0..1.0).contains(&one.uncertainty)
            && one.distortion.is_possible(one.photo_size)
    };
    match Option::<Calibration>::deserialize(deserializer)? {
        Some(one) if !is_possible(&one) => Err(serde::de::Error::custom("no target gives this calibration")),
        calibration => Ok(calibration),
    }
}
