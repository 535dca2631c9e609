//! Files and folders to frames.

mod binary;
mod cameras;
mod fault;
mod folder;
mod footage;
mod hash;
mod position;
mod raster;
mod sequence;
mod signature;
mod still;
#[cfg(test)]
mod tests;
mod text;
mod tiff;
mod video;
mod watch;

pub use folder::{Listed, expand, files_of};
pub use footage::Footage;
#[cfg(any(fuzzing, test))]
pub use footage::read_unguarded;
pub use hash::sha256;
pub use position::file_of;
pub use signature::{CLIP_EXTENSIONS, Kind, OUR_ENDING, OUR_SOFTWARE, STILL_EXTENSIONS, STUDY_EXTENSION, kind_of};
pub use still::decode_still;
pub use text::read_text;
pub use video::{Encoder, ffmpeg_version, find_program, has_chosen_ffmpeg, use_ffmpeg_at};
pub use watch::Watch;
