//! The thread that measures from the camera. It overwrites its status, so a window that is hidden piles up no frames.

use std::path::PathBuf;
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, Mutex, PoisonError};

use crate::app::canvas::Picture;
use crate::app::context::Services;
use crate::model::{Code, Problem, RunPlan};
use crate::pipeline::{
    self, Live, LiveEvent, LiveFrame, Priority, RunStatus, Setup, Stop, Task, TaskContext, TaskUpdate, Waker,
};
use crate::source::CameraAddress;
use crate::store::{Recovery, Sample};

pub(super) enum Order {
    SetUp(Box<Setup>),
    Preview(bool),
    Start(RunPlan, PathBuf, Arc<Recovery>),
    /// Takes a blank into this folder.
    TakeBlank(PathBuf),
    MarkTimeZero,
    Stop,
}

pub(super) enum Outcome {
    Run(Result<Box<Sample>, Problem>),
    Blank(Result<PathBuf, Problem>),
    /// The camera could not be opened.
    Closed(Problem),
}

/// A frame, ready to be drawn.
pub struct Shown {
    pub frame: LiveFrame,
    pub picture: Arc<Picture>,
    /// The camera's own levels, before any blank, from [`crate::model::Frame::tones`].
    pub tones: Vec<f32>,
    /// The number of frames that were shown before it.
    pub number: usize,
}

#[derive(Clone, Default)]
pub struct CameraStatus {
    pub shown: Option<Arc<Shown>>,
    pub trouble: Option<Problem>,
    /// The run that is under way, or else the last one as it ended.
    pub run: Option<RunStatus>,
    pub is_learning: bool,
}

pub(super) struct Worker {
    orders: Sender<Order>,
    status: Arc<Mutex<CameraStatus>>,
    task: Task<(), Outcome>,
}

impl Worker {
    pub fn start(address: CameraAddress, setup: Setup, services: &Services) -> Self {
        let ((orders, inbox), status) = (mpsc::channel(), Arc::<Mutex<CameraStatus>>::default());
        let (analyser, shared, wake) = (services.analyser.clone(), status.clone(), services.wake.clone());
        let task = Task::spawn("The camera", &services.wake, move |task| {
            let mut live = Live::open(address, setup, analyser.for_task(task, Priority::Live));
            let mut publisher = Publisher { status: &shared, task, wake, frames: 0 };
            let outcome = serve(&mut live, &inbox, &mut publisher);
            live.stop(&mut |event| publisher.tell(event));
            outcome
        });
        Self { orders, status, task }
    }

    pub fn send(&self, order: Order) {
        self.orders.send(order).ok();
    }

    pub fn status(&self) -> CameraStatus {
        self.status.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    pub fn poll(&self) -> Option<Outcome> {
        Some(match self.task.poll()? {
            TaskUpdate::Event(outcome) => outcome,
            TaskUpdate::Finished(Err(Stop::Failed(problem))) => Outcome::Closed(problem),
            TaskUpdate::Finished(_) => {
                Outcome::Closed(Problem::new(Code::Cancelled, "The camera", "it was closed", "Open it again"))
            }
        })
    }
}

fn serve(live: &mut Live, inbox: &Receiver<Order>, publisher: &mut Publisher) -> Result<(), Stop> {
    loop {
        publisher.task.check()?;
        for order in inbox.try_iter() {
            match order {
                Order::SetUp(setup) => live.set_up(*setup),
                Order::Preview(previews) => live.previews = previews,
                Order::Start(plan, folder, recovery) => {
                    publisher.change(|status| status.run = None);
                    live.start(plan, pipeline::run_file_name(&folder, "run"), recovery.store().ok().cloned());
                }
                Order::TakeBlank(folder) => live.take_blank(pipeline::run_file_name(&folder, "blank")),
                Order::MarkTimeZero => live.mark_time_zero(),
                Order::Stop => live.stop(&mut |event| publisher.tell(event)),
            }
        }
        live.step(&mut |event| publisher.tell(event))?;
        if let Some(run) = live.status() {
            publisher.change(|status| status.run = Some(run));
        }
    }
}

struct Publisher<'a> {
    status: &'a Mutex<CameraStatus>,
    task: &'a TaskContext<Outcome>,
    wake: Waker,
    frames: usize,
}

impl Publisher<'_> {
    fn change(&self, change: impl FnOnce(&mut CameraStatus)) {
        change(&mut self.status.lock().unwrap_or_else(PoisonError::into_inner));
        (self.wake)();
    }

    fn tell(&mut self, event: LiveEvent) {
        match event {
            LiveEvent::Frame(frame) => {
                let picture = Arc::new(Picture::new(frame.job.picture()));
                let is_as_taken = Arc::ptr_eq(picture.frame(), &frame.job.frame);
                let tones = if is_as_taken { picture.tones.clone() } else { frame.job.frame.tones() };
                let shown = Arc::new(Shown { frame: *frame, picture, tones, number: self.frames });
                self.frames += 1;
                self.change(|status| {
                    status.shown = Some(shown);
                    status.is_learning = false;
                });
            }
            LiveEvent::Trouble(trouble) => self.change(|status| status.trouble = trouble),
            LiveEvent::Learning => self.change(|status| status.is_learning = true),
            LiveEvent::Finished(outcome) => {
                self.change(|status| status.is_learning = false);
                self.task.send(Outcome::Run(outcome));
            }
            LiveEvent::Blank(saved) => self.task.send(Outcome::Blank(saved)),
        }
    }
}
