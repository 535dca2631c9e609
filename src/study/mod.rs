//! A technician's work: samples, what was found in them, and runs over many.

mod batch;
mod circles;
mod found;

pub use batch::{Analysed, run_batch};
pub use circles::read_circles;
pub use found::{Found, Measurement};
