//! Which of a TIFF's statements about the size of its pixels are calibrations.

use super::directory::{Directory, Tag};
use crate::model::{Scale, significant};
use crate::source::fault::Fault;

const UM_PER_INCH: f64 = 25_400.0;
const PRINT_DPI: [f64; 10] = [64.0, 72.0, 96.0, 100.0, 120.0, 150.0, 200.0, 240.0, 300.0, 600.0];
const SAME_SIZE: f64 = 0.005;

/// The units of ImageJ and OME.
pub fn um_in(unit: &str) -> Option<f64> {
    match unit.trim() {
        "nm" => Some(1e-3),
        "um" | "µm" | "μm" | "\\u00B5m" | "micron" | "microns" => Some(1.0),
        "mm" => Some(1e3),
        "cm" => Some(1e4),
        "m" | "meter" => Some(1e6),
        "in" | "inch" => Some(UM_PER_INCH),
        _ => None,
    }
}

/// The pixels' width and height in µm. `unit` is ImageJ's, and takes the place of the tag's.
pub fn from_resolution(directory: &Directory, unit: Option<&str>) -> Option<[f64; 2]> {
    let across = directory.ratio(Tag::XResolution)?;
    let um = match (unit, directory.number(Tag::ResolutionUnit).unwrap_or(2)) {
        (Some(unit), _) => um_in(unit)?,
        (None, 2) => UM_PER_INCH,
        (None, 3) => 1e4,
        _ => return None,
    };
    let dpi = across * UM_PER_INCH / um;
    let is_for_print = PRINT_DPI.iter().any(|known| (dpi / known - 1.0).abs() < SAME_SIZE);
    let is_default = across == 1.0 || is_for_print || (um == UM_PER_INCH && dpi < PRINT_DPI[PRINT_DPI.len() - 1]);
    // Somebody chose a unit below the centimetre, so that stands whatever its value.
    (um < 1e4 || !is_default).then(|| [um / across, um / directory.ratio(Tag::YResolution).unwrap_or(across)])
}

pub fn square([width, height]: [f64; 2], origin: &str) -> Result<Option<Scale>, Fault> {
    if (width / height - 1.0).abs() < SAME_SIZE {
        return Ok(Scale::new((width * height).sqrt(), origin));
    }
    let [width, height] = [width, height].map(|side| significant(side, 4));
    let cause = format!("its pixels are not square ({width} × {height} µm), so its scale is not used");
    Err(Fault::other(cause, "Resample it to square pixels, as ImageJ's Image, Scale does"))
}
