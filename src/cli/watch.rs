//! `detect --watch`: measures each file that arrives in some folders, and keeps the outputs up to date.
//!
//! The outputs grow with the samples, so another thread writes them, and an arrival never waits for that.
//! Each is replaced whole, so Ctrl+C leaves none broken.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::thread;
use std::time::Instant;

use super::args::DetectArgs;
use super::detect::Run;
use crate::model::Problem;
use crate::pipeline::{Stop, Task, Waker};
use crate::source::{self, Changes, Listed, Watch};
use crate::store::Study;
use crate::workflow::Published;

struct Watcher<'a, 'b> {
    run: &'a mut Run<'b>,
    /// Each folder's watch, with the problem that was last reported for it.
    folders: Vec<(Watch, Option<Problem>)>,
    measured: HashSet<PathBuf>,
    writing: Option<Task<Published>>,
    /// Whether there are results that no finished or running publication has.
    has_unpublished: bool,
}

pub(super) fn watch(run: &mut Run, args: &DetectArgs, empty: &Study) -> Result<(), Stop> {
    run.finish()?;
    let folders = args.paths.iter().map(|folder| (Watch::new(folder), None)).collect();
    let mut watcher = Watcher { run, folders, measured: HashSet::new(), writing: None, has_unpublished: false };
    let outcome = watcher.follow(args, empty);
    if let Some(task) = watcher.writing.take() {
        watcher.report(task.wait())?;
    }
    if watcher.has_unpublished {
        watcher.run.finish()?;
    }
    outcome
}

impl Watcher<'_, '_> {
    fn follow(&mut self, args: &DetectArgs, empty: &Study) -> Result<(), Stop> {
        let mut last_busy = Instant::now();
        while args.stop_after.is_none_or(|seconds| last_busy.elapsed().as_secs_f64() < seconds) {
            thread::sleep(Watch::PAUSE);
            let mut arrivals = empty.clone();
            arrivals.add_samples(&self.poll());
            if !arrivals.samples.is_empty() {
                args.settings.apply_to_samples(&mut arrivals, &args.paths);
                self.has_unpublished = true;
                self.run.measure(&arrivals)?;
            }
            self.publish()?;
            if !arrivals.samples.is_empty() || self.folders.iter().any(|(watch, _)| watch.has_unfinished()) {
                last_busy = Instant::now();
            }
        }
        Ok(())
    }

    /// Returns the samples that have arrived, and withdraws those that they replace.
    fn poll(&mut self) -> Vec<Listed> {
        let mut arrivals = Vec::new();
        for (watch, last_problem) in &mut self.folders {
            let polled = watch.poll(Instant::now());
            if let Err(problem) = &polled
                && last_problem.as_ref() != Some(problem)
            {
                self.run.output.messages.warning(problem);
            }
            *last_problem = polled.as_ref().err().cloned();
            let Changes { ready, renamed } = polled.unwrap_or_default();
            for [old, new] in renamed {
                if self.measured.remove(&old) {
                    withdraw(self.run, &old);
                    self.run.export_run.expect_renamed(new);
                    self.has_unpublished = true;
                }
            }
            for listed in ready {
                let file = source::file_of(&listed.path);
                if !self.measured.insert(file.clone()) {
                    withdraw(self.run, &file);
                }
                arrivals.push(listed);
            }
        }
        arrivals
    }

    fn publish(&mut self) -> Result<(), Stop> {
        if let Some(outcome) = self.writing.as_ref().and_then(Task::outcome) {
            self.writing = None;
            self.report(outcome)?;
        }
        if self.writing.is_none() && self.has_unpublished {
            self.has_unpublished = false;
            let (publication, no_waker): (_, Waker) = (self.run.export_run.publication(), Arc::new(|| {}));
            self.writing = Some(Task::spawn("Writing the outputs", &no_waker, |_| Ok(publication.write(|_| Ok(())))));
        }
        Ok(())
    }

    fn report(&mut self, outcome: Result<Published, Stop>) -> Result<(), Stop> {
        outcome?.report(&mut |event| self.run.output.on_event(event))
    }
}

fn withdraw(run: &mut Run, file: &Path) {
    run.export_run.withdraw(file);
    run.output.messages.withdraw(file);
    if let Some(total) = &mut run.output.total {
        total.withdraw(file);
    }
}
