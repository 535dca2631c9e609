//! Candidates to results. Pure functions, quick enough to run at every move of a slider.

mod select;

pub use select::{Candidate, Selection, Verdict, candidates};
