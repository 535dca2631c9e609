//! Seeded runs of random edits, and the files that studies and recipes are kept in.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use fastrand::Rng;

use super::{ClipFollower, FrameAnalysis, SampleResult, Stop};
use crate::measure::Verdict;
use crate::model::{
    Boundary, Bubble, Clock, EdgeRule, Ellipse, Length, Level, Patch, Quantity, Scale, Shape, Sizing, Stretch,
    Timeline, Unit,
};
use crate::store::{
    Document, FrameDetections, Frames, Recovery, Sample, SourceInfo, Study, StudyFile, absolute, open_study,
    read_recipe, save_recipe,
};

const TEXTS: [&str; 5] = ["", "زيت هيدروليكي", "液压油 46", "=1+1", "two\n\"lines\"\\"];

fn bubble(random: &mut Rng) -> Bubble {
    let outline = Ellipse::stretched(
        300.0 * random.f32(),
        200.0 * random.f32(),
        2.0 + 15.0 * random.f32(),
        [0.3 * random.f32(), 0.1],
    );
    Bubble {
        outline: outline.into(),
        score: random.f32(),
        blur: 3.0 * random.f32(),
        contrast: random.f32(),
        support: 1.0,
        profile: [random.f32(); _],
        sizing: if random.bool() { Sizing::Rim } else { Sizing::Shadow },
        ..Bubble::default()
    }
}

fn sample(path: PathBuf, random: &mut Rng) -> Arc<Sample> {
    let info = SourceInfo {
        frame_size: [300, 200],
        timeline: Timeline::at_rate(random.usize(1..4), 30.0, "its rate"),
        ..SourceInfo::default()
    };
    let mut frames = Frames::new();
    frames.insert(
        0,
        Ok(Arc::new(FrameDetections {
            bubbles: (0..30).map(|_| bubble(random)).collect(),
            ..FrameDetections::default()
        })),
    );
    Arc::new(Sample { info: Some(Arc::new(info)), frames: Arc::new(frames), ..Sample::new(path) })
}

fn study(folder: &Path, random: &mut Rng) -> Study {
    Study {
        samples: ["a.png", "day 2/气泡.png", "../b.png"]
            .map(|name| sample(absolute(&folder.join(name)), random))
            .into(),
        ..Study::default()
    }
}

fn edit_at_random(study: &mut Study, folder: &Path, random: &mut Rng) {
    let index = random.usize(..study.samples.len());
    let analysis = FrameAnalysis::new(&study.samples[index], &study.recipe, 0, None).ok();
    let some: Vec<_> = analysis
        .iter()
        .flat_map(|analysis| analysis.selection.candidates().iter().cloned())
        .filter(|_| random.u8(..5) == 0)
        .collect();
    let (recipe, sample) = (&mut study.recipe, Arc::make_mut(&mut study.samples[index]));
    let text = TEXTS[random.usize(..TEXTS.len())];
    let point = |random: &mut Rng| [300.0 * random.f32(), 200.0 * random.f32()];
    match random.u8(..17) {
        0 => sample.add_bubble(0, bubble(random)),
        1 => sample.delete_bubbles(0, &some),
        2 => {
            if let Some(analysis) = &analysis {
                sample.restore_bubbles(analysis, &some);
            }
        }
        3 => {
            if let Some(one) = some.first() {
                sample.reshape_bubble(0, one, bubble(random).outline);
            }
        }
        4 => sample.scale = Scale::new(10.0 * random.f64(), crate::model::Origin::File { format: text.to_string() }),
        5 => sample.region.push(Patch {
            shape: Boundary::Polygon((0..5).map(|_| point(random)).collect()),
            is_included: random.bool(),
        }),
        6 => sample.region.push(Patch {
            shape: Boundary::Circle { centre: point(random), radius: 90.0 * random.f32() },
            is_included: true,
        }),
        7 => sample.details.set(["Name", "Notes", "oil_grade", "Batch"][random.usize(..4)], text),
        8 => sample.background = Some(folder.join("blank.png")),
        9 => recipe.thresholds.min_score = random.f64(),
        10 => {
            recipe.thresholds.max_diameter =
                Length::new(50.0 * random.f64(), [Unit::Px, Unit::Um, Unit::Mm][random.usize(..3)])
        }
        11 => {
            recipe.edge_rule = EdgeRule::ALL[random.usize(..3)];
            recipe.depth = Length::new(random.f64(), Unit::Mm);
        }
        12 => {
            recipe.display.stretch = Stretch::Levels([random.f64() / 2.0, 0.9]);
            recipe.display.colour_by = Some(Quantity::Score);
        }
        14 => {
            sample.clip.clock = Clock::Interval(0.1 + random.f64());
            sample.clip.is_tracked = true;
        }
        15 => recipe.release_level = Some(Level::PercentOfStart(1.0 + random.f64())),
        13 if study.samples.len() > 1 => {
            study.samples.remove(index);
        }
        _ => study.samples.push(self::sample(folder.join(format!("{}.png", random.u64(..))), random)),
    }
}

