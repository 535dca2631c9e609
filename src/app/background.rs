//! Long work on its own thread, one job at a time: analysing a clip, or exporting.

use std::collections::VecDeque;
use std::path::PathBuf;
use std::sync::Arc;
use std::thread::{self, JoinHandle};
use std::time::Instant;

use eframe::egui::Context;

use super::App;
use super::mailbox::{Address, Mailbox};
use crate::detect::{Detector, EngineChoice, Progress};
use crate::export::{self, News, Plan, Stop};
use crate::model::{Outline, Problem, counted};
use crate::study::{Batch, Event, Found, FrameResult, Sample, Study};

pub struct Task {
    pub study: Study,
    /// With no outputs, it only analyses.
    pub plan: Plan,
    /// Said when it has gone well.
    pub news: Option<String>,
}

enum Note {
    Stuck(PathBuf, Arc<Found>, Arc<[Outline]>),
    Frame(PathBuf, Arc<Found>, usize, FrameResult),
    /// What it is doing, and the share of that which is done.
    Progress(&'static str, f32),
    Ended(Result<Report, Stop>),
}

#[derive(Default)]
struct Report {
    errors: Vec<Problem>,
    failed_inputs: usize,
    warnings: usize,
}

pub struct Running {
    task: Arc<Task>,
    notes: Mailbox<Note>,
    cancel: Arc<Progress>,
    thread: Option<JoinHandle<()>>,
    pub doing: &'static str,
    pub share: f32,
    /// When this stage began, and how much of it was done by then.
    start: (Instant, f32),
}

impl Running {
    fn start(ctx: &Context, task: Task, engine: EngineChoice) -> Self {
        let (task, notes, cancel) = (Arc::new(task), Mailbox::new(ctx), Arc::<Progress>::default());
        let (own_task, address, own_cancel) = (task.clone(), notes.address(), cancel.clone());
        let thread = thread::spawn(move || address.send(Note::Ended(work(&own_task, engine, &address, &own_cancel))));
        Self { task, notes, cancel, thread: Some(thread), doing: "Starting", share: 0.0, start: (Instant::now(), 0.0) }
    }

    pub fn seconds_left(&self) -> Option<f64> {
        let (seconds, gained) = (self.start.0.elapsed().as_secs_f64(), f64::from(self.share - self.start.1));
        (seconds > 0.5 && gained > 0.0).then(|| seconds * f64::from(1.0 - self.share) / gained)
    }
}

#[derive(Default)]
pub struct Background {
    pub running: Option<Running>,
    waiting: VecDeque<Task>,
}

impl Background {
    pub fn add(&mut self, task: Task) {
        self.waiting.push_back(task);
    }

    pub fn is_busy(&self) -> bool {
        self.running.is_some() || !self.waiting.is_empty()
    }

    /// Whether a task could start now.
    pub fn is_waiting(&self) -> bool {
        self.running.is_none() && self.is_busy()
    }

    pub fn cancel(&mut self) {
        self.waiting.clear();
        self.running.iter().for_each(|running| running.cancel.cancel());
    }

