//! Plain data that every other layer shares. No files, devices or windows here.

mod bubble;
mod frame;
mod number;
mod outline;
mod problem;
mod thresholds;

pub use bubble::{Bubble, PROFILE_LEN};
pub use frame::{Frame, MAX_PIXELS, Pixels};
pub use number::{counted, grouped, parse_number};
pub use outline::Outline;
pub use problem::Problem;
pub use thresholds::{Quantity, Thresholds};
