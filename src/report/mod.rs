//! Decides what is pooled, judged, warned of and plotted, and words it. It knows no file format.

mod agreement;
mod assessment;
mod bins;
mod chart;
mod clip_charts;
mod clip_tables;
mod clip_wording;
mod comparison;
mod front_page;
mod local_paths;
mod marks;
mod method;
mod oil;
mod oil_page;
mod oil_tables;
mod pool;
mod replicate;
mod review;
mod rig_wording;
mod rounding;
mod row;
mod run;
mod run_space;
mod run_tables;
mod sample_page;
mod sets;
mod severity;
mod statistics;
mod summary_table;
mod table;
mod total;
mod trails;
mod trend;
mod validation;
pub use agreement::{AGREEMENT_HELP, AGREEMENT_TITLES, agreement_cells, agreement_groups, validation_remarks};
pub use assessment::{Assessment, SIGN_OFF_MEANING, with_deviations};
pub use bins::{Bin, Bins, linear_edges};
pub use chart::{Chart, Ink, SET_RGB, Series, Style};
pub use clip_charts::{TimeAxis, over_time, speeds};
pub use clip_tables::{frame_table, track_table};
pub use clip_wording::{
    playback_rate, release_headline, release_lines, speed_unit, timing, track_lines, unconfirmed_timing,
};
pub use comparison::{COMPARISON_REMARK, Compared, Contrast};
pub use front_page::{FrontPage, SampleLine};
pub use local_paths::LocalFolders;
pub use marks::{CUT_BESIDE_RAMP, Colouring, Group, HALO_OPACITY, Mark, OUTSIDE_OPACITY, REGION_RGB, number_place};
pub use method::{
    DEFINITIONS, LIMIT_TITLES, limit_result_cells, method_facts, objections, picture_facts, recipe_facts, sample_facts,
};
pub use oil::Oil;
pub use oil_page::OilPage;
pub use oil_tables::{audit_cells, audit_table, oil_table};
pub use pool::Unpooled;
pub use review::ReviewReason;
pub use rig_wording::rig_facts;
pub use row::{Row, bubble_rows, bubble_table, each_frame, solid_rows, solid_table};
pub use run::Report;
pub use run_space::run_space;
pub use run_tables::{ClassPlot, ClassTable};
pub use sample_page::{
    LineGroup, RELEASE_REMARK, byline, frame_groups, key_figures, printed_warnings, titled_warnings, track_groups,
};
pub use sets::Comparison;
pub use statistics::{Line, Wording};
pub use summary_table::summary_table;
pub use table::{Cell, Column, DECIMALS, Table};
pub use total::{RunTotal, TotalLine};
pub use trails::{FLUX_RGB, TRAIL_LENGTH, TRAIL_RGB, Trails};
pub use trend::{ControlChart, Trends, trend_table};
pub use validation::{StudyValidation, ValidationTable};
