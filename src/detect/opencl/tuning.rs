//! Work-group and register-tile sizes for a kind of device.

use super::devices::DeviceInfo;
use crate::detect::network::{Layer, Network};
use crate::detect::rim::RAYS;

#[derive(Clone, Copy, Debug)]
pub struct Tuning {
    /// Many small work-items, as a GPU wants, or few large ones, as a CPU does.
    pub is_wide: bool,
    /// The most work-items in any group: a power of two.
    pub largest_group: usize,
    /// Work-items in a group of a kernel that has one for each pixel or cell.
    pub row_group: usize,
    /// Work-items that sum through local memory. A CPU does best with no barriers at all.
    pub sum_group: usize,
    /// Work-items that share one rim fit.
    pub rim_group: usize,
}

/// How a layer's work is cut up.
#[derive(Clone, Copy, Debug)]
pub struct Blocking {
    /// Cells and channels that one work-item sums.
    pub rows: usize,
    pub block: usize,
    /// Columns and blocks in a work-group.
    pub group: [usize; 2],
}

impl Tuning {
    /// No layer's column of cells is taller than this.
    pub const MOST_ROWS: usize = 8;

    pub fn new(is_wide: bool, largest_group: usize) -> Self {
        let largest_group = 1 << largest_group.clamp(1, 128).ilog2();
        let shared = |items: usize| if is_wide { items.min(largest_group) } else { 1 };
        Self {
            is_wide,
            largest_group,
            row_group: largest_group.min(64),
            sum_group: shared(128),
            rim_group: shared(RAYS),
        }
    }

    pub fn for_device(device: &DeviceInfo) -> Self {
        Self::new(device.is_gpu, device.largest_group)
    }

    pub fn blocking(&self, network: &Network, layer: &Layer) -> Blocking {
        if !self.is_wide {
            return Blocking { rows: 4, block: 16, group: [self.largest_group.min(16), 1] };
        }
        // Coarse levels have few cells, so they need smaller work-items to fill the device.
        let (rows, block) = match network.slots[layer.input].stride * layer.resample.step() {
            ..=4 => (8, 8),
            8 => (4, 8),
            16 => (4, 4),
            _ => (2, 4),
        };
        // Blocks in one group read the same input, and share it through the cache.
        let columns = self.largest_group.min(32);
        let fits = |blocks: &usize| {
            (layer.filter.outputs / block).is_multiple_of(*blocks) && columns * blocks <= self.largest_group
        };
        let blocks = [4, 2].into_iter().find(fits).unwrap_or(1);
        Blocking { rows, block, group: [columns, blocks] }
    }
}
