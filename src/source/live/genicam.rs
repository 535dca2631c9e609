//! What GigE Vision and USB3 Vision cameras share: their description, their standard features and their pixel formats.
//!
//! All that a camera says is untrusted.

use std::time::Duration;

use viva_genicam::genapi::{NodeMap, RegisterIo, ValueRange};
use viva_genicam::pfnc::{PixelFormat, convert};
use viva_genicam::{Camera, GenicamError, Roi, StandardFeature};

use super::device::{CAMERA_CLOCK, Device, Grab, RawFrame, gone, unusable};
use super::{CameraState, Offer, Sizes};
use crate::model::{CameraSettings, Frame, MAX_PIXELS, Pixels};
use crate::source::fault::{Fault, check_memory, checked_size};

pub(super) const MAX_DESCRIPTION_BYTES: usize = 8 << 20;
/// These bound how deep the features' references and their formulas can nest.
const MAX_TAGS: usize = 400_000;
const MAX_TEXT_BYTES: usize = 20_000;
/// Three samples of 16 bits for each pixel.
const MAX_PAYLOAD_BYTES: u64 = 6 * MAX_PIXELS;
/// A longer jump in the frames' numbers means that the camera has begun to count again.
const MAX_JUMP: u64 = 30_000;

/// What differs between the two standards.
pub(super) trait Link: RegisterIo + Sized {
    type Stream;

    fn open_stream(camera: &mut Camera<Self>) -> Result<Self::Stream, GenicamError>;
    fn next_frame(stream: &mut Self::Stream, timeout: Duration) -> Result<Option<viva_genicam::Frame>, GenicamError>;
    fn ticks_per_second(&self) -> Option<f64>;
    /// Fails if the camera is gone.
    fn check(&self) -> Result<(), Fault>;
}

pub(super) struct Genicam<T: Link> {
    name: String,
    stream: Option<T::Stream>,
    camera: Camera<T>,
    ticks_per_second: Option<f64>,
    last_block: Option<u64>,
    is_gone: bool,
}

pub(super) fn node_map(xml: &str) -> Result<NodeMap, Fault> {
    let is_within_limits = xml.len() <= MAX_DESCRIPTION_BYTES
        && xml.matches('<').count() <= MAX_TAGS
        && xml.split("<Formula").chain(xml.split("<Expression")).all(has_short_text);
    if !is_within_limits {
        return Err(too_large_description());
    }
    let unreadable = |error: String| unusable(format!("the camera's description cannot be read ({error:.200})"));
    let model = viva_genapi_xml::parse(xml).map_err(|error| unreadable(error.to_string()))?;
    NodeMap::try_from_xml(model).map_err(|error| unreadable(error.to_string()))
}

/// Whether the element that `rest` lies in ends soon. The document's own start passes, since it is in none.
fn has_short_text(rest: &str) -> bool {
    let end = ["</Formula", "</Expression"].iter().filter_map(|tag| rest.find(tag)).min();
    rest.trim_start_matches(['\u{feff}', ' ', '\r', '\n']).starts_with('<')
        || end.unwrap_or(rest.len()) <= MAX_TEXT_BYTES
}

pub(super) fn too_large_description() -> Fault {
    unusable(format!(
        "the camera's description is beyond the limits of {} MB and {MAX_TAGS} tags",
        MAX_DESCRIPTION_BYTES >> 20
    ))
}

/// Returns the bits of each sample, for a format that can be read. They are the first number in its name.
fn bits_of(format: &str) -> Option<u8> {
    if !convert::supports(PixelFormat::from_name(format)) {
        return None;
    }
    let digits = format.split(|letter: char| !letter.is_ascii_digit()).find(|digits| !digits.is_empty());
    let is_deep = format.starts_with("Mono") || format.starts_with("Bayer");
    if is_deep { digits?.parse().ok() } else { Some(8) }
}

fn decode(frame: &viva_genicam::Frame) -> Option<Frame> {
    let [width, height] = checked_size(frame.width, frame.height).ok()?;
    let pixels = convert::full_depth(frame.pixel_format, frame.width, frame.height, frame.row_stride(), &frame.payload);
    match pixels.ok()? {
        convert::Pixels::Gray8(samples) | convert::Pixels::Rgb8(samples) => {
            Frame::new(width, height, Pixels::U8(samples))
        }
        convert::Pixels::Gray16 { samples, bits } | convert::Pixels::Rgb16 { samples, bits } => {
            Some(Frame::new(width, height, Pixels::U16(samples))?.with_bits(bits.into()))
        }
        _ => None,
    }
}

/// Returns how many frames lie between two block ids. Those of 16 bits wrap round, and leave 0 out.
fn blocks_between(last: u64, next: u64) -> usize {
    let step = if next < last && last <= u16::MAX.into() {
        next + u64::from(u16::MAX) - last
    } else {
        next.wrapping_sub(last)
    };
    if (1..MAX_JUMP).contains(&step) { step as usize - 1 } else { 0 }
}

