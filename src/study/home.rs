//! The file that an open study belongs to. Saving never undoes what another program has saved there meanwhile.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use super::study_file::MOST_MEBIBYTES;
use super::{Study, open_study, save_study};
use crate::model::Problem;
use crate::source;

#[derive(Clone, Debug)]
pub struct Home {
    pub path: PathBuf,
    /// Of the file as we last read or wrote it. Copies share it, so that each save knows of the one before.
    sha256: Arc<Mutex<Option<String>>>,
}

impl Home {
    /// With no hash, the user has agreed to replace whatever is there.
    pub fn new(path: PathBuf, sha256: Option<String>) -> Self {
        Self { path, sha256: Arc::new(Mutex::new(sha256)) }
    }

    /// Agrees to replace what is there now, and nothing that comes later.
    pub fn as_it_is(path: PathBuf) -> Self {
        let sha256 = match path.metadata() {
            Ok(file) if file.is_file() && file.len() <= MOST_MEBIBYTES << 20 => source::sha256(&path).ok(),
            // It is no study, and saving says so.
            Ok(_) => None,
            // The empty hash matches no file that appears meanwhile.
            Err(_) => Some(String::new()),
        };
        Self::new(path, sha256)
    }

    pub fn open(path: PathBuf) -> Result<(Study, Self), Problem> {
        let _turn = Turn::wait(&path);
        // Read first: that refuses a file past the limit quickly.
        Ok((open_study(&path)?, Self::new(path.clone(), Some(source::sha256(&path)?))))
    }

    pub fn sha256(&self) -> Option<String> {
        self.sha256.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    /// `remedy` says how to keep both, if another program was first.
    pub fn save(&self, study: &Study, remedy: &str) -> Result<(), Problem> {
        let _turn = Turn::wait(&self.path);
        if self.sha256().is_some_and(|known| source::sha256(&self.path).is_ok_and(|now| now != known)) {
            let cause = "it was saved elsewhere since you opened it, and that work would be lost";
            return Err(Problem::file(&self.path, cause, remedy));
        }
        save_study(&self.path, study)?;
        *self.sha256.lock().unwrap_or_else(PoisonError::into_inner) = source::sha256(&self.path).ok();
        Ok(())
    }
}

/// Keeps other copies of the app from saving between our look and our write.
struct Turn {
    path: PathBuf,
    _lock: File,
}

impl Turn {
    /// `None` in a folder that is read-only or has no locks.
    fn wait(study: &Path) -> Option<Self> {
        let path = study.with_file_name(format!(".{}.lock", study.file_name()?.display()));
        let file = File::create(&path).ok()?;
        let is_locked = file.lock().is_ok();
        Some(Self { path, _lock: file }).filter(|_| is_locked)
    }
}

impl Drop for Turn {
    fn drop(&mut self) {
        fs::remove_file(&self.path).ok();
    }
}
