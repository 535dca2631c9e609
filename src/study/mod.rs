//! A technician's work: samples, their recipe, corrections and results, kept in files and run in batches.

mod atomic;
mod batch;
mod circles;
mod edits;
mod findings;
mod history;
mod loader;
mod measurement;
mod pass;
mod preferences;
mod reading;
mod recipe_file;
mod recovery;
mod results;
mod sample;
mod study_file;
mod syntax;
mod teaching;
#[cfg(test)]
mod tests;
mod validation;

pub use atomic::{AtomicFile, write_file};
pub use batch::{Analysed, Batch, Event};
pub use circles::read_circles;
pub use findings::{Findings, Moment, Tracking};
pub use history::History;
pub use loader::{InputFault, Loaded, Loader, Opened};
pub use measurement::Measurement;
pub use pass::Pass;
pub use preferences::Preferences;
pub use recipe_file::{read_recipe, save_recipe};
pub use recovery::{Abandoned, Recovery};
pub use results::{Detected, Found, FrameResult, Frames, Preparation};
pub use sample::{Sample, Study};
pub use study_file::{absolute, open_study, save_study};
pub use teaching::{Effect, Proposal};
pub use validation::{Truth, Validation};
