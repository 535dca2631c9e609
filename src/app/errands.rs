//! Short jobs that touch the disk or a driver, each on a thread of its own.

use std::path::PathBuf;
use std::thread::{self, JoinHandle};

use eframe::egui::Context;

use super::mailbox::Mailbox;
use crate::detect::DeviceInfo;
use crate::model::Problem;

pub enum Outcome {
    Listed(Vec<Result<PathBuf, Problem>>),
    Devices(Result<Vec<DeviceInfo>, String>),
    /// What to tell the user.
    Exported(Result<String, Problem>),
}

pub struct Errands {
    outcomes: Mailbox<Outcome>,
    writers: Vec<JoinHandle<()>>,
}

impl Errands {
    pub fn new(ctx: &Context) -> Self {
        Self { outcomes: Mailbox::new(ctx), writers: Vec::new() }
    }

    pub fn run(&self, errand: impl FnOnce() -> Outcome + Send + 'static) -> JoinHandle<()> {
        let address = self.outcomes.address();
        thread::spawn(move || address.send(errand()))
    }

    /// The app does not end before this errand has.
    pub fn write(&mut self, errand: impl FnOnce() -> Outcome + Send + 'static) {
        self.writers.retain(|writer| !writer.is_finished());
        self.writers.push(self.run(errand));
    }

    pub fn is_writing(&self) -> bool {
        self.writers.iter().any(|writer| !writer.is_finished())
    }

    pub fn take_outcome(&self) -> Option<Outcome> {
        self.outcomes.take()
    }
}

impl Drop for Errands {
    fn drop(&mut self) {
        for writer in self.writers.drain(..) {
            writer.join().ok();
        }
    }
}
