//! The parts of the window, one in each file.

mod help;
mod inspector;
mod samples;
mod stage;
mod status_bar;
mod thresholds;
mod top_bar;
mod welcome;

pub use help::help;
pub use samples::SampleList;
pub use stage::drop_hint;
pub use thresholds::Histograms;
pub use welcome::Welcome;
