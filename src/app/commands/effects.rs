//! When each command can run, and the actions that it stands for.

use eframe::egui::Vec2;

use super::{Command, Direction};
use crate::app::action::{Action, ViewAction};
use crate::app::background::Order;
use crate::app::closing::PendingClose;
use crate::app::context::PanelContext;
use crate::app::dialogs::Purpose;
use crate::app::key_pointer::KeyPointer;
use crate::app::notices::Notice;
use crate::app::panels::{Modal, MoveDialog};
use crate::app::release::ReleaseTab;
use crate::app::results::ResultsTab;
use crate::app::session::{ReviewMode, SessionAction, Tool};
use crate::app::settings::SettingsTab;
use crate::app::{diagnostics, files};
use crate::report::unconfirmed_timing;
use crate::store::{Edit, RecipeEdit, SampleEdit};

const ZOOM_STEP: f32 = 1.5;
const PAN_STEP: f32 = 80.0;

impl PanelContext<'_> {
    pub fn can(&self, command: Command) -> bool {
        let (count, current) = (self.workspace.samples().len(), self.workspace.current_index());
        match command {
            Command::Choose(Purpose::SaveMisses) => {
                self.workspace.current_picture().is_some()
                    && self
                        .workspace
                        .current_analysis()
                        .is_some_and(|shown| self.session.review.validation(&shown).is_some())
            }
            Command::Choose(Purpose::Watch | Purpose::Verify) => true,
            Command::ToggleRelease | Command::Release(_) | Command::EditLimits => true,
            Command::Choose(Purpose::OpenTree | Purpose::OpenMethod | Purpose::OpenCalibration) => true,
            Command::Choose(Purpose::Target | Purpose::Logo | Purpose::Trends) => true,
            Command::ToggleCamera => true,
            Command::Choose(Purpose::Replay | Purpose::RunFolder) => !self.session.is_measuring(),
            Command::Fit
            | Command::ActualSize
            | Command::ZoomIn
            | Command::ZoomOut
            | Command::Pan(_)
            | Command::ToggleOutlines
            | Command::ToggleLeftOut
                if self.view.shows_camera =>
            {
                true
            }
            Command::StopWatching => self.session.watch.is_some(),
            Command::AnalyseAll => !self.background.has_orders() && self.workspace.unfinished().next().is_some(),
            Command::ForgetLesson => self.workspace.recipe().rescorer.is_some(),
            Command::Choose(Purpose::OpenPictures | Purpose::OpenFolder | Purpose::OpenSequence) => true,
            Command::Choose(Purpose::OpenStudy | Purpose::OpenRecipe | Purpose::Ffmpeg) => true,
            Command::Play | Command::GoToFrame | Command::FirstFrame | Command::LastFrame | Command::EditClip => {
                self.workspace.frame_count() > 1
            }
            Command::NextFrame => self.workspace.wanted_frame() + 1 < self.workspace.frame_count(),
            Command::PreviousFrame => self.workspace.wanted_frame() > 0,
            Command::Analyse => self
                .workspace
                .current()
                .is_some_and(|sample| sample.is_clip() && self.workspace.can_gain_frames(sample)),
            Command::CancelWork => self.background.is_busy(),
            Command::OpenExample(_) | Command::Quit => true,
            Command::UseEngine(_) => !self.background.is_exporting() && !self.session.is_measuring(),
            Command::Palette | Command::Manual | Command::Keys | Command::Licences | Command::CopyDiagnostics => true,
            Command::Undo => self.workspace.document.next_undo().is_some(),
            Command::Redo => self.workspace.document.next_redo().is_some(),
            // These work on a picture that is out of sight.
            Command::Delete | Command::Restore | Command::MarkAs(_) | Command::Tool(_) if self.view.hides_sample() => {
                false
            }
            Command::Delete if self.session.tool.active == Tool::Region => self.session.tool.picked_patch.is_some(),
            Command::Delete | Command::Restore => !self.session.picked.indices.is_empty(),
            Command::MarkAs(kind) => self
                .workspace
                .current_analysis()
                .is_some_and(|shown| self.session.picked.candidates(&shown).any(|one| one.bubble.kind != kind)),
            Command::ClearCorrections => self.workspace.current().is_some_and(|sample| !sample.corrections.is_empty()),
            Command::KeyPointer => count > 0 && self.view.canvas_area.is_positive(),
            Command::Tool(Tool::FluxLine) => self.workspace.frame_count() > 1,
            Command::NextSample => current + 1 < count,
            Command::PreviousSample => current > 0,
            Command::Save => count > 0 || self.session.has_unsaved_work(),
            _ => count > 0,
        }
    }

    pub(super) fn is_on(&self, command: Command) -> bool {
        match command {
            Command::Tool(tool) => self.session.tool.active == tool,
            Command::ToggleOutlines => self.view.shows_outlines,
            Command::ToggleLeftOut => self.view.shows_left_out,
            Command::ToggleNumbers => self.view.shows_numbers,
            Command::ToggleResults => self.view.shows_results,
            Command::EnlargeResults => self.view.enlarges_results,
            Command::ToggleSamples => self.view.shows_samples,
            Command::ToggleRelease => self.view.shows_release,
            Command::ToggleCamera => self.view.shows_camera,
            _ => false,
        }
    }

    pub fn carry_out(&self, command: Command) {
        if !self.can(command) {
            return;
        }
        let (workspace, picked) = (self.workspace, || self.session.picked.indices.iter().copied().collect());
        match command {
            Command::Choose(purpose) => files::ask_for_path(self, purpose),
            Command::OpenExample(index) => files::open_example(self, index),
            Command::NewStudy => self.send(Action::Close(PendingClose::Open(Box::default(), None))),
            Command::Save => match self.session.save_state.file() {
                Some(file) => self.send(Action::Save(file.clone())),
                None => files::ask_for_path(self, Purpose::SaveStudy),
            },
            Command::Export => self.send(ViewAction::OpenExportDialog),
            Command::AnalyseAll => {
                self.send(Order::Analyse(workspace.study().with_samples(workspace.unfinished().cloned())))
            }
            Command::StopWatching => self.send(SessionAction::StopWatching),
            Command::EditScale => {
                self.show_settings(SettingsTab::Setup, None);
                self.send(ViewAction::FocusScaleField);
            }
            Command::EditDetails => self.show_settings(SettingsTab::Details, None),
            Command::EditClip => self.show_settings(SettingsTab::Video, None),
            Command::EditLimits => self.send(ViewAction::ShowRelease(ReleaseTab::Verdicts)),
            Command::Release(tab) => self.send(ViewAction::ShowRelease(tab)),
            Command::ToggleRelease => self.send(ViewAction::ToggleRelease),
            Command::ToggleCamera => self.send(ViewAction::ShowCamera(!self.view.shows_camera)),
            Command::MoveSamples => self.send(ViewAction::OpenModal(Modal::Move(MoveDialog::new(self)))),
            Command::Learn => self.show_settings(SettingsTab::Review, Some(ReviewMode::Lesson)),
            Command::Validate => self.show_settings(SettingsTab::Review, Some(ReviewMode::Validation)),
            Command::ReviewNext => {
                self.show_settings(SettingsTab::Review, None);
                self.send(SessionAction::ReviewNext);
            }
            Command::Group(grouping) => {
                self.send(Edit::Group(grouping));
                self.send(ViewAction::ShowResults(ResultsTab::Compare));
            }
            Command::Quit => self.send(Action::Close(PendingClose::Quit)),
            Command::Undo => self.send(SessionAction::Undo),
            Command::Redo => self.send(SessionAction::Redo),
            Command::Delete => match self.session.tool.picked_patch {
                Some(patch) if self.session.tool.active == Tool::Region => {
                    self.edit_current(SampleEdit::RemovePatch(patch));
                    self.send(SessionAction::PickPatch(None));
                }
                _ => self.send(SessionAction::DeleteBubbles(picked())),
            },
            Command::Restore => self.send(SessionAction::RestoreBubbles(picked())),
            Command::MarkAs(kind) => self.send(SessionAction::Reclassify(picked(), kind)),
            Command::ClearCorrections => self.edit_current(SampleEdit::ClearCorrections),
            Command::ForgetLesson => self.send(RecipeEdit::Rescorer(None)),
            Command::MeasureAgain => self.send(SessionAction::MeasureAgain),
            Command::LearnRigAgain => self.send(SessionAction::LearnRigAgain),
            Command::TryAgain => self.send(SessionAction::RetryFailures),
            Command::Play => self.send(SessionAction::TogglePlay),
            Command::NextFrame => self.send(SessionAction::PauseAt(workspace.wanted_frame() + 1)),
            Command::PreviousFrame => self.send(SessionAction::PauseAt(workspace.wanted_frame() - 1)),
            Command::FirstFrame => self.send(SessionAction::PauseAt(0)),
            Command::LastFrame => self.send(SessionAction::PauseAt(usize::MAX)),
            Command::GoToFrame => self.send(ViewAction::FocusFrameField),
            Command::Analyse => self.analyse_current(),
            Command::CancelWork => self.send(Action::CancelWork),
            Command::RemoveSample => self.send(Edit::Remove(self.session.chosen_samples())),
            Command::Tool(tool) => {
                // A tool needs the picture.
                if self.view.enlarges_results {
                    self.send(ViewAction::EnlargeResults);
                }
                self.send(SessionAction::TakeUpTool(tool));
            }
            Command::NextSample => self.send(SessionAction::GoTo(workspace.current_index() + 1)),
            Command::PreviousSample => self.send(SessionAction::GoTo(workspace.current_index() - 1)),
            Command::Fit => self.send(ViewAction::Fit),
            Command::ActualSize => self.send(ViewAction::ZoomBy(1.0 / self.view.magnification)),
            Command::ZoomIn => self.send(ViewAction::ZoomBy(ZOOM_STEP)),
            Command::ZoomOut => self.send(ViewAction::ZoomBy(1.0 / ZOOM_STEP)),
            Command::Pan(direction) => self.send(ViewAction::PanBy(PAN_STEP * shift_of_picture(direction))),
            Command::ToggleOutlines => self.send(ViewAction::ToggleOutlines),
            Command::ToggleLeftOut => self.send(ViewAction::ToggleLeftOut),
            Command::ToggleNumbers => self.send(ViewAction::ToggleNumbers),
            Command::ToggleResults => self.send(ViewAction::ToggleResults),
            Command::EnlargeResults => self.send(ViewAction::EnlargeResults),
            Command::ToggleSamples => self.send(ViewAction::ToggleSamples),
            Command::UseEngine(engine) => self.send(Action::UseEngine(engine)),
            Command::KeyPointer => KeyPointer::start(&self.services.egui, self.view.canvas_area),
            Command::Palette => self.send(ViewAction::OpenModal(Modal::Palette(Default::default()))),
            Command::Manual => self.send(ViewAction::OpenManual),
            Command::Keys => self.send(ViewAction::OpenModal(Modal::Keys)),
            Command::Licences => self.send(ViewAction::OpenModal(Modal::Licences)),
            Command::CopyDiagnostics => diagnostics::copy(self),
        }
    }

    fn show_settings(&self, tab: SettingsTab, mode: Option<ReviewMode>) {
        self.send(ViewAction::ShowSettings(tab));
        self.send(SessionAction::SetReviewMode(mode));
    }

    fn analyse_current(&self) {
        if let Some(timing) = self.workspace.current().and_then(|sample| unconfirmed_timing(sample)) {
            self.send(Notice::hint(format!("{timing}. If that is not the camera's rate, state it under Video.")));
        }
        self.send(Order::Analyse(self.workspace.current_as_study()));
        self.send(SessionAction::ShowWholeClip);
        self.send(ViewAction::ShowResults(ResultsTab::OverTime));
    }
}

fn shift_of_picture(direction: Direction) -> Vec2 {
    match direction {
        Direction::Left => Vec2::RIGHT,
        Direction::Right => Vec2::LEFT,
        Direction::Up => Vec2::DOWN,
        Direction::Down => Vec2::UP,
    }
}
