//! Autosaves, and finding those that a crash left behind.
//!
//! Each window has a folder of its own, and holds a lock in it for as long as its process lives.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::study_file::write_study;
use super::{Home, Inputs, Study, open_study, write_file};
use crate::model::Problem;

const LOCK: &str = "lock";
const STUDY: &str = "autosave.bubblestudy";
/// The file that the work belongs to, if it has one: a line with its hash, and then its path.
const HOME: &str = "home.txt";
/// Of a clip. More would take long to write every few seconds, and can be detected again.
const MOST_CANDIDATES: usize = 50_000;

pub struct Recovery {
    folder: PathBuf,
    lock: File,
}

/// Unsaved work whose window has gone.
pub struct Abandoned {
    pub study: Study,
    pub home: Option<Home>,
    /// Whoever takes up the work autosaves here from now on.
    pub recovery: Recovery,
}

impl Recovery {
    pub fn create(data_folder: &Path) -> Result<Self, Problem> {
        let parent = data_folder.join("recovery");
        let create = || {
            fs::create_dir_all(&parent)?;
            Self::lock(tempfile::Builder::new().prefix("window-").tempdir_in(&parent)?.keep())
        };
        create().map_err(|error| Problem::writing(&parent, &error))
    }

    fn lock(folder: PathBuf) -> io::Result<Self> {
        let lock = File::create(folder.join(LOCK))?;
        lock.try_lock()?;
        Ok(Self { folder, lock })
    }

    pub fn save(&self, study: &Study, home: Option<&Home>) -> Result<(), Problem> {
        write_file(&self.folder.join(HOME), &Inputs::default(), |out| {
            home.map_or(Ok(()), |home| write!(out, "{}\n{}", home.sha256().unwrap_or_default(), home.path.display()))
        })?;
        let mut study = study.clone();
        for clip in study.samples.iter_mut().filter(|one| one.is_clip() && one.frames.candidates() > MOST_CANDIDATES) {
            Arc::make_mut(clip).frames = Arc::default();
        }
        write_study(&self.folder.join(STUDY), &study)
    }

    pub fn discard(self) {
        // Windows removes no open file. What cannot be removed is offered once more, which loses nothing.
        fs::remove_file(self.folder.join(STUDY)).ok();
        drop(self.lock);
        fs::remove_dir_all(self.folder).ok();
    }

    /// The newest that opens. Any others wait for the next start.
    pub fn find_abandoned(data_folder: &Path) -> Result<Option<Abandoned>, Problem> {
        let folders =
            fs::read_dir(data_folder.join("recovery")).into_iter().flatten().flatten().map(|entry| entry.path());
        let mut autosaves: Vec<_> =
            folders.filter_map(|folder| Some((folder.join(STUDY).metadata().ok()?.modified().ok()?, folder))).collect();
        autosaves.sort();
        let mut outcome = Ok(None);
        for recovery in autosaves.into_iter().rev().filter_map(|(_, folder)| Self::lock(folder).ok()) {
            let noted = fs::read_to_string(recovery.folder.join(HOME)).unwrap_or_default();
            let home = noted.split_once('\n').map(|(sha256, path)| Home::new(path.into(), Some(sha256.to_owned())));
            match open_study(&recovery.folder.join(STUDY)) {
                Ok(study) => return Ok(Some(Abandoned { study, home, recovery })),
                Err(problem) => outcome = Err(problem),
            }
        }
        outcome
    }
}
