//! A technician's work: samples, their recipe, corrections and results, kept in files and run in batches.

mod atomic;
mod batch;
mod circles;
mod edits;
mod history;
mod loader;
mod measurement;
mod preferences;
mod recipe_file;
mod recovery;
mod sample;
mod study_file;
mod syntax;
mod teaching;
#[cfg(test)]
mod tests;
mod validation;

pub use atomic::{AtomicFile, write_file};
pub use batch::{Analysed, Batch};
pub use circles::read_circles;
pub use history::History;
pub use loader::{InputFault, Loader};
pub use measurement::Measurement;
pub use preferences::Preferences;
pub use recipe_file::{read_recipe, save_recipe};
pub use recovery::{Abandoned, Recovery};
pub use sample::{Found, Preparation, Sample, Study};
pub use study_file::{absolute, open_study, save_study};
pub use teaching::Proposal;
pub use validation::Validation;
