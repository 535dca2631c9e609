//! Candidates to results. Pure functions, quick enough to run at every move of a slider.

mod area;
mod candidates;
mod cautions;
mod distribution;
mod intervals;
mod select;
mod statistics;
mod teach;
#[cfg(test)]
mod tests;
mod validate;

pub use area::Area;
pub use candidates::{Candidate, candidates, rescored};
pub use cautions::Caution;
pub use distribution::{Basis, Sizes};
pub use select::{Selection, Verdict};
pub use statistics::{Part, Summary};
pub use teach::{Case, Declined, LEAST_CORRECTIONS, learn};
pub use validate::{Agreement, Comparison, Entry};
