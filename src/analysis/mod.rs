//! Candidates to results. Pure functions, quick enough to run at every move of a slider.

mod area;
mod candidates;
mod cautions;
mod distribution;
mod doubt;
mod estimate;
mod heaps;
mod intervals;
mod judge;
mod release;
mod replicates;
mod select;
mod statistics;
mod stuck;
mod tally;
mod teach;
#[cfg(test)]
mod tests;
mod track;
mod validate;

pub use area::Area;
pub use candidates::{Candidate, candidates, rescored};
pub use cautions::Caution;
pub use distribution::{Basis, Sizes};
pub use doubt::Doubts;
pub use estimate::Estimate;
pub use judge::{Evidence, Grade, Judgement, Lack, Ruling};
pub use release::{Outcome, Release};
pub use replicates::{Known, Scatter};
pub use select::{Selection, Verdict};
pub use statistics::{Per, Summary};
pub use stuck::{find_stuck, frames_to_search, mark_stuck};
pub use tally::{Part, Sums, Tally};
pub use teach::{Case, Declined, LEAST_CORRECTIONS, learn};
pub use track::{Flux, Link, Liquid, Sighting, Track, Tracker};
pub use validate::{Agreement, Entry, Matching};
