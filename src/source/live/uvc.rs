//! What webcams share on every system: the choice among their modes, and the decoding of their frames.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::io::Cursor;
use std::path::Path;

use super::device::{Decode, unusable};
use super::{Offer, Sizes};
use crate::model::{CameraSettings, Frame, Pixels};
use crate::source::fault::Fault;
use crate::source::{decode_still, raster};

/// A slower mode is taken only on request, since nobody can focus with it.
const MIN_RATE: f64 = 4.5;

/// How a frame's bytes are laid out. Of two modes that are otherwise alike, the earlier loses less.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Encoding {
    /// Grey with this many bits. More than 8 take two bytes.
    Grey(u8),
    Rgb,
    Bgr,
    Yuyv,
    Nv12,
    Jpeg,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Mode {
    pub encoding: Encoding,
    pub size: [usize; 2],
    pub rate: f64,
}

impl Encoding {
    pub fn bits(self) -> u8 {
        if let Self::Grey(bits) = self { bits } else { 8 }
    }

    /// Returns the bytes of a row with no padding.
    pub fn row_bytes(self, width: usize) -> usize {
        match self {
            Self::Grey(..=8) | Self::Nv12 | Self::Jpeg => width,
            Self::Grey(_) => 2 * width,
            Self::Yuyv => 4 * width.div_ceil(2),
            Self::Rgb | Self::Bgr => 3 * width,
        }
    }
}

impl Mode {
    /// Chooses the mode that meets most of the settings. What they leave open is as large and as lossless as it can be.
    pub fn choose(modes: &[Self], wanted: &CameraSettings) -> Result<Self, Fault> {
        let rank = |mode: &&Self| {
            let unmet = wanted.unmet_by(mode.settings());
            let misses = [unmet.size.is_some(), unmet.bits.is_some(), unmet.rate.is_some(), mode.rate < MIN_RATE];
            (misses, Reverse(mode.size[0] * mode.size[1]), mode.encoding, Reverse(mode.rate as u64))
        };
        modes
            .iter()
            .min_by_key(rank)
            .copied()
            .ok_or_else(|| unusable("the camera offers no pixel format that can be read"))
    }

    pub fn settings(&self) -> CameraSettings {
        let rate = Some(self.rate).filter(|rate| crate::model::POSITIVE.contains(rate));
        CameraSettings { size: Some(self.size), rate, bits: Some(self.encoding.bits()), ..CameraSettings::default() }
    }

    /// Returns the sizes and depths of all modes, and the rates at this one's size.
    pub fn offer(&self, modes: &[Self]) -> Offer {
        let rates = || modes.iter().filter(|mode| mode.size == self.size).map(|mode| mode.rate);
        Offer {
            rate: rates().reduce(f64::min).zip(rates().reduce(f64::max)).map(Into::into),
            sizes: Sizes::Listed(modes.iter().map(|mode| mode.size).collect::<BTreeSet<_>>().into_iter().collect()),
            bits: modes.iter().map(|mode| mode.encoding.bits()).collect::<BTreeSet<_>>().into_iter().collect(),
            ..Offer::default()
        }
    }

    /// Returns the way to decode a frame whose rows are `stride` bytes apart, or `None` if some of it is missing.
    pub fn decoder(self, bytes: &[u8], stride: usize) -> Option<Decode> {
        const END_OF_IMAGE: [u8; 2] = [0xff, 0xd9];
        let [width, height] = self.size;
        let stride = stride.max(self.encoding.row_bytes(width.next_multiple_of(if self.encoding == Encoding::Nv12 {
            2
        } else {
            1
        })));
        let length = match self.encoding {
            // Cameras pad their frames.
            Encoding::Jpeg => bytes.array_windows().rposition(|pair| *pair == END_OF_IMAGE)? + 2,
            Encoding::Nv12 => stride.checked_mul(height + height.div_ceil(2))?,
            _ => stride.checked_mul(height)?,
        };
        let bytes = bytes.get(..length).filter(|_| width > 0)?.to_vec();
        Some(Box::new(move || self.decode(&bytes, stride)))
    }

