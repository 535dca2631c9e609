//! The rig for the frames between runs. It is learned again now and then, since the user is still moving the lens.
//!
//! Nothing that is measured with it is kept.

use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::view::View;
use crate::model::{Frame, Problem, Rig};
use crate::pipeline::learning::pictures_wanted;
use crate::pipeline::{Analyser, Priority, Task, Waker};
use crate::store::Preprocessing;

/// The pictures that it learns from are this far apart, so that the bubbles have moved.
const SPACING: Duration = Duration::from_millis(250);
const RELEARN_AFTER: Duration = Duration::from_secs(20);

#[derive(Default)]
pub(super) struct Preview {
    view: Option<View>,
    /// The blank and the channel that were asked for, and why they cannot be used, if that is so.
    asked: Preprocessing,
    refusal: Option<Problem>,
    pictures: Vec<Arc<Frame>>,
    next_picture: Option<Instant>,
    learning: Option<Task<View>>,
}

impl Preview {
    pub fn rig(&self) -> Arc<Rig> {
        self.view.as_ref().map(|view| view.info.rig.clone()).unwrap_or_default()
    }

    pub fn refusal(&self) -> Option<Problem> {
        self.refusal.clone()
    }

    /// Returns what to detect this frame with.
    pub fn view(&mut self, name: &Path, frame: &Frame, preprocessing: &Preprocessing) -> Result<View, Problem> {
        if let Some(outcome) = self.learning.as_ref().and_then(Task::outcome) {
            self.learning = None;
            self.view = outcome.ok();
            self.next_picture = Some(Instant::now() + RELEARN_AFTER);
        }
        if let Some(view) = self.view.as_ref().filter(|view| view.fits(frame) && self.asked == *preprocessing) {
            return Ok(view.clone());
        }
        let open = |preprocessing| View::new(name, &Arc::new(frame.clone()), preprocessing, Arc::default());
        // The picture is shown all the same, so that the user can take another blank.
        let (view, refusal) = match open(preprocessing) {
            Ok(view) => (view, None),
            Err(problem) => (open(&Preprocessing::default())?, Some(problem)),
        };
        *self = Self { view: Some(view.clone()), asked: preprocessing.clone(), refusal, ..Self::default() };
        Ok(view)
    }

    /// Keeps the frame if one is due, and starts to learn once there are enough. That gives way to the frames on show.
    pub fn learn_from(&mut self, name: &Path, frame: &Arc<Frame>, analyser: &Analyser) {
        let Some(view) = self.view.as_ref().filter(|_| self.learning.is_none()) else { return };
        if self.next_picture.is_some_and(|due| Instant::now() < due) {
            return;
        }
        self.next_picture = Some(Instant::now() + SPACING);
        self.pictures.push(frame.clone());
        if self.pictures.len() >= pictures_wanted(frame) {
            let (name, preprocessing, analyser) = (name.to_owned(), view.info.preprocessing.clone(), analyser.clone());
            let (pictures, no_waker): (_, Waker) = (std::mem::take(&mut self.pictures), Arc::new(|| {}));
            self.learning = Some(Task::spawn("Learning the rig", &no_waker, move |task| {
                Ok(View::learn(&name, pictures, &preprocessing, &analyser.for_task(task, Priority::Batch))?.0)
            }));
        }
    }
}
