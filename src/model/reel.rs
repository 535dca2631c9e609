//! How many frames a sample has, and when each was taken.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Reel {
    pub frames: usize,
    /// In seconds from the first frame, and rising. Empty if they are unknown.
    pub times: Vec<f64>,
    /// Completes "Timed by …".
    pub time_origin: String,
    /// For a folder: when each still was written, in the same way.
    pub file_times: Vec<f64>,
    /// For a folder: each still's name.
    pub stills: Vec<String>,
}

impl Reel {
    pub fn stamped(frames: usize, stamps: Vec<f64>, origin: &str) -> Self {
        let times = Self::from_zero(if stamps.len() == frames { stamps } else { Vec::new() });
        let time_origin = if times.is_empty() { "" } else { origin }.to_owned();
        Self { frames, times, time_origin, ..Self::default() }
    }

    pub fn at_rate(frames: usize, rate: f64, origin: &str) -> Self {
        Self::stamped(frames, (0..frames).map(|frame| frame as f64 / rate).collect(), origin)
    }

    /// Empty unless there are several, each later than the last.
    pub fn from_zero(stamps: Vec<f64>) -> Vec<f64> {
        let times: Vec<_> = stamps.iter().map(|stamp| stamp - stamps[0]).collect();
        if times.len() > 1 && are_times(&times) { times } else { Vec::new() }
    }

    /// Frames a second, on average.
    pub fn rate(&self) -> Option<f64> {
        Some((self.times.len().checked_sub(1)? as f64) / self.times.last()?)
    }

    /// Whether its parts agree, as they may not in a file that was edited.
    pub fn is_sound(&self) -> bool {
        let fits = |length: usize| length == 0 || (length == self.frames && length > 1);
        let are_timed = [&self.times, &self.file_times].iter().all(|times| fits(times.len()) && are_times(times));
        (1..=u32::MAX as usize).contains(&self.frames) && are_timed && [0, self.frames].contains(&self.stills.len())
    }
}

fn are_times(times: &[f64]) -> bool {
    times.iter().all(|time| time.abs() < 1e12) && times.is_sorted_by(|earlier, later| later - earlier > 1e-12)
}
