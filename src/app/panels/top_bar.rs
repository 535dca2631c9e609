//! The menus, the view's tools and the export button.

use eframe::egui::containers::menu::MenuButton;
use eframe::egui::{Align, Button, Layout, MenuBar, ThemePreference, Ui};
use lucide_icons::Icon;

use crate::app::commands::Command;
use crate::app::errands::Outcome;
use crate::app::examples::EXAMPLES;
use crate::app::exports::Export;
use crate::app::widgets;
use crate::app::window::{App, Devices};
use crate::detect::{self, EngineChoice};

const MENU_WIDTH: f32 = 250.0;

impl App {
    pub(in crate::app) fn top_bar(&mut self, ui: &mut Ui) {
        ui.horizontal(|ui| {
            ui.allocate_ui([208.0, ui.available_height()].into(), |ui| MenuBar::new().ui(ui, |ui| self.menus(ui)));
            if self.workspace.samples().is_empty() {
                return;
            }
            ui.spacing_mut().item_spacing.x = 4.0;
            self.view_tools(ui);
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                let button = widgets::primary_button(ui, Some(Icon::Download), "Export");
                MenuButton::from_button(button).ui(ui, |ui| self.export_menu(ui)).0.accessible_name("Export");
            });
        });
    }

    fn menus(&mut self, ui: &mut Ui) {
        ui.spacing_mut().item_spacing.x = 2.0;
        ui.spacing_mut().button_padding.x = 8.0;
        ui.menu_button("File", |ui| {
            self.items(ui, &[Command::OpenPictures, Command::OpenFolder]);
            ui.menu_button("Examples", |ui| {
                for (index, example) in EXAMPLES.iter().enumerate() {
                    self.offer(ui, Command::OpenExample(index), Button::new(example.title))
                        .accessible_name(example.title);
                }
            });
            ui.separator();
            ui.menu_button("Export", |ui| self.export_menu(ui));
            ui.separator();
            self.items(ui, &[Command::ReadAgain, Command::CloseSample, Command::Quit]);
        });
        ui.menu_button("View", |ui| {
            self.items(ui, &[Command::Fit, Command::ActualSize, Command::ZoomIn, Command::ZoomOut]);
            ui.separator();
            self.items(ui, &[Command::ToggleOutlines, Command::ToggleLeftOut]);
            ui.separator();
            self.items(ui, &[Command::PreviousSample, Command::NextSample]);
            ui.separator();
            ui.menu_button("Theme", theme_menu);
        });
        ui.menu_button("Engine", |ui| self.engine_menu(ui));
        ui.menu_button("Help", |ui| self.items(ui, &[Command::Help]));
    }

    fn items(&mut self, ui: &mut Ui, commands: &[Command]) {
        ui.set_min_width(MENU_WIDTH);
        ui.spacing_mut().item_spacing.y = 2.0;
        for &command in commands {
            self.menu_item(ui, command);
        }
    }

    fn export_menu(&mut self, ui: &mut Ui) {
        self.items(ui, &[Export::Picture, Export::Table, Export::TableOfAll].map(Command::Export));
    }

    fn engine_menu(&mut self, ui: &mut Ui) {
        ui.style_mut().wrap_mode = Some(eframe::egui::TextWrapMode::Extend);
        let mut choices = vec![
            (EngineChoice::Auto(None), "Automatic: the best GPU, else the CPU".to_owned(), None),
            (EngineChoice::Cpu, "CPU".to_owned(), None),
        ];
        let mut remark = None;
        match &self.devices {
            Devices::NotAsked => {
                self.errands.run(|| Outcome::Devices(detect::devices()));
                self.devices = Devices::Asked;
            }
            Devices::Asked => remark = Some("Looking for OpenCL devices…".to_owned()),
            Devices::Known(Err(cause)) => remark = Some(format!("No OpenCL: {cause}")),
            Devices::Known(Ok(devices)) => choices.extend(devices.iter().map(|device| {
                (EngineChoice::OpenCl(Some(device.number)), format!("OpenCL: {}", device.name), device.fault.clone())
            })),
        }
        let chosen = match (self.workspace.engine(), &self.devices) {
            (EngineChoice::OpenCl(None), Devices::Known(Ok(devices))) => {
                EngineChoice::OpenCl(detect::best_device(devices).map(|device| device.number))
            }
            (EngineChoice::Auto(_), _) => EngineChoice::Auto(None),
            (chosen, _) => chosen,
        };
        for (choice, name, fault) in choices {
            let radio = ui.add_enabled(fault.is_none(), eframe::egui::RadioButton::new(choice == chosen, name));
            if radio.on_disabled_hover_text(format!("Unusable: {}", fault.unwrap_or_default())).clicked() {
                self.run(Command::UseEngine(choice), ui.ctx());
            }
        }
        if let Some(remark) = remark {
            ui.weak(remark);
        }
    }

    fn view_tools(&mut self, ui: &mut Ui) {
        self.tool_button(ui, Command::ZoomOut, None);
        let percent = 100.0 * self.canvas.view.magnification();
        let zoom = if self.workspace.current_picture().is_some() { format!("{percent:.0}%") } else { String::new() };
        ui.add_sized([44.0, ui.available_height()], eframe::egui::Label::new(zoom));
        self.tool_button(ui, Command::ZoomIn, None);
        self.tool_button(ui, Command::Fit, Some("Fit"));
        self.tool_button(ui, Command::ActualSize, Some("1:1"));
        ui.separator();
        self.tool_button(ui, Command::ToggleOutlines, Some("Outlines"));
        self.tool_button(ui, Command::ToggleLeftOut, Some("Left out"));
    }
}

fn theme_menu(ui: &mut Ui) {
    let chosen = ui.ctx().options(|options| options.theme_preference);
    for (theme, name) in
        [(ThemePreference::System, "As the system"), (ThemePreference::Dark, "Dark"), (ThemePreference::Light, "Light")]
    {
        if ui.radio(theme == chosen, name).clicked() {
            ui.ctx().set_theme(theme);
        }
    }
}
