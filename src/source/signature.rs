//! Tells what a file is from its first bytes.

use std::fs::File;
use std::io::Read;
use std::path::Path;

pub const STILL_EXTENSIONS: [&str; 6] = ["png", "jpg", "jpeg", "tif", "tiff", "bmp"];

pub const STUDY_EXTENSION: &str = "bubblestudy";
/// A study's first key.
pub const STUDY_KEY: &str = "bubblescope_study";

/// The "Software" tag of the pictures that we export, by which a folder's listing passes them over.
pub const OUR_SOFTWARE: &str = "Bubblescope";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Picture,
    OurExport,
    Study,
    /// Also a file that cannot be read.
    Other,
}

pub fn kind_of(path: &Path) -> Kind {
    let mut head = Vec::new();
    // Opening a pipe would wait for its writer.
    if !path.is_file() || File::open(path).and_then(|file| file.take(128).read_to_end(&mut head)).is_err() {
        return Kind::Other;
    }
    let holds = |text: &str| head.windows(text.len()).any(|window| window == text.as_bytes());
    match image::guess_format(&head) {
        Ok(_) if holds(&format!("Software\0{OUR_SOFTWARE}")) => Kind::OurExport,
        // Two letters are a weak signature: "BM" and "P1" also begin notes and tables.
        Ok(image::ImageFormat::Bmp | image::ImageFormat::Pnm) if str::from_utf8(&head).is_ok_and(is_prose) => {
            Kind::Other
        }
        Ok(_) => Kind::Picture,
        Err(_) if holds(STUDY_KEY) || path.extension().is_some_and(|extension| extension == STUDY_EXTENSION) => {
            Kind::Study
        }
        Err(_) => Kind::Other,
    }
}

fn is_prose(text: &str) -> bool {
    text.chars().all(|letter| !letter.is_control() || letter.is_whitespace())
}

pub fn has_still_extension(path: &Path) -> bool {
    path.extension().is_some_and(|extension| STILL_EXTENSIONS.iter().any(|known| extension.eq_ignore_ascii_case(known)))
}
