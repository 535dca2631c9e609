//! Decodes one picture: upright, at its full depth, and known by its content.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek};
use std::panic::{self, AssertUnwindSafe};
use std::path::Path;

use image::{DynamicImage, ImageDecoder, ImageError, ImageFormat, ImageReader, Limits};

use super::signature::{Kind, kind_of};
use crate::model::{Frame, MAX_PIXELS, Pixels, Problem};

const CONVERT: &str = "Save it as PNG, JPEG, TIFF or BMP";
const COPY_AGAIN: &str = "Copy it from the camera again";

/// The widest pixel that a decoder returns is four floats.
const MOST_DECODED_BYTES: u64 = MAX_PIXELS * 16;

pub struct Still {
    pub frame: Frame,
    /// Such as "PNG".
    pub format: String,
    pub warnings: Vec<Problem>,
}

pub fn read_still(path: &Path) -> Result<Still, Problem> {
    let unreadable = |error: io::Error| Problem::reading(path, &error);
    let metadata = path.metadata().map_err(unreadable)?;
    if !metadata.is_file() {
        return Err(Problem::file(path, "it is not a regular file", "Choose a picture that is saved on a drive"));
    }
    if metadata.len() == 0 {
        return Err(Problem::file(path, "it is empty", COPY_AGAIN));
    }
    decode_still(path, BufReader::new(File::open(path).map_err(unreadable)?))
}

/// `path` only names the picture in messages.
pub fn decode_still(path: &Path, content: impl BufRead + Seek) -> Result<Still, Problem> {
    // The decoders are other people's code, and a damaged file must not end the app.
    panic::catch_unwind(AssertUnwindSafe(|| decode(path, content)))
        .unwrap_or_else(|_| Err(Problem::file(path, "it is damaged", COPY_AGAIN)))
}

fn decode(path: &Path, mut content: impl BufRead + Seek) -> Result<Still, Problem> {
    let unreadable = |error: io::Error| Problem::reading(path, &error);
    let failed = |error: ImageError| decoding_problem(path, &error);
    let mut reader = ImageReader::new(&mut content).with_guessed_format().map_err(unreadable)?;
    let format = reader.format().ok_or_else(|| Problem::file(path, "it is not a picture of a known kind", CONVERT))?;
    let mut limits = Limits::no_limits();
    limits.max_alloc = Some(2 * MOST_DECODED_BYTES);
    reader.limits(limits);

    let mut decoder = reader.into_decoder().map_err(failed)?;
    check_size(path, decoder.dimensions())?;
    let orientation = decoder.orientation().map_err(failed)?;
    let mut picture = DynamicImage::from_decoder(decoder).map_err(failed)?;
    picture.apply_orientation(orientation);
    let frame = into_frame(picture).ok_or_else(|| Problem::file(path, "it has no pixels", COPY_AGAIN))?;

    content.rewind().map_err(unreadable)?;
    let warning = match format {
        ImageFormat::Jpeg if !jpeg_reaches_its_end(&mut content) => {
            Some(Problem::file(path, "it is cut short, so part of the picture is missing", COPY_AGAIN))
        }
        ImageFormat::Tiff if tiff::decoder::Decoder::new(content).is_ok_and(|pages| pages.more_images()) => {
            Some(Problem::file(path, "only its first page is measured", "Save each page as a file of its own"))
        }
        ImageFormat::Png if kind_of(path) == Kind::OurExport => Some(Problem::file(
            path,
            "it is an annotated export, whose outlines and legend spoil the count",
            "Open the photo itself",
        )),
        _ => None,
    };
    Ok(Still { frame, format: format!("{format:?}").to_uppercase(), warnings: warning.into_iter().collect() })
}

fn check_size(path: &Path, (width, height): (u32, u32)) -> Result<(), Problem> {
    if u64::from(width) * u64::from(height) <= MAX_PIXELS {
        return Ok(());
    }
    let cause = format!("it has {width} × {height} pixels, and the limit is {} megapixels", MAX_PIXELS / 1_000_000);
    Err(Problem::file(path, cause, "Crop it, or split it into parts"))
}

fn decoding_problem(path: &Path, error: &ImageError) -> Problem {
    match error {
        ImageError::Unsupported(detail) => Problem::file(path, format!("this form cannot be read ({detail})"), CONVERT),
        ImageError::Limits(_) => Problem::file(path, "its header asks for too much memory", COPY_AGAIN),
        ImageError::IoError(error) if error.kind() == io::ErrorKind::UnexpectedEof => {
            Problem::file(path, "it is cut short", COPY_AGAIN)
        }
        ImageError::IoError(error) if error.raw_os_error().is_some() => Problem::reading(path, error),
        _ => Problem::file(path, format!("it is damaged ({})", error.to_string().trim()), COPY_AGAIN),
    }
}

fn into_frame(picture: DynamicImage) -> Option<Frame> {
    let (width, height, colour) = (picture.width() as usize, picture.height() as usize, picture.color());
    let pixels = match (colour.bytes_per_pixel() / colour.channel_count(), colour.has_color()) {
        (1, false) => Pixels::U8(picture.into_luma8().into_raw()),
        (1, true) => Pixels::U8(grey_if_colourless(picture.into_rgb8().into_raw())),
        (2, false) => Pixels::U16(picture.into_luma16().into_raw()),
        (2, true) => Pixels::U16(grey_if_colourless(picture.into_rgb16().into_raw())),
        _ => Pixels::F32(grey_if_colourless(picture.into_rgb32f().into_raw())),
    };
    Frame::new(width, height, pixels)
}

/// Monochrome cameras often save three equal channels.
fn grey_if_colourless<T: Copy + PartialEq>(samples: Vec<T>) -> Vec<T> {
    let (pixels, _) = samples.as_chunks::<3>();
    if pixels.iter().all(|[red, green, blue]| red == green && green == blue) {
        pixels.iter().map(|pixel| pixel[0]).collect()
    } else {
        samples
    }
}

/// The decoder fills what a truncated JPEG lacks with grey and says nothing, so look for the end marker.
fn jpeg_reaches_its_end(content: &mut impl BufRead) -> bool {
    let mut walk = || -> io::Result<()> {
        loop {
            let mut marker = [0xFF];
            content.skip_until(0xFF)?;
            while marker == [0xFF] {
                content.read_exact(&mut marker)?;
            }
            match marker[0] {
                0xD9 => return Ok(()),
                0x00 | 0x01 | 0xD0..=0xD8 => {}
                // A segment is skipped whole, since a thumbnail in it has an end marker too.
                _ => {
                    let mut length = [0; 2];
                    content.read_exact(&mut length)?;
                    let rest = u16::from_be_bytes(length).saturating_sub(2);
                    io::copy(&mut content.take(rest.into()), &mut io::sink())?;
                }
            }
        }
    };
    walk().is_ok()
}