impl<T: Link> Genicam<T> {
    pub fn new(name: String, camera: Camera<T>) -> Self {
        let ticks_per_second = camera.transport().ticks_per_second();
        Self { name, stream: None, camera, ticks_per_second, last_block: None, is_gone: false }
    }

    fn stop(&mut self) {
        // Each command to a camera that is gone would wait for its timeout.
        if self.stream.is_some() && !self.is_gone {
            self.camera.acquisition_stop().ok();
        }
        self.stream = None;
    }

    fn range(&self, feature: StandardFeature) -> Option<ValueRange> {
        let state = self.camera.feature_state(self.camera.resolve(feature).ok()?.name).ok()?;
        state.range.filter(|range| state.is_implemented && range.min <= range.max)
    }

    /// Returns the pixel formats that can be read, with their bits.
    fn formats(&self) -> Vec<(String, u8)> {
        let names = self.camera.feature_state("PixelFormat").ok().and_then(|state| state.enum_entries);
        names.into_iter().flatten().filter_map(|name| bits_of(&name).map(|bits| (name, bits))).collect()
    }

    /// Keeps the camera's format if it will do. Otherwise it takes one of the same kind, such as Mono or BayerRG, or any.
    fn set_format(&mut self, bits: Option<u8>) {
        let present = self.camera.get_enum("PixelFormat").unwrap_or_default();
        let fits = |own: u8| bits.is_none_or(|bits| bits == own);
        if bits_of(&present).is_some_and(fits) {
            return;
        }
        let kind = present.split(|letter: char| letter.is_ascii_digit()).next().unwrap_or_default();
        let fitting = self.formats().into_iter().filter(|(_, own)| fits(*own));
        if let Some((name, _)) = fitting.min_by_key(|(name, own)| (!name.starts_with(kind), *own)) {
            self.camera.set_enum("PixelFormat", &name).ok();
        }
    }

    /// Takes the middle of the sensor, where the lens is at its best, unless the camera has this size already.
    fn set_size(&mut self, size: [usize; 2]) -> Result<(), GenicamError> {
        let ([width, height], before) = (size.map(|side| side.min(i32::MAX as usize) as i64), self.camera.roi()?);
        if [before.width, before.height] == [width, height] {
            return Ok(());
        } else if self.camera.set_roi(Roi { x: 0, y: 0, width, height }).is_err() {
            return self.camera.set_roi(before);
        }
        let largest = self.largest_size();
        let [x, y] = [(0, StandardFeature::OffsetX), (1, StandardFeature::OffsetY)].map(|(axis, feature)| {
            // An even offset keeps a colour filter's pattern.
            let step = 2 * self.range(feature).and_then(|range| range.inc).unwrap_or(1.0).clamp(1.0, 1e6) as usize;
            (largest.map_or(0, |largest| largest[axis].saturating_sub(size[axis])) / 2 / step * step) as i64
        });
        self.camera.set_roi(Roi { x, y, width, height })
    }

    fn largest_size(&self) -> Option<[usize; 2]> {
        let roi = self.camera.roi().ok()?;
        let side = |name: &str, feature, offset: i64| {
            let by_range = self.range(feature)?.max + offset as f64;
            let by_name = self.camera.get_integer(name).map_or(by_range, |side| side as f64);
            Some(by_name.clamp(1.0, i32::MAX.into()) as usize)
        };
        Some([side("WidthMax", StandardFeature::Width, roi.x)?, side("HeightMax", StandardFeature::Height, roi.y)?])
    }

    /// Writes the settings. What the camera refuses shows when they are read back.
    fn apply(&mut self, wanted: &CameraSettings) {
        self.camera.set_acquisition_mode("Continuous").ok();
        self.set_format(wanted.bits);
        if let Some(size) = wanted.size {
            self.set_size(size).ok();
        }
        // The exposure and the rate limit each other, so the rate is tried before and after.
        if let Some(rate) = wanted.rate {
            self.camera.set_frame_rate(rate).ok();
        }
        if let Some(exposure) = wanted.exposure_us {
            self.camera.set_enum("ExposureAuto", "Off").ok();
            self.camera.set_exposure_time(exposure).ok();
        }
        if let Some(rate) = wanted.rate {
            self.camera.set_frame_rate(rate).ok();
        }
        if let Some(gain) = wanted.gain {
            self.camera.set_enum("GainAuto", "Off").ok();
            self.camera.set_gain(gain).ok();
        }
    }

