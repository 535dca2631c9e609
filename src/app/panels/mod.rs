//! The parts of the window, one in each file.

mod headline;
mod help;
mod samples;
mod stage;
mod status_bar;
mod timeline;
mod tool_strip;
mod top_bar;
mod verification;
mod welcome;

pub use help::help;
pub use samples::SampleList;
pub use stage::drop_hint;
pub use verification::verification;
pub use welcome::Welcome;
