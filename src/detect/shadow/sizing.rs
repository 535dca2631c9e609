//! From the network's candidates to shadows, and from fitted shadows back to candidates.

use rstar::RTree;
use rstar::primitives::{GeomWithData, Rectangle};

use super::neighbours::{Neighbours, distance};
use super::swarm::SURE_SCORE;
use super::{MAX_BLUR_PER_RADIUS, MIN_BLUR, MIN_RADIUS, Shadow, ShadowModel};
use crate::detect::nms::SCORE_FLOOR;
use crate::detect::rim::RINGS_PER_RADIUS;
use crate::model::{Bubble, Ellipse, Kind, Optics, PROFILE_LEN, Shape, Sizing};

/// With less blur, in pixels or in radii, the rim fit is the better: it assumes nothing of the bubble's inside.
const SHARP_BLUR: f32 = 1.2;
const SHARP_BLUR_PER_RADIUS: f32 = 0.08;
/// A shadow that fits this closely beats the rim fit anyway: it allows for the tone curve, which moves a rim inwards.
const CLOSE_MISFIT: f32 = 0.06;
const POOR_MISFIT: f32 = 0.15;
/// A shadow that is paler, for its blur, is not that of one of the rig's bubbles.
const MIN_OPACITY: f32 = 0.65;
/// A blurred one that is paler still is the blur disc of a far smaller bubble.
const BLUR_DISC_OPACITY: f32 = 0.35;
/// A blur disc can have a sharp edge, which is the aperture's. It must then be this pale.
const SHARP_DISC_OPACITY: f32 = 0.1;
/// With more blur, in radii, a solid shows no corners, and only a poor fit tells it from a bubble.
const MAX_SOLID_BLUR: f32 = 0.3;
/// The misfit at which the fit alone gives half its best score.
const HALF_SCORE_MISFIT: f32 = 0.16;
/// The ground is uneven by about this share of itself, which a faint shadow's misfit is forgiven.
const GROUND_ERROR: f32 = 0.012;
const BEST_SCORE: f32 = 0.95;
/// The fit alone does not vouch for a shadow that is longer or smaller: a scratch is a row of such.
const MAX_FOUND_SKEW: f32 = 0.6;
const MIN_FOUND_RADIUS: f32 = 1.8;
/// Nor does it vouch for a sharper shadow, in pixels and in radii: a wear particle's corners pass for a little blur.
const MIN_FOUND_BLUR: f32 = 2.0;
const MIN_FOUND_BLUR_PER_RADIUS: f32 = 0.3;
/// Blur hides a bubble's elongation. This is the variance of what is read of it, over that of bubbles' own.
const SKEW_NOISE: f32 = 0.06;

/// What the model leaves of an object that is unlike it lies within this many pixels of its outline, plus its blur.
const LEFTOVER_REACH: f32 = 2.0;

pub fn is_blurred(radius: f32, blur: f32) -> bool {
    blur > SHARP_BLUR.max(SHARP_BLUR_PER_RADIUS * radius)
}

/// Guesses a shadow from the light that is missing in the candidate's rings, or returns `None` if no light is missing.
pub fn first_guess(optics: &Optics, candidate: &Bubble) -> Option<Shadow> {
    let rings = candidate.profile.map(|level| level.max(0.0).powf(optics.gamma));
    let ground = rings[PROFILE_LEN - 3..].iter().copied().fold(1e-3, f32::max);
    let mut missing = 0.0;
    for (ring, light) in rings.into_iter().enumerate() {
        missing += (1.0 - light / ground) * (2 * ring + 1) as f32 / RINGS_PER_RADIUS.powi(2);
    }
    if missing < 0.01 {
        return None;
    }
    let seen = candidate.outline.ellipse();
    let (mut radius, mut blur, mut opacity) = (seen.radius(), candidate.blur, missing / optics.mean_opacity());
    if is_blurred(radius, blur) && opacity < 1.0 {
        radius *= opacity.sqrt();
        blur = blur.max(0.4 * (seen.radius().powi(2) - radius * radius).sqrt());
        opacity = 1.0;
    }
    let radius = radius.max(MIN_RADIUS);
    let stretch = seen.stretch();
    let log_aspect = stretch[0].hypot(stretch[1]).max(1e-6);
    Some(Shadow {
        x: seen.x,
        y: seen.y,
        radius,
        blur: blur.clamp(MIN_BLUR, MAX_BLUR_PER_RADIUS * radius),
        skew: stretch.map(|term| term * log_aspect.sinh() / log_aspect),
        opacity: opacity.min(1.0),
        ground,
        ..Shadow::default()
    })
}

