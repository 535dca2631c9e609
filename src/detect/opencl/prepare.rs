//! Launches `kernels/prepare.cl`: uploads a frame and makes its grey levels on the device.

use std::sync::Arc;

use super::queue::Arg::{self, Float4, Int, Int2};
use super::queue::{Memory, Queue};
use crate::detect::cpu::prepare::Plane;
use crate::detect::engine::{Failure, Job};
use crate::detect::flat_field::FlatField;
use crate::detect::plan::{Level, Tile};

/// A frame goes up in runs of at most this, so its samples never have to fit the device.
const UPLOAD_BYTES: usize = 32 << 20;
/// Work-groups that share a plane's moments.
const MOMENT_PARTS: usize = 256;

/// A grey picture on the device, with the mean and gain at which the network sees it.
#[derive(Default)]
pub struct DevicePlane {
    pub size: [usize; 2],
    pub values: Memory,
    pub scaling: Memory,
}

impl DevicePlane {
    pub fn area(&self) -> usize {
        self.size[0] * self.size[1]
    }

    /// Takes the part of `plane` that `tile` covers, for a plane that stays on the host.
    pub fn write_part(&mut self, queue: &Queue, plane: &Plane, tile: &Tile) -> Result<(), Failure> {
        let columns = tile.columns.whole.start..tile.columns.whole.end.min(plane.width);
        let rows = tile.rows.whole.start..tile.rows.whole.end.min(plane.height);
        self.size = [columns.len(), rows.len()];
        let part: Vec<u16> = rows.flat_map(|y| &plane.values[y * plane.width..][columns.clone()]).copied().collect();
        queue.write(&mut self.values, &part)
    }
}

#[derive(Default)]
pub struct Pyramid {
    pub planes: Vec<DevicePlane>,
    samples: Memory,
    /// A run of frames shares its flat field, which then goes up once.
    flat_field: Option<Arc<FlatField>>,
    gains: Memory,
    moments: Memory,
}

impl Pyramid {
    pub fn fill(&mut self, queue: &mut Queue, job: &Job, levels: &[Level]) -> Result<(), Failure> {
        self.planes.resize_with(levels.len(), DevicePlane::default);
        for (plane, level) in self.planes.iter_mut().zip(levels) {
            plane.size = [level.width, level.height];
            let bytes = plane.area() * size_of::<u16>();
            queue.reserve(&mut plane.values, bytes)?;
            queue.reserve(&mut plane.scaling, size_of::<[f32; 2]>())?;
        }
        self.grey(queue, job)?;
        if let Some(flat_field) = &job.flat_field {
            self.flatten(queue, flat_field)?;
        }
        for [large, small] in self.planes.array_windows() {
            let args = [Arg::Memory(&large.values), Int2(large.size), Arg::Memory(&small.values)];
            queue.launch_over("shrink", small.size, &args)?;
        }

        queue.reserve(&mut self.moments, MOMENT_PARTS * size_of::<[u64; 2]>())?;
        let (group, moments) = ([queue.program.tuning.sum_group, 1], Arg::Memory(&self.moments));
        for plane in &self.planes {
            let args = [Arg::Memory(&plane.values), Int(plane.area()), moments];
            queue.launch("moments", [MOMENT_PARTS * group[0], 1], group, &args)?;
            let args = [moments, Int(MOMENT_PARTS), Int(plane.area()), Arg::Memory(&plane.scaling)];
            queue.launch("scaling", group, group, &args)?;
        }
        Ok(())
    }

    fn flatten(&mut self, queue: &mut Queue, flat_field: &Arc<FlatField>) -> Result<(), Failure> {
        if !self.flat_field.as_ref().is_some_and(|kept| Arc::ptr_eq(kept, flat_field)) {
            queue.write(&mut self.gains, &flat_field.gains)?;
            self.flat_field = Some(flat_field.clone());
        }
        let count = self.planes[0].area().min(flat_field.gains.len());
        queue.launch_over(
            "flatten",
            [count, 1],
            &[Arg::Memory(&self.planes[0].values), Arg::Memory(&self.gains), Int(count)],
        )
    }

    fn grey(&mut self, queue: &mut Queue, job: &Job) -> Result<(), Failure> {
        let (sample_bytes, channels) = (job.frame.bytes_per_sample(), job.frame.channels());
        let run = UPLOAD_BYTES / (sample_bytes * channels);
        for (index, bytes) in job.frame.bytes().chunks(run * sample_bytes * channels).enumerate() {
            queue.upload(&mut self.samples, bytes)?;
            let count = bytes.len() / (sample_bytes * channels);
            let args = [
                Arg::Memory(&self.samples),
                Int(sample_bytes),
                Int(channels),
                Float4(job.grey_weights()),
                Arg::Memory(&self.planes[0].values),
                Int(index * run),
                Int(count),
            ];
            queue.launch_over("grey", [count, 1], &args)?;
        }
        Ok(())
    }
}
