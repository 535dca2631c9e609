//! Video, through the ffmpeg and ffprobe programs. No shell is involved.

mod decode;
mod encode;
mod heif;
mod probe;
mod programs;

use std::path::Path;

use super::fault::Fault;
use super::footage::{Header, Opened};
pub use encode::Encoder;
pub(super) use heif::open as open_heif;
pub use programs::{find as find_program, has_chosen_ffmpeg, use_ffmpeg_at, version as ffmpeg_version};

pub(super) fn open(path: &Path, container: &'static str) -> Result<Opened, Fault> {
    let mut probe = probe::probe(path, container)?;
    let header = Header {
        format: format!("{} video", probe.codec),
        reel: probe.reel.clone(),
        scale: None,
        warnings: std::mem::take(&mut probe.warnings),
    };
    Ok((header, Box::new(decode::Decoder::new(path.to_owned(), container, probe))))
}
