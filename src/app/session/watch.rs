//! Adds each new picture of a watched folder to the study.

use std::collections::HashSet;
use std::path::PathBuf;
use std::thread;
use std::time::Instant;

use super::Session;
use crate::app::context::Services;
use crate::app::notices::Notice;
use crate::model::{Problem, counted};
use crate::pipeline::{Stop, Task, TaskUpdate, Waker};
use crate::source::{Changes, Listed, Watch};

/// A watch on a folder. Dropping it ends the watch.
pub struct FolderWatch {
    pub folder: PathBuf,
    task: Task<(), Result<Changes, Problem>>,
}

impl FolderWatch {
    pub(super) fn start(folder: PathBuf, wake: &Waker) -> Self {
        let mut watch = Watch::new(&folder);
        let task = Task::spawn("Watching the folder", wake, move |task| {
            // A network drive may be gone for a while, and is mentioned once.
            let mut was_gone = false;
            loop {
                task.check()?;
                let polled = watch.poll(Instant::now());
                let is_news = polled
                    .as_ref()
                    .map_or(!was_gone, |changes| !changes.ready.is_empty() || !changes.renamed.is_empty());
                was_gone = polled.is_err();
                if is_news {
                    task.send(polled);
                }
                thread::sleep(Watch::PAUSE);
            }
        });
        Self { folder, task }
    }
}

impl Session {
    pub(super) fn take_arrivals(&mut self, services: &Services) {
        while let Some(update) = self.watch.as_ref().and_then(|watch| watch.task.poll()) {
            match update {
                TaskUpdate::Event(Ok(Changes { ready, renamed })) => {
                    for [old, new] in renamed {
                        self.workspace
                            .document
                            .edit("following a renamed file", |study| study.follow_rename(&old, &new));
                    }
                    if !ready.is_empty() {
                        self.add_arrivals(&ready);
                        services.actions.send(Notice::hint(format!(
                            "{} arrived in the watched folder.",
                            counted(ready.len(), "file")
                        )));
                    }
                }
                TaskUpdate::Event(Err(problem)) => services.actions.send(Notice::error(&problem)),
                TaskUpdate::Finished(outcome) => {
                    self.watch = None;
                    if let Err(Stop::Failed(problem)) = outcome {
                        services.actions.send(Notice::error(&problem));
                    }
                }
            }
        }
    }

    fn add_arrivals(&mut self, ready: &[Listed]) {
        let current = self.workspace.current_index();
        let known = self.workspace.samples().len();
        let grouping = self.grouping;
        let paths: HashSet<_> = ready.iter().map(|listed| &listed.path).collect();
        self.workspace.add_samples(ready);
        self.workspace.document.edit("opening pictures", |study| {
            study.inherit_settings(known);
            if let Some(grouping) = grouping {
                grouping.apply(study, &[], |sample| paths.contains(&sample.path));
            }
        });
        self.workspace.document.end_gesture();
        // The view follows the newest, unless the user is looking at an earlier one.
        self.workspace.go_to(if current + 1 >= known { self.workspace.samples().len() - 1 } else { current });
    }
}
