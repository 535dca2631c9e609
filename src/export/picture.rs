//! The annotated picture, at full resolution.

use std::io::{self, Write};

use resvg::tiny_skia::{Color, Pixmap, Transform};
use resvg::usvg;

use super::FONT;
use super::overlay::{self, Overlay};
use crate::model::Frame;
use crate::source::OUR_SOFTWARE;
use crate::study::Measurement;

/// Follows the sample's name in the file's.
pub const PNG_ENDING: &str = "-bubbles.png";

pub fn write_png(out: &mut dyn Write, frame: &Frame, measurement: &Measurement) -> io::Result<()> {
    write_overlaid(out, frame, measurement, &overlay::draw(measurement))
}

pub(super) fn write_overlaid(
    out: &mut dyn Write,
    frame: &Frame,
    measurement: &Measurement,
    overlay: &Overlay,
) -> io::Result<()> {
    let pixmap = annotate(frame, measurement, overlay)?;
    let mut encoder = png::Encoder::new(out, pixmap.width(), pixmap.height());
    encoder.set_color(png::ColorType::Rgb);
    encoder.set_compression(png::Compression::Fast);
    encoder.add_text_chunk("Software".into(), OUR_SOFTWARE.into()).map_err(into_io)?;
    let mut writer = encoder.write_header().map_err(into_io)?;
    let rgb: Vec<u8> =
        pixmap.data().as_chunks().0.iter().flat_map(|&[red, green, blue, _]| [red, green, blue]).collect();
    writer.write_image_data(&rgb).and_then(|()| writer.finish()).map_err(into_io)
}

pub(super) fn annotate(frame: &Frame, measurement: &Measurement, overlay: &Overlay) -> io::Result<Pixmap> {
    let [width, height] = overlay.size;
    // Room for the legend would multiply a picture that is one long thread of pixels.
    let is_sensible = (width * height) as u64 <= 2 * crate::model::MAX_PIXELS;
    let pixmap = is_sensible.then(|| Pixmap::new(width as u32, height as u32)).flatten();
    let mut pixmap = pixmap.ok_or_else(|| io::Error::other("the picture is too long and thin to annotate"))?;
    pixmap.fill(Color::BLACK);
    let (mut rgb, levels) = (vec![[0; 3]; frame.width()], measurement.recipe.display.stretch.levels(&frame.tones()));
    for (y, row) in pixmap.data_mut().as_chunks_mut().0.chunks_mut(width).take(frame.height()).enumerate() {
        frame.display_row(0, y, levels, &mut rgb);
        for (pixel, &[red, green, blue]) in row.iter_mut().zip(&rgb) {
            *pixel = [red, green, blue, u8::MAX];
        }
    }

    let mut options = usvg::Options::default();
    options.fontdb_mut().load_font_data(FONT.to_vec());
    let tree = usvg::Tree::from_str(&overlay.svg, &options).map_err(io::Error::other)?;
    resvg::render(&tree, Transform::identity(), &mut pixmap.as_mut());
    Ok(pixmap)
}

fn into_io(error: png::EncodingError) -> io::Error {
    match error {
        png::EncodingError::IoError(error) => error,
        other => io::Error::other(other),
    }
}