    /// Exports go on: they hold a snapshot that the user asked for.
    pub fn cancel_analyses(&mut self, is_outdated: impl Fn(&Study) -> bool) {
        let is_moot = |task: &Task| task.plan.outputs.is_empty() && is_outdated(&task.study);
        self.waiting.retain(|task| !is_moot(task));
        self.running.iter().filter(|running| is_moot(&running.task)).for_each(|running| running.cancel.cancel());
    }
}

/// Waits for a cancelled export to remove its unfinished files.
impl Drop for Background {
    fn drop(&mut self) {
        self.cancel();
        let export = self.running.take().filter(|running| !running.task.plan.outputs.is_empty());
        export.and_then(|running| running.thread?.join().ok());
    }
}

fn work(task: &Task, engine: EngineChoice, notes: &Address<Note>, cancel: &Progress) -> Result<Report, Stop> {
    let Task { study, plan, .. } = task;
    let lacking = |sample: &Arc<Sample>| match sample.current_result(&study.recipe).map(|_| sample.progress()) {
        Some([done, all]) => all - done,
        None => 1,
    };
    let to_detect: usize = study.samples.iter().map(lacking).sum();
    // Opening a GPU takes seconds.
    let is_complete = to_detect == 0 && !study.samples.iter().any(|sample| sample.lacks_stuck());
    let mut detector = Detector::new(if is_complete { EngineChoice::Cpu } else { engine })?;
    let (doing, all) = if to_detect > 0 {
        ("Analysing", to_detect)
    } else {
        ("Exporting", study.samples.iter().map(|sample| sample.progress()[1]).sum())
    };
    let (mut report, mut done) = (Report::default(), 0);
    let mut tell = |news: News| {
        match news {
            News::Event(sample, event) => {
                let is_new = forward(sample, event, notes);
                if matches!(event, Event::Frame(_)) && (is_new || to_detect == 0) {
                    done += 1;
                    notes.send(Note::Progress(doing, done as f32 / all.max(done) as f32));
                }
            }
            News::Encoding(share) => notes.send(Note::Progress("Writing the video", share)),
            News::Warning(_) => report.warnings += 1,
            News::Error(problem) => report.errors.push(problem.clone()),
            News::Measured(_) => {}
        }
        if cancel.is_cancelled() { Err(Stop::Cancelled) } else { Ok(()) }
    };
    if plan.outputs.is_empty() {
        Batch { keeps_frames: false, ..Batch::new(study) }.run(&mut detector, |sample, event| match event {
            Event::Closed(Err(problem)) => Err(problem.into()),
            event => tell(News::Event(sample, &event)),
        })?;
    } else {
        report.failed_inputs = export::deliver(Batch::new(study), plan, &mut detector, Vec::new(), &mut tell)?.len();
    }
    Ok(report)
}

/// Returns whether it was a new frame.
fn forward(sample: &Sample, event: &Event, notes: &Address<Note>) -> bool {
    let Some((path, found)) = sample.found.clone().map(|found| (sample.path.clone(), found)) else { return false };
    match (event, &sample.frames.stuck) {
        (Event::Opened(_), Some(stuck)) => notes.send(Note::Stuck(path, found, stuck.clone())),
        (Event::Frame(analysed), _) if !sample.frames.has(analysed.frame) => {
            notes.send(Note::Frame(path, found, analysed.frame, analysed.result.clone()));
            return true;
        }
        _ => {}
    }
    false
}

impl App {
    pub(super) fn follow_background(&mut self, ctx: &Context) {
        let study = self.workspace.study();
        self.background.cancel_analyses(|analysed| {
            let now = |sample: &Sample| study.samples.get(study.index_of(&sample.path)?)?.current_result(&study.recipe);
            analysed.samples.iter().any(|sample| now(sample) != sample.found.as_ref())
        });
        while let Some((running, note)) =
            self.background.running.as_mut().and_then(|running| running.notes.take().map(|note| (running, note)))
        {
            match note {
                Note::Frame(path, found, frame, result) => self.workspace.add_frames(&path, &found, [(frame, result)]),
                Note::Stuck(path, found, stuck) => self.workspace.history.add_result(&path, |sample| {
                    if sample.found == Some(found) && sample.frames.stuck.is_none() {
                        Arc::make_mut(&mut sample.frames).stuck = Some(stuck);
                    }
                }),
                Note::Progress(doing, share) => {
                    if std::mem::replace(&mut running.doing, doing) != doing || share < running.share {
                        running.start = (Instant::now(), share);
                    }
                    running.share = share;
                }
                Note::Ended(outcome) => {
                    let news = self.background.running.take().and_then(|running| running.task.news.clone());
                    self.report(outcome, news);
                }
            }
        }
        if let Some(task) = self.background.waiting.pop_front_if(|_| self.background.running.is_none()) {
            self.background.running = Some(Running::start(ctx, task, self.workspace.engine()));
        }
    }

    fn report(&mut self, outcome: Result<Report, Stop>, news: Option<String>) {
        match (outcome, news) {
            (Err(Stop::Failed(problem)), _) => self.notices.error(&problem),
            (Ok(report), Some(mut news)) if report.errors.len() == report.failed_inputs => {
                news.extend(
                    (report.failed_inputs > 0)
                        .then(|| format!(", without {} that failed", counted(report.failed_inputs, "input"))),
                );
                news.extend(
                    (report.warnings > 0)
                        .then(|| format!(". See the {} under Statistics", counted(report.warnings, "warning"))),
                );
                self.notices.success(news);
            }
            (Ok(report), _) => report.errors.iter().rev().take(3).for_each(|problem| self.notices.error(problem)),
            (Err(Stop::Cancelled), _) => {}
        }
    }
}
