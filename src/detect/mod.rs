//! Frames to candidate bubbles: prepare, propose, suppress non-maxima, refine, and fit shadows.
//!
//! `opencl` and `cpu` are twins. They read one layer list, and share the plan and the non-maximum suppression.

mod artefacts;
pub mod buffer_csv;
mod candidates;
mod cpu;
mod dark_ring;
mod detector;
mod engine;
mod fibres;
mod flat_field;
mod foam;
mod illumination;
mod model;
mod network;
mod nms;
mod opencl;
mod optics;
mod parameters;
mod plan;
mod proposal;
mod reconcile;
mod rim;
mod shadow;
mod snap;
mod speed_trial;
mod stages;
mod survey;
mod target;
#[cfg(test)]
mod tests;
mod trace;
mod twins;

pub use detector::{Detector, EngineChoice, Fallback, describe_engines};
pub use engine::{Detection, Inspect, Job, Progress, StageTimes};
pub use flat_field::FlatField;
pub use illumination::{illumination, is_same_illumination};
pub use model::Model;
pub use nms::SCORE_FLOOR;
pub use opencl::{DeviceInfo, best as best_device, devices};
pub use optics::learn_optics;
pub use proposal::Proposal;
pub use shadow::ShadowModel;
pub use snap::{describe, snap};
pub use survey::{field_of_view, find_defect, focus_score, is_dark_field, is_in_field, motion_blur, outlined_field};
pub use target::fit_target;

/// Names the detector: the start of the built-in model's SHA-256, and the version of all that follows the network.
/// `tests/identity.rs` fails when the model or a result changes and this does not.
pub const DETECTOR_ID: &str = "e38606537dfd-r12";

/// Whether two detectors have the same network, and so give the same scores.
pub fn has_same_network(id: &str, other: &str) -> bool {
    id.split('-').next() == other.split('-').next()
}
