//! How far a run has come, and what it came to.

use eframe::egui::{Label, RichText, Ui};

use super::line;
use crate::app::context::PanelContext;
use crate::app::session::OpenCamera;
use crate::app::{theme, widgets};
use crate::model::duration;
use crate::pipeline::{RunStatus, SampleResult};
use crate::report::{self, Wording};

/// Says how far the run has come. Once it has ended, this is its sample's result.
pub(super) fn show(cx: &PanelContext, ui: &mut Ui, camera: &OpenCamera, run: &RunStatus) {
    if camera.plan.is_none() {
        return outcome(cx, ui);
    }
    line(ui, RichText::new(format!("{}: {}", duration(run.seconds.round()), run.capture.describe_frames(run.frames))));
    if camera.status.is_learning {
        line(ui, RichText::new("Learning the rig…").weak());
    }
    let Some(result) = &run.result else { return };
    if let Some(precision) = camera.last_plan.precision {
        line(ui, RichText::new(format!("So far, {}.", precision.describe_progress(result.best_summary()))));
        if result.best_summary().design_effect() > 0.5 * run.frames as f64 && run.has_rig {
            line(
                ui,
                RichText::new("The same bubbles stay in view, so more frames add little.")
                    .color(theme::palette(ui).warning),
            );
        }
    }
    if camera.last_plan.is_air_release() {
        let zero = run.time_zero.map_or("Time zero is the first frame, until you press it.".into(), |zero| {
            format!("Time zero is at {}.", duration(zero))
        });
        line(ui, RichText::new(zero).weak());
        if run.time_zero.is_none_or(|zero| zero == result.first_frame.sample.clip.time_zero) {
            release_lines(ui, result);
        }
    }
}

fn release_lines(ui: &mut Ui, result: &SampleResult) {
    for report::Line { name, value, .. } in result.release.iter().flat_map(report::release_lines) {
        if ["Halving time", "Level", "Optical time"].contains(&&*name) {
            widgets::row(ui, |ui| ui.weak(&*name), |ui| ui.add(Label::new(value).truncate()));
        }
    }
}

/// Shows the result of the run that has just ended, which is the current sample until the user goes to another.
fn outcome(cx: &PanelContext, ui: &mut Ui) {
    let Some(result) = cx.session.clip_summary().map(|clip| &clip.result) else { return };
    let (sample, summary) = (&result.first_frame.sample, result.best_summary());
    let Some(capture) = sample.capture() else { return };
    ui.add_space(4.0);
    widgets::section_title(ui, &widgets::visual(&widgets::shortened(ui, &sample.name(), ui.available_width())));
    let wording = Wording::new(summary, cx.workspace.recipe().display.unit);
    // The mean over an air release describes no moment of it.
    if capture.plan.is_air_release() {
        release_lines(ui, result);
    } else {
        let gas = wording.gas_fraction().map(|gas| format!(", gas {gas}")).unwrap_or_default();
        line(ui, RichText::new(format!("{}{gas}", wording.headline().unwrap_or("No bubbles".into()))).strong());
    }
    let palette = theme::palette(ui);
    if let Some(precision) = capture.plan.precision {
        let (verdict, colour) = if precision.is_met_by(summary) {
            ("Precise enough", palette.success)
        } else {
            ("Not precise enough", palette.warning)
        };
        line(ui, RichText::new(format!("{verdict}: {}.", precision.describe_progress(summary))).color(colour));
    }
    line(ui, RichText::new(capture.describe_frames(result.first_frame.info.timeline.frames)).weak());
}
