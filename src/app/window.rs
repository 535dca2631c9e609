//! The window's panels, and their layout.

use eframe::egui::{CentralPanel, Context, Frame, Panel, Ui};

use super::action::{Action, ViewAction};
use super::camera::{CameraParts, CameraView};
use super::canvas::Canvas;
use super::closing::show_question;
use super::commands::Command;
use super::context::{PanelContext, ViewState};
use super::controller::Controller;
use super::dialogs::{PathDialog, Step};
use super::exports::ExportDialog;
use super::layout::{self, Layout};
use super::leave_field::LeaveFieldOnPress;
use super::manual::{self, Manual};
use super::notices::{Notice, Notices};
use super::panels::{self, Modal, SampleList, TimelineStrip, Welcome};
use super::release::{ReasonDialog, ReleaseView};
use super::results::Results;
use super::settings::Settings;
use super::tools::Tools;
use super::{Launch, files, theme, widgets};
use crate::log;
use crate::model::Code;

pub struct App {
    controller: Controller,
    panels: Panels,
    has_system_dialogs: bool,
}

/// The panels' own state: their scrolling, their half-typed text and the like.
#[derive(Default)]
struct Panels {
    layout: Layout,
    canvas: Canvas,
    tools: Tools,
    settings: Settings,
    results: Results,
    release: ReleaseView,
    camera: CameraView,
    sample_list: SampleList,
    timeline: TimelineStrip,
    welcome: Welcome,
    notices: Notices,
    reason_dialog: ReasonDialog,
    modal: Option<Modal>,
    path_dialog: Option<PathDialog>,
    export_dialog: Option<ExportDialog>,
}

impl App {
    pub fn new(ctx: &Context, launch: Launch) -> Self {
        log::start();
        theme::install(ctx);
        ctx.add_plugin(LeaveFieldOnPress::default());
        let controller = Controller::new(ctx, launch.engine, launch.data_folder);
        let mut app = Self { controller, panels: Panels::default(), has_system_dialogs: launch.has_system_dialogs };
        app.show(|_, cx| {
            files::look_for_earlier_work(cx);
            files::open_paths(cx, launch.paths, Default::default());
        });
        app
    }

    fn view(&self) -> ViewState {
        let Panels { canvas, results, release, camera, modal, path_dialog, export_dialog, .. } = &self.panels;
        ViewState {
            shows_outlines: canvas.shows_outlines,
            shows_left_out: canvas.shows_left_out,
            shows_numbers: canvas.shows_numbers,
            shows_results: results.is_open(),
            enlarges_results: results.is_enlarged,
            shows_samples: self.panels.layout.shows_samples(release.is_open),
            shows_release: release.is_open,
            shows_camera: camera.is_open && !release.is_open,
            magnification: canvas.view.magnification(),
            canvas_area: canvas.view.area(),
            pointer: canvas.pointer,
            is_covered: modal.is_some()
                || path_dialog.is_some()
                || export_dialog.is_some()
                || self.controller.is_asking(),
        }
    }

