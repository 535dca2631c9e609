//! A user's verdict on one bubble.

use serde::{Deserialize, Serialize};

use super::{Bubble, Outline};

/// It names a place and not a candidate, so it outlives any threshold and any new detection.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Correction {
    pub kind: CorrectionKind,
    /// A candidate with about this outline gives way to `bubble`.
    pub replaces: Outline,
    pub bubble: Bubble,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum CorrectionKind {
    Added,
    Deleted,
    /// Counted although a threshold left it out.
    Restored,
    /// Moved or resized.
    Reshaped,
}

impl CorrectionKind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Added => "added",
            Self::Deleted => "deleted",
            Self::Restored => "restored",
            Self::Reshaped => "reshaped",
        }
    }
}

impl Correction {
    pub fn new(kind: CorrectionKind, bubble: Bubble) -> Self {
        Self { kind, replaces: bubble.outline, bubble }
    }
}
