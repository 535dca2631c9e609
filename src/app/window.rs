//! The app's state, and the layout of its panels.

use std::path::PathBuf;

use eframe::egui::{CentralPanel, Context, Frame, Panel, Ui};

use super::canvas::Canvas;
use super::commands::Command;
use super::dialogs::{PathDialog, Purpose, Step};
use super::errands::{Errands, Outcome};
use super::notices::Notices;
use super::panels::{self, Histograms, SampleList, Welcome};
use super::workspace::Workspace;
use super::{Launch, theme};
use crate::detect::DeviceInfo;

pub struct App {
    pub(super) workspace: Workspace,
    pub(super) canvas: Canvas,
    pub(super) errands: Errands,
    pub(super) notices: Notices,
    pub(super) dialog: Option<PathDialog>,
    pub(super) shows_help: bool,
    /// Listed when the engine menu is first opened.
    pub(super) devices: Devices,
    pub(super) has_system_dialogs: bool,
    pub(super) data_folder: PathBuf,
    pub(super) histograms: Histograms,
    pub(super) sample_list: SampleList,
    pub(super) welcome: Welcome,
}

pub(super) enum Devices {
    NotAsked,
    Asked,
    Known(Result<Vec<DeviceInfo>, String>),
}

impl App {
    pub fn new(ctx: &Context, launch: Launch) -> Self {
        theme::install(ctx);
        let mut app = Self {
            workspace: Workspace::new(ctx, launch.engine),
            canvas: Canvas::default(),
            errands: Errands::new(ctx),
            notices: Notices::default(),
            dialog: None,
            shows_help: false,
            devices: Devices::NotAsked,
            has_system_dialogs: launch.has_system_dialogs,
            data_folder: launch.data_folder,
            histograms: Histograms::default(),
            sample_list: SampleList::default(),
            welcome: Welcome::default(),
        };
        app.use_paths(Purpose::OpenPictures, launch.paths);
        app
    }

    fn receive(&mut self, outcome: Outcome) {
        match outcome {
            Outcome::Listed(listed) => {
                let paths =
                    listed.into_iter().filter_map(|path| path.map_err(|problem| self.notices.error(&problem)).ok());
                self.workspace.open(paths.collect());
            }
            Outcome::Devices(devices) => self.devices = Devices::Known(devices),
            Outcome::Exported(Ok(news)) => self.notices.success(news),
            Outcome::Exported(Err(problem)) => self.notices.error(&problem),
        }
    }

    fn take_input(&mut self, ctx: &Context) {
        if self.dialog.is_some() || self.shows_help {
            return;
        }
        let dropped = ctx.input(|input| input.raw.dropped_files.iter().map(|file| file.path().to_owned()).collect());
        self.use_paths(Purpose::OpenPictures, dropped);
        while let Some(command) = Command::take_pressed(ctx) {
            self.run(command, ctx);
        }
    }

    fn show_dialogs(&mut self, ctx: &Context) {
        if self.shows_help {
            self.shows_help = panels::help(ctx);
        }
        let Some(mut dialog) = self.dialog.take() else { return };
        match dialog.show(ctx) {
            Step::Open => self.dialog = Some(dialog),
            Step::Cancelled => ctx.request_repaint(),
            Step::Chosen(purpose, paths) => self.use_paths(purpose, paths),
        }
    }
}

impl eframe::App for App {
    fn logic(&mut self, _ctx: &Context, _frame: &mut eframe::Frame) {
        while let Some(outcome) = self.errands.take_outcome() {
            self.receive(outcome);
        }
        self.workspace.update(&mut self.notices);
    }

    fn ui(&mut self, ui: &mut Ui, _frame: &mut eframe::Frame) {
        self.take_input(ui.ctx());
        Panel::top("menus").frame(theme::bar(ui)).show(ui, |ui| self.top_bar(ui));
        let is_empty = self.workspace.samples().is_empty();
        if !is_empty {
            Panel::bottom("status").frame(theme::bar(ui)).show(ui, |ui| self.status_bar(ui));
            let samples =
                Panel::left("samples").frame(theme::side_panel(ui)).default_size(220.0).size_range(160.0..=420.0);
            samples.show(ui, |ui| self.sample_panel(ui));
            let inspector = Panel::right("inspector").frame(theme::side_panel(ui)).resizable(false).exact_size(300.0);
            inspector.show(ui, |ui| self.inspector(ui));
        }
        let palette = theme::palette(ui);
        CentralPanel::default().frame(Frame::NONE.fill(if is_empty { palette.panel } else { palette.canvas })).show(
            ui,
            |ui| {
                let area = ui.max_rect();
                if is_empty {
                    self.welcome_screen(ui)
                } else {
                    self.stage(ui)
                }
                panels::drop_hint(ui, area);
                self.notices.show(ui, area);
            },
        );
        self.show_dialogs(ui.ctx());
    }
}
