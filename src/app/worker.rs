//! The thread that reads pictures and runs the detector. It takes the newest request and drops the rest.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread;
use std::time::{Duration, Instant};

use eframe::egui::Context;

use super::canvas::Picture;
use super::mailbox::{Address, Mailbox};
use crate::detect::{Detector, EngineChoice, Fallback, Job, Progress};
use crate::model::Problem;
use crate::source;
use crate::study::Found;

pub struct Request {
    pub path: PathBuf,
    pub engine: EngineChoice,
    pub needs_picture: bool,
    pub needs_detection: bool,
}

pub enum Reply {
    /// Sent ahead of the detection, so that there is something to look at.
    Picture(Arc<Picture>),
    Engine {
        name: String,
        fallback: Option<Fallback>,
    },
    /// The last reply to a request.
    Done(Result<Option<(Found, Duration)>, Problem>),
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
    let mut detector = None;
    for order in inbox.iter().filter(|order| !order.progress.is_cancelled()) {
        order.replies.send(Reply::Done(fulfil(&order, &mut detector)));
    }
}

fn fulfil(order: &Order, kept: &mut Option<(EngineChoice, Detector)>) -> Result<Option<(Found, Duration)>, Problem> {
    let Order { request, replies, progress } = order;
    let still = source::read_still(&request.path)?;
    let frame = Arc::new(still.frame);
    if request.needs_picture && !progress.is_cancelled() {
        replies.send(Reply::Picture(Arc::new(Picture::new(frame.clone()))));
    }
    if !request.needs_detection {
        return Ok(None);
    }

    let (_, detector) = match kept.take().filter(|(choice, _)| *choice == request.engine) {
        Some(same) => kept.insert(same),
        None => kept.insert((request.engine, Detector::new(request.engine)?)),
    };
    let start = Instant::now();
    let detection = detector.detect(Job { progress: progress.clone(), ..Job::new(frame.clone()) });
    let (time, engine) = (start.elapsed(), detector.engine_name().to_owned());
    replies.send(Reply::Engine { name: engine.clone(), fallback: detector.fallback().cloned() });
    let bubbles = detection.map_err(|problem| problem.while_working_on(&request.path))?.bubbles;
    Ok(Some((Found { frame_size: frame.size(), bubbles, engine, warnings: still.warnings }, time)))
}
