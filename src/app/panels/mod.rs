//! The parts of the window, one in each file.

mod about;
mod headline;
mod help;
mod palette;
mod samples;
mod stage;
mod status_bar;
mod timeline;
mod tool_strip;
mod top_bar;
mod verification;
mod welcome;

pub use about::about;
pub use help::help;
pub use palette::Palette;
pub use samples::SampleList;
pub use stage::drop_hint;
pub use verification::verification;
pub use welcome::Welcome;
