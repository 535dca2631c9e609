//! Gives each candidate its verdict: counted, or left out and why.

use super::digest::{Digest, Entry};
use std::sync::Arc;

use super::{Candidate, DepthCheck, DepthOfField, Exclusion, Particle};
use crate::model::{Artefact, CorrectionKind, Kind, Limits, Quantity};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    Counted,
    /// The candidate passes the thresholds and keeps its row, but the edge rule gives it no weight.
    Cut,
    /// The candidate is a solid or a fibre, which is counted separately.
    Contaminant(Kind),
    Below(Quantity),
    Above(Quantity),
    Outside,
    Excluded(Exclusion),
    Deleted,
}

impl Verdict {
    /// Decides a candidate's verdict. A correction overrules the thresholds, but not the region or the edge rule.
    pub fn new(candidate: &Candidate, limits: &Limits) -> Self {
        Facts::of(candidate).verdict(limits)
    }

    /// Whether the candidate is left out, and the user can make it count. One outside the region never does.
    pub fn can_be_restored(self) -> bool {
        matches!(self, Self::Below(_) | Self::Above(_) | Self::Excluded(_) | Self::Deleted)
    }

    pub fn has_row(self) -> bool {
        matches!(self, Self::Counted | Self::Cut)
    }

    pub fn describe(self) -> String {
        match self {
            Self::Counted => "Counted".into(),
            Self::Cut => "Not counted: cut by the edge".into(),
            Self::Contaminant(kind) => format!("A {}: counted separately, and not included in the gas", kind.name()),
            Self::Below(quantity) => format!("Left out: {} below the limit", quantity.name().to_lowercase()),
            Self::Above(quantity) => format!("Left out: {} above the limit", quantity.name().to_lowercase()),
            Self::Outside => "Left out: outside the region".into(),
            Self::Excluded(Exclusion::Stuck) => "Left out: stuck to the window".into(),
            Self::Excluded(Exclusion::InBlank) => "Left out: the blank photo shows it".into(),
            Self::Excluded(Exclusion::TooBlurred) => "Left out: too blurred to size".into(),
            Self::Excluded(Exclusion::Artefact(Artefact::LensImage)) => {
                "Left out: an image inside a larger bubble".into()
            }
            Self::Excluded(Exclusion::Artefact(Artefact::Shading)) => "Left out: uneven light".into(),
            Self::Excluded(Exclusion::Artefact(Artefact::Rimless)) => "Left out: no edge was found along it".into(),
            Self::Deleted => "Deleted by hand".into(),
        }
    }
}

/// All that decides a candidate's verdict.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Facts {
    values: [f32; Quantity::ALL.len()],
    pub correction: Option<CorrectionKind>,
    exclusion: Option<Exclusion>,
    kind: Kind,
    is_outside: bool,
    has_weight: bool,
}

impl Facts {
    pub fn of(candidate: &Candidate) -> Self {
        let Candidate { values, exclusion, is_outside, .. } = *candidate;
        let (correction, kind) = (candidate.correction_kind(), candidate.bubble.kind);
        Self { values, correction, exclusion, kind, is_outside, has_weight: candidate.edge_weight > 0.0 }
    }

    pub fn value(&self, quantity: Quantity) -> f32 {
        self.values[quantity as usize]
    }

