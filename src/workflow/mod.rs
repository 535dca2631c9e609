//! Whole jobs from files to files: a run that writes a plan's outputs, and the verification of a stored result.

mod export_run;
mod plan;
mod publication;
mod row_stream;
mod sample_files;
mod trends;
mod verify;
pub use export_run::{ExportEvent, ExportRun};
pub use plan::{Output, Plan};
pub use publication::Published;
pub use sample_files::write_plot;
pub use trends::read_trends;
pub use verify::{Check, Verification, VerifyStatus, verify};
