//! What the user has set for the camera's next run, over what that takes from the method or from the last run.

use std::path::PathBuf;

use crate::model::{Clock, Date, Scale, UmPerPx};
use crate::pipeline::Setup;
use crate::source::CameraAddress;
use crate::store::Study;

#[derive(Clone, Default, PartialEq)]
pub struct NextRun {
    pub oil: String,
    pub replicate: String,
    /// A typed scale, and the size of the frames that it is for.
    pub scale: Option<(Option<Scale>, [usize; 2])>,
    /// A blank that was taken or removed, and the size of the frames that it is for.
    pub blank: Option<(Option<PathBuf>, [usize; 2])>,
    /// The method and the calibration under which those were set. New ones take their place.
    method: Option<String>,
    calibration: Option<(UmPerPx, Date)>,
}

impl NextRun {
    pub(super) fn follow(&mut self, study: &Study) {
        let method = study.method.as_ref().map(|method| &method.fingerprint);
        if self.method.as_ref() != method {
            self.method = method.cloned();
            self.scale = None;
            self.blank = None;
        }
        let calibration = study.recipe.calibration.as_ref();
        let latest = calibration.map(|calibration| (calibration.um_per_px, calibration.date));
        if std::mem::replace(&mut self.calibration, latest) != latest {
            // With no scale of its own, a run takes the calibration's.
            self.scale = calibration.map(|calibration| (None, calibration.photo_size));
        }
    }

    pub(super) fn setup(&self, study: &Study, camera: &CameraAddress, size: Option<[usize; 2]>) -> Setup {
        let mut sample = study.next_run(size);
        self.oil.trim().clone_into(&mut sample.details.group);
        self.replicate.trim().clone_into(&mut sample.details.replicate);
        if let Some((scale, _)) = self.scale.clone().filter(|(_, own)| Some(*own) == size) {
            sample.scale = scale;
        }
        if let Some((blank, _)) = self.blank.clone().filter(|(_, own)| Some(*own) == size) {
            sample.background = blank;
        }
        if camera.file().is_none() {
            sample.clip.clock = Clock::Own;
        }
        Setup { recipe: study.recipe.clone(), sample }
    }
}