    #[inline]
    pub fn verdict(&self, limits: &Limits) -> Verdict {
        match self.correction {
            _ if self.is_outside => return Verdict::Outside,
            Some(CorrectionKind::Deleted) => return Verdict::Deleted,
            Some(_) if self.kind != Kind::Bubble => return Verdict::Contaminant(self.kind),
            Some(_) => {}
            None => {
                // What the detector itself doubts is not called dirt or a blurred bubble.
                let is_sure = self.value(Quantity::Score) >= limits[Quantity::Score as usize][0];
                if let Some(exclusion) = self.exclusion.filter(|_| is_sure) {
                    return Verdict::Excluded(exclusion);
                } else if is_sure && self.kind != Kind::Bubble {
                    // The other thresholds describe bubbles.
                    return Verdict::Contaminant(self.kind);
                }
                for (quantity, &[lowest, highest]) in Quantity::ALL.into_iter().zip(limits) {
                    if self.value(quantity) < lowest {
                        return Verdict::Below(quantity);
                    } else if self.value(quantity) > highest {
                        return Verdict::Above(quantity);
                    }
                }
            }
        }
        if self.has_weight { Verdict::Counted } else { Verdict::Cut }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Selection {
    candidates: Arc<[Candidate]>,
    limits: Limits,
    depth_of_field: DepthOfField,
    digest: Arc<Digest>,
    verdicts: Vec<Verdict>,
    count: usize,
    cut: usize,
    contaminants: usize,
    stuck: usize,
}

impl Selection {
    pub fn new(candidates: Arc<[Candidate]>, limits: Limits, depth_of_field: DepthOfField) -> Self {
        let digest = Arc::new(Digest::new(&candidates, &limits, &depth_of_field));
        Self::with_digest(candidates, limits, depth_of_field, digest)
    }

    /// Selects among the same candidates by other limits.
    pub fn under(&self, limits: Limits) -> Self {
        if self.digest.holds_for(&limits, &self.depth_of_field) {
            Self::with_digest(self.candidates.clone(), limits, self.depth_of_field, self.digest.clone())
        } else {
            Self::new(self.candidates.clone(), limits, self.depth_of_field)
        }
    }

    fn with_digest(
        candidates: Arc<[Candidate]>,
        limits: Limits,
        depth_of_field: DepthOfField,
        digest: Arc<Digest>,
    ) -> Self {
        let mut verdicts = vec![Verdict::Outside; candidates.len()];
        let [mut count, mut cut, mut contaminants, mut stuck] = [0; 4];
        for entry in &digest.entries {
            let verdict = entry.facts.verdict(&limits);
            verdicts[entry.index as usize] = verdict;
            match verdict {
                Verdict::Counted => count += 1,
                Verdict::Cut => cut += 1,
                Verdict::Contaminant(_) => contaminants += 1,
                Verdict::Excluded(Exclusion::Stuck | Exclusion::InBlank) => stuck += 1,
                _ => {}
            }
        }
        Self { candidates, limits, depth_of_field, digest, verdicts, count, cut, contaminants, stuck }
    }

    /// Returns each candidate's entry and verdict, smallest first.
    pub(super) fn by_size(&self) -> impl Iterator<Item = (&Entry, Verdict)> {
        self.digest.entries.iter().map(|entry| (entry, self.verdicts[entry.index as usize]))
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

    /// Returns the candidates that pass the thresholds, with their indices. An index does not change with the thresholds.
    pub fn rows(&self) -> impl Iterator<Item = (usize, &Candidate)> {
        self.candidates.iter().enumerate().filter(|&(index, _)| self.verdicts[index].has_row())
    }

    pub fn counted(&self) -> impl Iterator<Item = (usize, &Candidate)> {
        self.candidates.iter().enumerate().filter(|&(index, _)| self.verdicts[index] == Verdict::Counted)
    }

    /// Returns the solids and the fibres, with their indices.
    pub fn contaminants(&self) -> impl Iterator<Item = (usize, &Candidate)> {
        self.candidates
            .iter()
            .enumerate()
            .filter(|&(index, _)| matches!(self.verdicts[index], Verdict::Contaminant(_)))
            .take(self.contaminants)
    }

    /// Returns what one of its candidates adds to the statistics, if it passes the thresholds.
    pub fn particle(&self, candidate: &Candidate) -> Particle {
        candidate.particle(&self.limits, &self.depth_of_field)
    }

    pub fn depth_check(&self) -> DepthCheck {
        let mut check = DepthCheck::default();
        for (entry, verdict) in self.by_size() {
            let is_blurred = match verdict {
                // A result from before rigs were learned counts them.
                Verdict::Counted => entry.facts.correction.is_none() && entry.is_too_blurred,
                Verdict::Excluded(Exclusion::TooBlurred) => self.has_wanted_size(&entry.facts),
                _ => continue,
            };
            let particle = entry.particle();
            if is_blurred {
                check.too_blurred += 1;
                check.too_blurred_volume += particle.edge_weight * particle.volume();
            } else if verdict == Verdict::Counted {
                check.counted += 1;
                check.counted_volume += particle.edge_weight * particle.volume();
                check.claimed_volume += (particle.weight() - particle.edge_weight) * particle.volume();
                if let Some(place) = entry.place_in_layer {
                    check.placed += 1;
                    check.places += f64::from(place);
                }
            }
        }
        if !self.depth_of_field.is_whole() {
            check.in_open_depth = check.counted + check.too_blurred;
        }
        check
    }

    fn has_wanted_size(&self, facts: &Facts) -> bool {
        let [least, most] = self.limits[Quantity::Diameter as usize];
        (least..=most).contains(&facts.value(Quantity::Diameter))
    }

    /// Returns how many candidates are left out because they are on the window, or in the blank photo.
    pub fn stuck(&self) -> usize {
        self.stuck
    }

    pub fn count(&self) -> usize {
        self.count
    }

    pub fn cut(&self) -> usize {
        self.cut
    }

    pub fn left_out(&self) -> usize {
        self.verdicts.len() - self.count - self.cut - self.contaminants
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::measure::{Area, candidates};
    use crate::model::{Bubble, Correction, EdgeRule, Length, Shape, Thresholds, Unit};
    use crate::model::{DepthSeen, Recipe, Rig, UmPerPx};

    #[test]
    fn a_dragged_threshold_gives_the_weights_of_a_fresh_selection_in_a_deep_cell() {
        let rig = Rig {
            sharp_blur: 0.8,
            depth_seen: DepthSeen::WallToWall { near: 9.0, far: 9.0, error: 0.05 },
            ..Rig::default()
        };
        let depth_of_field = DepthOfField::new(&rig, &Recipe::default(), None);
        let bubble = |step: u8| Bubble {
            outline: Shape::circle(50.0, 50.0, 20.0 - f32::from(step)),
            score: 0.9,
            blur: 1.0,
            ..Bubble::default()
        };
        let all =
            candidates(&(0..9).map(bubble).collect::<Vec<_>>(), &[], &Area::new([100, 100], &[]), EdgeRule::Whole);
        let fresh =
            |thresholds: Thresholds| Selection::new(all.clone(), thresholds.limits(None).unwrap(), depth_of_field);
        let first = fresh(Thresholds::default());
        for thresholds in [
            Thresholds { min_sharpness: 0.6, ..Thresholds::default() },
            Thresholds { min_diameter: Length::new(30.0, Unit::Px), ..Thresholds::default() },
        ] {
            let dragged = first.under(thresholds.limits(None).unwrap()).depth_check();
            assert_eq!(dragged, fresh(thresholds).depth_check());
            assert_ne!(dragged.claimed_volume, first.depth_check().claimed_volume);
        }
    }

    #[test]
    fn each_candidate_gets_the_first_reason_that_applies() {
        let bubble = |x, radius, score, sharpness| Bubble {
            outline: Shape::circle(x, 50.0, radius),
            score,
            blur: Bubble::blur_at_sharpness(&Shape::circle(x, 50.0, radius), sharpness),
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
        let restored = [Correction::new(CorrectionKind::Restored, bubbles[7].clone())];
        let candidates = candidates(&bubbles, &restored, &Area::new([100, 100], &[]), EdgeRule::Whole);
        let selection =
            Selection::new(candidates, thresholds.limits(Some(UmPerPx(2.0))).unwrap(), DepthOfField::default());
        assert_eq!(selection.verdicts(), wanted);
        assert_eq!((selection.count(), selection.cut(), selection.left_out()), (2, 1, 5));
    }
}
