//! ImageJ's stacks: channels, then slices, then time points.

use std::collections::HashMap;

use super::directory::Directory;
use super::page::Page;
use super::{Plane, Stack, scale};
use crate::source::fault::Fault;

/// `None` if the description is not ImageJ's. `pages` are those that are whole.
pub fn stack(description: &str, first: &Directory, pages: &[usize]) -> Option<Stack> {
    let keys: HashMap<_, _> = description.lines().filter_map(|line| line.split_once('=')).collect();
    keys.get("ImageJ")?;
    let count = |key| keys.get(key).and_then(|text| text.trim().parse::<usize>().ok()).unwrap_or(1).max(1);
    let real = |key| keys.get(key).and_then(|text| text.trim().parse::<f64>().ok()).filter(|&real| real > 0.0);
    let (images, channels) = (count("images"), count("channels").min(count("images")));

    let mut planes: Vec<_> = pages.iter().map(|&page| Plane { page, shift: 0 }).collect();
    // Above 4 GB there is one directory, and the frames follow its pixels. In a cut file the others are lost.
    let (page, file) = (Page::new(first).ok()?, &first.tiff.file);
    if let Some(step) = page.frame_bytes().filter(|_| planes.len() < images) {
        let shifts = (0..images as u64).map(|image| image * step);
        let whole = shifts.take_while(|&shift| page.share_present(file, shift) == 1.0);
        planes = whole.map(|shift| Plane { page: 0, shift }).collect();
    }
    let frames: Vec<_> = planes.chunks_exact(channels).map(<[_]>::to_vec).collect();

    let in_seconds = keys.get("tunit").map_or(Some(1.0), |unit| super::seconds_in(unit));
    let interval = real("finterval").zip(in_seconds).map(|(interval, unit)| interval * unit);
    Some(Stack {
        format: "ImageJ TIFF",
        times: interval.map(|step| (0..frames.len()).map(|frame| frame as f64 * step).collect()).unwrap_or_default(),
        pixel_um: scale::from_resolution(first, keys.get("unit").copied()),
        has_depth: count("slices") > 1 && count("frames") > 1,
        warning: (frames.len() < images / channels).then(|| Fault::frames_missing(frames.len(), images / channels)),
        frames,
    })
}
