//! Results to files: one module for each format.

mod atomic;
mod csv;
mod json;
mod names;
mod overlay;
mod picture;
mod row;

pub use self::csv::CsvTable;
pub use atomic::{AtomicFile, write_file};
pub use json::JsonReport;
pub use names::UniqueNames;
pub use overlay::{FONT, HALO_OPACITY, Mark};
pub use picture::{PNG_ENDING, write_png};