#[test]
fn any_run_of_edits_undone_gives_the_start_and_redone_gives_the_end() {
    for seed in 0..40 {
        let (mut random, folder) = (Rng::with_seed(seed), Path::new("/lab"));
        let start = study(folder, &mut random);
        let mut document = Document::new(start.clone());
        for _ in 0..40 {
            match random.u8(..10) {
                0 => document.undo(),
                1 => document.redo(),
                2..6 => document.end_gesture(),
                _ => document
                    .edit(["this", "that"][random.usize(..2)], |study| edit_at_random(study, folder, &mut random)),
            }
        }
        document.edit("last", |study| study.recipe.size_classes.extend(Length::new(1.0, Unit::Px)));
        let end = document.study().clone();
        for _ in 0..41 {
            document.undo();
        }
        // The audit trail alone is never undone.
        let is_at = |document: &Document, state: &Study| {
            Study { audit: state.audit.clone(), ..document.study().clone() } == *state
        };
        assert!(is_at(&document, &start) && !is_at(&document, &end), "seed {seed}");
        for _ in 0..41 {
            document.redo();
        }
        assert!(is_at(&document, &end), "seed {seed}");
        assert!(
            document.study().audit.entries().starts_with(end.audit.entries()) && document.study().audit != end.audit
        );
        assert_eq!(document.study().audit_fault(), None, "seed {seed}");
    }
}

#[test]
fn a_result_that_arrives_is_no_step_and_outlives_undo() {
    let sample = Arc::new(Sample::new("a.png".into()));
    let mut document = Document::new(Study::default().with_samples([sample.clone()]));
    document.edit("the threshold", |study| study.recipe.thresholds.min_score = 0.9);
    document.add_result(sample.id, |sample| sample.start_afresh(Some(Arc::default())));
    document.undo();
    assert!(document.next_undo().is_none() && document.study().samples[0].info.is_some());
}

#[track_caller]
fn assert_same(opened: &Study, wanted: &Study) {
    assert!(opened == wanted);
    for (opened, wanted) in opened.samples.iter().zip(&wanted.samples) {
        assert!(wanted.frames.numbers().all(|frame| opened.frames.get(frame) == wanted.frames.get(frame)));
    }
}

