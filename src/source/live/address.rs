//! How a camera is named: `usb:0`, `gige:192.168.1.20` or `replay:clip.mp4`.

use std::fmt;
use std::net::Ipv4Addr;
use std::path::PathBuf;
use std::str::FromStr;

use serde::{Serialize, Serializer};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum CameraAddress {
    /// The camera's place in the list of USB cameras, from 0.
    Usb(usize),
    Gige(Ipv4Addr),
    /// A clip that is played as a camera would deliver it.
    Replay(PathBuf),
}

/// A camera that was found. The field names are the JSON's keys, and a promise.
#[derive(Clone, Debug, Serialize)]
pub struct CameraEntry {
    pub camera: CameraAddress,
    pub name: String,
    /// "UVC", "USB3 Vision" or "GigE Vision".
    pub standard: &'static str,
}

impl CameraAddress {
    /// Returns the clip, if it is a replay.
    pub fn file(&self) -> Option<&PathBuf> {
        if let Self::Replay(path) = self { Some(path) } else { None }
    }
}

impl FromStr for CameraAddress {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (kind, rest) = text.trim_start().split_once(':').unwrap_or_default();
        match kind.trim().to_lowercase().as_str() {
            "usb" => rest.trim().parse().map(Self::Usb).map_err(|_| "give its number, as in usb:0".into()),
            "gige" => match rest.trim().parse::<Ipv4Addr>() {
                Ok(ip) if !ip.is_unspecified() && !ip.is_broadcast() && !ip.is_multicast() => Ok(Self::Gige(ip)),
                _ => Err("give one camera's IPv4 address, as in gige:192.168.1.20".into()),
            },
            "replay" if !rest.is_empty() => Ok(Self::Replay(rest.into())),
            _ => Err("give usb:N, gige:ADDRESS or replay:FILE".into()),
        }
    }
}

impl fmt::Display for CameraAddress {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Usb(number) => write!(out, "usb:{number}"),
            Self::Gige(ip) => write!(out, "gige:{ip}"),
            Self::Replay(path) => write!(out, "replay:{}", path.display()),
        }
    }
}

impl Serialize for CameraAddress {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

/// Joins a camera's maker, model and serial number. They come from the camera, so they are made short and printable.
pub(super) fn camera_name([maker, model, serial]: [Option<&str>; 3]) -> String {
    const MAX_LETTERS: usize = 48;
    let clean = |text: Option<&str>| -> String {
        text.unwrap_or_default().trim().chars().filter(|letter| !letter.is_control()).take(MAX_LETTERS).collect()
    };
    let (maker, model, serial) = (clean(maker), clean(model), clean(serial));
    let name = if model.starts_with(&maker) { model } else { format!("{maker} {model}") };
    let name = if name.trim().is_empty() { "Camera" } else { name.trim() };
    if serial.is_empty() { name.into() } else { format!("{name} ({serial})") }
}
