//! Fingerprints of inputs, by which a study knows that one has changed.

use std::fs::File;
use std::io::{self, BufRead, BufReader};
use std::path::Path;

use sha2::{Digest, Sha256};

use crate::model::Problem;

pub fn sha256(path: &Path) -> Result<String, Problem> {
    let hash = || -> io::Result<_> {
        if !path.metadata()?.is_file() {
            return Err(io::Error::other("it is not a regular file"));
        }
        let (mut file, mut hasher) = (BufReader::with_capacity(1 << 20, File::open(path)?), Sha256::new());
        while let bytes @ [_, ..] = file.fill_buf()? {
            hasher.update(bytes);
            let length = bytes.len();
            file.consume(length);
        }
        Ok(hasher.finalize())
    };
    Ok(hash().map_err(|error| Problem::reading(path, &error))?.iter().map(|byte| format!("{byte:02x}")).collect())
}
