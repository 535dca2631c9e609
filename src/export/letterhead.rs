//! What a lab puts on each of its reports.

use std::io::Cursor;
use std::path::{Path, PathBuf};

use image::{ImageFormat, ImageReader};
use serde::{Deserialize, Serialize};

use super::svg::{self, Drawing};
use crate::model::{Code, Problem};

/// A logo is reduced to this many pixels along its longer side.
const LOGO_PIXELS: u32 = 800;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Letterhead {
    pub lab: String,
    pub logo: Option<PathBuf>,
    pub paper: Paper,
    /// Whether a report on oils also has a page for each photo. Any other report always has.
    pub has_photo_pages: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Paper {
    #[default]
    A4,
    Letter,
}

impl Paper {
    /// Returns the width and the height in points.
    pub(super) fn size(self) -> [f32; 2] {
        match self {
            Self::A4 => [595.0, 842.0],
            Self::Letter => [612.0, 792.0],
        }
    }
}

pub fn read_logo(path: &Path) -> Result<Drawing, Problem> {
    let refuse = |cause: &dyn std::fmt::Display| {
        Problem::file(
            Code::UnsupportedFormat,
            path,
            format!("it cannot be the logo ({cause:.100})"),
            "Choose a PNG or a JPEG",
        )
    };
    let reader = ImageReader::open(path)
        .and_then(ImageReader::with_guessed_format)
        .map_err(|error| Problem::reading(path, &error))?;
    let mut logo = reader.decode().map_err(|error| refuse(&error))?;
    if logo.width().max(logo.height()) > LOGO_PIXELS {
        logo = logo.thumbnail(LOGO_PIXELS, LOGO_PIXELS);
    }
    let (mut png, size) = (Vec::new(), [logo.width(), logo.height()].map(|side| side as f32));
    logo.into_rgba8().write_to(&mut Cursor::new(&mut png), ImageFormat::Png).map_err(|error| refuse(&error))?;
    Ok(Drawing { body: svg::image("png", &png, size), size })
}
