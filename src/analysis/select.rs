//! Gives each candidate its verdict: counted, or left out and why.

use std::sync::Arc;

use super::Candidate;
use crate::model::{CorrectionKind, Limits, Quantity};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    Counted,
    /// It passes the thresholds and keeps its row, but the edge rule gives it no weight.
    Cut,
    Below(Quantity),
    Above(Quantity),
    Outside,
    Stuck,
    Deleted,
}

impl Verdict {
    /// A correction overrules the thresholds, but not the region or the edge rule.
    pub fn of(candidate: &Candidate, limits: &Limits) -> Self {
        match candidate.correction_kind() {
            _ if candidate.is_outside => return Self::Outside,
            Some(CorrectionKind::Deleted) => return Self::Deleted,
            Some(_) => {}
            None if candidate.is_stuck => return Self::Stuck,
            None => {
                for (quantity, &[lowest, highest]) in Quantity::ALL.into_iter().zip(limits) {
                    if candidate.value(quantity) < lowest {
                        return Self::Below(quantity);
                    } else if candidate.value(quantity) > highest {
                        return Self::Above(quantity);
                    }
                }
            }
        }
        if candidate.weight > 0.0 { Self::Counted } else { Self::Cut }
    }

    pub fn has_row(self) -> bool {
        matches!(self, Self::Counted | Self::Cut)
    }

    pub fn describe(self) -> String {
        match self {
            Self::Counted => "Counted".into(),
            Self::Cut => "Not counted: cut by the edge".into(),
            Self::Below(quantity) => format!("Left out: {} below the limit", quantity.name().to_lowercase()),
            Self::Above(quantity) => format!("Left out: {} above the limit", quantity.name().to_lowercase()),
            Self::Outside => "Left out: outside the region".into(),
            Self::Stuck => "Left out: stuck to the glass".into(),
            Self::Deleted => "Deleted by hand".into(),
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Selection {
    candidates: Arc<[Candidate]>,
    limits: Limits,
    verdicts: Vec<Verdict>,
    count: usize,
    cut: usize,
}

impl Selection {
    pub fn new(candidates: Arc<[Candidate]>, limits: Limits) -> Self {
        let verdicts: Vec<_> = candidates.iter().map(|candidate| Verdict::of(candidate, &limits)).collect();
        let tally = |wanted| verdicts.iter().filter(|&&verdict| verdict == wanted).count();
        Self { count: tally(Verdict::Counted), cut: tally(Verdict::Cut), candidates, limits, verdicts }
    }

    pub fn candidates(&self) -> &Arc<[Candidate]> {
        &self.candidates
    }

    pub fn limits(&self) -> &Limits {
        &self.limits
    }

    pub fn verdicts(&self) -> &[Verdict] {
        &self.verdicts
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = (&Candidate, Verdict)> + ExactSizeIterator {
        self.candidates.iter().zip(self.verdicts.iter().copied())
    }

    /// Those that pass the thresholds, with their indices. An index does not change with the thresholds.
    pub fn rows(&self) -> impl Iterator<Item = (usize, &Candidate)> {
        self.candidates.iter().enumerate().filter(|&(index, _)| self.verdicts[index].has_row())
    }

    pub fn counted(&self) -> impl Iterator<Item = (usize, &Candidate)> {
        self.candidates.iter().enumerate().filter(|&(index, _)| self.verdicts[index] == Verdict::Counted)
    }

    pub fn count(&self) -> usize {
        self.count
    }

    pub fn cut(&self) -> usize {
        self.cut
    }

    pub fn left_out(&self) -> usize {
        self.verdicts.len() - self.count - self.cut
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::analysis::{Area, candidates};
    use crate::model::{Bubble, Correction, EdgeRule, Length, Outline, Thresholds, Unit};

    #[test]
    fn each_candidate_gets_the_first_reason_that_applies() {
        let bubble = |x, radius, score, sharpness| Bubble {
            outline: Outline::circle(x, 50.0, radius),
            score,
            sharpness,
            ..Bubble::default()
        };
        let (bubbles, wanted): (Vec<_>, Vec<_>) = [
            (bubble(50.0, 10.0, 0.5, 0.9), Verdict::Counted),
            (bubble(9.0, 10.0, 0.9, 0.9), Verdict::Cut),
            (bubble(9.0, 2.0, 0.4, 0.1), Verdict::Below(Quantity::Score)),
            (bubble(50.0, 2.0, 0.9, 0.1), Verdict::Below(Quantity::Diameter)),
            (bubble(50.0, 30.0, 0.9, 0.9), Verdict::Above(Quantity::Diameter)),
            (bubble(50.0, 10.0, 0.9, 0.1), Verdict::Below(Quantity::Sharpness)),
            (bubble(500.0, 10.0, 0.9, 0.9), Verdict::Outside),
            (bubble(80.0, 1.0, 0.2, 0.1), Verdict::Counted),
        ]
        .into_iter()
        .unzip();
        let (min_diameter, max_diameter) = (Length::new(10.0, Unit::Um), Length::new(20.0, Unit::Px));
        let thresholds =
            Thresholds { min_score: 0.5, min_sharpness: 0.2, min_diameter, max_diameter, ..Thresholds::default() };
        let restored = [Correction::new(CorrectionKind::Restored, bubbles[7])];
        let candidates = candidates(&bubbles, &restored, &Area::new([100, 100], &[]), EdgeRule::Whole);
        let selection = Selection::new(candidates, thresholds.limits(Some(2.0)).unwrap());
        assert_eq!(selection.verdicts(), wanted);
        assert_eq!((selection.count(), selection.cut(), selection.left_out()), (2, 1, 5));
    }
}
