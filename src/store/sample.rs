//! A sample: its source, what the user has set and corrected, and where its result lies.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{FrameResult, Frames, Preprocessing, SourceInfo, WorkingStore};
use crate::model::{
    Calibration, CameraSettings, Capture, ClipSettings, Corrections, Date, Details, Origin, Patch, Recipe, SampleId,
    Scale, is_same_size,
};

#[derive(Clone, Debug, PartialEq)]
pub struct Sample {
    pub id: SampleId,
    pub path: PathBuf,
    /// A still's place in the folder that it was opened with, from 0.
    pub number: usize,
    pub details: Details,
    /// The day on which it joined the study. A calibration must hold on that day.
    pub measured_on: Option<Date>,
    pub scale: Option<Scale>,
    pub region: Vec<Patch>,
    /// A photo with no bubbles.
    pub background: Option<PathBuf>,
    pub clip: ClipSettings,
    pub corrections: Corrections,
    /// Whether a person has looked at it, so that it has left the review queue.
    pub is_reviewed: bool,
    /// Whether it shows a ruler, a target or beads, and no oil.
    pub is_ruler: bool,
    pub info: Option<Arc<SourceInfo>>,
    /// The frames' results. They belong to `info`, and go when it goes.
    pub frames: Arc<Frames>,
}

/// What a picture is that only serves the others. It is left out of all results.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Ruler,
    Blank,
}

impl Role {
    pub fn name(self) -> &'static str {
        match self {
            Self::Ruler => "ruler",
            Self::Blank => "blank",
        }
    }
}

// As for `SourceInfo`.
impl Eq for Sample {}

impl Sample {
    pub fn new(path: PathBuf) -> Self {
        Self {
            id: SampleId::random(),
            path,
            number: 0,
            details: Details::default(),
            measured_on: None,
            scale: None,
            region: Vec::new(),
            background: None,
            clip: ClipSettings::default(),
            corrections: Corrections::default(),
            is_reviewed: false,
            is_ruler: false,
            info: None,
            frames: Arc::default(),
        }
    }

    pub fn is_clip(&self) -> bool {
        self.info.as_ref().is_some_and(|info| info.is_clip())
    }

    /// Whether the sample is a replicate's or an oil's own folder, which stands for the photos that it lacks.
    pub fn is_empty_folder(&self) -> bool {
        let Details { group, replicate, .. } = &self.details;
        self.info.is_none() && [replicate, group].iter().any(|name| !name.is_empty() && self.path.ends_with(name))
    }

    /// Returns the sample with a range of this one frame.
    pub fn only_frame(&self, frame: usize) -> Self {
        Self { clip: ClipSettings { first: frame, last: Some(frame), ..ClipSettings::default() }, ..self.clone() }
    }

    pub fn start_afresh(&mut self, info: Option<Arc<SourceInfo>>) {
        self.frames = Arc::new(if info.is_some() { Frames::new() } else { Frames::default() });
        self.info = info;
    }

    /// Writes a frame's result to the store, from any thread. Returns whether it is there now, which an unreadable one never is.
    pub fn write_frame(&self, store: Option<&WorkingStore>, frame: usize, result: &FrameResult) -> bool {
        let (Some(store), Some(info), Ok(detected)) = (store, &self.info, result) else { return false };
        store.database().append(&self.path, (self.frames.id(), info), Some((frame, detected))).is_ok()
    }

    /// Writes what is known of the source to the store. If that fails, the run only cannot be resumed.
    pub fn write_info(&self, store: Option<&WorkingStore>) {
        if let (Some(store), Some(info)) = (store, &self.info) {
            store.database().append(&self.path, (self.frames.id(), info), None).ok();
        }
    }

    /// Adds a frame's result. What was written to no store stays in memory: a still's always, and a clip's if it is wanted again.
    pub fn add_frame(
        &mut self,
        written_to: Option<&WorkingStore>,
        is_wanted_again: bool,
        frame: usize,
        result: &FrameResult,
    ) {
        let Some(info) = &self.info else { return };
        let frames = Arc::make_mut(&mut self.frames);
        if let Some(store) = written_to {
            frames.add_written(store.database(), frame);
        } else if is_wanted_again || !info.is_clip() {
            frames.insert(frame, result.clone());
        }
    }

    /// Writes a frame's result to the store, and adds it.
    pub fn keep_frame(&mut self, store: Option<&WorkingStore>, frame: usize, result: &FrameResult) {
        self.add_frame(store.filter(|_| self.write_frame(store, frame, result)), true, frame, result);
    }

    /// Returns how many of the frames in the sample's range have a result, and how many there are.
    pub fn progress(&self) -> [usize; 2] {
        let Some(SourceInfo { timeline, .. }) = self.info.as_deref() else { return [0, 1] };
        let mut range = self.clip.frames(timeline);
        let all = range.len();
        let done = match (range.clone().next(), range.nth(all.saturating_sub(1))) {
            (Some(first), Some(last)) if last - first + 1 == all => self.frames.count_between(first, last),
            _ => self.frames.numbers().filter(|&frame| self.clip.place_of(timeline, frame).is_some()).count(),
        };
        [done, all]
    }

