//! Cameras: finding them, setting them, and taking their newest frame.
//!
//! Only [`search_network`] and a [`CameraAddress::Gige`] touch the network.

mod address;
mod clock;
mod device;
mod feed;
mod genicam;
mod gige;
mod replay;
mod usb;
mod usb3_vision;
mod uvc;
#[cfg(target_os = "linux")]
#[path = "v4l2.rs"]
mod webcam;
#[cfg(not(target_os = "linux"))]
mod webcam;

pub use address::{CameraAddress, CameraEntry};
use device::Offer;
pub use device::{CameraState, Sizes};
pub use feed::{Arrival, Feed, Signal};
pub use gige::search_network;
pub use usb::usb_cameras;
