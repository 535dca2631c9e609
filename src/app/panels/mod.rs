//! The parts of the window, one in each file.

mod about;
mod headline;
mod help;
mod modal;
mod move_dialog;
mod palette;
mod sample_row;
mod samples;
mod stage;
mod status_bar;
mod timeline;
mod tool_strip;
mod top_bar;
mod verification;
mod welcome;

pub use move_dialog::MoveDialog;
pub use samples::SampleList;
pub use stage::{drop_hint, stage};

pub use headline::{figures, gas_fraction, headline};
pub use modal::Modal;
pub use status_bar::status_bar;
pub use timeline::TimelineStrip;
pub use tool_strip::tool_strip;
pub use top_bar::top_bar;
pub use welcome::Welcome;