    pub fn is_complete(&self) -> bool {
        let [done, all] = self.progress();
        done == all
    }

    pub fn file_name(&self) -> String {
        self.path.file_name().unwrap_or(self.path.as_os_str()).to_string_lossy().into_owned()
    }

    pub fn name(&self) -> String {
        if self.details.name.trim().is_empty() { self.file_name() } else { self.details.name.clone() }
    }

    /// Returns the name after those of its oil and its replicate.
    pub fn full_name(&self) -> String {
        let above = [&self.details.group, &self.details.replicate]
            .into_iter()
            .map(|name| name.trim())
            .filter(|name| !name.is_empty());
        above.chain([self.name().as_str()]).collect::<Vec<_>>().join("/")
    }

    /// Returns the name for a list of all samples. In a tree, each replicate's photos have the same names.
    pub fn listed_name(&self) -> String {
        if self.details.replicate.trim().is_empty() { self.name() } else { self.full_name() }
    }

    /// Returns the sample's name, with the frame for a clip.
    pub fn name_at(&self, frame: usize) -> String {
        if self.is_clip() { format!("{}, frame {frame}", self.name()) } else { self.name() }
    }

    pub fn preprocessing(&self, recipe: &Recipe) -> Preprocessing {
        Preprocessing { channel: recipe.channel.clone(), background: self.background.clone() }
    }

    /// Returns the sample's result, unless the settings have outdated it.
    pub fn current_result(&self, recipe: &Recipe) -> Option<&Arc<SourceInfo>> {
        let fits = |made: &Preprocessing| made.channel == recipe.channel && made.background == self.background;
        self.info.as_ref().filter(|info| fits(&info.preprocessing))
    }

    /// Returns how the sample was taken, if it is a run from a camera.
    pub fn capture(&self) -> Option<&Capture> {
        self.info.as_ref()?.timeline.capture.as_ref()
    }

    /// Whether the frame's picture was kept.
    pub fn has_picture(&self, frame: usize) -> bool {
        self.info.as_ref().is_none_or(|info| info.timeline.has_picture(frame))
    }

    pub(super) fn camera_settings(&self) -> CameraSettings {
        self.capture().map(|capture| capture.settings).unwrap_or_default()
    }

    pub fn frame_size(&self) -> Option<[usize; 2]> {
        Some(self.info.as_ref()?.frame_size)
    }

    /// Returns the sample's own scale, or else the calibration's, its file's or the recipe's. One for another size does not count.
    pub fn scale(&self, recipe: &Recipe) -> Option<Scale> {
        let size = self.frame_size();
        let own = self.scale.as_ref().filter(|scale| size.is_none_or(|size| scale.holds_for(size)));
        let of_file = self
            .info
            .as_ref()
            .and_then(|info| info.scale.as_ref())
            .filter(|scale| scale.origin != Origin::ResolutionTags);
        let calibration = recipe.calibration.as_ref().filter(|one| size.is_none_or(|size| size == one.photo_size));
        if let Some(scale) = own.cloned().or(calibration.map(Calibration::scale)).or(of_file.cloned()) {
            return Some(scale);
        }
        let fits = recipe.scale_for_size.zip(size).is_none_or(|(wanted, size)| is_same_size(wanted, size));
        Scale::new(recipe.um_per_px.filter(|_| fits)?.0, Origin::Recipe)
    }

    /// Returns the calibration, if the sample's scale comes from it.
    pub fn calibration<'a>(&self, recipe: &'a Recipe) -> Option<&'a Calibration> {
        recipe
            .calibration
            .as_ref()
            .filter(|_| self.scale(recipe).is_some_and(|scale| matches!(scale.origin, Origin::Target { .. })))
    }

    /// Returns the scale in the file's bare resolution tags, which is used only on the user's word.
    pub fn offered_scale(&self) -> Option<&Scale> {
        self.info.as_ref()?.scale.as_ref().filter(|scale| scale.origin == Origin::ResolutionTags)
    }

    pub fn inputs(&self) -> impl Iterator<Item = &PathBuf> {
        [&self.path].into_iter().chain(&self.background)
    }

    pub fn with_paths(&self, map: impl Fn(&Path) -> PathBuf) -> Self {
        let mut sample =
            Self { path: map(&self.path), background: self.background.as_deref().map(&map), ..self.clone() };
        if let Some(info) = sample.info.as_mut().filter(|info| info.preprocessing.background.is_some()) {
            let preprocessing = &mut Arc::make_mut(info).preprocessing;
            preprocessing.background = preprocessing.background.as_deref().map(map);
        }
        sample
    }
}