    fn state(&self) -> Result<CameraState, Fault> {
        let camera = &self.camera;
        camera.invalidate_all();
        let roi = camera.roi().map_err(gone)?;
        let format = camera.get_enum("PixelFormat").map_err(gone)?;
        let bits = bits_of(&format)
            .ok_or_else(|| unusable(format!("the camera's pixel format, {format:.40?}, cannot be read")))?;
        let is_fixed = |auto: &str| !camera.get_enum(auto).is_ok_and(|mode| mode != "Off");
        let positive = |value: Result<f64, _>| value.ok().filter(|value| crate::model::POSITIVE.contains(value));
        let settings = CameraSettings {
            exposure_us: positive(camera.exposure_time()).filter(|_| is_fixed("ExposureAuto")),
            gain: camera.gain().ok().filter(|gain| gain.is_finite() && is_fixed("GainAuto")),
            size: Some(checked_size(roi.width.unsigned_abs(), roi.height.unsigned_abs())?),
            rate: positive(camera.frame_rate())
                .filter(|_| !matches!(camera.get_bool("AcquisitionFrameRateEnable"), Ok(false))),
            bits: Some(bits),
        };
        let ends = |feature| self.range(feature).map(|range| [range.min, range.max]);
        let step = |feature| self.range(feature).and_then(|range| range.inc).unwrap_or(1.0) as usize;
        let steps = [step(StandardFeature::Width), step(StandardFeature::Height)];
        let offer = Offer {
            exposure_us: ends(StandardFeature::ExposureTime),
            gain: ends(StandardFeature::Gain),
            rate: ends(StandardFeature::FrameRate),
            sizes: self.largest_size().map_or(Sizes::Fixed, |largest| Sizes::Cropped { largest, steps }),
            bits: Vec::from_iter(
                self.formats().into_iter().map(|(_, bits)| bits).collect::<std::collections::BTreeSet<_>>(),
            ),
        };
        Ok(CameraState { name: self.name.clone(), settings, offer, time_origin: CAMERA_CLOCK.into(), scale: None })
    }
}

impl<T: Link> Device for Genicam<T> {
    fn configure(&mut self, wanted: &CameraSettings) -> Result<CameraState, Fault> {
        // A program that crashed may have left it streaming, which locks its size.
        self.camera.acquisition_stop().ok();
        self.stream = None;
        self.apply(wanted);
        let state = self.state()?;
        // The stream allocates what the camera claims to need.
        let payload = self.camera.get_integer("PayloadSize").unwrap_or(0).unsigned_abs();
        if payload > MAX_PAYLOAD_BYTES {
            return Err(unusable(format!("the camera claims {} MB for a frame", payload >> 20)));
        }
        check_memory(4 * payload)?;
        self.stream = Some(T::open_stream(&mut self.camera).map_err(gone)?);
        self.last_block = None;
        self.camera.acquisition_start().map_err(gone)?;
        Ok(state)
    }

    fn grab(&mut self, timeout: Duration) -> Result<Grab, Fault> {
        let Some(stream) = &mut self.stream else { return Ok(Grab::Nothing) };
        let frame = match T::next_frame(stream, timeout) {
            Ok(Some(frame)) => frame,
            Err(GenicamError::Timeout(_)) => return Ok(Grab::Nothing),
            Ok(None) => return Err(gone("its stream has ended")),
            Err(error) => return Err(gone(error)),
        };
        // Some cameras leave the number of rows at 0.
        if !frame.is_complete() || frame.delivered_height.is_some_and(|rows| (1..frame.height).contains(&rows)) {
            return Ok(Grab::Nothing);
        }
        let lost = self.last_block.replace(frame.block_id).map_or(0, |last| blocks_between(last, frame.block_id));
        let stamp = frame.ts_dev.zip(self.ticks_per_second).map(|(ticks, rate)| ticks as f64 / rate);
        Ok(Grab::Frame(RawFrame { stamp, lost, unread: 0, decode: Box::new(move || decode(&frame)) }))
    }

    fn check(&mut self) -> Result<(), Fault> {
        self.camera.transport().check().inspect_err(|_| self.is_gone = true)
    }
}

impl<T: Link> Drop for Genicam<T> {
    fn drop(&mut self) {
        self.stop();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lost_blocks_are_counted_across_the_wrap_and_not_across_a_restart() {
        let pairs = [(7, 8), (7, 10), (65_535, 1), (65_534, 2), (70_000, 70_003), (5000, 1), (9, 9), (u64::MAX, 0)];
        assert_eq!(pairs.map(|(last, next)| blocks_between(last, next)), [0, 2, 0, 2, 2, 0, 0, 0]);
    }

    #[test]
    fn a_frame_is_decoded_at_its_depth_and_only_if_it_has_all_its_bytes() {
        let frame = |bytes: usize, format| {
            decode(&viva_genicam::Frame::new(vec![0x21; bytes].into(), 4, 4, PixelFormat::from_name(format)))
        };
        assert_eq!(frame(24, "Mono12p").unwrap().range(), (0.0, 4095.0));
        assert_eq!(frame(16, "BayerRG8").unwrap().channels(), 3);
        assert!(frame(23, "Mono12p").is_none() && frame(15, "Mono8").is_none() && frame(64, "Unheard8").is_none());
    }
}
