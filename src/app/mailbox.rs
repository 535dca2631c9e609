//! Carries results from other threads to the window, and wakes it for them.

use std::sync::mpsc::{self, Receiver, Sender};

use eframe::egui::Context;

pub struct Mailbox<T> {
    inbox: Receiver<T>,
    address: Address<T>,
}

pub struct Address<T> {
    sender: Sender<T>,
    ctx: Context,
}

impl<T> Mailbox<T> {
    pub fn new(ctx: &Context) -> Self {
        let (sender, inbox) = mpsc::channel();
        Self { inbox, address: Address { sender, ctx: ctx.clone() } }
    }

    pub fn address(&self) -> Address<T> {
        Address { sender: self.address.sender.clone(), ctx: self.address.ctx.clone() }
    }

    pub fn take(&self) -> Option<T> {
        self.inbox.try_recv().ok()
    }
}

impl<T> Address<T> {
    /// A letter to a mailbox that is gone is dropped.
    pub fn send(&self, letter: T) {
        if self.sender.send(letter).is_ok() {
            self.ctx.request_repaint();
        }
    }
}
