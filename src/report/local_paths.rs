//! Takes this computer's folders out of what a customer reads.

use std::path::{MAIN_SEPARATOR, Path};

use crate::store::Study;

/// The folders that lead to a study's inputs, each with a separator at its end, the longest first.
pub struct LocalFolders(Vec<String>);

impl LocalFolders {
    pub fn new(study: &Study) -> Self {
        // The folders below the common one name the oils and their replicates.
        let common = study.common_folder().filter(|folder| folder.parent().is_some());
        let inputs = study.samples.iter().flat_map(|sample| sample.inputs()).filter(|path| path.is_absolute());
        let folders = inputs.filter_map(|path| common.filter(|common| path.starts_with(common)).or(path.parent()));
        let mut folders: Vec<_> = folders
            .filter(|folder| folder.parent().is_some())
            .map(|folder: &Path| format!("{}{MAIN_SEPARATOR}", folder.display()))
            .collect();
        folders.sort_by(|a, b| (b.len(), b).cmp(&(a.len(), a)));
        folders.dedup();
        Self(folders)
    }

    pub fn strip(&self, text: &str) -> String {
        self.0.iter().fold(text.to_owned(), |text, folder| text.replace(folder, ""))
    }
}
