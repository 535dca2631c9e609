//! Turns what the user does to a candidate into corrections. A candidate has at most one.

use std::collections::HashSet;

use super::Sample;
use crate::analysis::{Candidate, Verdict};
use crate::model::{Bubble, Correction, CorrectionKind, Limits, Outline};

impl Sample {
    pub fn add_bubble(&mut self, bubble: Bubble) {
        self.corrections.push(Correction::new(CorrectionKind::Added, bubble));
    }

    /// One that was added by hand goes without a trace.
    pub fn delete_bubbles(&mut self, candidates: &[Candidate]) {
        let mut forgotten = HashSet::new();
        for candidate in candidates {
            match candidate.correction {
                Some((number, CorrectionKind::Added)) => {
                    forgotten.insert(number);
                }
                _ => self.correct(candidate, |correction| correction.kind = CorrectionKind::Deleted),
            }
        }
        self.forget(&forgotten);
    }

    /// One that was deleted, and passes the thresholds as it was found, becomes uncorrected again.
    pub fn restore_bubbles(&mut self, candidates: &[Candidate], limits: &Limits) {
        let mut forgotten = HashSet::new();
        for candidate in candidates.iter().filter(|candidate| !Verdict::of(candidate, limits).has_row()) {
            let passes = Verdict::of(&Candidate { correction: None, ..*candidate }, limits).has_row();
            let is_as_found = self.found.as_ref().is_some_and(|found| found.bubbles.contains(&candidate.bubble));
            match candidate.correction {
                Some((number, _)) if passes && is_as_found => {
                    forgotten.insert(number);
                }
                _ if candidate.is_outside => {}
                _ => self.correct(candidate, |correction| correction.kind = CorrectionKind::Restored),
            }
        }
        self.forget(&forgotten);
    }

    pub fn reshape_bubble(&mut self, candidate: &Candidate, outline: Outline) {
        self.correct(candidate, |correction| {
            correction.bubble.outline = outline;
            match correction.kind {
                CorrectionKind::Added => correction.replaces = outline,
                _ => correction.kind = CorrectionKind::Reshaped,
            }
        });
    }

    fn correct(&mut self, candidate: &Candidate, change: impl FnOnce(&mut Correction)) {
        let number = candidate.correction.map_or(self.corrections.len(), |(number, _)| number);
        if candidate.correction.is_none() {
            self.corrections.push(Correction::new(CorrectionKind::Restored, candidate.bubble));
        }
        self.corrections.get_mut(number).map(change);
    }

    fn forget(&mut self, numbers: &HashSet<usize>) {
        let mut number = 0..;
        self.corrections.retain(|_| number.next().is_some_and(|number| !numbers.contains(&number)));
    }
}
