//! Reads small text files as editors and spreadsheets save them.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};

use crate::model::Problem;

/// Takes UTF-8, UTF-16 and Windows' Western code page, with or without a byte-order mark.
pub fn read_text(path: &Path, most_mebibytes: u64) -> Result<String, Problem> {
    let most_bytes = most_mebibytes << 20;
    let mut bytes = Vec::new();
    let unreadable = |error| Problem::reading(path, &error);
    // A pipe has no size to ask for, so the reading stops at the limit too.
    let is_too_large = path.metadata().map_err(unreadable)?.len() > most_bytes
        || File::open(path).and_then(|file| file.take(most_bytes + 1).read_to_end(&mut bytes)).map_err(unreadable)?
            as u64
            > most_bytes;
    if is_too_large {
        let cause = format!("it is larger than the limit of {most_mebibytes} MiB");
        return Err(Problem::file(path, cause, "Check that it is the right file"));
    }
    let (text, _, is_malformed) = likely_encoding(&bytes).decode(&bytes);
    if is_malformed || text.contains('\0') {
        return Err(Problem::file(path, "it is not text", "Save it as UTF-8 text"));
    }
    Ok(text.into_owned())
}

/// `decode` lets a byte-order mark overrule this.
fn likely_encoding(bytes: &[u8]) -> &'static Encoding {
    match bytes {
        [1..=255, 0, ..] => UTF_16LE,
        [0, 1..=255, ..] => UTF_16BE,
        _ if str::from_utf8(bytes).is_ok() => UTF_8,
        _ => WINDOWS_1252,
    }
}
