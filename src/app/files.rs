//! Asks for paths, and starts the job that each was asked for.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::action::{Action, ViewAction};
use super::background::Order;
use super::canvas::Picture;
use super::closing::{PendingClose, Question};
use super::context::PanelContext;
use super::dialogs::Purpose;
use super::examples::EXAMPLES;
use super::exports::save_misses;
use super::notices::Notice;
use super::preferences::{self, Preferences};
use super::release::TrendPanel;
use super::session::{CameraAction, SessionAction};
use crate::detect::DETECTOR_ID;
use crate::export::{MISSES_ENDING, read_logo};
use crate::model::{Code, Problem};
use crate::source::{self, CameraAddress, Expansion, Kind, STUDY_EXTENSION};
use crate::store::{self, Edit, InputFault, RecipeEdit, RecipeFile, Recovery, SampleEdit, StudyFile};

pub fn ask_for_path(cx: &PanelContext, purpose: Purpose) {
    let known = cx.workspace.current().map(|sample| &sample.path).or(cx.preferences.recent.first());
    let sample = known.map_or(Path::new(""), PathBuf::as_path);
    let study = cx.workspace.study();
    // A tree's study belongs beside its oils, and not into one replicate.
    let folder = study.common_folder().filter(|_| study.is_release()).or(sample.parent()).unwrap_or(sample);
    let suggestion = match purpose {
        Purpose::SaveMisses => {
            folder.join(format!("{}{MISSES_ENDING}", sample.file_stem().unwrap_or_default().display()))
        }
        Purpose::SaveStudy => {
            let named_after_folder =
                || folder.join(folder.file_name().unwrap_or("study".as_ref())).with_added_extension(STUDY_EXTENSION);
            cx.session.save_state.path().map_or_else(named_after_folder, Path::to_owned)
        }
        Purpose::SaveRecipe => folder.join("recipe.toml"),
        Purpose::Verify => cx.session.save_state.path().map_or_else(|| folder.join(""), Path::to_owned),
        _ => folder.join(""),
    };
    cx.send(ViewAction::ChoosePath(purpose, suggestion));
}

pub fn use_paths(cx: &PanelContext, purpose: Purpose, paths: Vec<PathBuf>) {
    let Some(path) = paths.first().map(|path| store::absolute(path)) else { return };
    match purpose {
        Purpose::OpenPictures | Purpose::OpenFolder => open_paths(cx, paths, Expansion::default()),
        Purpose::OpenSequence => open_paths(cx, paths, Expansion { as_sequences: true, as_tree: false }),
        Purpose::OpenTree => open_paths(cx, paths, Expansion { as_sequences: false, as_tree: true }),
        Purpose::OpenCalibration => cx.send(open_calibration(path)),
        Purpose::Target => cx.send(ViewAction::CalibrateOn(path)),
        Purpose::Logo => use_logo(cx, path),
        Purpose::Trends => cx.send(TrendPanel::read(path)),
        Purpose::Ffmpeg => use_ffmpeg_in(cx, path),
        Purpose::OpenStudy => cx.send(open_study(cx.services.data_folder.clone(), path)),
        Purpose::SaveStudy => cx.send(Action::Save(StudyFile::new(path, None))),
        Purpose::OpenRecipe | Purpose::OpenMethod => cx.send(open_recipe(cx.services.data_folder.clone(), path)),
        Purpose::SaveRecipe => save_recipe(cx, path),
        Purpose::Background => cx.edit_current(SampleEdit::Background(Some(path))),
        Purpose::RulerPhoto => cx.send(open_ruler_photo(path)),
        Purpose::FindMissing => find_missing(cx, path),
        Purpose::ExportFolder => cx.send(ViewAction::SetExportFolder(path)),
        Purpose::SaveMisses => save_misses(cx, path),
        Purpose::Watch => cx.send(SessionAction::Watch(path)),
        Purpose::Verify => cx.send(Order::Verify(path)),
        Purpose::Replay => cx.send(CameraAction::Open(CameraAddress::Replay(path))),
        Purpose::RunFolder => cx.change_preferences(|stored| stored.run_folder = Some(path)),
    }
}

