//! Plain data that every other layer shares. No files, devices or windows here.

mod bubble;
mod clip;
mod correction;
mod criterion;
mod details;
mod frame;
mod length;
mod lesson;
mod number;
mod outline;
mod problem;
mod recipe;
mod reel;
mod region;
mod scale;
mod script;
mod thresholds;

pub use bubble::{Bubble, PROFILE_LEN};
pub use clip::{Clip, Clock, Level, POSITIVE};
pub use correction::{Correction, CorrectionKind, Corrections};
pub use criterion::{Bound, Criterion, Statistic};
pub use details::Details;
pub use frame::{Frame, MAX_PIXELS, Pixels};
pub use length::{Length, Unit};
pub use lesson::{Lesson, MOST_EXAMPLES, TRAITS, logit};
pub use number::{counted, duration, grouped, parse_duration, parse_number, round_step, signed_percent, significant};
pub use outline::Outline;
pub use problem::Problem;
pub use recipe::{Channel, EdgeRule, Recipe, Stretch};
pub use reel::Reel;
pub use region::{Patch, Shape};
pub use scale::{Measure, Scale};
pub use script::{Letter, left_to_right, shortened};
pub use thresholds::{Limits, Quantity, Thresholds};