#[test]
fn a_result_outlives_its_sample_until_the_file_is_opened_anew() {
    let folder = tempfile::tempdir().unwrap();
    let (path, whole) = (folder.path().join("day.bubblestudy"), study(folder.path(), &mut Rng::with_seed(2)));
    let results = || {
        rusqlite::Connection::open(&path)
            .unwrap()
            .query_row("SELECT count(DISTINCT result) FROM frames", [], |row| row.get::<_, u32>(0))
            .unwrap()
    };
    StudyFile::new(path.clone(), None).save(&whole, None).unwrap();
    let (opened, study_file) = StudyFile::open(path.clone()).unwrap();
    let fewer = Study { samples: opened.samples[..1].into(), ..Study::default() };
    for study in [&fewer, &opened, &fewer] {
        study_file.save(study, None).unwrap();
    }
    assert_same(&opened, &whole);
    assert_eq!(results(), 3);
    let (reopened, study_file) = StudyFile::open(path.clone()).unwrap();
    study_file.save(&reopened, None).unwrap();
    let bytes = fs::read(&path).unwrap();
    let holds = |text: &str| bytes.windows(text.len()).any(|window| window == text.as_bytes());
    assert!(results() == 1 && holds("a.png") && !holds("b.png") && !holds(folder.path().to_str().unwrap()));
}

#[test]
fn save_then_open_gives_the_same_study_and_recipe() {
    let folder = tempfile::tempdir().unwrap();
    let [study_path, recipe_path] = ["day.bubblestudy", "day.toml"].map(|name| folder.path().join(name));
    for seed in 0..40 {
        let mut random = Rng::with_seed(seed);
        let mut study = study(folder.path(), &mut random);
        for _ in 0..seed {
            edit_at_random(&mut study, folder.path(), &mut random);
        }
        let study_file = StudyFile::new(study_path.clone(), None);
        // The first save writes the file whole, and the others change it.
        for _ in 0..3 {
            study_file.save(&study, None).unwrap();
            assert_same(&open_study(&study_path).unwrap(), &study);
            for _ in 0..4 {
                edit_at_random(&mut study, folder.path(), &mut random);
            }
        }
        save_recipe(&recipe_path, &study.recipe).unwrap();
        assert_eq!(read_recipe(&recipe_path).unwrap(), study.recipe);
    }
}

#[test]
fn corrections_hold_under_any_thresholds() {
    let mut random = Rng::with_seed(5);
    let mut sample = sample("a.png".into(), &mut random);
    let mut recipe = crate::model::Recipe { edge_rule: EdgeRule::All, ..Default::default() };
    let before = FrameAnalysis::new(&sample, &recipe, 0, None).unwrap();
    let [counted, left_out] = [true, false]
        .map(|has_row| before.selection.verdicts().iter().position(|one| one.has_row() == has_row).unwrap());
    let (candidates, edited) = (before.selection.candidates(), Arc::make_mut(&mut sample));
    edited.delete_bubbles(0, &[candidates[counted].clone()]);
    edited.restore_bubbles(&before, &[candidates[left_out].clone()]);
    edited.add_bubble(0, Bubble { outline: Shape::circle(150.0, 100.0, 40.0), ..Bubble::default() });
    for min_score in [0.0, 0.5, 1.0] {
        recipe.thresholds.min_score = min_score;
        let after = FrameAnalysis::new(&sample, &recipe, 0, Some(&before)).unwrap();
        assert_eq!(
            [counted, left_out, 30].map(|index| after.selection.verdicts()[index]),
            [Verdict::Deleted, Verdict::Counted, Verdict::Counted]
        );
    }

    let now = FrameAnalysis::new(&sample, &recipe, 0, None).unwrap();
    let edited = Arc::make_mut(&mut sample);
    edited.delete_bubbles(0, &now.selection.candidates()[30..=30]);
    edited.restore_bubbles(&before, &now.selection.candidates()[counted..=counted]);
    assert_eq!(edited.corrections.count(), 1, "taking a correction back leaves none");
}

