//! Where `detect` writes. Every target is opened before the work starts, so a wrong one costs no time.

use std::fs;
use std::io::{self, BufWriter, Stdout, Write};
use std::path::{Path, PathBuf};

use super::args::{OutputArgs, wrong_call};
use super::messages::Stop;
use crate::detect::buffer_csv::Buffer;
use crate::export::{self, AtomicFile, CsvTable, JsonReport, PNG_ENDING, UniqueNames};
use crate::model::{Frame, Problem, Thresholds};
use crate::study::Measurement;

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
        [&self.csv, &self.json].into_iter().flatten().any(|path| is_stdout(path))
    }

    pub fn check(&self) {
        let [csv, json] =
            [&self.csv, &self.json].map(|path| path.as_ref().and_then(|path| std::path::absolute(path).ok()));
        if csv.is_some() && csv == json {
            wrong_call("--csv and --json name the same place. Give each its own.");
        }
    }
}

pub struct Outputs<'a> {
    args: &'a OutputArgs,
    inputs: &'a [PathBuf],
    csv: Option<(&'a Path, CsvTable<Target>)>,
    json: Option<(&'a Path, Target)>,
    names: UniqueNames,
    has_rows: bool,
    /// Only JSON needs them kept.
    measurements: Vec<Measurement>,
}

impl<'a> Outputs<'a> {
    pub fn open(args: &'a OutputArgs, inputs: &'a [PathBuf]) -> Result<Self, Stop> {
        for folder in [&args.png, &args.dump_buffers].into_iter().flatten() {
            fs::create_dir_all(folder).map_err(|error| Problem::writing(folder, &error))?;
        }
        let open_csv = |path: &'a Path| -> Result<_, Stop> {
            let start = if is_stdout(path) { CsvTable::plain } else { CsvTable::for_spreadsheets };
            Ok((path, start(Target::open(path, inputs)?).map_err(|error| Stop::writing(path, &error))?))
        };
        let open_json = |path: &'a Path| Target::open(path, inputs).map(|target| (path, target));
        Ok(Self {
            args,
            inputs,
            csv: args.csv.as_deref().map(open_csv).transpose()?,
            json: args.json.as_deref().map(open_json).transpose()?,
            names: UniqueNames::default(),
            has_rows: false,
            measurements: Vec::new(),
        })
    }

    /// Writes the files that belong to this sample alone.
    pub fn write_own(&mut self, measurement: &Measurement, frame: &Frame, buffers: &[Buffer]) -> Result<(), Problem> {
        let stem = self.names.stem_for(&measurement.path);
        if let Some(folder) = &self.args.png {
            let path = folder.join(format!("{stem}{PNG_ENDING}"));
            export::write_file(&path, self.inputs, |out| export::write_png(out, frame, measurement))?;
        }
        if let Some(folder) = &self.args.dump_buffers {
            for buffer in buffers {
                let path = folder.join(format!("{stem}-{}.csv", buffer.name));
                export::write_file(&path, self.inputs, |out| buffer.write(out))?;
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
        if self.json.is_some() {
            self.measurements.push(measurement);
        }
        Ok(())
    }

    pub fn finish(self, thresholds: &Thresholds, failures: &[Problem]) -> Result<(), Stop> {
        // A table with no rows would say "no bubbles" of files that all failed.
        if let Some((path, table)) = self.csv.filter(|_| self.has_rows) {
            table.finish().and_then(Target::commit).map_err(|error| Stop::writing(path, &error))?;
        }
        if let Some((path, mut target)) = self.json {
            let report = JsonReport { thresholds, measurements: &self.measurements, failures };
            report.write(&mut target).and_then(|()| target.commit()).map_err(|error| Stop::writing(path, &error))?;
        }
        Ok(())
    }
}
