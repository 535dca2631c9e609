//! Why a sample is worth a person's look, and how much.

use super::Findings;
use crate::analysis::{Doubts, Grade, Ruling};
use crate::model::counted;

/// Doubtful candidates that make up less of a sample than this cannot change its result much.
const LEAST_DOUBT: f32 = 0.02;

pub struct Concern {
    /// Any verdict ranks above any warning, and that above any doubt.
    pub rank: f32,
    pub reason: String,
}

impl Concern {
    pub fn unreadable() -> Self {
        Self { rank: 4.0, reason: "Could not be read".into() }
    }

    pub fn of(findings: &Findings) -> Option<Self> {
        let (doubtful, share) = Doubts::of(&findings.cover.selection).open();
        let ruling = Ruling::of(&findings.judgements).filter(|ruling| ruling.is_close || ruling.grade != Grade::Pass);
        let (rank, reason) = match (ruling, findings.warnings.first()) {
            // A correction could turn a close one.
            (Some(ruling), _) => (if ruling.is_close { 3.0 } else { 2.0 }, ruling.name().to_owned()),
            (None, Some(_)) => (1.0, "Has a warning".to_owned()),
            (None, None) if share < LEAST_DOUBT => return None,
            (None, None) => (0.0, counted(doubtful, "doubtful bubble")),
        };
        Some(Self { rank: rank + share / (1.0 + share), reason })
    }
}
