//! Names for the files that are made from samples.

use std::collections::HashSet;
use std::path::Path;

/// Keeps two samples of one name apart, also on drives that ignore case.
#[derive(Default)]
pub struct UniqueNames {
    taken: HashSet<String>,
}

impl UniqueNames {
    /// The sample's name without its extension, and with "-2", "-3" and so on if it came before.
    pub fn stem_for(&mut self, sample: &Path) -> String {
        let stem = sample.file_stem().unwrap_or_default().to_string_lossy();
        let (mut name, mut number) = (stem.to_string(), 1);
        while !self.taken.insert(name.to_lowercase()) {
            number += 1;
            name = format!("{stem}-{number}");
        }
        name
    }
}
