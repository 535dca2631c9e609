//! All that the window knows of the open study. It is replaced whole when another opens.
//!
//! Panels get it only to read. It changes by [`SessionAction`]s, and by what its own tasks bring.

mod action;
mod camera;
mod clip_summary;
mod corrections;
mod derived;
mod overview;
mod picked;
mod playback;
mod review;
mod save_state;
mod scales;
mod tool;
mod watch;
mod workspace;

use std::collections::HashSet;
use std::sync::Arc;

use super::context::Services;
use super::notices::Notice;
use crate::model::{SampleId, counted, random_id};
use crate::report::Contrast;
use crate::store::{Abandoned, Grouping, RecipeEdit, Recovery, Study, StudyFile};
use clip_summary::ClipState;
use derived::Derived;
use playback::Playback;
use save_state::SaveState;
use tool::ToolState;
use watch::FolderWatch;

pub use action::SessionAction;
pub use camera::{CameraAction, NextRun, OpenCamera, Shown};
pub use clip_summary::{Figures, Scope};
pub use overview::Overview;
pub use picked::Picked;
pub use review::{Review, ReviewMode};
pub use scales::ScaleAction;
pub use tool::Tool;
pub use workspace::Workspace;

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct SessionId(i64);

pub struct Session {
    pub id: SessionId,
    pub workspace: Workspace,
    pub save_state: SaveState,
    pub picked: Picked,
    pub tool: ToolState,
    pub review: Review,
    pub watch: Option<FolderWatch>,
    pub camera: Option<OpenCamera>,
    pub contrast: Contrast,
    /// The samples that are selected in the list. It counts only while the current one is among them.
    selected: HashSet<SampleId>,
    /// Arrivals in a watched folder are grouped as the user last chose.
    grouping: Option<Grouping>,
    playback: Playback,
    clip: ClipState,
    overview: Derived<Overview>,
    /// The sample that was marked as reviewed, while the next in the queue is not known yet.
    reviewed: Option<SampleId>,
}

impl Session {
    pub fn new(study: Study, file: Option<StudyFile>, recovery: Recovery) -> Self {
        Self {
            id: SessionId(random_id()),
            save_state: SaveState::new(&study, file),
            workspace: Workspace::new(study, recovery),
            picked: Picked::default(),
            tool: ToolState::default(),
            review: Review::default(),
            watch: None,
            camera: None,
            contrast: Contrast::default(),
            selected: HashSet::new(),
            grouping: None,
            playback: Playback::default(),
            clip: ClipState::default(),
            overview: Derived::default(),
            reviewed: None,
        }
    }

    pub fn recovered(Abandoned { mut study, study_file, recovery }: Abandoned) -> Self {
        study.record_recovery("");
        Self { save_state: SaveState::recovered(&study, study_file), ..Self::new(study, None, recovery) }
    }

    /// Takes in what the session's tasks have done, and starts the next ones.
    pub fn update(&mut self, services: &Services, gains_results: bool) {
        // An arrival must not become a part of a change that may yet be taken back.
        if !self.workspace.document.wants_reason() {
            self.take_arrivals(services);
        }
        self.update_camera(services);
        self.workspace.receive(services);
        self.playback.play_on(&mut self.workspace, &services.egui);
        self.workspace.schedule(services);
        self.relearn_lesson(services);
        self.derive(services, gains_results);
        self.follow_review_queue(&services.actions, gains_results);

        self.follow_current();
        self.autosave(services);
    }

    /// Recomputes the outdated values that the panels have read. It does so less often while the study `gains_results`.
    pub fn derive(&mut self, services: &Services, gains_results: bool) {
        self.workspace.load_wanted_frames(services);
        self.clip.update(&self.workspace, services, gains_results || self.playback.is_playing());
        self.review.update(self.workspace.study(), services);
        let earlier = self.overview.peek().cloned();
        let recorded = self.workspace.document.recorded_study();
        self.overview.update(self.workspace.study(), services, gains_results, move |study, task| {
            Overview::new(study, &recorded, earlier.as_deref(), task)
        });
    }

    /// Returns the selected samples, or else the current one.
    pub fn chosen_samples(&self) -> HashSet<SampleId> {
        match self.workspace.current() {
            Some(current) if self.selected.contains(&current.id) => self.selected.clone(),
            current => current.iter().map(|sample| sample.id).collect(),
        }
    }

    /// Records any open change in the audit trail. Returns `false` if that must wait for its reason.
    pub fn settle_audit_trail(&mut self) -> bool {
        self.workspace.document.end_gesture();
        !self.workspace.document.wants_reason()
    }

    fn relearn_lesson(&mut self, services: &Services) {
        if let Some(rescorer) = self.review.take_relearned(self.workspace.study()) {
            let corrections = counted(rescorer.corrections, "correction");
            services
                .actions
                .send(Notice::success(format!("Relearned the lesson for this detector, from {corrections}")));
            services.actions.send(RecipeEdit::Rescorer(Some(rescorer)));
        }
    }

    /// Clears what was picked in another sample or frame.
    fn follow_current(&mut self) {
        self.picked.follow(self.workspace.current_analysis().as_deref());
        self.tool.follow(self.workspace.current().map(Arc::as_ref));
    }
}
