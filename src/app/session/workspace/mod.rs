//! The open document, the sample and frame on show, and what the window knows of each sample.

mod analyses;
mod results;
mod schedule;
mod viewer;

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use eframe::egui::TextureHandle;

use crate::app::canvas::Picture;
use crate::model::{DisplayUnit, Problem, Recipe, SampleId};
use crate::pipeline::Task;
use crate::source::Listed;
use crate::store::{Document, InputFault, Preprocessing, Recovery, Sample, SourceInfo, Study};
use analyses::Analyses;
use viewer::{Checked, Preview, Request, Viewed, Viewer};

/// What is known of a sample beyond what the study stores.
#[derive(Default)]
pub struct Status {
    pub time: Option<Duration>,
    pub thumbnail: Option<TextureHandle>,
    /// The frame that is shown and measured lags behind the wanted one while that is read.
    pub frame: usize,
    pub wanted_frame: usize,
    /// The status holds only while the sample has this path.
    path: PathBuf,
    failure: Option<(Preprocessing, Problem)>,
    /// The result that the files were last checked against, and any fault that was found.
    checked: Option<(Arc<SourceInfo>, Option<InputFault>)>,
    wants_detection: bool,
}

struct Shown {
    sample: SampleId,
    path: PathBuf,
    preprocessing: Preprocessing,
    frame: usize,
    picture: Arc<Picture>,
}

pub struct Workspace {
    pub document: Document,
    /// The working store, which holds the results that are not saved, and the autosave.
    pub recovery: Arc<Recovery>,
    statuses: HashMap<SampleId, Status>,
    no_status: Status,
    analyses: Analyses,
    current: usize,
    /// The picture on the canvas lags behind `current` while the next is read.
    shown: Option<Shown>,
    viewer: Arc<Mutex<Viewer>>,
    viewing: Option<(Request, Task<Viewed, Preview>)>,
    checking: Option<(Arc<Sample>, Task<Checked>)>,
}

impl Workspace {
    pub fn new(study: Study, recovery: Recovery) -> Self {
        Self {
            document: Document::new(study),
            recovery: Arc::new(recovery),
            statuses: HashMap::new(),
            no_status: Status::default(),
            analyses: Analyses::default(),
            current: 0,
            shown: None,
            viewer: Arc::default(),
            viewing: None,
            checking: None,
        }
    }

    pub fn study(&self) -> &Study {
        self.document.study()
    }

    pub fn recipe(&self) -> &Recipe {
        &self.study().recipe
    }

    pub fn samples(&self) -> &[Arc<Sample>] {
        &self.study().samples
    }

    pub fn current_index(&self) -> usize {
        self.current.min(self.samples().len().saturating_sub(1))
    }

    pub fn current(&self) -> Option<&Arc<Sample>> {
        self.samples().get(self.current_index())
    }

    pub fn go_to(&mut self, index: usize) {
        self.current = index;
    }

    /// Returns the current sample's frame that is on show.
    pub fn frame(&self) -> usize {
        self.current().map_or(0, |sample| self.status(sample).frame)
    }

    pub fn wanted_frame(&self) -> usize {
        self.current().map_or(0, |sample| self.status(sample).wanted_frame)
    }

    pub fn frame_count(&self) -> usize {
        self.current().and_then(|sample| sample.info.as_ref()).map_or(1, |info| info.timeline.frames)
    }

    pub fn seek(&mut self, frame: usize) {
        if let Some(sample) = self.current().cloned() {
            self.status_mut(&sample).wanted_frame = frame.min(self.frame_count() - 1);
        }
    }

    pub fn current_as_study(&self) -> Study {
        self.study().with_samples(self.current().cloned())
    }

    /// Returns the current sample's unit of length.
    pub fn display_unit(&self) -> DisplayUnit {
        let scale = self.current().and_then(|sample| sample.scale(self.recipe()));
        DisplayUnit::new(scale.map(|scale| scale.um_per_px), self.recipe().display.unit)
    }

    pub(super) fn edit_current(&mut self, name: &'static str, change: impl FnOnce(&mut Sample)) {
        let index = self.current_index();
        self.document.edit(name, |study| {
            if let Some(sample) = study.samples.get_mut(index) {
                change(Arc::make_mut(sample));
            }
        });
    }

    /// Undoes or redoes, and goes to the sample and the frame that this changed, so that the user sees it happen.
    pub fn travel(&mut self, step: fn(&mut Document)) {
        let before = self.samples().to_vec();
        step(&mut self.document);
        let has_changed = |index: &usize| before.get(*index) != self.samples().get(*index);
        let first = [self.current_index()].into_iter().chain(0..self.samples().len()).find(has_changed);
        self.current = first.unwrap_or(self.current);
        let changed_frame = self.current().zip(before.get(self.current_index())).and_then(|(new, old)| {
            let mut frames = [self.frame()].into_iter().chain(new.corrections.frames()).chain(old.corrections.frames());
            frames.find(|&frame| new.id == old.id && new.corrections.in_frame(frame) != old.corrections.in_frame(frame))
        });
        if let Some(frame) = changed_frame {
            self.seek(frame);
        }
    }

    /// Adds the files as samples, and goes to the first. One that is a sample already is read again.
    pub(super) fn add_samples(&mut self, listed: &[Listed]) {
        self.document.edit("opening pictures", |study| study.add_samples(listed));
        let paths: HashSet<_> = listed.iter().map(|one| &one.path).collect();
        self.statuses.retain(|_, status| !paths.contains(&status.path));
        self.shown.take_if(|shown| paths.contains(&shown.path));
        self.viewing.take_if(|(request, _)| paths.contains(&request.path));
        self.checking.take_if(|(sample, _)| paths.contains(&sample.path));
        if let Some(first) = listed.first()
            && let Some(index) = self.samples().iter().position(|sample| sample.path == first.path)
        {
            self.current = index;
        }
    }

    pub fn status(&self, sample: &Sample) -> &Status {
        self.statuses
            .get(&sample.id)
            .filter(|status| status.path.as_os_str() == sample.path.as_os_str())
            .unwrap_or(&self.no_status)
    }

    fn status_mut(&mut self, sample: &Sample) -> &mut Status {
        let status = self.statuses.entry(sample.id).or_default();
        if status.path != sample.path {
            *status = Status { path: sample.path.clone(), ..Status::default() };
        }
        status
    }

    /// Returns why the sample could not be read or detected with today's settings.
    pub fn failure(&self, sample: &Sample) -> Option<&Problem> {
        let (preprocessing, problem) = self.status(sample).failure.as_ref()?;
        (*preprocessing == sample.preprocessing(self.recipe())).then_some(problem)
    }

    pub fn fault(&self, sample: &Sample) -> Option<&InputFault> {
        let (info, fault) = self.status(sample).checked.as_ref()?;
        fault.as_ref().filter(|_| sample.current_result(self.recipe()) == Some(info))
    }

    pub fn current_picture(&self) -> Option<&Arc<Picture>> {
        let (shown, sample) = self.shown.as_ref().zip(self.current())?;
        let is_of_it = shown.sample == sample.id && shown.path == sample.path && shown.frame == self.frame();
        (is_of_it && shown.preprocessing == sample.preprocessing(self.recipe()) && self.fault(sample).is_none())
            .then_some(&shown.picture)
    }
}
