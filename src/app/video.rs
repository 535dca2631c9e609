//! The current clip: playing it, analysing it, and what its frames add up to.

use std::path::PathBuf;
use std::sync::Arc;

use eframe::egui::Context;

use super::App;
use super::background::Task;
use super::derived::Derived;
use crate::analysis::Summary;
use crate::detect::detector_id;
use crate::export::{self, Chart, Trails};
use crate::model::{Clock, Problem};
use crate::study::{Findings, Measurement, Sample, Study};

/// Which bubbles the headline, the distribution and the statistics are of.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Scope {
    #[default]
    Frame,
    AllFrames,
    Tracks,
}

#[derive(Default)]
pub struct Video {
    pub scope: Scope,
    pub wants_frame_typed: bool,
    /// The clip, and when its next frame is due, in the window's time.
    playing: Option<(PathBuf, f64)>,
    course: Derived<Option<Arc<Course>>>,
}

/// A clip's findings, ready to be drawn.
pub struct Course {
    pub findings: Findings,
    pub trails: Trails,
    pub over_time: [Chart; 3],
    pub speeds: Option<Chart>,
}

impl Course {
    fn of(study: &Study) -> Option<Arc<Self>> {
        let mut trails = Trails::default();
        let keep_links = |frame: Measurement| {
            trails.add(frame.frame, frame.links);
            Ok::<_, Problem>(())
        };
        let findings = Findings::follow(study.samples.first()?, &study.recipe, keep_links).ok()?;
        let speeds = findings.tracking.as_ref().map(|tracking| export::speeds(&findings, tracking));
        Some(Arc::new(Self { over_time: export::over_time(&findings), speeds, trails, findings }))
    }
}

/// What the scope picks.
pub enum Figures {
    Frame(Arc<Measurement>),
    Clip(Arc<Course>, Scope),
}

impl Figures {
    pub fn summary(&self) -> &Summary {
        match self {
            Self::Frame(measurement) => measurement.summary(),
            Self::Clip(course, scope) => {
                let Findings { cover, summary, tracking, .. } = &course.findings;
                let of_tracks = tracking.as_ref().filter(|_| *scope == Scope::Tracks).map(|tracking| &tracking.summary);
                of_tracks.or(summary.as_ref()).unwrap_or_else(|| cover.summary())
            }
        }
    }

    /// The frame itself, or one that stands for its clip.
    pub fn measurement(&self) -> &Measurement {
        match self {
            Self::Frame(measurement) => measurement,
            Self::Clip(course, _) => &course.findings.cover,
        }
    }

    pub fn wording(&self) -> export::Wording<'_> {
        export::Wording::new(self.summary(), self.measurement().recipe.display.unit)
    }

    /// Those about the sample and then those about its statistics, each as a title and advice.
    pub fn warnings(&self) -> Vec<(String, String)> {
        let problems = match self {
            Self::Frame(measurement) => measurement.warnings(),
            Self::Clip(course, _) => course.findings.warnings.clone(),
        };
        let of_sample =
            problems.into_iter().map(|problem| (format!("Note that {}", problem.cause), problem.remedy + "."));
        of_sample
            .chain(self.summary().warnings.iter().map(|caution| (caution.title.to_owned(), caution.advice.clone())))
            .collect()
    }
}

impl App {
    /// It may lag behind a threshold that is being dragged, but is never another sample's.
    pub(super) fn course(&mut self) -> Option<Arc<Course>> {
        let sample = self.workspace.current().filter(|sample| sample.is_clip())?.clone();
        let gains_frames = self.background.is_busy() || (self.is_playing() && !sample.is_complete());
        if !(gains_frames && self.video.course.is_resting()) {
            self.derive(|app| &mut app.video.course, self.current_as_study(), Course::of);
        }
        let course = Option::clone(self.video.course.latest()?)?;
        let cover = &course.findings.cover;
        (cover.sample.path == sample.path && Some(&cover.found) == sample.found.as_ref()).then_some(course)
    }

    pub(super) fn scope(&self) -> Scope {
        match self.workspace.current().filter(|sample| sample.is_clip()) {
            None => Scope::Frame,
            Some(sample) if self.video.scope == Scope::Tracks && !sample.clip.is_tracked => Scope::AllFrames,
            Some(_) => self.video.scope,
        }
    }

    pub(super) fn figures(&mut self) -> Option<Figures> {
        match self.scope() {
            Scope::Frame => self.workspace.current_measurement().map(Figures::Frame),
            scope => self.course().map(|course| Figures::Clip(course, scope)),
        }
    }

    pub(super) fn can_analyse(&self) -> bool {
        let is_ready =
            |sample: &&Arc<_>| !self.workspace.needs_detection(sample) && self.workspace.fault(sample).is_none();
        let sample =
            self.workspace.current().filter(is_ready).filter(|sample| sample.is_clip() && !sample.is_complete());
        sample.and_then(|sample| sample.found.as_ref()).is_some_and(|found| found.detector == detector_id())
    }

    pub(super) fn analyse(&mut self) {
        let study = self.current_as_study();
        self.background.cancel_analyses(|other| other.index_of(&study.samples[0].path).is_some());
        if let Some(timing) = unconfirmed_timing(&study.samples[0]) {
            self.notices.hint(&format!("{timing}. If that is not the camera's rate, state it under Video."));
        }
        self.background.add(Task::Analyse(study));
        self.results.show_curves();
    }

    pub(super) fn current_as_study(&self) -> Study {
        Study {
            recipe: self.workspace.recipe().clone(),
            samples: self.workspace.current().cloned().into_iter().collect(),
        }
    }

    pub(super) fn is_playing(&self) -> bool {
        self.video.playing.is_some()
    }

    pub(super) fn pause_at(&mut self, frame: usize) {
        self.video.playing = None;
        self.workspace.seek(frame);
    }

    pub(super) fn toggle_play(&mut self) {
        if self.is_playing() {
            return self.pause_at(self.workspace.frame());
        }
        if self.workspace.wanted_frame() + 1 == self.workspace.frame_count() {
            self.workspace.seek(0);
        }
        self.video.playing = self.workspace.current().map(|sample| (sample.path.clone(), 0.0));
    }

    /// No frame is skipped: where the detector cannot keep up, the clip plays slower.
    pub(super) fn play_on(&mut self, ctx: &Context) {
        let (frame, now) = (self.workspace.frame(), ctx.input(|input| input.time));
        let sample = self.workspace.current().filter(|sample| self.workspace.failure(sample).is_none());
        let is_at_end = frame == self.workspace.wanted_frame() && frame + 1 >= self.workspace.frame_count();
        self.video.playing.take_if(|(path, _)| is_at_end || sample.is_none_or(|sample| sample.path != *path));
        let Some(((_, due), sample)) = self.video.playing.as_mut().zip(sample) else { return };
        if now < *due {
            ctx.request_repaint_after_secs((*due - now) as f32);
        } else if frame == self.workspace.wanted_frame() {
            let rate =
                export::playback_rate(sample.found.as_ref().and_then(|found| sample.clip.clock.rate(&found.reel)));
            *due = (*due + 1.0 / rate).max(now + 0.5 / rate);
            self.workspace.seek(frame + 1);
            ctx.request_repaint_after_secs(1.0 / rate as f32);
        }
    }
}

/// A file's own times can be those of slow motion, which would make every speed and half-life wrong.
fn unconfirmed_timing(sample: &Sample) -> Option<String> {
    let reel = &sample.found.as_ref()?.reel;
    export::timing(Clock::Own, reel).filter(|_| sample.clip.clock == Clock::Own && reel.stills.is_empty())
}
