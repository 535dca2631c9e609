//! What each command does, when it may, and the buttons that offer it.

use std::path::{Path, PathBuf};

use eframe::egui::{Button, Context, Response, Ui, ViewportCommand};

use super::commands::Command;
use super::dialogs::{PathDialog, Purpose};
use super::errands::Outcome;
use super::examples::EXAMPLES;
use super::theme;
use super::window::App;
use crate::source;

const ZOOM_STEP: f32 = 1.5;

impl App {
    pub(super) fn can(&mut self, command: Command) -> bool {
        let (count, current) = (self.workspace.samples().len(), self.workspace.current_index());
        match command {
            Command::Export(export) => export.is_ready(&mut self.workspace),
            Command::ReadAgain | Command::CloseSample | Command::ToggleOutlines | Command::ToggleLeftOut => count > 0,
            Command::NextSample => current + 1 < count,
            Command::PreviousSample => current > 0,
            Command::Fit | Command::ActualSize | Command::ZoomIn | Command::ZoomOut => {
                self.workspace.current_picture().is_some()
            }
            _ => true,
        }
    }

    fn is_on(&self, command: Command) -> bool {
        match command {
            Command::ToggleOutlines => self.canvas.shows_outlines,
            Command::ToggleLeftOut => self.canvas.shows_left_out,
            _ => false,
        }
    }

    pub(super) fn run(&mut self, command: Command, ctx: &Context) {
        if !self.can(command) {
            return;
        }
        let current = self.workspace.current_index();
        match command {
            Command::OpenPictures => self.ask_for_path(Purpose::OpenPictures, ctx),
            Command::OpenFolder => self.ask_for_path(Purpose::OpenFolder, ctx),
            Command::Export(export) => self.ask_for_path(Purpose::Export(export), ctx),
            Command::OpenExample(index) => {
                let folder = self.data_folder.clone();
                self.errands.write(move || Outcome::Listed(vec![EXAMPLES[index].unpack(&folder)]));
            }
            Command::ReadAgain => self.workspace.read_again(current),
            Command::CloseSample => self.workspace.close_current(),
            Command::Quit => ctx.send_viewport_cmd(ViewportCommand::Close),
            Command::NextSample => self.workspace.go_to(current + 1),
            Command::PreviousSample => self.workspace.go_to(current - 1),
            Command::Fit => self.canvas.view.fit(),
            Command::ActualSize => self.canvas.view.zoom_by(1.0 / self.canvas.view.magnification(), None),
            Command::ZoomIn => self.canvas.view.zoom_by(ZOOM_STEP, None),
            Command::ZoomOut => self.canvas.view.zoom_by(1.0 / ZOOM_STEP, None),
            Command::ToggleOutlines => self.canvas.shows_outlines ^= true,
            Command::ToggleLeftOut => self.canvas.shows_left_out ^= true,
            Command::UseEngine(engine) => self.workspace.set_engine(engine),
            Command::Help => self.shows_help = true,
        }
        ctx.request_repaint();
    }

    fn ask_for_path(&mut self, purpose: Purpose, ctx: &Context) {
        let sample = self.workspace.current().map_or(Path::new(""), |sample| &sample.path);
        let suggestion = match purpose {
            Purpose::Export(export) => export.suggested_path(sample),
            _ => std::path::absolute(sample).map(|path| path.with_file_name("")).unwrap_or_default(),
        };
        self.dialog = Some(PathDialog::new(ctx, purpose, suggestion, self.has_system_dialogs));
    }

    pub(super) fn use_paths(&mut self, purpose: Purpose, paths: Vec<PathBuf>) {
        match purpose {
            Purpose::OpenPictures | Purpose::OpenFolder if paths.is_empty() => {}
            Purpose::OpenPictures | Purpose::OpenFolder => {
                drop(self.errands.run(move || Outcome::Listed(source::expand(&paths))))
            }
            Purpose::Export(export) => {
                if let Some((write, path)) = export.writer(&mut self.workspace).zip(paths.into_iter().next()) {
                    self.errands.write(move || Outcome::Exported(write(&path)));
                }
            }
        }
    }

    /// Adds any button as the way to a command.
    pub(super) fn offer(&mut self, ui: &mut Ui, command: Command, button: Button) -> Response {
        let response = ui.add_enabled(self.can(command), button).accessible_name(command.spec().name);
        if response.clicked() {
            self.run(command, ui.ctx());
        }
        response
    }

    pub(super) fn menu_item(&mut self, ui: &mut Ui, command: Command) {
        let spec = command.spec();
        let icon = if self.is_on(command) { lucide_icons::Icon::Check } else { spec.icon };
        let keys = spec.shortcut.map(|shortcut| ui.ctx().format_shortcut(&shortcut)).unwrap_or_default();
        self.offer(ui, command, Button::new((theme::icon(icon), spec.name)).shortcut_text(keys).gap(8.0));
    }

    /// Shows its icon, then `text` if there is any.
    pub(super) fn tool_button(&mut self, ui: &mut Ui, command: Command, text: Option<&str>) {
        let spec = command.spec();
        let icon = theme::icon(spec.icon);
        let button = text.map_or_else(|| Button::new(icon.clone()), |text| Button::new((icon.clone(), text)));
        let is_on = self.is_on(command);
        let keys =
            spec.shortcut.map(|shortcut| format!(" ({})", ui.ctx().format_shortcut(&shortcut))).unwrap_or_default();
        self.offer(ui, command, button.selected(is_on).frame_when_inactive(is_on))
            .on_hover_text(format!("{}{keys}", spec.name));
    }
}
