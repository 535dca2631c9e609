//! Adds each new picture of a watched folder to the study.

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::Arc;
use std::thread;
use std::time::Instant;

use super::App;
use super::mailbox::Mailbox;
use crate::model::{Problem, counted};
use crate::source::{Listed, Watch};

/// Dropping it ends the watch.
pub struct Watching {
    pub folder: PathBuf,
    arrivals: Mailbox<Result<Vec<Listed>, Problem>>,
    _is_wanted: Arc<()>,
}

impl App {
    pub(super) fn watch(&mut self, folder: PathBuf) {
        let (arrivals, is_wanted) = (Mailbox::new(&self.ctx), Arc::new(()));
        let (address, wanted, mut watch) = (arrivals.address(), Arc::downgrade(&is_wanted), Watch::new(&folder));
        thread::spawn(move || {
            // A network drive may be gone for a while, and is mentioned once.
            let mut is_gone = false;
            while wanted.strong_count() > 0 {
                let polled = watch.poll(Instant::now());
                let was_gone = std::mem::replace(&mut is_gone, polled.is_err());
                if polled.as_ref().map_or(!was_gone, |ready| !ready.is_empty()) {
                    address.send(polled);
                }
                thread::sleep(Watch::PAUSE);
            }
        });
        self.watching = Some(Watching { folder, arrivals, _is_wanted: is_wanted });
    }

    pub(super) fn take_arrivals(&mut self) {
        while let Some(polled) = self.watching.as_ref().and_then(|watching| watching.arrivals.take()) {
            let Some(ready) = self.notices.unless_failed(polled) else { continue };
            // The view follows the newest, unless the user is looking at an earlier one.
            let current = self.workspace.current_index();
            let follows = current + 1 >= self.workspace.samples().len();
            let paths: HashSet<_> = ready.iter().map(|(path, _)| path.clone()).collect();
            self.workspace.add_samples(ready);
            if let Some(grouping) = self.results.grouping {
                self.workspace.history.edit("opening pictures", |study| {
                    for sample in study.samples.iter_mut().filter(|sample| paths.contains(&sample.path)) {
                        Arc::make_mut(sample).details.group = grouping.group_of(sample);
                    }
                });
            }
            self.notices.hint(&format!("{} arrived in the watched folder.", counted(paths.len(), "file")));
            self.workspace.history.end_gesture();
            self.workspace.go_to(if follows { self.workspace.samples().len() - 1 } else { current });
        }
    }
}
