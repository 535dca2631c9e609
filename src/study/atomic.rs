//! Files that appear whole or not at all.

use std::collections::HashSet;
use std::fs::{self, File};
use std::hash::{BuildHasher, RandomState};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use tempfile::TempPath;

use crate::model::Problem;
use crate::source::{self, Kind};

/// The files that work is made from, which nothing may overwrite.
#[derive(Clone, Debug, Default)]
pub struct Inputs(HashSet<PathBuf>);

impl Inputs {
    pub fn new(paths: &[PathBuf]) -> Self {
        let mut inputs = Self::default();
        inputs.add(paths);
        inputs
    }

    pub fn add(&mut self, paths: &[PathBuf]) {
        self.0.extend(paths.iter().flat_map(|path| source::files_of(path)).filter_map(|file| file.canonicalize().ok()));
    }
}

/// It is in the names of this process's unfinished files.
pub(super) fn process_token() -> &'static str {
    static TOKEN: LazyLock<String> = LazyLock::new(|| format!("{:08x}", RandomState::new().hash_one(0) as u32));
    &TOKEN
}

fn temporary_prefix(token: &str) -> String {
    format!(".bubblescope-{token}-")
}

/// Removes the unfinished files of processes that are known to have been killed.
pub fn sweep(folder: &Path, tokens: &[String]) {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        if tokens.iter().any(|token| entry.file_name().to_string_lossy().starts_with(&temporary_prefix(token))) {
            fs::remove_file(entry.path()).ok();
        }
    }
}

/// By the notes that LibreOffice and Excel leave beside it. Only Windows would refuse to replace it by itself.
fn is_open_elsewhere(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().display();
    [format!(".~lock.{name}#"), format!("~${name}")].iter().any(|note| path.with_file_name(note).exists())
}

/// Written beside its target and renamed into place. Dropped without `commit`, it leaves no trace.
pub struct AtomicFile {
    writer: BufWriter<File>,
    /// The temporary file and its target. Devices and pipes are written directly.
    rename: Option<(TempPath, PathBuf)>,
}

impl AtomicFile {
    /// Refuses to replace one of `inputs`, a study, or any picture that is not our own export.
    pub fn create(path: &Path, inputs: &Inputs) -> Result<Self, Problem> {
        let existing = path.canonicalize().ok();
        if existing.is_some() && is_open_elsewhere(path) {
            return Err(Problem::file(path, "it is open in another program", "Close it there, or choose another name"));
        } else if existing.is_some_and(|target| inputs.0.contains(&target)) {
            return Err(Problem::file(path, "it is an input, which is never overwritten", "Choose another name"));
        }
        match source::kind_of(path) {
            Kind::Picture => {
                Err(Problem::file(path, "it is a photo, which is never overwritten", "Choose another name"))
            }
            Kind::Study => Err(Problem::file(path, "it is a study, which no export overwrites", "Choose another name")),
            Kind::OurExport | Kind::Other => Self::replacing(path),
        }
    }

    /// For a caller that has made its own check of what is there.
    pub(super) fn replacing(path: &Path) -> Result<Self, Problem> {
        Self::open(path.canonicalize().unwrap_or_else(|_| path.to_owned()))
            .map_err(|error| Problem::writing(path, &error))
    }

    pub(super) fn fill(
        mut self,
        path: &Path,
        content: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Result<(), Problem> {
        content(&mut self).and_then(|()| self.commit()).map_err(|error| Problem::writing(path, &error))
    }

    fn open(target: PathBuf) -> io::Result<Self> {
        let existing = fs::metadata(&target).ok();
        match &existing {
            Some(old) if !old.is_file() => {
                return Ok(Self { writer: BufWriter::new(File::create(target)?), rename: None });
            }
            Some(old) if old.permissions().readonly() => return Err(io::ErrorKind::PermissionDenied.into()),
            _ => {}
        }
        let folder = target.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
        // Made like any new file, because `tempfile`'s own are hidden from the user's colleagues.
        let made = tempfile::Builder::new()
            .prefix(&temporary_prefix(process_token()))
            .make_in(folder, |path| File::create_new(path))?;
        let (file, temporary) = made.into_parts();
        if let Some(old) = existing {
            // Memory sticks and some network drives have no permissions to keep.
            file.set_permissions(old.permissions()).ok();
        }
        Ok(Self { writer: BufWriter::new(file), rename: Some((temporary, target)) })
    }

    /// For another program to fill. A device or a pipe has none.
    pub fn temporary_path(&self) -> Option<&Path> {
        self.rename.as_ref().map(|(temporary, _)| &**temporary)
    }

    pub fn commit(self) -> io::Result<()> {
        let file = self.writer.into_inner()?;
        let Some((temporary, target)) = self.rename else { return Ok(()) };
        file.sync_all()?;
        drop(file);
        Ok(temporary.persist(target)?)
    }
}

impl Write for AtomicFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.writer.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.writer.flush()
    }
}

pub fn write_file(
    path: &Path,
    inputs: &Inputs,
    content: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<(), Problem> {
    AtomicFile::create(path, inputs)?.fill(path, content)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_failed_write_leaves_the_old_file_and_nothing_else() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("table.csv");
        fs::write(&path, "old").unwrap();
        let problem = write_file(&path, &Inputs::default(), |out| {
            out.write_all(&[b'x'; 100_000])?;
            Err(io::ErrorKind::StorageFull.into())
        });
        assert_eq!(problem.unwrap_err().cause, "the disk is full");
        assert_eq!(fs::read_to_string(&path).unwrap(), "old");
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    }
}
