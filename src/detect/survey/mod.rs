//! A coarse look at a whole picture: where its field of view lies, and whether it can show bubbles at all.

mod defect;
mod field;
mod focus;

pub use defect::{find_defect, is_dark_field};
pub use field::{field_of_view, is_in_field, outlined_field};
pub use focus::{focus_score, motion_blur};

use super::Job;

/// Levels from 0 to 1 at evenly spaced places, row by row.
struct Grid {
    columns: usize,
    rows: usize,
    frame_size: [usize; 2],
    levels: Vec<f32>,
}

impl Grid {
    /// Samples the frame before any blank photo, since that would hide the surround and what is clipped.
    fn new(job: &Job, longer_side: usize) -> Self {
        let frame_size = job.frame.size();
        let step = frame_size[0].max(frame_size[1]).div_ceil(longer_side);
        let [columns, rows] = frame_size.map(|side| side.div_ceil(step));
        let mut grid = Self { columns, rows, frame_size, levels: Vec::new() };
        grid.levels = (0..columns * rows).map(|cell| job.level_at(grid.pixel(cell))).collect();
        grid
    }

    /// Returns the pixel at a cell's centre.
    fn pixel(&self, cell: usize) -> [usize; 2] {
        let [width, height] = self.frame_size;
        [
            (2 * (cell % self.columns) + 1) * width / (2 * self.columns),
            (2 * (cell / self.columns) + 1) * height / (2 * self.rows),
        ]
    }

    fn centre(&self, cell: usize) -> [f32; 2] {
        self.pixel(cell).map(|place| place as f32 + 0.5)
    }

    /// Returns the cell at a place, or the nearest cell for a place outside the frame.
    fn cell_at(&self, [x, y]: [f32; 2]) -> usize {
        let column = (x * self.columns as f32 / self.frame_size[0] as f32) as usize;
        let row = (y * self.rows as f32 / self.frame_size[1] as f32) as usize;
        row.min(self.rows - 1) * self.columns + column.min(self.columns - 1)
    }

    /// Returns the cells so far to the left, to the right, above and below, where the grid has them.
    fn around(&self, cell: usize, distance: usize) -> [Option<usize>; 4] {
        let (column, row) = (cell % self.columns, cell / self.columns);
        [
            (column >= distance).then(|| cell - distance),
            (column + distance < self.columns).then(|| cell + distance),
            (row >= distance).then(|| cell - distance * self.columns),
            (row + distance < self.rows).then(|| cell + distance * self.columns),
        ]
    }
}

/// Returns a quantile of the values, or 0 if there are none.
fn quantile(values: impl Iterator<Item = f32>, share: f32) -> f32 {
    let mut values: Vec<_> = values.collect();
    let Some(last) = values.len().checked_sub(1) else { return 0.0 };
    *values.select_nth_unstable_by((share * last as f32) as usize, f32::total_cmp).1
}
