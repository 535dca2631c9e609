//! The statistics against hand-worked values, and against seeded simulations.

use std::f64::consts::{PI, TAU};

use fastrand::Rng;

use super::intervals::{count_interval, d32_interval};
use super::*;
use crate::model::{Bubble, EdgeRule, Length, Outline, Patch, Quantity, Recipe, Shape, Thresholds, Unit};

fn bubble(x: f64, y: f64, diameter: f64, score: f32) -> Bubble {
    Bubble { outline: Outline::circle(x as f32, y as f32, diameter as f32 / 2.0), score, ..Bubble::default() }
}

fn summary(bubbles: &[Bubble], area: &Area, recipe: &Recipe) -> Summary {
    let limits = recipe.thresholds.limits(recipe.um_per_px).unwrap();
    let selection = Selection::new(candidates(bubbles, &[], area, recipe.edge_rule), limits);
    let part = Part { selection: &selection, area, um_per_px: recipe.um_per_px, progress: None };
    Summary::of(&Tally::of(part, recipe.thresholds.min_score), recipe)
}

fn lognormal(random: &mut Rng, median: f64, geometric_sd: f64) -> f64 {
    median * geometric_sd.powf((-2.0 * (1.0 - random.f64()).ln()).sqrt() * (TAU * random.f64()).cos())
}

#[track_caller]
fn assert_near(got: f64, wanted: f64, share: f64) {
    assert!((got / wanted - 1.0).abs() < share, "{got} is not {wanted}");
}

#[test]
fn the_count_interval_is_poissons() {
    assert_eq!(count_interval(100.0).map(|end| (end * 10.0).round()), [814.0, 1216.0]);
    assert_eq!(count_interval(0.0).map(|end| (end * 100.0).round()), [0.0, 369.0]);
    assert_near(count_interval(1e6)[1] - 1e6, 1960.0, 0.002);
}

#[test]
fn a_small_sample_gives_the_hand_worked_summary() {
    let sizes = [(5.0, 0.9), (10.0, 0.9), (15.0, 0.9), (20.0, 0.9), (50.0, 0.55), (30.0, 0.45)];
    let bubbles = sizes.map(|(diameter, score)| bubble(250.0, 250.0, diameter, score));
    let recipe = Recipe {
        edge_rule: EdgeRule::All,
        um_per_px: Some(2.0),
        depth: Length::new(0.5, Unit::Mm),
        size_classes: Length::parse_list("0,05 mm 20 um", Unit::Px).unwrap(),
        thresholds: Thresholds { min_score: 0.5, ..Thresholds::default() },
        ..Recipe::default()
    };
    // The test vector in µm, on one square millimetre: its squares sum to 13,000 and its cubes to 1,100,000.
    let summary = summary(&bubbles, &Area::new([500, 500], &[]), &recipe);
    assert_eq!((summary.count, summary.unit, summary.count_per_mm2), (5, Unit::Um, Some(5.0)));
    assert_near(summary.d32.unwrap(), 84.6154, 1e-6);
    assert_near(summary.covered_area.unwrap(), PI / 4.0 * 13_000.0 / 1e6, 1e-9);
    assert_near(summary.gas_fraction.unwrap(), PI / 6.0 * 1.1e6 / 5e8, 1e-9);
    assert_near(summary.interfacial_area_m2_per_m3.unwrap(), 6.0 * summary.gas_fraction.unwrap() / 84.6154e-6, 1e-6);
    assert_eq!(
        summary.size_classes.iter().map(|class| (class.from, class.count)).collect::<Vec<_>>(),
        [(0.0, 1), (20.0, 3), (50.0, 1)]
    );
    assert_eq!(
        summary.sensitivity.iter().map(|other| (other.min_score, other.count)).collect::<Vec<_>>(),
        [(0.4, 6), (0.6, 4)]
    );
    assert_near(summary.sensitivity[1].d32.unwrap(), 100_000.0 / 3000.0, 1e-9);
}

