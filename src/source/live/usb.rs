//! Numbers the USB cameras: first the webcams, then those of USB3 Vision.

use super::device::{Device, gone};
use super::{CameraAddress, CameraEntry, usb3_vision, webcam};
use crate::model::{Code, counted};
use crate::source::fault::Fault;

/// Opens a camera under this name.
type Open = Box<dyn FnOnce(String) -> Result<Box<dyn Device>, Fault>>;

struct Found {
    name: String,
    standard: &'static str,
    open: Open,
}

fn find() -> Vec<Found> {
    let mut found = Vec::new();
    for (name, place) in webcam::list() {
        found.push(Found {
            name,
            standard: "UVC",
            open: Box::new(move |name| Ok(Box::new(webcam::Webcam::open(name, place)?))),
        });
    }
    for (name, info) in usb3_vision::list() {
        found.push(Found {
            name,
            standard: "USB3 Vision",
            open: Box::new(move |name| Ok(Box::new(usb3_vision::open(name, &info)?))),
        });
    }
    found
}

pub fn usb_cameras() -> Vec<CameraEntry> {
    let entry =
        |(number, Found { name, standard, .. })| CameraEntry { camera: CameraAddress::Usb(number), name, standard };
    find().into_iter().enumerate().map(entry).collect()
}

/// Opens a camera by its number, or by its name if that is `known`: one that is plugged in again may get another number.
pub(super) fn open(number: usize, known: Option<&str>) -> Result<Box<dyn Device>, Fault> {
    let mut found = find();
    let place = match known {
        Some(known) => found.iter().position(|camera| camera.name == known).ok_or_else(|| gone("it is unplugged"))?,
        None if number < found.len() => number,
        None => {
            let cause = format!("there is no such camera: the computer has {}", counted(found.len(), "USB camera"));
            return Err(Fault::other(Code::NoCamera, cause, "Check its cable, and list the cameras"));
        }
    };
    let Found { name, open, .. } = found.swap_remove(place);
    open(name)
}