#[test]
fn no_damage_to_a_study_makes_opening_or_measuring_panic() {
    let (folder, mut random) = (tempfile::tempdir().unwrap(), Rng::with_seed(6));
    let (path, mut study) = (folder.path().join("day.bubblestudy"), study(folder.path(), &mut random));
    for _ in 0..30 {
        edit_at_random(&mut study, folder.path(), &mut random);
    }
    StudyFile::new(path.clone(), None).save(&study, None).unwrap();
    let (whole, mut opened) = (fs::read(&path).unwrap(), 0);
    let used: Vec<_> = (0..whole.len()).filter(|&place| whole[place] != 0).collect();
    for _ in 0..300 {
        let mut bytes = whole.clone();
        bytes[used[random.usize(..used.len())]] = random.choice([b'9', b'e', b'-', 0x7f, 0xff, 0]).unwrap();
        fs::write(&path, bytes).unwrap();
        for study in open_study(&path).iter() {
            let results = study.samples.iter().filter_map(|sample| {
                SampleResult::follow(sample, &study.recipe, |_| Ok::<_, crate::model::Problem>(())).ok()
            });
            opened += usize::from(results.map(|result| result.sums().count).sum::<usize>() > 0);
        }
    }
    assert!((30..290).contains(&opened), "{opened}");
}

#[test]
fn following_a_clip_frame_by_frame_gives_what_all_frames_at_once_give() {
    let (mut random, recipe) = (Rng::with_seed(3), crate::model::Recipe::default());
    let swarm: Vec<_> = (0..20).map(|_| bubble(&mut random)).collect();
    let frame = |number: usize| {
        let moved = swarm.iter().map(|one| Bubble { outline: one.outline.moved([0.0, -(number as f32)]), ..*one });
        Ok(Arc::new(FrameDetections { bubbles: moved.collect(), ..FrameDetections::default() }))
    };
    let mut clip = Sample::new("a.mkv".into());
    clip.clip.is_tracked = true;
    clip.start_afresh(Some(Arc::new(SourceInfo {
        frame_size: [300, 200],
        timeline: Timeline::at_rate(150, 30.0, "its rate"),
        ..SourceInfo::default()
    })));
    let mut follower = ClipFollower::new(&Arc::new(clip.clone()), &recipe, &std::env::temp_dir());
    for number in (0..150).filter(|&number| number != 140) {
        clip.add_frame(None, true, number, &frame(number));
        if random.u8(..10) > 0 {
            continue;
        }
        let so_far = Arc::new(clip.clone());
        follower.add(&so_far, || Ok(())).unwrap();
        assert!(follower.can_continue(&so_far, &recipe));
        let ((followed, links), mut wanted) = (follower.clone().finish().unwrap(), Vec::new());
        let whole = SampleResult::follow(&so_far, &recipe, |frame| {
            wanted.push((frame.frame, frame.links));
            Ok::<_, Stop>(())
        })
        .unwrap();
        assert!(
            followed.summary == whole.summary && followed.tracking.unwrap().tracks == whole.tracking.unwrap().tracks
        );
        assert!(links.page(number, 20).unwrap().frames == wanted);
    }
    follower.add(&Arc::new(clip.clone()), || Ok(())).unwrap();
    assert!(!follower.can_continue(&clip, &crate::model::Recipe { keep_stuck: true, ..recipe.clone() }));
    clip.add_frame(None, true, 140, &frame(140));
    assert!(!follower.can_continue(&clip, &recipe), "a frame has come out of order");
}

#[test]
fn an_autosave_is_offered_only_once_its_window_has_gone() {
    let folder = tempfile::tempdir().unwrap();
    let study = study(folder.path(), &mut Rng::with_seed(7));
    let window = Recovery::new(folder.path());
    window.autosave(&study, Some(&StudyFile::new("/lab/day.bubblestudy".into(), Some("0a".into())))).unwrap();
    assert!(Recovery::find_abandoned(folder.path(), "").unwrap().is_none());
    drop(window);
    let abandoned = Recovery::find_abandoned(folder.path(), "").unwrap().unwrap();
    assert_same(&abandoned.study, &study);
    let study_file = abandoned.study_file.unwrap();
    assert!(study_file.path.as_os_str() == "/lab/day.bubblestudy" && study_file.revision().unwrap() == "0a");
    abandoned.recovery.discard();
    assert_eq!(fs::read_dir(folder.path().join("recovery")).unwrap().count(), 0);
}
