//! The engine that needs no OpenCL: the kernels' twin in Rust, with threads and SIMD.

#![expect(clippy::needless_range_loop, reason = "matrix arithmetic reads best with indices, as in the kernels")]

mod convolve;
mod edge;
pub(super) mod even;
mod linear;
pub(super) mod prepare;
mod propose;
pub(super) mod refine;
mod ring;
mod simd;
pub(super) mod tensor;
mod winograd;

use std::sync::mpsc::{self, Receiver, Sender};
use std::thread;

use super::engine::{Detection, Engine, Failure, Job};
use super::merge::Vote;
use super::network::Network;
use super::plan::{self, Level};
use super::rim::Rim;
use super::stages::{self, Stages};
use crate::model::Outline;
use even::Evening;
use prepare::Plane;
pub(super) use propose::Proposer;

/// The memory that the network may take. Larger frames go in tiles.
const NETWORK_BYTES: usize = 512 << 20;

/// Works on its own thread, so the caller can decode the next frame meanwhile.
pub struct CpuEngine {
    name: String,
    jobs: Sender<Job>,
    results: Receiver<Result<Detection, Failure>>,
    in_flight: usize,
}

impl CpuEngine {
    pub fn new() -> Self {
        Self::with_tile_limit(NETWORK_BYTES / Network::embedded().bytes_per_pixel())
    }

    pub fn with_tile_limit(tile_pixels: usize) -> Self {
        let (jobs, inbox) = mpsc::channel();
        let (outbox, results) = mpsc::channel();
        thread::spawn(move || {
            let proposer = Proposer::new(Network::embedded(), pulp::Arch::new());
            let mut cpu = CpuStages { proposer, planes: Vec::new(), tile_pixels };
            for job in inbox {
                // One hand-over to the pool for the frame, instead of one for each layer.
                let result = rayon::scope(|_| {
                    let started = stages::start(&mut cpu, job)?;
                    stages::finish(&mut cpu, started)
                });
                if outbox.send(result).is_err() {
                    break;
                }
            }
        });
        Self { name: Self::description(), jobs, results, in_flight: 0 }
    }

    pub fn description() -> String {
        let threads = rayon::current_num_threads();
        let plural = if threads == 1 { "" } else { "s" };
        format!("CPU ({threads} thread{plural}, {})", simd::name(pulp::Arch::new()))
    }
}

impl Engine for CpuEngine {
    fn name(&self) -> &str {
        &self.name
    }

    fn submit(&mut self, job: Job) {
        self.in_flight += 1;
        // If the thread has gone, `collect` says so.
        self.jobs.send(job).ok();
    }

    fn collect(&mut self) -> Option<Result<Detection, Failure>> {
        self.in_flight = self.in_flight.checked_sub(1)?;
        let stopped = |_| Err(Failure::Device("its thread stopped".into()));
        Some(self.results.recv().unwrap_or_else(stopped))
    }
}

struct CpuStages {
    proposer: Proposer<'static>,
    planes: Vec<Plane>,
    tile_pixels: usize,
}

impl Stages for CpuStages {
    fn prepare(&mut self, job: &Job, levels: &[Level]) -> Result<(), Failure> {
        prepare::pyramid(job, levels.len(), &mut self.planes);
        Ok(())
    }

    fn propose(&mut self, job: &Job, levels: &[Level]) -> Result<Vec<Vote>, Failure> {
        let tiles = plan::tiles(Network::embedded(), levels, self.tile_pixels);
        let total = tiles.iter().map(|tile| tile.area()).sum::<usize>() as f32;
        let evenings: Vec<_> = self.planes.iter().map(Evening::of).collect();
        let (mut votes, mut done) = (Vec::new(), 0.0);
        for tile in &tiles {
            let (plane, share) = (&self.planes[tile.level], tile.area() as f32 / total);
            prepare::cut(
                plane,
                &evenings[tile.level],
                tile,
                Network::embedded().slots[0].stride,
                self.proposer.input(),
            );
            self.proposer.run_layers(|part| job.progress.report(done + part * share))?;
            votes.extend(self.proposer.vote(tile, &levels[tile.level]));
            done += share;
        }
        Ok(votes)
    }

    fn refine(&mut self, outlines: &[Outline]) -> Result<Vec<Rim>, Failure> {
        Ok(refine::refine(&self.planes[0], outlines))
    }

    fn grey(&mut self, level: usize) -> Result<Vec<u16>, Failure> {
        Ok(self.planes[level].values.clone())
    }
}
