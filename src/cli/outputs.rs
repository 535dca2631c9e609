//! Where `detect` writes. Every target is opened before the work starts, so a wrong one costs no time.

use std::collections::HashSet;
use std::fs;
use std::io::{self, BufWriter, Stdout, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::args::{OutputArgs, wrong_call};
use super::messages::{Messages, Stop};
use crate::export::{self, CsvTable, JsonReport, PNG_ENDING, UniqueNames};
use crate::model::{Problem, Recipe};
use crate::study::{self, Analysed, AtomicFile, Measurement};

enum Target {
    Stdout(BufWriter<Stdout>),
    File(AtomicFile),
}

fn is_stdout(path: &Path) -> bool {
    path == Path::new("-")
}

impl Target {
    fn open(path: &Path, inputs: &[PathBuf]) -> Result<Self, Problem> {
        if is_stdout(path) {
            Ok(Self::Stdout(BufWriter::new(io::stdout())))
        } else {
            AtomicFile::create(path, inputs).map(Self::File)
        }
    }

    fn writer(&mut self) -> &mut dyn Write {
        match self {
            Self::Stdout(out) => out,
            Self::File(file) => file,
        }
    }

    fn commit(self) -> io::Result<()> {
        match self {
            Self::Stdout(mut out) => out.flush(),
            Self::File(file) => file.commit(),
        }
    }
}

impl Write for Target {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.writer().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.writer().flush()
    }
}

impl OutputArgs {
    pub fn uses_stdout(&self) -> bool {
        [&self.csv, &self.summary, &self.json].into_iter().flatten().any(|path| is_stdout(path))
    }

    pub fn check(&self) {
        let mut places = HashSet::new();
        let files = [&self.csv, &self.summary, &self.json, &self.save_study, &self.save_recipe];
        if let Some(twice) = files.into_iter().flatten().find(|path| !places.insert(study::absolute(path))) {
            wrong_call(&format!("two outputs name the same place, {}. Give each its own.", twice.display()));
        }
    }
}

pub struct Outputs<'a> {
    args: &'a OutputArgs,
    inputs: &'a [PathBuf],
    csv: Option<(&'a Path, CsvTable<Target>)>,
    summary: Option<(&'a Path, Target)>,
    json: Option<(&'a Path, Target)>,
    names: UniqueNames,
    has_rows: bool,
    /// Kept only for the outputs that need them all, so that memory stays flat otherwise.
    measurements: Vec<Arc<Measurement>>,
}

impl<'a> Outputs<'a> {
    pub fn open(args: &'a OutputArgs, inputs: &'a [PathBuf]) -> Result<Self, Stop> {
        for folder in [&args.png, &args.dump_buffers].into_iter().flatten() {
            fs::create_dir_all(folder).map_err(|error| Problem::writing(folder, &error))?;
        }
        let open = |path: &'a Option<PathBuf>| {
            path.as_deref().map(|path| Target::open(path, inputs).map(|target| (path, target))).transpose()
        };
        let start_table = |(path, target): (&'a Path, Target)| {
            let start = if is_stdout(path) { CsvTable::plain } else { CsvTable::for_spreadsheets };
            start(target).map(|table| (path, table)).map_err(|error| Stop::writing(path, &error))
        };
        Ok(Self {
            args,
            inputs,
            csv: open(&args.csv)?.map(start_table).transpose()?,
            summary: open(&args.summary)?,
            json: open(&args.json)?,
            names: UniqueNames::default(),
            has_rows: false,
            measurements: Vec::new(),
        })
    }

    /// Writes the files that belong to this sample alone.
    pub fn write_own(&mut self, measurement: &Measurement, analysed: &Analysed) -> Result<(), Problem> {
        let stem = self.names.stem_for(&measurement.sample.path);
        if let Some(folder) = &self.args.png {
            let path = folder.join(format!("{stem}{PNG_ENDING}"));
            let job = analysed
                .job
                .as_ref()
                .ok_or_else(|| Problem::file(&path, "the photo that was measured is gone", "Put it back"))?;
            study::write_file(&path, self.inputs, |out| export::write_png(out, &job.picture(), measurement))?;
        }
        if let Some(folder) = &self.args.dump_buffers {
            for buffer in &analysed.buffers {
                let path = folder.join(format!("{stem}-{}.csv", buffer.name));
                study::write_file(&path, self.inputs, |out| buffer.write(out))?;
            }
        }
        Ok(())
    }

    /// Adds a sample to the files that all share.
    pub fn add(&mut self, measurement: Measurement) -> Result<(), Stop> {
        self.has_rows = true;
        if let Some((path, table)) = &mut self.csv {
            table.add(&measurement).map_err(|error| Stop::writing(path, &error))?;
        }
        if self.json.is_some() || self.summary.is_some() {
            self.measurements.push(Arc::new(measurement));
        }
        Ok(())
    }

    pub fn finish(self, recipe: &Recipe, failures: &[Problem], messages: &Messages) -> Result<(), Stop> {
        // A table with no rows would say "no bubbles" of files that all failed.
        if let Some((path, table)) = self.csv.filter(|_| self.has_rows) {
            table.finish().and_then(Target::commit).map_err(|error| Stop::writing(path, &error))?;
        }
        if let Some((path, mut target)) = self.summary.filter(|_| self.has_rows) {
            let written = export::write_summary_table(&mut target, &self.measurements);
            written.and_then(|()| target.commit()).map_err(|error| Stop::writing(path, &error))?;
        }
        if let Some((path, mut target)) = self.json {
            let written = JsonReport { recipe, measurements: &self.measurements, failures }.write(&mut target);
            let warning = written
                .and_then(|warning| target.commit().map(|()| warning))
                .map_err(|error| Stop::writing(path, &error))?;
            warning.inspect(|warning| messages.warning(warning));
        }
        Ok(())
    }
}