pub fn look_for_earlier_work(cx: &PanelContext) {
    let folder = cx.services.data_folder.clone();
    cx.send(Action::write("Reading the preferences", move || {
        Ok(vec![Action::SetPreferences(Box::new(Preferences::read(&folder)?))])
    }));
    let folder = cx.services.data_folder.clone();
    cx.send(Action::write("Looking for unsaved work", move || {
        let abandoned = Recovery::find_abandoned(&folder, DETECTOR_ID)?;
        Ok(Vec::from_iter(abandoned.map(|abandoned| Action::Ask(Question::Recover(Box::new(abandoned))))))
    }));
}

/// Returns the job that puts the path among the recent ones.
pub fn remember(data_folder: &Path, path: PathBuf) -> Action {
    Preferences::change(data_folder, |stored| preferences::remember(&mut stored.recent, path))
}

pub fn remember_method(data_folder: &Path, path: PathBuf) -> Action {
    Preferences::change(data_folder, |stored| preferences::remember(&mut stored.methods, path))
}

/// Opens pictures, folders, a study or a recipe: whatever is dropped on the window or named at its start.
pub fn open_paths(cx: &PanelContext, paths: Vec<PathBuf>, expansion: Expansion) {
    let data_folder = cx.services.data_folder.clone();
    cx.send(Action::read("Opening files", move || Ok(sort_paths(&paths, expansion, data_folder))));
}

fn sort_paths(paths: &[PathBuf], expansion: Expansion, data_folder: PathBuf) -> Vec<Action> {
    let (mut actions, mut rest) = (Vec::new(), Vec::new());
    for path in paths.iter().map(|path| store::absolute(path)) {
        if source::kind_of(&path) == Kind::Study {
            return vec![open_study(data_folder, path)];
        } else if path.extension().is_some_and(|end| end == "toml") {
            actions.push(open_recipe(data_folder.clone(), path));
        } else {
            rest.push(path);
        }
    }
    let mut pictures = Vec::new();
    for listed in source::expand(&rest, expansion) {
        match listed {
            Ok(picture) => pictures.push(picture),
            Err(problem) => actions.push(Notice::error(&problem).into()),
        }
    }
    if let Some(folder) = rest.first().filter(|path| path.is_dir() && !pictures.is_empty()) {
        actions.push(remember(&data_folder, folder.clone()));
        if pictures.iter().all(|one| one.oil.is_empty()) && source::has_pictures_below(folder) {
            actions.push(
                Notice::hint("Its subfolders hold pictures too. File, Open oils and replicates reads them.").into(),
            );
        }
    }
    actions.push(SessionAction::AddSamples(pictures).into());
    actions
}

pub fn open_example(cx: &PanelContext, index: usize) {
    let folder = cx.services.data_folder.clone();
    cx.send(Action::write("Opening the example", move || {
        Ok(sort_paths(&[EXAMPLES[index].unpack(&folder)?], Expansion::default(), folder))
    }));
}

fn use_ffmpeg_in(cx: &PanelContext, place: PathBuf) {
    let (before, data_folder) = (cx.preferences.ffmpeg.clone(), cx.services.data_folder.clone());
    cx.send(Action::read("Looking for ffmpeg", move || {
        source::use_ffmpeg_at(Some(&place));
        let is_there = |name| {
            source::find_program(name)
                .is_some_and(|program| program.parent().is_some_and(|folder| place.starts_with(folder)))
        };
        if !is_there("ffmpeg") || !is_there("ffprobe") {
            source::use_ffmpeg_at(before.as_deref());
            let remedy = "Choose their own folder, often named bin";
            return Err(Problem::file(Code::FfmpegMissing, &place, "ffmpeg and ffprobe are not both there", remedy));
        }
        Ok(vec![
            Notice::success(format!("Using ffmpeg in {}", place.display())).into(),
            Preferences::change(&data_folder, |preferences| preferences.ffmpeg = Some(place)),
            SessionAction::RetryFailures.into(),
        ])
    }));
}

