//! Gives each candidate its verdict: counted, or left out and why.

use std::sync::Arc;

use crate::model::{Bubble, Quantity, Thresholds};

/// A bubble, with all that does not depend on the thresholds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Candidate {
    pub bubble: Bubble,
    pub touches_edge: bool,
    /// How many bubbles it stands for if it passes the thresholds.
    pub weight: f32,
}

pub fn candidates(bubbles: &[Bubble], frame_size: [usize; 2]) -> Arc<[Candidate]> {
    let place = |&bubble: &Bubble| {
        let touches_edge = !bubble.outline.is_within(frame_size);
        Candidate { bubble, touches_edge, weight: if touches_edge { 0.0 } else { 1.0 } }
    };
    bubbles.iter().map(place).collect()
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    Counted,
    /// It passes the thresholds and keeps its row, but is not whole.
    Cut,
    Below(Quantity),
    Above(Quantity),
}

impl Verdict {
    pub fn has_row(self) -> bool {
        matches!(self, Self::Counted | Self::Cut)
    }

    pub fn describe(self) -> String {
        match self {
            Self::Counted => "Counted".into(),
            Self::Cut => "Not counted: cut by the edge".into(),
            Self::Below(quantity) => format!("Left out: {} below the limit", quantity.name().to_lowercase()),
            Self::Above(quantity) => format!("Left out: {} above the limit", quantity.name().to_lowercase()),
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Selection {
    candidates: Arc<[Candidate]>,
    verdicts: Vec<Verdict>,
    count: usize,
    cut: usize,
}

impl Selection {
    pub fn new(candidates: Arc<[Candidate]>, thresholds: &Thresholds) -> Self {
        let ranges = Quantity::ALL.map(|quantity| (quantity, thresholds.range(quantity)));
        let verdicts: Vec<_> = candidates.iter().map(|candidate| judge(candidate, &ranges)).collect();
        let tally = |wanted| verdicts.iter().filter(|&&verdict| verdict == wanted).count();
        Self { count: tally(Verdict::Counted), cut: tally(Verdict::Cut), candidates, verdicts }
    }

    pub fn candidates(&self) -> &Arc<[Candidate]> {
        &self.candidates
    }

    pub fn verdicts(&self) -> &[Verdict] {
        &self.verdicts
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = (&Candidate, Verdict)> {
        self.candidates.iter().zip(self.verdicts.iter().copied())
    }

    /// Those that pass the thresholds, with their ids. An id does not change with the thresholds.
    pub fn rows(&self) -> impl Iterator<Item = (usize, &Candidate)> {
        (1..).zip(self.iter()).filter(|(_, (_, verdict))| verdict.has_row()).map(|(id, (candidate, _))| (id, candidate))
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

fn judge(candidate: &Candidate, ranges: &[(Quantity, [f32; 2])]) -> Verdict {
    for &(quantity, [lowest, highest]) in ranges {
        let value = quantity.of(&candidate.bubble);
        if value < lowest {
            return Verdict::Below(quantity);
        }
        if value > highest {
            return Verdict::Above(quantity);
        }
    }
    if candidate.weight > 0.0 { Verdict::Counted } else { Verdict::Cut }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::Outline;

    #[test]
    fn each_candidate_gets_the_first_reason_that_applies() {
        let bubble = |x, radius, score, sharpness| Bubble {
            outline: Outline::circle(x, 50.0, radius),
            score,
            sharpness,
            ..Bubble::default()
        };
        let bubbles = [
            bubble(50.0, 10.0, 0.5, 0.9),
            bubble(9.0, 10.0, 0.9, 0.9),
            bubble(9.0, 2.0, 0.4, 0.1),
            bubble(50.0, 2.0, 0.9, 0.1),
            bubble(50.0, 30.0, 0.9, 0.9),
            bubble(50.0, 10.0, 0.9, 0.1),
        ];
        let mut thresholds = Thresholds { min_score: 0.5, min_sharpness: 0.2, ..Thresholds::default() };
        thresholds.set_range(Quantity::Diameter, [5.0, 20.0]);
        let selection = Selection::new(candidates(&bubbles, [100, 100]), &thresholds);
        let wanted = [
            Verdict::Counted,
            Verdict::Cut,
            Verdict::Below(Quantity::Score),
            Verdict::Below(Quantity::Diameter),
            Verdict::Above(Quantity::Diameter),
            Verdict::Below(Quantity::Sharpness),
        ];
        assert_eq!(selection.verdicts(), wanted);
        assert_eq!((selection.count(), selection.cut(), selection.left_out()), (1, 1, 4));
    }
}
