//! The camera's own settings, the scale, the depth and the blank.

use eframe::egui::{Button, Label, RichText, Ui};
use lucide_icons::Icon;

use super::pictures;
use crate::app::action::ViewAction;
use crate::app::context::PanelContext;
use crate::app::notices::Notice;
use crate::app::release::CalibrationPanel;
use crate::app::session::{CameraAction, NextRun, OpenCamera};
use crate::app::settings::depth_setting;
use crate::app::widgets::{self, FIELD_WIDTH, Field, number_in, optional, plain_number, real_length};
use crate::model::{CameraSettings, Origin, POSITIVE, Scale, duration, parse_duration, parse_number};
use crate::source::{CameraState, Sizes};
use crate::store::RecipeEdit;

const SHORT_FIELD_WIDTH: f32 = 80.0;

pub(super) fn show(cx: &PanelContext, ui: &mut Ui, camera: &OpenCamera, calibration: &mut CalibrationPanel) {
    let Some(shown) = camera.shown() else { return };
    if camera.address.file().is_none() {
        ui.add_enabled_ui(camera.plan.is_none(), |ui| camera_settings(cx, ui, &shown.frame.camera));
        ui.separator();
    }
    let size = shown.frame.info.frame_size;
    widgets::section_title(ui, "Scale and depth");
    scale(cx, ui, camera, size);
    target(cx, ui, camera, calibration);
    depth_setting(cx, ui, false);
    ui.separator();
    blank(cx, ui, camera, size);
}

fn remark(ui: &mut Ui, text: &str) {
    ui.add(Label::new(RichText::new(widgets::visual(text)).small().weak()).wrap());
}

/// Adds what the camera offers. An empty box leaves the setting to the camera, and shows what that has.
fn camera_settings(cx: &PanelContext, ui: &mut Ui, CameraState { settings: actual, offer, .. }: &CameraState) {
    let mut wanted = cx.workspace.recipe().camera;
    let reset = |ui: &mut Ui| ui.add_enabled(!wanted.is_empty(), Button::new("Camera default").small()).clicked();
    if widgets::row(ui, |ui| widgets::section_title(ui, "Camera"), reset) {
        wanted = CameraSettings::default();
    }
    let plain = |value: f64| plain_number(value, 0);
    if let Some(range) = offer.exposure_us {
        let read = |text: &str| {
            let seconds = parse_number(text).map(|ms| ms / 1e3).or_else(|_| parse_duration(text))?;
            Some((1e9 * seconds).round() / 1e3)
                .filter(|us| POSITIVE.contains(us))
                .ok_or("Type a time, such as 200 µs".to_owned())
        };
        number(ui, "Exposure", (&mut wanted.exposure_us, actual.exposure_us, range), |us| duration(us / 1e6), read);
    }
    if let Some(range) = offer.gain {
        number(ui, "Gain", (&mut wanted.gain, actual.gain, range), plain, number_in(-1e6..=1e6));
    }
    if let Some(range) = offer.rate {
        number(ui, "Frames a second", (&mut wanted.rate, actual.rate, range), plain, number_in(POSITIVE));
    }
    let size_text = |[width, height]: [usize; 2]| format!("{width} × {height}");
    match &offer.sizes {
        Sizes::Fixed => {}
        Sizes::Listed(sizes) => choice(ui, "Size", (&mut wanted.size, actual.size), sizes, size_text),
        sizes @ Sizes::Cropped { .. } => {
            let help = format!("The middle of the sensor, {}.", sizes.describe().unwrap_or_default());
            let [shown, hint] = [wanted.size, actual.size].map(|size| size.map(size_text).unwrap_or_default());
            let field = Field { name: "Size of the camera's picture", shown, hint: &hint, width: FIELD_WIDTH };
            let typed = widgets::property(ui, "Size", &help, |ui| field.show(ui, optional(CameraSettings::parse_size)));
            wanted.size = typed.unwrap_or(wanted.size);
        }
    }
    if offer.bits.len() > 1 {
        choice(ui, "Bit depth", (&mut wanted.bits, actual.bits), &offer.bits, |bits| format!("{bits} bits"));
    }
    if wanted != cx.workspace.recipe().camera {
        cx.send(RecipeEdit::Camera(wanted));
    }
}

fn number(
    ui: &mut Ui,
    name: &str,
    (wanted, actual, range): (&mut Option<f64>, Option<f64>, [f64; 2]),
    text: impl Fn(f64) -> String,
    read: impl Fn(&str) -> Result<f64, String>,
) {
    let help = format!("The camera offers {} to {}.", text(range[0]), text(range[1]));
    let (shown, hint) = (wanted.map(&text).unwrap_or_default(), actual.map_or("automatic".into(), &text));
    let field = Field { name: &format!("{name} of the camera"), shown, hint: &hint, width: FIELD_WIDTH };
    if let Some(typed) = widgets::property(ui, name, &help, |ui| field.show(ui, optional(read))) {
        *wanted = typed;
    }
}