    fn context(&self) -> PanelContext<'_> {
        self.controller.context(self.view())
    }

    /// Runs one panel, and carries out its actions at once, so that the panels after it show their effect.
    fn show(&mut self, panel: impl FnOnce(&mut Panels, &PanelContext)) {
        let view = self.view();
        panel(&mut self.panels, &self.controller.context(view));
        self.apply_actions();
    }

    fn apply_actions(&mut self) {
        while let Some(action) = self.controller.next_action() {
            let session = self.context().session.id;
            let for_panels = self.controller.apply(action, self.view());
            if self.context().session.id != session {
                self.panels.notices = Notices::default();
                self.panels.results.is_enlarged = false;
                self.panels.camera.is_open = false;
            }
            if let Some(action) = for_panels {
                self.change_view(action);
            }
            // Some panels were drawn before the change.
            self.context().services.egui.request_repaint();
        }
    }

    fn change_view(&mut self, action: ViewAction) {
        let cx = &self.controller.context(self.view());
        let Panels { canvas, results, release, camera, settings, .. } = &mut self.panels;
        match action {
            ViewAction::Notify(notice) => self.panels.notices.add(notice),
            ViewAction::WithdrawNotices(code) => self.panels.notices.withdraw(code),
            ViewAction::ShowSettings(tab) => {
                settings.tab = tab;
                camera.is_open = false;
                release.is_open = false;
            }
            ViewAction::ShowRelease(tab) => {
                release.tab = tab;
                release.is_open = true;
            }
            ViewAction::ShowCamera(shows) => {
                camera.is_open = shows;
                release.is_open &= !shows;
            }
            ViewAction::ShowCameras(cameras, has_searched) => camera.chooser.set(cameras, has_searched),
            ViewAction::ShowFreeSpace(folder, bytes) => camera.runs.free_space = Some((folder, bytes)),
            ViewAction::HideRelease => release.is_open = false,
            ViewAction::ToggleRelease => release.is_open ^= true,
            ViewAction::ShowTrends(trends, folder) => release.trends.set(*trends, folder),
            ViewAction::CalibrateOn(photo) => release.calibration.calibrate(cx, photo),
            ViewAction::ShowResults(tab) => results.open(tab),
            ViewAction::ToggleResults => results.toggle(),
            ViewAction::EnlargeResults => results.is_enlarged ^= true,
            ViewAction::ToggleSamples => self.panels.layout.wants_samples = Some(!cx.view.shows_samples),
            ViewAction::OpenManual => self.panels.modal = Some(Modal::Manual(Manual::at(self.panels.topic(cx)))),
            ViewAction::ToggleOutlines => canvas.shows_outlines ^= true,
            ViewAction::ToggleLeftOut => canvas.shows_left_out ^= true,
            ViewAction::ToggleNumbers => canvas.shows_numbers ^= true,
            ViewAction::Fit => canvas.view.fit(),
            ViewAction::ZoomBy(factor) => canvas.view.zoom_by(factor, None),
            ViewAction::PanBy(shift) => canvas.view.pan_by(shift),
            ViewAction::CentreOn(outline) => canvas.view.centre_on(outline.centre().into(), outline.radius()),
            ViewAction::RevealRow(index) => results.reveal_row(index),
            ViewAction::FocusScaleField => self.panels.settings.wants_focus = true,
            ViewAction::FocusFrameField => self.panels.timeline.wants_focus = true,
            ViewAction::ChoosePath(purpose, suggestion) => {
                self.panels.path_dialog =
                    Some(PathDialog::new(&cx.services.egui, purpose, suggestion, self.has_system_dialogs));
            }
            ViewAction::OpenExportDialog => self.panels.export_dialog = Some(ExportDialog::new(cx)),
            ViewAction::SetExportFolder(path) => {
                if let Some(dialog) = &mut self.panels.export_dialog {
                    dialog.folder = path.to_string_lossy().into();
                }
            }
            ViewAction::OpenModal(modal) => self.panels.modal = Some(modal),
            ViewAction::CopyText(text) => cx.services.egui.copy_text(text),
        }
    }

    fn lay_out(&mut self, ui: &mut Ui) {
        self.panels.layout.fit_to(ui);
        self.panels.results.is_window_tall = layout::is_tall(ui);
        Panel::top("menus").frame(theme::bar(ui)).show(ui, |ui| self.show(|_, cx| panels::top_bar(cx, ui)));
        Panel::bottom("status")
            .frame(theme::bar(ui))
            .show(ui, |ui| self.show(|panels, cx| panels::status_bar(cx, ui, &mut panels.notices)));
        if self.panels.notices.has_problems() {
            let frame = theme::bar(ui).fill(theme::palette(ui).raised);
            Panel::bottom("problems").frame(frame).show(ui, |ui| self.panels.notices.show_problems(ui));
        }
        let is_empty = self.context().workspace.samples().is_empty();
        if !is_empty {
            self.show_side_panels(ui);
        }

        let palette = theme::palette(ui);
        let is_panel = is_empty || self.view().hides_sample() || self.view().enlarges_results;
        let frame = Frame::NONE.fill(if is_panel { palette.panel } else { palette.canvas });
        CentralPanel::default().frame(frame).show(ui, |ui| {
            let mut area = ui.max_rect();
            self.show(|panels, cx| {
                if panels.release.is_open {
                    panels.release.show(cx, ui);
                } else if panels.camera.is_open {
                    let Panels { camera, canvas, settings, release, .. } = panels;
                    area = camera.show(cx, ui, CameraParts { canvas, settings, calibration: &mut release.calibration });
                } else if is_empty {
                    panels.welcome.show(cx, ui);
                } else if panels.results.is_enlarged {
                    theme::bar(ui).show(ui, |ui| widgets::contained(ui, |ui| panels.results.show(cx, ui)));
                } else {
                    panels::stage(cx, ui, &mut panels.canvas, &mut panels.tools);
                }
            });
            panels::drop_hint(ui, area);
        });
    }

    fn show_side_panels(&mut self, ui: &mut Ui) {
        let (view, is_narrow) = (self.view(), self.panels.layout.is_narrow);
        let shows_picture = !view.hides_sample() && !view.enlarges_results;
        if is_narrow && shows_picture {
            self.show_tool_strip(ui);
        }
        if view.shows_samples {
            layout::samples_panel(ui, view.shows_release).show(ui, |ui| {
                widgets::contained(ui, |ui| self.show(|panels, cx| panels.sample_list.show(cx, ui)));
            });
        }
        if self.view().hides_sample() {
            return;
        }
        self.show_inspector(ui);
        if !is_narrow && shows_picture {
            self.show_tool_strip(ui);
        }
        if shows_picture {
            self.show_results(ui);
        }
        if self.context().workspace.frame_count() > 1 {
            Panel::bottom("timeline")
                .frame(theme::bar(ui))
                .show(ui, |ui| self.show(|panels, cx| panels.timeline.show(cx, ui)));
        }
    }

    fn show_inspector(&mut self, ui: &mut Ui) {
        let shown = layout::inspector_panel(ui).show(ui, |ui| {
            widgets::contained(ui, |ui| {
                self.show(|_, cx| panels::headline(cx, ui));
                self.show(|panels, cx| panels.settings.show(cx, ui));
            });
        });
        if layout::is_pressed_in(ui, shown.response.rect) {
            self.panels.layout.are_results_in_use = false;
        }
    }

    fn show_results(&mut self, ui: &mut Ui) {
        let shown = if self.panels.results.is_open() {
            layout::results_panel(ui).show(ui, |ui| {
                widgets::contained(ui, |ui| self.show(|panels, cx| panels.results.show(cx, ui)));
            })
        } else {
            let panel = Panel::bottom("folded results").frame(theme::bar(ui));
            panel.show(ui, |ui| self.show(|panels, cx| panels.results.show(cx, ui)))
        };
        if layout::is_pressed_in(ui, shown.response.rect) {
            self.panels.layout.are_results_in_use = true;
        }
    }

    fn show_tool_strip(&mut self, ui: &mut Ui) {
        Panel::top("tool")
            .frame(theme::bar(ui))
            .show(ui, |ui| self.show(|panels, cx| panels::tool_strip(cx, ui, &mut panels.tools)));
    }
}

