//! Gives each candidate its verdict: counted, or left out and why.

use std::sync::Arc;

use super::{Candidate, DepthCheck, DepthOfField, Exclusion, Particle};
use crate::model::{Artefact, CorrectionKind, Kind, Limits, Quantity};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    Counted,
    /// The candidate passes the thresholds and keeps its row, but the edge rule gives it no weight.
    Cut,
    /// The candidate is a solid or a fibre, which is counted apart.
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
        let kind = candidate.bubble.kind;
        match candidate.correction_kind() {
            _ if candidate.is_outside => return Self::Outside,
            Some(CorrectionKind::Deleted) => return Self::Deleted,
            Some(_) if kind != Kind::Bubble => return Self::Contaminant(kind),
            Some(_) => {}
            None => {
                // What the detector itself doubts is not called dirt or a blurred bubble.
                let is_sure = candidate.value(Quantity::Score) >= limits[Quantity::Score as usize][0];
                if let Some(exclusion) = candidate.exclusion.filter(|_| is_sure) {
                    return Self::Excluded(exclusion);
                } else if is_sure && kind != Kind::Bubble {
                    // The other thresholds describe bubbles.
                    return Self::Contaminant(kind);
                }
                for (quantity, &[lowest, highest]) in Quantity::ALL.into_iter().zip(limits) {
                    if candidate.value(quantity) < lowest {
                        return Self::Below(quantity);
                    } else if candidate.value(quantity) > highest {
                        return Self::Above(quantity);
                    }
                }
            }
        }
        if candidate.edge_weight > 0.0 { Self::Counted } else { Self::Cut }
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
            Self::Contaminant(kind) => format!("A {}: counted apart, and no part of the gas", kind.name()),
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
            Self::Excluded(Exclusion::Artefact(Artefact::Rimless)) => "Left out: no rim runs along it".into(),
            Self::Deleted => "Deleted by hand".into(),
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Selection {
    candidates: Arc<[Candidate]>,
    limits: Limits,
    depth_of_field: DepthOfField,
    verdicts: Vec<Verdict>,
    count: usize,
    cut: usize,
}

impl Selection {
    pub fn new(candidates: Arc<[Candidate]>, limits: Limits, depth_of_field: DepthOfField) -> Self {
        let verdicts: Vec<_> = candidates.iter().map(|candidate| Verdict::new(candidate, &limits)).collect();
        let tally = |wanted| verdicts.iter().filter(|&&verdict| verdict == wanted).count();
        Self { count: tally(Verdict::Counted), cut: tally(Verdict::Cut), candidates, limits, depth_of_field, verdicts }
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
        self.candidates.iter().enumerate().filter(|&(index, _)| matches!(self.verdicts[index], Verdict::Contaminant(_)))
    }

    /// Returns what one of its candidates adds to the statistics, if it passes the thresholds.
    pub fn particle(&self, candidate: &Candidate) -> Particle {
        let (depth_weight, weight_error) = self.depth_of_field.weight(&candidate.bubble, &self.limits);
        Particle {
            diameter: candidate.body.diameter.into(),
            surface: candidate.body.surface.into(),
            area: candidate.bubble.outline.area() * f64::from(1.0 + candidate.growth).powi(2),
            edge_weight: candidate.edge_weight.into(),
            depth_weight: depth_weight.into(),
            weight_error: weight_error.into(),
        }
    }

    pub fn depth_check(&self) -> DepthCheck {
        let mut check = DepthCheck::default();
        for (candidate, verdict) in self.iter() {
            let is_blurred = match verdict {
                // A result from before rigs were learned counts them.
                Verdict::Counted => {
                    candidate.correction.is_none() && self.depth_of_field.is_too_blurred(&candidate.bubble)
                }
                Verdict::Excluded(Exclusion::TooBlurred) => self.has_wanted_size(candidate),
                _ => continue,
            };
            let particle = self.particle(candidate);
            if is_blurred {
                check.too_blurred += 1;
                check.too_blurred_volume += particle.edge_weight * particle.volume();
            } else if verdict == Verdict::Counted {
                check.counted += 1;
                check.counted_volume += particle.edge_weight * particle.volume();
                check.claimed_volume += (particle.weight() - particle.edge_weight) * particle.volume();
                if let Some(place) = self.depth_of_field.place_in_layer(&candidate.bubble, &self.limits) {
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

    fn has_wanted_size(&self, candidate: &Candidate) -> bool {
        let [least, most] = self.limits[Quantity::Diameter as usize];
        (least..=most).contains(&candidate.value(Quantity::Diameter))
    }

    /// Returns how many candidates are left out because they are on the window, or in the blank photo.
    pub fn stuck(&self) -> usize {
        self.verdicts
            .iter()
            .filter(|verdict| matches!(verdict, Verdict::Excluded(Exclusion::Stuck | Exclusion::InBlank)))
            .count()
    }

    pub fn count(&self) -> usize {
        self.count
    }

    pub fn cut(&self) -> usize {
        self.cut
    }

    pub fn left_out(&self) -> usize {
        self.verdicts.len() - self.count - self.cut - self.contaminants().count()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::measure::{Area, candidates};
    use crate::model::UmPerPx;
    use crate::model::{Bubble, Correction, EdgeRule, Length, Shape, Thresholds, Unit};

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