fn choice<T: Copy + PartialEq>(
    ui: &mut Ui,
    name: &str,
    (wanted, actual): (&mut Option<T>, Option<T>),
    options: &[T],
    text: impl Fn(T) -> String,
) {
    let texts: Vec<_> = options.iter().copied().map(text).collect();
    let before = options.iter().position(|&option| Some(option) == actual);
    let mut place = before;
    widgets::property(ui, name, "As the camera offers it.", |ui| {
        let text = |place: Option<usize>| place.map_or("", |place| &texts[place]);
        widgets::drop_down(
            ui,
            &format!("Choice of {}", name.to_lowercase()),
            &mut place,
            (0..options.len()).map(Some),
            text,
        );
    });
    if place != before {
        *wanted = place.map(|place| options[place]);
    }
}

fn set_next_run(camera: &OpenCamera, change: impl FnOnce(&mut NextRun)) -> CameraAction {
    let mut next_run = camera.next_run.clone();
    change(&mut next_run);
    CameraAction::SetNextRun(Box::new(next_run))
}

fn scale(cx: &PanelContext, ui: &mut Ui, camera: &OpenCamera, size: [usize; 2]) {
    let scale = camera.analysis.as_ref().and_then(|analysis| analysis.as_ref().ok()?.scale.clone());
    let typed =
        widgets::property(ui, "Pixel size", "For this run and the next ones. Earlier runs keep theirs.", |ui| {
            ui.weak("µm");
            let shown = scale.as_ref().map(|scale| plain_number(scale.um_per_px.0, 0)).unwrap_or_default();
            Field { name: "Micrometres a pixel", shown, hint: "unknown", width: SHORT_FIELD_WIDTH }
                .show(ui, optional(number_in(Scale::RANGE)))
        });
    if let Some(typed) = typed {
        cx.send(set_next_run(camera, |next| {
            next.scale = Some((typed.and_then(|value| Scale::new(value, Origin::Typed)), size))
        }));
    }
    remark(ui, &scale.map_or("Not calibrated: sizes are in pixels".into(), |scale| scale.origin.to_string()));
}

fn target(cx: &PanelContext, ui: &mut Ui, camera: &OpenCamera, calibration: &mut CalibrationPanel) {
    const HELP: &str =
        "Put a dot grid or a stage micrometer in the cell's place, and type the distance from one mark to the next.";
    let is_clicked = widgets::property(ui, "Target's pitch", HELP, |ui| {
        let is_clicked = ui.add_enabled(pictures::is_ready(camera), Button::new("Calibrate")).clicked();
        let shown = calibration.pitch.map(|pitch| pitch.to_string()).unwrap_or_default();
        let field = Field { name: "Pitch of the target", shown, hint: "100 µm", width: SHORT_FIELD_WIDTH };
        calibration.pitch = field.show(ui, optional(real_length)).unwrap_or(calibration.pitch);
        is_clicked
    });
    if is_clicked && calibration.pitch.is_none() {
        cx.send(Notice::hint("Type the pitch first."));
    } else if is_clicked {
        pictures::save(cx, camera, "target", |path| ViewAction::CalibrateOn(path).into());
    }
}

fn blank(cx: &PanelContext, ui: &mut Ui, camera: &OpenCamera, size: [usize; 2]) {
    const HELP: &str =
        "Fill the cell with oil that has no bubbles. The blank evens out the light and cancels dirt on the glass.";
    let name = camera.setup.sample.background.as_ref().and_then(|path| path.file_name());
    widgets::property(ui, "Blank photo", HELP, |ui| {
        ui.add_enabled_ui(camera.plan.is_none(), |ui| {
            if name.is_some() && widgets::icon_button(ui, Icon::X, "Use no blank photo").clicked() {
                cx.send(set_next_run(camera, |next| next.blank = Some((None, size))));
            }
        });
        let is_free = camera.plan.is_none() && camera.status.trouble.is_none() && !camera.is_taking_blank;
        if ui.add_enabled(is_free, Button::new("Take the blank")).clicked() {
            cx.send(CameraAction::TakeBlank(pictures::folder(cx)));
        }
    });
    if camera.is_taking_blank {
        remark(ui, "Taking it from several frames…");
    } else {
        remark(ui, &name.map_or("None".into(), |name| name.to_string_lossy()));
    }
}
