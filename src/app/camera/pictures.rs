//! Saves the frame on show: as a snapshot or the photo of a target.

use std::path::PathBuf;

use crate::app::action::Action;
use crate::app::context::PanelContext;
use crate::app::session::OpenCamera;
use crate::model::RunPlan;
use crate::pipeline::run_file_name;
use crate::source::save_picture;

/// Returns the folder for the camera's frames: the chosen one, or else the study's, or else one among the user's documents.
pub(super) fn folder(cx: &PanelContext) -> PathBuf {
    let of_study = || Some(cx.session.save_state.path()?.parent()?.to_owned());
    cx.preferences
        .run_folder
        .clone()
        .or_else(of_study)
        .unwrap_or_else(|| cx.services.documents.join("Bubblescope runs"))
}

/// Whether the frame on show is the camera's newest, and has the settings that were asked for.
pub(super) fn is_ready(camera: &OpenCamera) -> bool {
    camera.plan.is_none()
        && !camera.is_taking_blank
        && camera.status.trouble.is_none()
        && camera.shown().is_some_and(|shown| shown.frame.refusal.is_none())
}

/// Saves the frame under a name that begins with `kind`. `then` says what is to be done with the file.
pub(super) fn save(
    cx: &PanelContext,
    camera: &OpenCamera,
    kind: &'static str,
    then: impl FnOnce(PathBuf) -> Action + Send + 'static,
) {
    let (Some(shown), folder) = (camera.shown().cloned(), folder(cx)) else { return };
    cx.send(Action::write("Saving the picture", move || {
        let path = run_file_name(&folder, kind);
        save_picture(&path, shown.frame.camera.run_header(RunPlan::default()), &shown.frame.job.frame)?;
        Ok(vec![then(path)])
    }));
}