#[test]
fn each_warning_comes_with_its_cause_and_not_without() {
    let titles = |diameters: &[f64], side: usize| {
        let bubbles: Vec<_> =
            diameters.iter().map(|&diameter| bubble(side as f64 / 2.0, side as f64 / 2.0, diameter, 1.0)).collect();
        summary(&bubbles, &Area::new([side, side], &[]), &Recipe::default())
            .warnings
            .iter()
            .map(|warning| warning.title)
            .collect::<Vec<_>>()
    };
    let crowd = |least: f64| (0..400).map(|index| least * (1.0 + f64::from(index) / 800.0)).collect::<Vec<_>>();
    assert_eq!(titles(&crowd(20.0), 1000), [""; 0]);
    assert_eq!(titles(&crowd(20.0)[..29], 1000), ["Too few bubbles"]);
    assert_eq!(titles(&crowd(4.0), 1000), ["Many bubbles at the size floor"]);
    assert_eq!(titles(&crowd(20.0), 58), ["A bubble barely fits the region"]);
    assert_eq!(
        titles(&[crowd(20.0), vec![120.0]].concat(), 1000),
        ["More bubbles would help", "One bubble holds much of the volume", "Sizes spread widely"]
    );
    assert_eq!(titles(&[crowd(20.0).repeat(40), crowd(80.0).repeat(2)].concat(), 1000), ["Sizes spread widely"]);
}

#[test]
fn the_edge_correction_leaves_the_gas_volume_unbiased() {
    let patch = |shape, is_included| Patch { shape, is_included };
    let window_with_a_caption = vec![
        patch(Shape::Circle { centre: [640.0, 512.0], radius: 560.0 }, true),
        patch(Shape::Polygon(vec![[700.0, 900.0], [900.0, 750.0], [1280.0, 800.0], [1280.0, 1024.0]]), false),
    ];
    let mut random = Rng::with_seed(1);
    for region in [vec![], window_with_a_caption] {
        // The bubbles of many frames at once, strewn well beyond the frame. None is too large for the region.
        let strew = |_| {
            bubble(
                1880.0 * random.f64() - 300.0,
                1624.0 * random.f64() - 300.0,
                lognormal(&mut random, 60.0, 1.6).min(450.0),
                1.0,
            )
        };
        let bubbles: Vec<_> = (0..1_200_000).map(strew).collect();
        let area = Area::new([1280, 1024], &region);
        let volume = |bubble: &Bubble| f64::from(bubble.outline.diameter()).powi(3);
        let truth = bubbles.iter().map(volume).sum::<f64>() * area.square_pixels() / (1880.0 * 1624.0);
        let whole = candidates(&bubbles, &[], &area, EdgeRule::Whole);
        assert_near(whole.iter().map(|one| f64::from(one.weight) * volume(&one.bubble)).sum(), truth, 0.01);
        let unweighted: f64 = whole.iter().filter(|one| one.weight > 0.0).map(|one| volume(&one.bubble)).sum();
        assert!(unweighted < 0.85 * truth);
    }
}

#[test]
fn the_interval_of_d32_holds_the_truth_95_times_in_100() {
    let (mut random, trials) = (Rng::with_seed(2), 1000);
    let truth = 100.0 * (2.5 * 1.4_f64.ln().powi(2)).exp();
    for count in [500, 3000] {
        let holds = |_: &usize| {
            let sizes: Sizes = (0..count).map(|_| (lognormal(&mut random, 100.0, 1.4), 1.0)).collect();
            d32_interval(&sizes).is_some_and(|[low, high]| (low..=high).contains(&truth))
        };
        let held = (0..trials).filter(holds).count();
        assert!((920..=980).contains(&held), "{held} of {trials} at {count} bubbles");
    }
}

#[test]
fn a_clips_intervals_hold_although_each_bubble_is_in_many_frames() {
    const FRAMES: usize = 20;
    let (mut random, area, trials) = (Rng::with_seed(4), Area::new([1000, 1000], &[]), 150);
    let recipe = Recipe { edge_rule: EdgeRule::Centre, ..Recipe::default() };
    let (true_d32, true_count) = (10.0 * (2.5 * 1.3_f64.ln().powi(2)).exp(), 200.0 * FRAMES as f64);
    for [across, down] in [[0.0, 0.0], [0.0, -45.0], [30.0, 1.0]] {
        let (mut held, mut widths) = ([0; 2], Vec::new());
        for _ in 0..trials {
            let strew = |_| [3e3 * random.f64() - 1e3, 3e3 * random.f64() - 1e3, lognormal(&mut random, 10.0, 1.3)];
            let (swarm, mut tally): (Vec<_>, _) = ((0..1800).map(strew).collect(), Tally::default());
            for frame in (0..FRAMES).map(|frame| frame as f64) {
                let moved =
                    swarm.iter().map(|&[x, y, diameter]| bubble(x + across * frame, y + down * frame, diameter, 1.0));
                let near: Vec<_> =
                    moved.filter(|one| area.shares(&one.outline).iter().all(|share| share.abs() < 1.1)).collect();
                let limits = recipe.thresholds.limits(None).unwrap();
                let selection = &Selection::new(candidates(&near, &[], &area, recipe.edge_rule), limits);
                let progress = Some(frame as f32 / FRAMES as f32);
                tally.add(&Tally::of(Part { selection, area: &area, um_per_px: None, progress }, 0.5));
            }
            let summary = Summary::of(&tally, &recipe);
            for (held, ([low, high], truth)) in
                held.iter_mut().zip([(summary.d32_interval.unwrap(), true_d32), (summary.count_interval, true_count)])
            {
                *held += usize::from((low..=high).contains(&truth));
                widths.push((high - low) / truth);
            }
        }
        assert!(held.iter().all(|&held| 100 * held >= 90 * trials), "{held:?} of {trials} at {across}, {down}");
        let vague = widths.iter().filter(|&&width| width > 0.6).count();
        assert!(50 * vague < widths.len(), "{vague} are so wide that they say nothing");
    }
}

