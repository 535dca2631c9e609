//! The view of a camera: its live picture, the aids for setting it up, and the runs that are taken from it.

mod aids;
mod chooser;
mod goal;
mod pictures;
mod progress;
mod runs;
mod setup;

use eframe::egui::{CentralPanel, Frame, Label, Panel, Rect, RichText, ScrollArea, Ui, vec2};

use self::chooser::Chooser;
use self::runs::RunPanel;
use super::canvas::{Canvas, Scene};
use super::context::PanelContext;
use super::release::CalibrationPanel;
use super::results::{chart, plot};
use super::session::{CameraAction, OpenCamera, Picked};
use super::settings::Settings;
use super::{panels, theme, widgets};
use crate::measure::Basis;
use crate::model::DisplayUnit;
use crate::pipeline::FrameAnalysis;
use crate::report::{self, Bins, Wording};

const SIDE_WIDTH: f32 = 304.0;
const FIGURES_HEIGHT: f32 = 96.0;
/// The plots take this share of the height, within these bounds.
const PLOT_SHARE: f32 = 0.27;
const PLOT_HEIGHTS: [f32; 2] = [110.0, 240.0];
const AIDS_WIDTH: f32 = 200.0;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
enum Tab {
    #[default]
    Measure,
    Setup,
    Thresholds,
}

#[derive(Default)]
pub struct CameraView {
    pub is_open: bool,
    pub chooser: Chooser,
    pub runs: RunPanel,
    tab: Tab,
}

/// The panels that it shares with the other views.
pub struct CameraParts<'a> {
    pub canvas: &'a mut Canvas,
    pub settings: &'a mut Settings,
    pub calibration: &'a mut CalibrationPanel,
}

impl CameraView {
    /// Shows the view, and returns the area in which notices cover no control.
    pub fn show(&mut self, cx: &PanelContext, ui: &mut Ui, parts: CameraParts) -> Rect {
        let Some(camera) = &cx.session.camera else {
            Frame::NONE.inner_margin(2 * theme::PADDING).show(ui, |ui| self.chooser.show(cx, ui));
            return ui.max_rect();
        };
        let CameraParts { canvas, settings, calibration } = parts;
        let analysis = camera.analysis.as_ref().and_then(|analysis| analysis.as_deref().ok());
        Panel::right("camera").frame(theme::side_panel(ui)).resizable(false).exact_size(SIDE_WIDTH).show(ui, |ui| {
            ui.spacing_mut().item_spacing = [6.0, 4.0].into();
            self.header(cx, ui, camera, analysis);
            ScrollArea::vertical().id_salt(self.tab).auto_shrink(false).show(ui, |ui| match self.tab {
                Tab::Measure => self.runs.show(cx, ui, camera),
                Tab::Setup => setup::show(cx, ui, camera, calibration),
                Tab::Thresholds => {
                    let unit = analysis.map_or(
                        DisplayUnit::new(None, cx.workspace.recipe().display.unit),
                        FrameAnalysis::display_unit,
                    );
                    settings.threshold_settings(cx, ui, analysis, unit);
                }
            });
        });
        let height = (PLOT_SHARE * ui.available_height()).clamp(PLOT_HEIGHTS[0], PLOT_HEIGHTS[1]);
        Panel::bottom("live plots").frame(theme::bar(ui)).resizable(false).exact_size(height).show(ui, |ui| {
            Panel::right("aids")
                .frame(Frame::NONE)
                .resizable(false)
                .show_separator_line(false)
                .exact_size(AIDS_WIDTH)
                .show(ui, |ui| aids::show(cx, ui, camera));
            self.plots(cx, ui, camera, analysis);
        });
        let stage = CentralPanel::default().frame(Frame::NONE.fill(theme::palette(ui).canvas));
        stage.show(ui, |ui| picture(cx, ui, camera, canvas, analysis)).response.rect
    }

