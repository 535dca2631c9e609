//! Frames to candidate bubbles: prepare, propose, merge and refine.
//!
//! `opencl` and `cpu` are twins. They read one layer list, and share the plan and the merge.

pub mod buffer_csv;
mod cpu;
mod detector;
mod doubts;
mod engine;
mod flat_field;
mod merge;
mod network;
mod opencl;
mod parameters;
mod plan;
mod reconcile;
mod rim;
mod snap;
mod stages;
#[cfg(test)]
mod tests;

pub use detector::{Detector, EngineChoice, Fallback, describe_engines};
pub use engine::{Inspect, Job, Progress, StageTimes};
pub use flat_field::FlatField;
pub use merge::{SCORE_FLOOR, Vote};
pub use opencl::{DeviceInfo, best as best_device, devices};
pub use snap::{describe, snap};

/// Raise it with any change to the rim fit that moves a result.
const RIM_FIT_VERSION: u32 = 4;

/// Names the detector: a hash of the weights, and the version of the rim fit.
pub fn detector_id() -> &'static str {
    static ID: std::sync::LazyLock<String> =
        std::sync::LazyLock::new(|| format!("{}-r{RIM_FIT_VERSION}", network::Network::embedded_hash()));
    &ID
}
