//! The engine that runs `kernels/` on an OpenCL device.

mod cache;
mod devices;
pub(super) mod lane;
mod loader;
pub(super) mod prepare;
pub(super) mod program;
pub(super) mod propose;
pub(super) mod queue;
pub(super) mod tuning;

use std::collections::VecDeque;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Arc;

use super::engine::{Detection, Engine, Failure, Job};
use super::network::Network;
use super::stages::{self, Started};
pub use devices::{DeviceInfo, best, devices};
use lane::Lane;
use program::Program;
use tuning::Tuning;

/// Frames on the device at once: one computes while the host merges the other's votes.
const LANES: usize = 2;

/// How much of a device one frame may take.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    /// The most pixels that go through the network at once.
    pub tile_pixels: usize,
    /// The largest grey picture that is kept on the device.
    pub plane_pixels: usize,
    pub first_vote_capacity: usize,
}

impl Limits {
    pub fn for_device(device: &DeviceInfo) -> Self {
        // A CPU device's memory is the user's own, and large tiles gain it little.
        let most: u64 = if device.is_gpu { 2 << 30 } else { 256 << 20 };
        let share = (device.memory_bytes / (3 * LANES as u64)).min(device.largest_buffer).min(most) as usize;
        Self {
            tile_pixels: share / Network::embedded().bytes_per_pixel(),
            plane_pixels: share / size_of::<u16>(),
            first_vote_capacity: 1 << 19,
        }
    }
}

enum Pending {
    Waiting(Job),
    Running(Result<(Box<Lane>, Started), Failure>),
}

pub struct OpenClEngine {
    name: String,
    program: Option<Arc<Program>>,
    limits: Limits,
    idle: Vec<Lane>,
    pending: VecDeque<Pending>,
}

impl OpenClEngine {
    pub fn new(device: &DeviceInfo) -> Result<Self, Failure> {
        if let Some(fault) = &device.fault {
            return Err(Failure::Device(fault.clone()));
        }
        // PoCL keeps a cache of its own, and asking it for a binary has it compile each kernel twice.
        let cache = cache::folder().filter(|_| device.is_gpu);
        let program =
            guarded(|| Program::build(device, Network::embedded(), Tuning::for_device(device), cache.as_deref()))?;
        Ok(Self::with_program(Arc::new(program), Limits::for_device(device)))
    }

    pub(super) fn with_program(program: Arc<Program>, limits: Limits) -> Self {
        let name = format!("{} (OpenCL)", program.device.name);
        Self { name, program: Some(program), limits, idle: Vec::new(), pending: VecDeque::new() }
    }

    /// Starts those of the oldest jobs that are not yet running.
    fn fill_lanes(&mut self) {
        let Some(program) = &self.program else { return };
        for pending in self.pending.iter_mut().take(LANES) {
            if let Pending::Waiting(job) = pending {
                *pending = Pending::Running(guarded(|| {
                    let mut lane = match self.idle.pop() {
                        Some(lane) => lane,
                        None => Lane::new(program.clone(), self.limits)?,
                    };
                    let started = stages::start(&mut lane, job.clone())?;
                    Ok((Box::new(lane), started))
                }));
            }
        }
    }
}

impl Engine for OpenClEngine {
    fn name(&self) -> &str {
        &self.name
    }

    fn submit(&mut self, job: Job) {
        self.pending.push_back(Pending::Waiting(job));
        self.fill_lanes();
    }

    fn collect(&mut self) -> Option<Result<Detection, Failure>> {
        let Pending::Running(running) = self.pending.pop_front()? else {
            return Some(Err(Failure::Device("the job never started".into())));
        };
        let result = guarded(|| {
            let (mut lane, started) = running?;
            let result = stages::finish(&mut *lane, started);
            // After a device's failure, nothing is known about the lane's buffers.
            if !matches!(result, Err(Failure::Device(_))) {
                self.idle.push(*lane);
            }
            result
        });
        self.fill_lanes();
        Some(result)
    }
}

impl Drop for OpenClEngine {
    fn drop(&mut self) {
        let owned = (std::mem::take(&mut self.pending), std::mem::take(&mut self.idle), self.program.take());
        // `ocl` panics when a lost device refuses to release an object.
        guarded(|| {
            drop(owned);
            Ok(())
        })
        .ok();
    }
}

/// `ocl` panics on some driver errors; here they become failures like any other.
fn guarded<T>(work: impl FnOnce() -> Result<T, Failure>) -> Result<T, Failure> {
    panic::catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| {
        let message = panic.downcast_ref::<String>().map_or("no reason given", String::as_str);
        Err(Failure::Device(format!("the driver failed ({})", gist(message))))
    })
}

impl From<ocl::Error> for Failure {
    fn from(error: ocl::Error) -> Self {
        Self::Device(gist(&error.to_string()))
    }
}

impl From<ocl::OclCoreError> for Failure {
    fn from(error: ocl::OclCoreError) -> Self {
        Self::Device(gist(&error.to_string()))
    }
}

/// `ocl` words an error as a banner of many lines. This keeps the call and its status, or the
/// compiler's first complaint.
fn gist(banner: &str) -> String {
    let lines = || banner.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with('#'));
    let after = |label: &str| lines().find_map(|line| line.strip_prefix(label));
    match (after("Error executing function: "), after("Status error code: ")) {
        (Some(call), Some(status)) => format!("{call} returned {status}"),
        _ => lines().find(|line| line.contains("error")).or(lines().next()).unwrap_or("no reason given").to_owned(),
    }
}
