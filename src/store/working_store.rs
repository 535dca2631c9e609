//! The database into which a run writes each frame's result as it comes. What an interrupted run left there is used again.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use super::database::{Contents, Database, Durability, Error, ResultId, read_result};
use super::{Frames, InputFault, Study, absolute};
use crate::model::path_from_text;

/// A clone writes to the same database.
#[derive(Clone)]
pub struct WorkingStore {
    pub(super) database: Arc<Database>,
    /// Whether it has a file of its own, which is removed at the end.
    has_file: bool,
    /// The results that it held when it was opened, by their sources. Each is taken once, so that a new detection is new.
    unclaimed: Arc<Mutex<HashMap<PathBuf, ResultId>>>,
}

impl WorkingStore {
    pub(super) fn open(path: &Path, durability: Durability, wait: Duration) -> Result<Self, Error> {
        let database = Database::open_working(path, durability, wait)?;
        let unclaimed = database.read(|connection, _| {
            let mut select = connection.prepare("SELECT source, id FROM results WHERE source IS NOT NULL")?;
            let rows = select.query_map([], |row| Ok((path_from_text(&row.get::<_, String>(0)?), row.get(1)?)))?;
            Ok(rows.collect::<Result<HashMap<_, _>, _>>()?)
        })?;
        Ok(Self { database: Arc::new(database), has_file: true, unclaimed: Arc::new(unclaimed.into()) })
    }

    /// Opens a hidden store beside a run's output, or inside it if that is a folder, so that the same call finds it again.
    ///
    /// Returns `None` for a device or a pipe, while another run uses the store, and where it cannot be written.
    pub fn beside(output: &Path) -> Option<Self> {
        let path = match output.metadata() {
            Ok(folder) if folder.is_dir() => output.join(".bubblescope-results"),
            Ok(other) if !other.is_file() => return None,
            _ => output.with_file_name(format!(".{}.results", output.file_name()?.display())),
        };
        match Self::open(&path, Durability::Process, Duration::ZERO) {
            Ok(store) => Some(store),
            Err(error) if error.is_busy() => None,
            Err(_) => {
                // It is only a cache, and whatever it held is detected again.
                remove_files(&path);
                None
            }
        }
    }

    /// Creates a store for a run that cannot be resumed.
    pub fn temporary() -> Option<Self> {
        Some(Self { database: Arc::new(Database::temporary().ok()?), has_file: false, unclaimed: Arc::default() })
    }

    pub fn database(&self) -> &Arc<Database> {
        &self.database
    }

    /// Gives the study the results that it lacks and that still answer to their files. Returns how many samples gained.
    pub fn resume(&self, study: &mut Study, detector: &str) -> usize {
        let (recipe, mut contents, mut resumed) = (study.recipe.clone(), Contents::default(), 0);
        let mut unclaimed = self.unclaimed.lock().unwrap_or_else(PoisonError::into_inner);
        for sample in &mut study.samples {
            let Some(id) = unclaimed.remove(&absolute(&sample.path)) else { continue };
            let Ok(Some(stored)) =
                self.database.read(|connection, paths| read_result(connection, paths, &mut contents, id))
            else {
                continue;
            };
            let is_continued = sample.current_result(&recipe).is_some();
            let fits = if is_continued {
                sample.frames.id() == id
            } else {
                stored.info.preprocessing == sample.preprocessing(&recipe)
            };
            if fits && stored.info.detector == detector && InputFault::find(&sample.path, &stored.info).is_none() {
                let sample = Arc::make_mut(sample);
                let frames = Frames::stored(id, &self.database, stored.frames, stored.unreadable);
                if is_continued {
                    Arc::make_mut(&mut sample.frames).join(&frames);
                } else {
                    sample.info = Some(stored.info);
                    sample.frames = Arc::new(frames);
                }
                resumed += 1;
            }
        }
        resumed
    }

    /// Whether it holds no frame that a later run could use.
    pub fn is_empty(&self) -> bool {
        let has_frames =
            self.database.read(|connection, _| Ok(connection.prepare("SELECT 1 FROM frames")?.exists([])?));
        !has_frames.unwrap_or(false)
    }

    /// Closes and removes the store, once nothing needs its results any more.
    pub fn discard(&self) {
        self.database.close();
        if self.has_file {
            remove_files(self.database.path());
        }
    }
}

fn remove_files(database: &Path) {
    for ending in ["-wal", "-journal", ""] {
        let mut path = database.as_os_str().to_owned();
        path.push(ending);
        fs::remove_file(path).ok();
    }
}
