//! Fingerprints of inputs, by which a study knows that one has changed.

use std::fs::File;
use std::io::{self, BufRead, BufReader};
use std::path::Path;

use sha2::{Digest, Sha256};

use crate::model::Problem;

/// Returns the SHA-256 hash of a sample's files, one after the other.
pub fn sha256(sample: &Path) -> Result<String, Problem> {
    let mut hasher = Sha256::new();
    for path in super::files_of(sample) {
        match add(&mut hasher, &path) {
            // One still that cannot be read costs a folder's others nothing.
            Err(error) if !sample.is_dir() => return Err(Problem::reading(&path, &error)),
            _ => {}
        }
    }
    Ok(as_text(hasher))
}

pub(super) fn as_text(hasher: Sha256) -> String {
    hasher.finalize().iter().map(|byte| format!("{byte:02x}")).collect()
}

fn add(hasher: &mut Sha256, path: &Path) -> io::Result<()> {
    if !path.metadata()?.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    add_bytes(hasher, File::open(path)?).map(drop)
}

/// Hashes all that is left to read, and returns the number of bytes.
pub(super) fn add_bytes(hasher: &mut Sha256, source: impl io::Read) -> io::Result<u64> {
    let (mut source, mut count) = (BufReader::with_capacity(1 << 20, source), 0);
    while let bytes @ [_, ..] = source.fill_buf()? {
        hasher.update(bytes);
        let length = bytes.len();
        source.consume(length);
        count += length as u64;
    }
    Ok(count)
}