impl Panels {
    /// Returns the manual's section on the panel in use.
    fn topic(&self, cx: &PanelContext) -> &'static str {
        if cx.view.shows_release {
            manual::release_topic(self.release.tab)
        } else if cx.view.shows_camera {
            manual::CAMERA
        } else if cx.workspace.samples().is_empty() {
            manual::START
        } else if self.results.is_enlarged || (self.layout.are_results_in_use && self.results.is_open()) {
            manual::results_topic(self.results.tab(cx))
        } else {
            manual::settings_topic(self.settings.tab)
        }
    }

    fn show_dialogs(&mut self, cx: &PanelContext, ctx: &Context) {
        self.modal.take_if(|modal| !modal.show(cx, ctx));
        if self.path_dialog.is_none() {
            self.export_dialog.take_if(|dialog| !dialog.show(cx, ctx));
        }
        show_question(cx, ctx);
        self.reason_dialog.show(cx, ctx);
        match self.path_dialog.as_mut().map(|dialog| dialog.show(ctx)) {
            None | Some(Step::Open) => return,
            Some(Step::Cancelled) => cx.send(Action::CancelClose),
            Some(Step::Chosen(purpose, paths)) => files::use_paths(cx, purpose, paths),
        }
        self.path_dialog = None;
    }
}

/// Takes dropped files and shortcuts. Returns a command that must wait until a text field has taken its typed value.
fn take_input(cx: &PanelContext, ctx: &Context) -> Option<Command> {
    if cx.view.is_covered {
        return None;
    }
    let dropped: Vec<_> =
        ctx.input(|input| input.raw.dropped_files.iter().map(|file| file.path().to_owned()).collect());
    if !dropped.is_empty() {
        files::open_paths(cx, dropped, Default::default());
    }
    let command = Command::take_pressed(ctx)?;
    if ctx.text_edit_focused() && !matches!(command, Command::Undo | Command::Redo) {
        ctx.memory_mut(|memory| memory.stop_text_input());
        return Some(command);
    }
    cx.send(command);
    None
}

impl eframe::App for App {
    fn logic(&mut self, _ctx: &Context, _frame: &mut eframe::Frame) {
        self.controller.poll_jobs();
        self.apply_actions();
        self.controller.update();
        self.apply_actions();
    }

    fn ui(&mut self, ui: &mut Ui, _frame: &mut eframe::Frame) {
        let mut waiting = None;
        self.show(|_, cx| waiting = take_input(cx, ui.ctx()));
        self.lay_out(ui);
        if let Some(command) = waiting {
            self.show(|_, cx| cx.send(command));
        }
        self.show(|panels, cx| panels.show_dialogs(cx, ui.ctx()));
        match widgets::take_entry(ui.ctx()) {
            Some(Ok(())) => self.panels.notices.withdraw(Code::BadValue),
            Some(Err(problem)) => self.show(|_, cx| cx.send(Notice::warning(&problem))),
            None => {}
        }
        self.controller.end_frame(ui.input(|input| input.pointer.any_down()) || ui.ctx().text_edit_focused());
    }

    fn on_exit(&mut self) {
        self.apply_actions();
        self.controller.exit();
    }
}