/// Returns the score that the fit alone gives a shadow.
pub fn fit_score(shadow: &Shadow) -> f32 {
    BEST_SCORE / (1.0 + (shadow.misfit / (HALF_SCORE_MISFIT + GROUND_ERROR / shadow.depth())).powi(4))
}

/// Returns the bubble that casts a blurred shadow, with the score that the fit alone gives it.
pub fn sized(model: &ShadowModel, shadow: &Shadow) -> Option<Bubble> {
    let is_better_than_rim = is_blurred(shadow.radius, shadow.blur) || shadow.misfit < CLOSE_MISFIT;
    if !is_better_than_rim || shadow.opacity < MIN_OPACITY {
        return None;
    }
    // Variances add, so the shadow's elongation is a mean of the bubble's and the blur's.
    let own_share = 1.0 - shadow.blur_share();
    let gain = own_share * (1.0 + SKEW_NOISE) / (own_share * own_share + SKEW_NOISE);
    let skew = shadow.own_skew(&model.optics).map(|term| gain * term);
    let length = skew[0].hypot(skew[1]).max(1e-6);
    let outline =
        Ellipse::stretched(shadow.x, shadow.y, shadow.radius, skew.map(|term| term * length.asinh() / length));

    let section = model.table.section(shadow.radius, shadow.blur);
    let profile = std::array::from_fn(|ring| {
        let blocked = shadow.opacity * section.value((ring as f32 + 0.5) / RINGS_PER_RADIUS * shadow.radius);
        (shadow.ground * (1.0 - blocked)).max(0.0).powf(1.0 / model.optics.gamma)
    });
    Some(Bubble {
        outline: outline.into(),
        score: fit_score(shadow),
        blur: shadow.blur,
        contrast: model.optics.contrast(shadow.blur / shadow.radius),
        support: (1.0 - shadow.misfit).max(0.0),
        profile,
        sizing: Sizing::Shadow,
        ..Bubble::default()
    })
}

/// Whether the first shadow may be only what the model of a larger one gets wrong, such as a rim that is lit unevenly.
fn is_model_error(own: &Shadow, other: &Shadow) -> bool {
    other.radius > own.radius && other.misfit > CLOSE_MISFIT && distance(own, other) < other.radius + other.blur
}

/// Whether a shadow that the network took for a solid's is as well explained by one of the rig's bubbles.
fn is_like_bubble(shadow: &Shadow) -> bool {
    shadow.blur > MAX_SOLID_BLUR * shadow.radius && shadow.misfit < POOR_MISFIT
}

/// Replaces a pale blur disc with the small bubble that blocks as much light.
fn resized_if_blur_disc(optics: &Optics, candidate: Bubble) -> Bubble {
    let seen = candidate.outline.radius();
    let opacity = candidate.contrast / optics.contrast(candidate.blur / seen);
    let limit = if is_blurred(seen, candidate.blur) { BLUR_DISC_OPACITY } else { SHARP_DISC_OPACITY };
    if opacity >= limit || is_unlike_model(&candidate) {
        return candidate;
    }
    let radius = (seen * opacity.sqrt()).max(MIN_RADIUS);
    let outline = Shape::circle(candidate.outline.x(), candidate.outline.y(), radius);
    Bubble { outline, blur: candidate.blur.max(0.5 * seen), sizing: Sizing::Shadow, ..candidate }
}

/// Whether the candidate keeps its own outline, since the shadow model knows only round bubbles.
fn is_unlike_model(candidate: &Bubble) -> bool {
    candidate.kind != Kind::Bubble || candidate.outline.is_contour()
}

