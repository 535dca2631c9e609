//! Bubblescope finds, outlines, counts and sizes bubbles in photos.
//!
//! The supported interface is the command line. `docs/architecture.md` explains the layers.

mod analysis;
#[doc(hidden)]
pub mod app;
#[doc(hidden)]
pub mod cli;
mod detect;
mod export;
mod model;
mod source;
mod study;
