//! Webcams on Windows and macOS, through Media Foundation and AVFoundation.

use std::time::Duration;

use nokhwa::utils::{
    ApiBackend, CameraFormat, CameraIndex, ControlValueDescription, ControlValueSetter, FrameFormat,
    KnownCameraControl, KnownCameraControlFlag, RequestedFormat, RequestedFormatType,
};
use nokhwa::{Camera, NokhwaError};

use super::CameraState;
use super::address::camera_name;
use super::device::{CAMERA_CLOCK, Device, Grab, RawFrame, gone};
use super::uvc::{Encoding, Mode};
use crate::model::{CameraSettings, Code};
use crate::source::fault::Fault;

const FORMATS: [FrameFormat; 6] = [
    FrameFormat::GRAY,
    FrameFormat::RAWRGB,
    FrameFormat::RAWBGR,
    FrameFormat::YUYV,
    FrameFormat::NV12,
    FrameFormat::MJPEG,
];

pub(super) struct Webcam {
    name: String,
    camera: Camera,
    formats: Vec<CameraFormat>,
    /// The number of frames since the last whole one.
    lost: usize,
}

/// Returns each camera with its name.
pub(super) fn list() -> Vec<(String, CameraIndex)> {
    // On macOS, this asks for the user's permission.
    nokhwa::nokhwa_initialize(|_| {});
    let found = nokhwa::query(ApiBackend::Auto).unwrap_or_default();
    found.iter().map(|info| (camera_name([None, Some(&info.human_name()), None]), info.index().clone())).collect()
}

fn mode_of(format: &CameraFormat) -> Mode {
    let encoding = match format.format() {
        FrameFormat::GRAY => Encoding::Grey(8),
        FrameFormat::RAWRGB => Encoding::Rgb,
        FrameFormat::RAWBGR => Encoding::Bgr,
        FrameFormat::YUYV => Encoding::Yuyv,
        FrameFormat::NV12 => Encoding::Nv12,
        FrameFormat::MJPEG => Encoding::Jpeg,
    };
    Mode { encoding, size: [format.width() as usize, format.height() as usize], rate: format.frame_rate().into() }
}

/// Neither system says whether a camera that does not start is in use or forbidden.
fn cannot_start(error: NokhwaError) -> Fault {
    let remedy = "Close any program that uses it, and allow cameras in the system's privacy settings";
    Fault::other(Code::CameraInUse, format!("the camera does not start ({error})"), remedy)
}

impl Webcam {
    pub fn open(name: String, index: CameraIndex) -> Result<Self, Fault> {
        let mut camera = Camera::new(index, RequestedFormat::with_formats(RequestedFormatType::None, &FORMATS))
            .map_err(cannot_start)?;
        let formats = camera.compatible_camera_formats().map_err(cannot_start)?;
        Ok(Self { name, camera, formats, lost: 0 })
    }

    /// Sets a control if there is a value for it. Returns its value unless that is automatic, and its range.
    fn control(&mut self, control: KnownCameraControl, wanted: Option<f64>) -> Option<(Option<f64>, [f64; 2])> {
        // On macOS, these controls choose modes, and take no values.
        if !cfg!(windows) {
            return None;
        }
        if let Some(wanted) = wanted {
            self.camera.set_camera_control(control, ControlValueSetter::Integer(wanted.round() as i64)).ok();
        }
        let found = self.camera.camera_control(control).ok()?;
        let ControlValueDescription::IntegerRange { min, max, value, .. } = *found.description() else { return None };
        let is_manual = !found.flag().contains(&KnownCameraControlFlag::Automatic);
        Some((is_manual.then_some(value as f64), [min as f64, max as f64]))
    }
}

impl Device for Webcam {
    fn configure(&mut self, wanted: &CameraSettings) -> Result<CameraState, Fault> {
        let modes: Vec<_> = self.formats.iter().map(mode_of).collect();
        let chosen = Mode::choose(&modes, wanted)?;
        self.camera.stop_stream().ok();
        if let Some(format) = self.formats.iter().find(|format| mode_of(format) == chosen) {
            let request = RequestedFormat::with_formats(RequestedFormatType::Exact(*format), &FORMATS);
            self.camera.set_camera_requset(request).map_err(cannot_start)?;
        }
        self.camera.open_stream().map_err(cannot_start)?;
        let mode = mode_of(&self.camera.camera_format());
        let (mut settings, mut offer) = (mode.settings(), mode.offer(&modes));
        // Windows counts an exposure in powers of two of a second.
        let in_us = |power: f64| 1e6 * power.exp2();
        if let Some((power, range)) =
            self.control(KnownCameraControl::Exposure, wanted.exposure_us.map(|us| (us / 1e6).log2()))
        {
            settings.exposure_us = power.map(in_us);
            offer.exposure_us = Some(range.map(in_us));
        }
        if let Some((gain, range)) = self.control(KnownCameraControl::Gain, wanted.gain) {
            settings.gain = gain;
            offer.gain = Some(range);
        }
        Ok(CameraState { name: self.name.clone(), settings, offer, time_origin: CAMERA_CLOCK.into(), scale: None })
    }

    /// Waits for as long as the system does. The feed notices a camera that stays silent.
    fn grab(&mut self, _: Duration) -> Result<Grab, Fault> {
        let buffer = self.camera.frame().map_err(gone)?;
        let (mode, bytes) = (mode_of(&self.camera.camera_format()), buffer.buffer());
        // Neither system gives the stride, so a frame of another length than expected cannot be laid out.
        let [width, height] = mode.size;
        let rows = if mode.encoding == Encoding::Nv12 { height + height.div_ceil(2) } else { height };
        let has_its_length = mode.encoding == Encoding::Jpeg || bytes.len() == rows * mode.encoding.row_bytes(width);
        let Some(decode) = mode.decoder(bytes, 0).filter(|_| has_its_length) else {
            self.lost += 1;
            return Ok(Grab::Nothing);
        };
        let stamp = buffer.capture_timestamp().map(|time| time.as_secs_f64());
        Ok(Grab::Frame(RawFrame { stamp, lost: std::mem::take(&mut self.lost), unread: 0, decode }))
    }
}