    fn decode(self, bytes: &[u8], stride: usize) -> Option<Frame> {
        let [width, height] = self.size;
        let rows = || bytes.chunks(stride).take(height);
        let unpadded = || rows().map(|row| &row[..self.encoding.row_bytes(width)]).collect::<Vec<_>>().concat();
        let mut pixels = match self.encoding {
            Encoding::Jpeg => {
                return decode_still(Path::new(""), Cursor::new(bytes)).ok().filter(|frame| frame.size() == self.size);
            }
            Encoding::Grey(..=8) | Encoding::Rgb | Encoding::Bgr => Pixels::U8(unpadded()),
            Encoding::Grey(_) => raster::camera_samples(unpadded(), 16),
            Encoding::Yuyv => from_yuv(self.size, |x, y| {
                let pair = &bytes[y * stride + x / 2 * 4..];
                [pair[x % 2 * 2], pair[1], pair[3]]
            }),
            Encoding::Nv12 => from_yuv(self.size, |x, y| {
                let chroma = &bytes[(height + y / 2) * stride + x / 2 * 2..];
                [bytes[y * stride + x], chroma[0], chroma[1]]
            }),
        };
        if self.encoding == Encoding::Bgr {
            raster::swap_red_and_blue(&mut pixels);
        }
        Some(Frame::new(width, height, pixels)?.with_bits(self.encoding.bits().into()))
    }
}

/// Converts from BT.601 in its limited range, which is UVC's default.
fn from_yuv([width, height]: [usize; 2], yuv_at: impl Fn(usize, usize) -> [u8; 3]) -> Pixels {
    let mut samples = Vec::with_capacity(3 * width * height);
    for y in 0..height {
        for x in 0..width {
            let [luma, blue, red] = yuv_at(x, y).map(i32::from);
            let (luma, blue, red) = (298 * (luma - 16) + 128, blue - 128, red - 128);
            let rgb = [luma + 409 * red, luma - 100 * blue - 208 * red, luma + 516 * blue];
            samples.extend(rgb.map(|sample| (sample >> 8).clamp(0, 255) as u8));
        }
    }
    Pixels::U8(samples)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn mode(encoding: Encoding, size: [usize; 2], rate: f64) -> Mode {
        Mode { encoding, size, rate }
    }

    #[test]
    fn the_largest_mode_is_chosen_and_is_compressed_only_if_it_must_be() {
        let modes = [
            mode(Encoding::Yuyv, [2592, 1944], 2.0),
            mode(Encoding::Jpeg, [2592, 1944], 15.0),
            mode(Encoding::Jpeg, [640, 480], 60.0),
            mode(Encoding::Yuyv, [640, 480], 30.0),
        ];
        let choose = |size, rate| Mode::choose(&modes, &CameraSettings { size, rate, ..Default::default() }).unwrap();
        let chosen =
            [choose(None, None), choose(Some([640, 480]), None), choose(None, Some(60.0)), choose(None, Some(2.0))];
        assert_eq!(chosen, [modes[1], modes[3], modes[2], modes[0]]);
    }

    #[test]
    fn each_encoding_gives_the_same_orange_whatever_its_padding() {
        let rows = |row: &[u8], count: usize| [row, &[0; 8][row.len()..]].concat().repeat(count);
        let frames = [
            (Encoding::Rgb, rows(&[255, 128, 0, 255, 128, 0], 2)),
            (Encoding::Bgr, rows(&[0, 128, 255, 0, 128, 255], 2)),
            (Encoding::Yuyv, rows(&[146, 53, 146, 193], 2)),
            (Encoding::Nv12, [rows(&[146, 146], 2), rows(&[53, 193], 1)].concat()),
        ];
        for (encoding, bytes) in frames {
            let mode = mode(encoding, [2, 2], 30.0);
            let found = mode.decoder(&bytes, 8).unwrap()().unwrap().samples_at(1, 1);
            assert!(
                found.iter().zip([255.0, 128.0, 0.0]).all(|(a, b)| (a - b).abs() <= 1.0),
                "{encoding:?}: {found:?}"
            );
            assert!(mode.decoder(&bytes[1..], 8).is_none());
        }
    }

    #[test]
    fn no_size_stride_or_length_makes_the_decoder_panic() {
        let (mut random, mut decoded) = (fastrand::Rng::with_seed(1), 0);
        let encodings =
            [Encoding::Grey(8), Encoding::Grey(12), Encoding::Bgr, Encoding::Yuyv, Encoding::Nv12, Encoding::Jpeg];
        for round in 0..3000 {
            let mode = mode(encodings[round % 6], [random.usize(0..6), random.usize(0..6)], 30.0);
            let bytes: Vec<_> = (0..random.usize(0..120)).map(|_| random.u8(..)).collect();
            if let Some(frame) = mode.decoder(&bytes, random.usize(0..20)).and_then(|decode| decode()) {
                assert_eq!(frame.size(), mode.size);
                decoded += 1;
            }
        }
        assert!(decoded > 500);
    }
}
