//! The current sample, the engine, work in the background, and a passing notice or else the pixel under the pointer.

use eframe::egui::{Button, Pos2, ProgressBar, Ui};
use lucide_icons::Icon;

use crate::app::commands::Command;
use crate::app::context::PanelContext;
use crate::app::notices::Notices;
use crate::app::{theme, widgets};
use crate::detect::Fallback;
use crate::model::{Frame, Pixels, counted};
use crate::store::Preprocessing;

const NAME_WIDTH: f32 = 130.0;
/// With less room, the engine gives way to the progress of work.
const WIDTH_FOR_ALL: f32 = 1000.0;

pub fn status_bar(cx: &PanelContext, ui: &mut Ui, notices: &mut Notices) {
    ui.spacing_mut().interact_size.y = 18.0;
    ui.spacing_mut().button_padding = [4.0, 0.0].into();
    let facts = cx
        .workspace
        .current_picture()
        .filter(|_| !cx.view.shows_camera)
        .map(|picture| describe(picture.frame(), cx.view.pointer));
    let is_as_stored = cx
        .workspace
        .current()
        .is_some_and(|sample| sample.preprocessing(cx.workspace.recipe()) == Preprocessing::default());
    let facts = facts.map(|facts| if is_as_stored { facts } else { facts + " after preprocessing" });
    let has_notice = notices.has_passing();
    let left = |ui: &mut Ui| {
        sample_switch(cx, ui);
        let is_at_work = cx.background.stage().is_some() || cx.session.watch.is_some();
        if !has_notice && (!is_at_work || ui.available_width() > WIDTH_FOR_ALL) {
            engine_status(cx, ui);
        }
        work_status(cx, ui);
    };
    widgets::row(ui, left, |ui| {
        if has_notice {
            notices.show_passing(cx, ui);
        } else {
            ui.weak(facts.unwrap_or_default());
        }
    });
}

/// Adds the button for the list of samples. While the list is hidden, this also names the sample and steps through them.
fn sample_switch(cx: &PanelContext, ui: &mut Ui) {
    let Some(sample) = cx.workspace.current() else { return };
    cx.tool_button(ui, Command::ToggleSamples, None);
    if cx.view.shows_samples || cx.view.hides_sample() {
        return;
    }
    let count = cx.workspace.samples().len();
    if count > 1 {
        cx.tool_button(ui, Command::PreviousSample, None);
        cx.tool_button(ui, Command::NextSample, None);
        ui.weak(format!("{} of {count}", cx.workspace.current_index() + 1));
    }
    ui.label(widgets::visual(&widgets::shortened(ui, &sample.name(), NAME_WIDTH)))
        .on_hover_text(widgets::visual(&sample.name()));
    ui.separator();
}

fn engine_status(cx: &PanelContext, ui: &mut Ui) {
    let (palette, engine) = (theme::palette(ui), cx.services.analyser.engine());
    let live =
        cx.session.camera.as_ref().and_then(|camera| camera.status.shown.as_ref()).filter(|_| cx.view.shows_camera);
    let used = match live {
        Some(shown) => Some((shown.frame.detected.clone(), Some(shown.frame.detection_time))),
        None => cx
            .workspace
            .current_analysis()
            .map(|shown| (shown.detected.clone(), cx.workspace.status(&shown.sample).time)),
    };
    let mut text = match used {
        Some((detected, Some(time))) => format!("{} · {:.1} ms", detected.engine, time.as_secs_f32() * 1e3),
        Some((detected, None)) => format!("Stored result, from {}", detected.engine),
        None => engine.name.unwrap_or_default(),
    };
    if cx.workspace.waiting() > 0 {
        let separator = if text.is_empty() { "" } else { " · " };
        let state = if cx.background.is_paused() { "not counted" } else { "to go" };
        text += &format!("{separator}{} {state}", counted(cx.workspace.waiting(), "sample"));
    }
    if cx.is_writing {
        text += " · Saving…";
        ui.ctx().request_repaint_after_secs(0.1);
    }
    let (icon, help) = match &engine.fallback {
        Some(Fallback::Failed(problem)) => {
            (theme::icon(Icon::TriangleAlert).color(palette.warning), problem.to_string())
        }
        Some(Fallback::NoGpu(cause)) => (theme::icon(Icon::Cpu).weak(), format!("The CPU is used, because {cause}.")),
        None => (theme::icon(Icon::Cpu).weak(), "The detection engine, and its time for this picture.".to_owned()),
    };
    (ui.label(icon) | ui.weak(text)).on_hover_text(help);
}

fn work_status(cx: &PanelContext, ui: &mut Ui) {
    if let Some(watching) = &cx.session.watch {
        ui.separator();
        let name = watching.folder.file_name().unwrap_or_default().to_string_lossy();
        ui.label(widgets::visual(&format!("Watching {}", widgets::shortened(ui, &name, NAME_WIDTH))))
            .on_hover_text(watching.folder.display().to_string());
        cx.offer(ui, Command::StopWatching, Button::new("Stop").small());
    }
    if cx.session.is_measuring() && !cx.view.shows_camera {
        ui.separator();
        ui.label("Measuring from the camera");
    }
    background_status(cx, ui);
}

fn background_status(cx: &PanelContext, ui: &mut Ui) {
    let Some(stage) = cx.background.stage() else { return };
    ui.separator();
    let bar = ProgressBar::new(stage.share).desired_width(120.0).desired_height(4.0).fill(theme::palette(ui).accent);
    ui.add(bar).accessible_name("Progress of the work");
    let left = stage.seconds_left().map(|seconds| match seconds.ceil() as u64 {
        seconds @ ..100 => format!(", {seconds} s left"),
        seconds => format!(", {} min left", seconds.div_ceil(60)),
    });
    ui.label(format!("{}: {:.0}%{}", stage.name, 100.0 * stage.share, left.unwrap_or_default()));
    cx.offer(ui, Command::CancelWork, Button::new("Cancel").small());
}

fn describe(frame: &Frame, pointer: Option<Pos2>) -> String {
    let (depth, decimals) = match frame.pixels() {
        Pixels::U8(_) => ("8-bit", 0),
        Pixels::U16(_) => ("16-bit", 0),
        Pixels::F32(_) => ("float", 3),
    };
    let under_pointer =
        pointer.map(|spot| (spot.x as usize, spot.y as usize)).map(|(x, y)| match frame.samples_at(x, y)[..] {
            [grey] => format!("x {x}  y {y} · grey {grey:.decimals$} · "),
            [red, green, blue] => {
                format!("x {x}  y {y} · RGB {red:.decimals$} {green:.decimals$} {blue:.decimals$} · ")
            }
            _ => String::new(),
        });
    format!("{}{} × {} px, {depth}", under_pointer.unwrap_or_default(), frame.width(), frame.height())
}