fn open_study(data_folder: PathBuf, path: PathBuf) -> Action {
    Action::read("Opening the study", move || {
        let (study, file) = StudyFile::open(path.clone())?;
        Ok(vec![remember(&data_folder, path), Action::Close(PendingClose::Open(Box::new(study), Some(file)))])
    })
}

fn open_recipe(data_folder: PathBuf, path: PathBuf) -> Action {
    Action::read("Loading the recipe", move || {
        let RecipeFile { recipe, method } = store::read_recipe_file(&path)?;
        let Some(method) = method else {
            return Ok(vec![
                RecipeEdit::Load(Box::new(recipe)).into(),
                Notice::success(format!("Loaded {}", path.display())).into(),
            ]);
        };
        let notice = Notice::success(format!("Measuring by {}", method.title()));
        Ok(vec![Edit::UseMethod(method).into(), notice.into(), remember_method(&data_folder, path)])
    })
}

fn open_calibration(path: PathBuf) -> Action {
    Action::read("Loading the calibration", move || {
        let recipe = store::read_recipe(&path)?;
        let lacks = || {
            Problem::file(
                Code::BadValue,
                &path,
                "it holds no calibration",
                "Choose another file, or calibrate on a target",
            )
        };
        Ok(vec![Edit::Calibrate(Box::new(recipe.calibration.ok_or_else(lacks)?), recipe.bias_checks, None).into()])
    })
}

fn use_logo(cx: &PanelContext, path: PathBuf) {
    let data_folder = cx.services.data_folder.clone();
    cx.send(Action::read("Reading the logo", move || {
        read_logo(&path)?;
        Ok(vec![Preferences::change(&data_folder, |stored| stored.letterhead.logo = Some(path))])
    }));
}

fn save_recipe(cx: &PanelContext, path: PathBuf) {
    let recipe = cx.workspace.study().recipe_with_scale_of(cx.workspace.current().map(Arc::as_ref));
    cx.send(Action::write("Saving the recipe", move || {
        store::save_recipe(&path, &recipe)?;
        Ok(vec![Notice::success(format!("Saved {}", path.display())).into()])
    }));
}

fn open_ruler_photo(path: PathBuf) -> Action {
    Action::read("Opening the ruler's photo", move || {
        let picture = Arc::new(Picture::new(source::FrameStream::open(&path)?.first));
        Ok(vec![SessionAction::MeasureRulerIn(path, picture).into()])
    })
}

/// Points the current sample's missing file at `chosen`, and looks for other missing files beside it.
fn find_missing(cx: &PanelContext, chosen: PathBuf) {
    let Some(sample) = cx.workspace.current() else { return };
    let wanted = match cx.workspace.fault(sample) {
        Some(InputFault::Missing(path) | InputFault::Changed(path)) => path.clone(),
        None => sample.path.clone(),
    };
    let inputs = cx.workspace.study().inputs();
    cx.send(Action::read("Finding files", move || {
        let folder = if chosen.is_dir() { &chosen } else { chosen.parent().unwrap_or(&chosen) };
        let mut moves = HashMap::new();
        for old in inputs.into_iter().filter(|path| !source::file_of(path).exists()) {
            if let Some(new) = old.file_name().map(|name| folder.join(name)).filter(|new| source::file_of(new).exists())
            {
                moves.insert(old, new);
            }
        }
        if chosen.is_file() {
            moves.insert(wanted, chosen.clone());
        }
        if moves.is_empty() {
            return Err(Problem::file(
                Code::FileNotFound,
                &chosen,
                "no missing file is there",
                "Choose the photo itself",
            ));
        }
        Ok(vec![SessionAction::FollowMoves(moves).into()])
    }));
}