#[test]
fn a_tighter_threshold_never_adds_a_bubble() {
    let mut random = Rng::with_seed(3);
    let any = |_| Bubble {
        outline: Outline::stretched(
            200.0 * random.f32(),
            200.0 * random.f32(),
            20.0 * random.f32() + 1.0,
            [random.f32(), 0.0],
        ),
        score: random.f32(),
        sharpness: random.f32(),
        contrast: random.f32(),
        ..Bubble::default()
    };
    let candidates =
        candidates(&(0..500).map(any).collect::<Vec<_>>(), &[], &Area::new([200, 200], &[]), EdgeRule::Whole);
    for _ in 0..40 {
        let mut thresholds = Thresholds { min_score: 0.0, ..Thresholds::default() };
        let (mut diameters, mut looser) =
            ([1.0, 90.0], Selection::new(candidates.clone(), thresholds.limits(None).unwrap()));
        for _ in 0..12 {
            match thresholds.least_mut(Quantity::ALL[random.usize(..5)]) {
                Some(least) => *least += 0.2 * random.f64(),
                None => diameters = [diameters[0] + 9.0 * random.f64(), diameters[1] * (1.0 - 0.3 * random.f64())],
            }
            [thresholds.min_diameter, thresholds.max_diameter] = diameters.map(|um| Length::new(um, Unit::Um));
            let tighter = Selection::new(candidates.clone(), thresholds.limits(Some(2.0)).unwrap());
            assert!(tighter.counted().all(|(index, _)| looser.verdicts()[index] == Verdict::Counted));
            looser = tighter;
        }
        assert!(looser.count() < 300);
    }
}

#[test]
fn the_interval_of_every_limit_holds_the_truth_nine_times_in_ten() {
    const TRIALS: usize = 200;
    let (mut random, area) = (Rng::with_seed(5), Area::new([1000, 1000], &[]));
    let recipe = Recipe { edge_rule: EdgeRule::Centre, depth: Length::new(1.0, Unit::Mm), ..Recipe::default() };
    let limits: Vec<_> = "count count_per_mm2 mean_diameter d32 d43 dn10 dn50 dn90 dv10 dv50 dv90 class_count(12..)"
        .split(' ')
        .map(|key| format!("{key} <= 1"))
        .chain(
            ["covered_area", "gas_fraction", "class_number_share(12..)", "class_volume_share(..9)"]
                .map(|key| format!("{key} <= 1%")),
        )
        .map(|text| text.parse().unwrap())
        .collect();
    // A twentieth of the swarm is in sight, so that the count is Poisson's.
    let mut measure = |_| {
        let in_sight = (0..12_000).filter(|_| random.u8(..20) == 0).count();
        let swarm: Vec<_> =
            (0..in_sight).map(|_| bubble(500.0, 500.0, lognormal(&mut random, 10.0, 1.3), 1.0)).collect();
        let selection =
            &Selection::new(candidates(&swarm, &[], &area, recipe.edge_rule), recipe.thresholds.limits(None).unwrap());
        let summary = &Summary::of(
            &Tally::of(Part { selection, area: &area, um_per_px: Some(2.0), progress: None }, 0.5),
            &recipe,
        );
        Evidence { summary, um_per_px: Some(2.0), release: None }.judge(&limits)
    };
    let trials: Vec<_> = (0..TRIALS).map(&mut measure).collect();
    for (place, limit) in limits.iter().enumerate() {
        let estimates = trials.iter().map(|trial| trial[place].measured.unwrap());
        let truth = estimates.clone().map(|one| one.value).sum::<f64>() / TRIALS as f64;
        let held =
            estimates.filter(|one| one.interval.is_some_and(|[low, high]| (low..=high).contains(&truth))).count();
        assert!((180..TRIALS).contains(&held), "{held} of {TRIALS} for {}", limit.describe());
    }
}
