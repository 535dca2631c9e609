//! Files and folders to frames.

mod folder;
mod hash;
mod signature;
mod still;
mod text;

pub use folder::{expand, pictures_in};
pub use hash::sha256;
pub use signature::{Kind, OUR_SOFTWARE, STILL_EXTENSIONS, STUDY_EXTENSION, kind_of};
pub use still::{decode_still, read_still};
pub use text::read_text;
