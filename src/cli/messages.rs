//! Errors, warnings and progress on stderr, and the exit code that follows from them.

use std::collections::HashSet;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use indicatif::{ProgressBar, ProgressStyle};

use super::hints::worded;
use crate::detect::Fallback;
use crate::measure::{Lack, LimitResult, PassFail};
use crate::model::Problem;
use crate::pipeline::{Analyser, Event, Stop};
use crate::source;
use crate::store::Sample;

const OUTSIDE_LIMITS: u8 = 3;

/// Prints a line. Unlike `println!`, this does not panic on a closed pipe or a full disk.
pub fn print_line(line: &str) -> Result<(), Stop> {
    writeln!(io::stdout(), "{line}").map_err(|error| Stop::writing(Path::new("standard output"), &error))
}

/// Replaces the text's control characters: a file's name must neither start a line of its own nor steer the terminal.
pub fn printable(text: &str) -> String {
    text.replace(char::is_control, "\u{fffd}")
}

pub struct Messages {
    progress: ProgressBar,
    /// The files that had an error, and those outside their limits. A watched file may be replaced by a better one.
    failed: HashSet<PathBuf>,
    outside_limits: HashSet<PathBuf>,
    failed_inputs: Vec<Problem>,
}

impl Default for Messages {
    fn default() -> Self {
        Self {
            progress: ProgressBar::hidden(),
            failed: HashSet::new(),
            outside_limits: HashSet::new(),
            failed_inputs: Vec::new(),
        }
    }
}

impl Messages {
    /// Starts the progress bar, which shows only on a terminal.
    pub fn start_progress(&mut self, steps: usize) {
        if let Ok(style) = ProgressStyle::with_template("{wide_bar} {pos}/{len}, {eta} left") {
            self.progress = ProgressBar::new(steps as u64).with_style(style);
        }
    }

    /// Starts a line of progress for work with no known end, which shows only on a terminal.
    pub fn start_spinner(&mut self) {
        self.progress = ProgressBar::new_spinner();
    }

    pub fn progress(&self) -> &ProgressBar {
        &self.progress
    }

    /// Advances the progress bar. A sample is one step, and a clip one for each frame.
    pub fn follow_progress(&self, sample: &Sample, event: &Event) {
        match event {
            Event::Opened(_) => self.progress.inc_length(sample.progress()[1].saturating_sub(1) as u64),
            Event::Frame(_) | Event::Closed(Err(_)) => self.progress.inc(1),
            Event::Closed(Ok(())) => {}
        }
    }

    pub fn error(&mut self, problem: &Problem) {
        self.failed.insert(source::file_of(Path::new(&problem.subject)));
        tracing::error!(code = ?problem.code, "{problem}");
        self.say("error", &worded(problem));
    }

    /// Makes the exit code a failure, for an outcome that was reported in another way.
    pub fn fail(&mut self) {
        self.failed.insert(PathBuf::new());
    }

    /// Stops counting this file's errors and failed limits for the exit code.
    pub fn withdraw(&mut self, file: &Path) {
        self.failed.remove(Path::new(&*file.to_string_lossy()));
        self.outside_limits.remove(file);
    }

    /// Notes the failed limits of a sample or an oil. One that is not judged is an error, lest it pass for met.
    /// Only clear oil, which has no sizes, is no error.
    pub fn judged<'a>(&mut self, subject: &Path, limit_results: impl IntoIterator<Item = &'a LimitResult>) {
        for limit_result in limit_results {
            if limit_result.verdict == PassFail::Fail {
                self.outside_limits.insert(source::file_of(subject));
            }
            let Some(lack) = limit_result.lacks else { continue };
            let [cause, remedy] = lack.explain();
            let problem = Problem::file(
                lack.code(),
                subject,
                format!("the limit {} is not judged, because {cause}", limit_result.limit.describe()),
                remedy,
            );
            if lack != Lack::Bubbles { self.error(&problem) } else { self.warning(&problem) }
        }
    }

    pub fn note(&self, text: &str) {
        self.say("note", text);
    }

    pub fn input_failed(&mut self, problem: Problem) {
        self.error(&problem);
        self.failed_inputs.push(problem);
    }

    pub fn failed_inputs(&self) -> &[Problem] {
        &self.failed_inputs
    }

    pub fn warning(&self, problem: &Problem) {
        tracing::warn!(code = ?problem.code, "{problem}");
        self.say("warning", &worded(problem));
    }

    /// Warns if a device failed and the CPU took over. Having no GPU is no fault, and gets no warning.
    pub fn warn_of_fallback(&self, analyser: &Analyser) {
        if let Some(Fallback::Failed(problem)) = &analyser.engine().fallback {
            self.warning(problem);
        }
    }

    pub fn finish(mut self, outcome: Result<(), Stop>) -> ExitCode {
        self.progress.finish_and_clear();
        if let Err(Stop::Failed(problem)) = outcome {
            self.error(&problem);
        }
        match (!self.failed.is_empty(), !self.outside_limits.is_empty()) {
            (true, _) => ExitCode::FAILURE,
            (false, true) => ExitCode::from(OUTSIDE_LIMITS),
            (false, false) => ExitCode::SUCCESS,
        }
    }

    fn say(&self, level: &str, message: &str) {
        // With stderr gone there is nobody left to tell.
        self.progress.suspend(|| writeln!(io::stderr(), "{level}: {}", printable(message)).ok());
    }
}
