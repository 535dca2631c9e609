//! USB3 Vision cameras, with no driver of their maker's.

use std::time::Duration;

use viva_genicam::genapi::RegisterIo;
use viva_genicam::u3v::{self, NusbTransfer, U3vDevice, U3vDeviceInfo, U3vError};
use viva_genicam::{Camera, GenicamError, U3vFrameStream, U3vRegisterIo, U3vStreamOptions};

use super::address::camera_name;
use super::device::{gone, unusable};
use super::genicam::{self, Genicam, Link};
use crate::model::Code;
use crate::source::fault::Fault;

type Usb3Link = U3vRegisterIo<NusbTransfer>;

/// Returns each camera with its name. A computer with no USB has none.
pub(super) fn list() -> Vec<(String, U3vDeviceInfo)> {
    let named = |info: U3vDeviceInfo| {
        (camera_name([&info.manufacturer, &info.model, &info.serial].map(Option::as_deref)), info)
    };
    let mut cameras: Vec<_> = u3v::discover().unwrap_or_default().into_iter().map(named).collect();
    cameras.sort_by(|a, b| a.0.cmp(&b.0));
    cameras
}

pub(super) fn open(name: String, info: &U3vDeviceInfo) -> Result<Genicam<Usb3Link>, Fault> {
    let mut device = U3vDevice::open_device(info).map_err(|error| match error {
        U3vError::Claim { .. } | U3vError::Usb(_) => {
            let remedy =
                "Close any program that uses it. On Linux it needs a udev rule, and on Windows the WinUSB driver";
            Fault::other(Code::CameraInUse, format!("the camera cannot be claimed ({error})"), remedy)
        }
        other => gone(other),
    })?;
    let xml =
        device.fetch_xml().map_err(|error| unusable(format!("the camera's description cannot be read ({error})")))?;
    Ok(Genicam::new(name, Camera::new(U3vRegisterIo::new(device), genicam::node_map(&xml)?)))
}

impl Link for Usb3Link {
    type Stream = U3vFrameStream;

    fn open_stream(camera: &mut Camera<Self>) -> Result<U3vFrameStream, GenicamError> {
        camera.open_stream(U3vStreamOptions::default())
    }

    fn next_frame(stream: &mut U3vFrameStream, timeout: Duration) -> Result<Option<viva_genicam::Frame>, GenicamError> {
        stream.next_frame_blocking(timeout)
    }

    /// The standard counts in nanoseconds.
    fn ticks_per_second(&self) -> Option<f64> {
        Some(1e9)
    }

    /// Reads the first register, which every camera has.
    fn check(&self) -> Result<(), Fault> {
        self.read(0, 4).map(drop).map_err(gone)
    }
}
