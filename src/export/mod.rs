//! Results to files: one module for each format.

mod csv;
mod json;
mod legend;
mod marks;
mod misses;
mod names;
mod overlay;
mod picture;
mod row;
mod statistics;
mod summary_table;

pub use self::csv::{CsvTable, clipboard_table, clipboard_text};
pub use json::JsonReport;
pub use marks::{Colouring, FONT, HALO_OPACITY, Mark, OUTSIDE_OPACITY, REGION_RGB};
pub use misses::{
    AGREEMENT_HELP, AGREEMENT_TITLES, CORRECTIONS_CAVEAT, MISSES_ENDING, agreement_cells, agreement_groups,
    write_misses_png,
};
pub use names::UniqueNames;
pub use overlay::Group;
pub use picture::{PNG_ENDING, write_png};
pub use statistics::{Line, Wording};
pub use summary_table::write_summary_table;