/// Returns a test of whether a new shadow is only what the model leaves of a solid, a fibre or a free contour.
fn leftover_test<'a>(candidates: &'a [Bubble]) -> impl Fn(&Shadow) -> bool {
    let reach = |one: &Bubble| LEFTOVER_REACH + one.blur;
    let entry = |one: &'a Bubble| {
        let ([least, most], reach) = (one.outline.bounds(), reach(one));
        GeomWithData::new(Rectangle::from_corners(least.map(|side| side - reach), most.map(|side| side + reach)), one)
    };
    let unlike = candidates.iter().filter(|one| one.score >= SURE_SCORE && is_unlike_model(one));
    let boxes = RTree::bulk_load(unlike.map(entry).collect());
    move |shadow| {
        let centre = [shadow.x, shadow.y];
        boxes.locate_all_at_point(centre).any(|one| one.data.outline.signed_distance(centre) < reach(one.data))
    }
}

/// Returns all candidates, sized by their shadows, best score first. `origins` has the candidate that each shadow began as.
pub fn combine(
    model: &ShadowModel,
    candidates: &[Bubble],
    shadows: &[Shadow],
    origins: &[Option<usize>],
) -> Vec<Bubble> {
    let mut bubbles = Vec::new();
    let mut has_shadow = vec![false; candidates.len()];
    let (neighbours, is_leftover) = (Neighbours::new(shadows), leftover_test(candidates));
    for (shadow, &origin) in shadows.iter().zip(origins) {
        let mut sized = sized(model, shadow);
        if let Some(sized) = &mut sized {
            let [cos, sin] = shadow.own_skew(&model.optics);
            // The network knows a sharp bubble from dirt better than the fit does.
            let is_evidence = shadow.blur > MIN_FOUND_BLUR.max(MIN_FOUND_BLUR_PER_RADIUS * shadow.radius)
                && cos.hypot(sin) < MAX_FOUND_SKEW;
            let is_model_error = |other: usize| is_model_error(shadow, &shadows[other]);
            if !is_evidence || shadow.radius < MIN_FOUND_RADIUS || neighbours.within(shadow, 0.0).any(is_model_error) {
                sized.score = 0.0;
            }
        }
        match (origin.map(|index| candidates[index].clone()), sized) {
            (Some(solid), Some(sized)) if solid.kind == Kind::Solid && is_like_bubble(shadow) => {
                bubbles.push(Bubble { score: solid.score, ..sized })
            }
            (Some(own), _) if is_unlike_model(&own) => bubbles.push(own),
            (None, _) if is_leftover(shadow) => {}
            // A shadow that fits a sharp bubble poorly passes its own error off as blur.
            (Some(sharp), _) if shadow.misfit > POOR_MISFIT && !is_blurred(sharp.outline.radius(), sharp.blur) => {
                bubbles.push(resized_if_blur_disc(&model.optics, sharp))
            }
            (Some(candidate), Some(sized)) => bubbles.push(Bubble { score: sized.score.max(candidate.score), ..sized }),
            (Some(sharp), None) if shadow.opacity >= MIN_OPACITY => bubbles.push(Bubble { blur: shadow.blur, ..sharp }),
            (Some(pale), None) => bubbles.push(resized_if_blur_disc(&model.optics, pale)),
            (None, Some(sized)) if sized.score >= SCORE_FLOOR => bubbles.push(sized),
            // What is sharp and was passed over by the network is dirt, or a part of the rig.
            (None, _) => {}
        }
        if let Some(index) = origin {
            has_shadow[index] = true;
        }
    }

    let entry = |bubble: &Bubble| GeomWithData::new(bubble.outline.centre(), bubble.blurred_radius());
    let places = RTree::bulk_load(bubbles.iter().map(entry).collect());
    for (candidate, _) in candidates.iter().zip(has_shadow).filter(|&(_, has_shadow)| !has_shadow) {
        // A blurred one whose light the others explain is one of them, seen twice.
        let radius = candidate.outline.radius();
        let mut near = places.locate_within_distance(candidate.outline.centre(), radius * radius);
        if !is_blurred(radius, candidate.blur) || !near.any(|other| (0.5..2.0).contains(&(other.data / radius))) {
            bubbles.push(resized_if_blur_disc(&model.optics, candidate.clone()));
        }
    }
    bubbles.sort_by(|a, b| b.score.total_cmp(&a.score));
    bubbles
}