    fn header(&mut self, cx: &PanelContext, ui: &mut Ui, camera: &OpenCamera, analysis: Option<&FrameAnalysis>) {
        let name = camera.shown().map_or(camera.address.to_string(), |shown| shown.frame.camera.name.clone());
        let name = widgets::visual(&widgets::shortened(ui, &name, ui.available_width() - 90.0));
        let close = |ui: &mut Ui| {
            ui.add_enabled(camera.plan.is_none(), eframe::egui::Button::new("Disconnect").small()).clicked()
        };
        if widgets::row(ui, |ui| widgets::section_title(ui, &name), close) {
            cx.send(CameraAction::Close);
        }
        ui.scope(|ui| {
            ui.set_min_height(FIGURES_HEIGHT);
            ui.spacing_mut().item_spacing.y = 2.0;
            // Once a run is under way, its figures are the ones that the user waits for. An air release has no useful mean.
            let is_pooled = camera.plan.is_some_and(|plan| !plan.is_air_release());
            let of_run = camera.status.run.as_ref().and_then(|run| run.result.as_ref()).filter(|_| is_pooled);
            let Some(summary) = of_run.map(|result| result.best_summary()).or(analysis.map(FrameAnalysis::summary))
            else {
                return;
            };
            let wording = Wording::new(summary, cx.workspace.recipe().display.unit);
            panels::figures(ui, &wording);
            if panels::gas_fraction(ui, &wording) {
                self.tab = Tab::Setup;
            }
            let has_rig = match &camera.status.run {
                Some(run) if camera.plan.is_some() => run.has_rig,
                _ => analysis.is_some_and(|analysis| analysis.info.rig.is_learned()),
            };
            let scope = if of_run.is_some() { "The run so far" } else { "This frame" };
            let text = if has_rig {
                RichText::new(scope).weak()
            } else {
                RichText::new(format!("{scope}: provisional, until the rig is learned"))
                    .color(theme::palette(ui).warning)
            };
            ui.label(text.small());
        });
        let tabs = [(Tab::Measure, "Measure"), (Tab::Setup, "Camera setup"), (Tab::Thresholds, "Thresholds")];
        ui.horizontal(|ui| widgets::switch(ui, &mut self.tab, &tabs));
        ui.separator();
    }

    /// Draws the air-release curve, or else the distribution: the run's while one is under way.
    fn plots(&self, cx: &PanelContext, ui: &mut Ui, camera: &OpenCamera, analysis: Option<&FrameAnalysis>) {
        let of_run = camera.status.run.as_ref().and_then(|run| run.result.as_ref());
        let is_air_release = self.runs.is_air_release() && camera.last_plan.is_air_release();
        if let Some(result) = of_run.filter(|result| is_air_release && result.first_frame.info.is_clip()) {
            let [_, _, gas] = report::over_time(result);
            chart::show(ui, &gas, ui.available_size() - vec2(8.0, 0.0));
        } else if let Some(summary) = of_run
            .filter(|_| camera.plan.is_some())
            .map(|result| result.best_summary())
            .or(analysis.map(FrameAnalysis::summary))
        {
            let bins = Bins::new(summary, cx.workspace.recipe().display.unit, Basis::Number, false);
            if bins.bins.is_empty() {
                ui.centered_and_justified(|ui| ui.weak("No bubbles are in view."));
            } else {
                plot::show(cx, ui, &bins, summary.d32, None);
            }
        }
    }
}

fn line(ui: &mut Ui, text: RichText) {
    ui.add(Label::new(text).wrap());
}

fn picture(cx: &PanelContext, ui: &mut Ui, camera: &OpenCamera, canvas: &mut Canvas, analysis: Option<&FrameAnalysis>) {
    let area = ui.max_rect();
    match camera.shown() {
        Some(shown) => {
            let scene = Scene {
                picture: &shown.picture,
                analysis,
                groups: None,
                trails: None,
                picked: &Picked::default(),
                stretch: cx.workspace.recipe().display.stretch,
                display_unit: analysis.map(FrameAnalysis::display_unit),
            };
            canvas.show(ui, &scene, true);
            let [age_us, detection_us] =
                [shown.frame.arrived.elapsed(), shown.frame.detection_time].map(|time| time.as_micros());
            tracing::debug!(frame = shown.number, age_us, detection_us, "drawn");
        }
        None => {
            ui.centered_and_justified(|ui| ui.weak("Opening the camera…"));
        }
    }
    if let Some(text) = most_pressing(camera, analysis) {
        // It lies over the picture, so that nothing moves when it comes and goes.
        let mut banner = ui.new_child(eframe::egui::UiBuilder::new().max_rect(area.shrink(10.0)));
        theme::card(ui).show(&mut banner, |ui| {
            ui.add(Label::new(RichText::new(widgets::visual(&text)).color(theme::palette(ui).warning)).wrap());
        });
    }
}

/// Returns what the user should mend first.
fn most_pressing(camera: &OpenCamera, analysis: Option<&FrameAnalysis>) -> Option<String> {
    if let Some(trouble) = &camera.status.trouble {
        let outlook =
            if camera.plan.is_some() { " The run keeps its frames, and goes on when the camera is back." } else { "" };
        return Some(format!("{trouble}{outlook}"));
    }
    let frame = &camera.status.shown.as_ref()?.frame;
    let of_settings = camera.analysis.clone().and_then(Result::err);
    let of_picture = || analysis?.warnings().into_iter().next();
    let problem = frame.refusal.clone().or(of_settings).or_else(of_picture).or_else(|| frame.motion_warning())?;
    let mut cause = problem.cause;
    if let Some(initial) = cause.get_mut(..1) {
        initial.make_ascii_uppercase();
    }
    Some(format!("{cause}. {}.", problem.remedy))
}
