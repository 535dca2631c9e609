//! All that a panel or a finished job can ask for. Nothing in the window changes in any other way.

use std::path::PathBuf;
use std::sync::mpsc::Sender;

use eframe::egui::Vec2;

use super::background::Order;
use super::closing::{PendingClose, Question, Reply};
use super::commands::Command;
use super::context::Devices;
use super::dialogs::Purpose;
use super::notices::Notice;
use super::panels::Modal;
use super::preferences::Preferences;
use super::release::ReleaseTab;
use super::results::ResultsTab;
use super::session::{CameraAction, SessionAction, SessionId};
use super::settings::SettingsTab;
use crate::detect::EngineChoice;
use crate::model::{Code, Problem, Shape};
use crate::report::Trends;
use crate::source::CameraEntry;
use crate::store::{Edit, RecipeEdit, Study, StudyFile};

/// Work on files, for another thread. Its actions are carried out when it is done, and its problem is shown.
pub type FileJob = Box<dyn FnOnce() -> Result<Vec<Action>, Problem> + Send>;

pub enum Action {
    Command(Command),
    Session(SessionAction),
    View(ViewAction),
    /// Runs a job that reads. The text is the job's name, for a message.
    Read(&'static str, FileJob),
    /// Runs a job that writes. Writes run in order, so an older save never lands on a newer one.
    Write(&'static str, FileJob),
    Start(Box<Order>),
    CancelWork,
    UseEngine(EngineChoice),
    SetDevices(Devices),
    SetPreferences(Box<Preferences>),
    SetUser(String),
    Save(StudyFile),
    Saved(SessionId, StudyFile, Box<Study>),
    /// Closes the study or the window, but asks first if that would lose work.
    Close(PendingClose),
    /// Goes on with the close for which the user chose to save.
    CloseAfterSave(PendingClose),

    CancelClose,
    Ask(Question),
    Answer(Reply),
}

/// A change to what the panels show, and to no study.
pub enum ViewAction {
    Notify(Notice),
    /// Removes the notices with this code, once the user has acted on what they said.
    WithdrawNotices(Code),
    ShowSettings(SettingsTab),
    ShowResults(ResultsTab),
    ShowRelease(ReleaseTab),
    ToggleRelease,
    HideRelease,
    ShowCamera(bool),
    /// Lists the cameras that were found. The flag says whether the network was searched.
    ShowCameras(Vec<CameraEntry>, bool),
    /// Shows the bytes that are free in this folder.
    ShowFreeSpace(PathBuf, Option<u64>),
    ShowTrends(Box<Trends>, PathBuf),
    /// Calibrates on this photo, with what was typed of its target.
    CalibrateOn(PathBuf),
    ToggleResults,
    EnlargeResults,
    ToggleSamples,
    OpenManual,
    ToggleOutlines,
    ToggleLeftOut,
    ToggleNumbers,
    Fit,
    ZoomBy(f32),
    PanBy(Vec2),
    CentreOn(Shape),
    /// Scrolls the table to this candidate.
    RevealRow(usize),
    FocusFrameField,
    /// Puts the caret in the first of the pixel size and the depth that is missing.
    FocusScaleField,
    /// Opens a path dialog. The path is the file to write, or the folder to start in.
    ChoosePath(Purpose, PathBuf),
    OpenExportDialog,
    SetExportFolder(PathBuf),
    OpenModal(Modal),
    CopyText(String),
}

impl From<Command> for Action {
    fn from(command: Command) -> Self {
        Self::Command(command)
    }
}

impl From<SessionAction> for Action {
    fn from(action: SessionAction) -> Self {
        Self::Session(action)
    }
}

impl From<CameraAction> for Action {
    fn from(action: CameraAction) -> Self {
        SessionAction::Camera(action).into()
    }
}

impl From<ViewAction> for Action {
    fn from(action: ViewAction) -> Self {
        Self::View(action)
    }
}

impl From<Notice> for Action {
    fn from(notice: Notice) -> Self {
        ViewAction::Notify(notice).into()
    }
}

impl From<Edit> for Action {
    fn from(edit: Edit) -> Self {
        SessionAction::Edit(Box::new(edit)).into()
    }
}

impl From<RecipeEdit> for Action {
    fn from(edit: RecipeEdit) -> Self {
        Edit::Recipe(edit).into()
    }
}

impl From<Order> for Action {
    fn from(order: Order) -> Self {
        Self::Start(Box::new(order))
    }
}

impl Action {
    pub fn read(name: &'static str, job: impl FnOnce() -> Result<Vec<Self>, Problem> + Send + 'static) -> Self {
        Self::Read(name, Box::new(job))
    }

    pub fn write(name: &'static str, job: impl FnOnce() -> Result<Vec<Self>, Problem> + Send + 'static) -> Self {
        Self::Write(name, Box::new(job))
    }
}

#[derive(Clone)]
pub struct ActionSender(pub Sender<Action>);

impl ActionSender {
    pub fn send(&self, action: impl Into<Action>) {
        self.0.send(action.into()).ok();
    }
}
