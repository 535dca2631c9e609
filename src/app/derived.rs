//! Something that is worked out from the study on another thread, and again whenever the study changes.

use std::sync::Arc;

use super::App;
use crate::study::Study;

pub struct Derived<T> {
    latest: Option<(Study, Arc<T>)>,
    is_running: bool,
}

impl<T> Default for Derived<T> {
    fn default() -> Self {
        Self { latest: None, is_running: false }
    }
}

impl<T> Derived<T> {
    /// It may be outdated while the next is on its way.
    pub fn latest(&self) -> Option<&Arc<T>> {
        self.latest.as_ref().map(|(_, value)| value)
    }

    pub fn is_of(&self, study: &Study) -> bool {
        self.latest.as_ref().is_some_and(|(source, _)| source == study)
    }

    pub fn forget(&mut self) {
        self.latest = None;
    }
}

impl App {
    /// Call it in each frame that shows the value.
    pub(super) fn derive<T: Send + 'static>(
        &mut self,
        place: fn(&mut App) -> &mut Derived<T>,
        work: fn(&Study) -> T,
    ) -> Option<Arc<T>> {
        let study = self.workspace.study().clone();
        if !place(self).is_of(&study) && !std::mem::replace(&mut place(self).is_running, true) {
            self.errands.run(
                move || (work(&study), study),
                move |app, (value, study)| {
                    *place(app) = Derived { latest: Some((study, Arc::new(value))), is_running: false };
                },
            );
        }
        place(self).latest().cloned()
    }
}
