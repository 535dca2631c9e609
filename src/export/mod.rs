//! Results to files: one module for each format.

mod chart;
mod clip_charts;
mod clip_tables;
mod clip_wording;
mod csv;
mod delivery;
mod json;
mod legend;
mod marks;
mod misses;
mod names;
mod outputs;
mod overlay;
mod picture;
mod plan;
mod row;
mod statistics;
mod summary_table;
mod table;
mod target;
mod trails;
mod video;

pub use self::csv::{clipboard, clipboard_table, clipboard_text};
pub use chart::{Chart, Ink, Series, Style};
pub use clip_charts::{TimeAxis, over_time, speeds};
pub use clip_tables::{frame_table, track_table};
pub use clip_wording::{release_lines, speed_unit, timing, track_lines};
pub use delivery::{News, deliver};
pub use marks::{Colouring, FONT, HALO_OPACITY, Mark, OUTSIDE_OPACITY, REGION_RGB};
pub use misses::{
    AGREEMENT_HELP, AGREEMENT_TITLES, MISSES_ENDING, agreement_cells, agreement_groups, validation_remarks,
    write_misses_png,
};
pub use names::UniqueNames;
pub use overlay::Group;
pub use picture::{PNG_ENDING, write_png};
pub use plan::{Output, Plan};
pub use statistics::{Line, Wording};
pub use summary_table::summary_table;
pub use target::Stop;
pub use trails::{FLUX_RGB, TRAIL_RGB, Trails};
pub use video::{VIDEO_ENDING, playback_rate};
