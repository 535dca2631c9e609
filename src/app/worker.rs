//! The thread that reads pictures and runs the detector. It takes the newest request and drops the rest.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread;
use std::time::{Duration, Instant};

use eframe::egui::{ColorImage, Context};

use super::canvas::{self, Picture};
use super::mailbox::{Address, Mailbox};
use crate::detect::{Detector, EngineChoice, Fallback, Job, Progress};
use crate::model::Problem;
use crate::study::{Found, InputFault, Loader, Preparation};

#[derive(Clone, PartialEq)]
pub struct Request {
    pub path: PathBuf,
    pub preparation: Preparation,
    pub engine: EngineChoice,
    pub needs_picture: bool,
    /// A result to check the files against. With none, the detector runs.
    pub stored: Option<Arc<Found>>,
}

pub enum Reply {
    /// Sent ahead of the detection, so that there is something to look at.
    Picture(Arc<Picture>),
    Thumbnail(ColorImage),
    Engine {
        name: String,
        fallback: Option<Fallback>,
    },
    /// The last reply to a request.
    Done(Result<Outcome, Problem>),
}

pub enum Outcome {
    Checked(Option<InputFault>),
    Detected(Found, Duration),
}

/// A request in the worker's hands. Dropping it cancels the request and loses its replies.
pub struct Ticket {
    replies: Mailbox<Reply>,
    progress: Arc<Progress>,
    pub since: Instant,
}

impl Ticket {
    pub fn take_reply(&self) -> Option<Reply> {
        self.replies.take()
    }

    pub fn progress(&self) -> f32 {
        self.progress.fraction()
    }
}

impl Drop for Ticket {
    fn drop(&mut self) {
        self.progress.cancel();
    }
}

struct Order {
    request: Request,
    replies: Address<Reply>,
    progress: Arc<Progress>,
}

pub struct Worker {
    orders: Sender<Order>,
    ctx: Context,
}

impl Worker {
    pub fn start(ctx: &Context) -> Self {
        let (orders, inbox) = mpsc::channel();
        thread::spawn(move || serve(&inbox));
        Self { orders, ctx: ctx.clone() }
    }

    pub fn request(&self, request: Request) -> Ticket {
        let ticket = Ticket { replies: Mailbox::new(&self.ctx), progress: Arc::default(), since: Instant::now() };
        let order = Order { request, replies: ticket.replies.address(), progress: ticket.progress.clone() };
        if let Err(mpsc::SendError(Order { request, replies, .. })) = self.orders.send(order) {
            replies.send(Reply::Done(Err(Problem::file(
                &request.path,
                "the detector has stopped",
                "Restart Bubblescope",
            ))));
        }
        ticket
    }
}

fn serve(inbox: &Receiver<Order>) {
    let (mut loader, mut detector) = (Loader::default(), None);
    for order in inbox.iter().filter(|order| !order.progress.is_cancelled()) {
        order.replies.send(Reply::Done(fulfil(&order, &mut loader, &mut detector)));
    }
}

fn fulfil(order: &Order, loader: &mut Loader, kept: &mut Option<(EngineChoice, Detector)>) -> Result<Outcome, Problem> {
    let Order { request, replies, progress } = order;
    if let Some(fault) = request.stored.as_ref().and_then(|found| InputFault::of(&request.path, found)) {
        return Ok(Outcome::Checked(Some(fault)));
    }
    let loaded = loader.load(&request.path, &request.preparation)?;
    if request.needs_picture && !progress.is_cancelled() {
        replies.send(Reply::Picture(Arc::new(Picture::new(loaded.job.picture()))));
    }
    replies.send(Reply::Thumbnail(canvas::thumbnail(&loaded.job.frame)));
    if request.stored.is_some() {
        return Ok(Outcome::Checked(None));
    }

    let (_, detector) = match kept.take().filter(|(choice, _)| *choice == request.engine) {
        Some(same) => kept.insert(same),
        None => kept.insert((request.engine, Detector::new(request.engine)?)),
    };
    let start = Instant::now();
    let detection = detector.detect(Job { progress: progress.clone(), ..loaded.job.clone() });
    let (time, engine) = (start.elapsed(), detector.engine_name());
    replies.send(Reply::Engine { name: engine.to_owned(), fallback: detector.fallback().cloned() });
    let bubbles = detection.map_err(|problem| problem.while_working_on(&request.path))?.bubbles;
    Ok(Outcome::Detected(loaded.into_found(bubbles, engine), time))
}
