//! TIFF: stills and stacks, with ImageJ's and OME's channels, scale and times.
//!
//! The `tiff` crate refuses palettes and packed samples, which microscopes write, and cannot reach a page
//! or a frame without a directory by its offset. So only the decompression is left to crates.

mod chunk;
mod directory;
mod imagej;
mod ome;
mod page;
mod scale;

use std::path::Path;

use super::fault::{COPY_AGAIN, Fault};
use super::footage::{Header, Opened, Reader};
use crate::model::{Frame, Pixels, Reel, counted};
use directory::{Tag, Tiff};
use page::{Form, Page};

/// A page, with its pixels moved on by so many bytes.
#[derive(Clone, Copy)]
struct Plane {
    page: usize,
    shift: u64,
}

#[derive(Default)]
struct Stack {
    format: &'static str,
    /// Each with a plane for each channel.
    frames: Vec<Vec<Plane>>,
    times: Vec<f64>,
    pixel_um: Option<[f64; 2]>,
    /// Each time point has several slices.
    has_depth: bool,
    warning: Option<Fault>,
}

struct Listed {
    offset: u64,
    form: Form,
    is_preview: bool,
}

struct Pages {
    tiff: Tiff,
    pages: Vec<Listed>,
    frames: Vec<Vec<Plane>>,
}

fn seconds_in(unit: &str) -> Option<f64> {
    match unit.trim() {
        "ns" => Some(1e-9),
        "us" | "µs" | "\\u00B5s" | "usec" => Some(1e-6),
        "ms" | "msec" => Some(1e-3),
        "s" | "sec" | "second" | "seconds" => Some(1.0),
        "min" | "minute" | "minutes" => Some(60.0),
        "h" | "hr" | "hour" | "hours" => Some(3600.0),
        _ => None,
    }
}

fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

pub fn positions(path: &Path) -> Result<usize, Fault> {
    let tiff = Tiff::open(path)?;
    let description = tiff.directory(tiff.first_offset()?)?.description();
    let stacks =
        description.contains("<OME").then(|| ome::stacks(&description, &file_name(path), tiff.directories().count()));
    Ok(stacks.flatten().map_or(1, |stacks| stacks.len().max(1)))
}

pub fn open(path: &Path, position: usize) -> Result<Opened, Fault> {
    let tiff = Tiff::open(path)?;
    let (pages, is_cut) = list(&tiff)?;
    let mut stack = arrange(&tiff, &pages, &file_name(path), position)?;
    let channels = stack.frames.first().ok_or(Fault::CutShort)?.len();

    let cut = is_cut.then(|| {
        Fault::other(format!("it is cut short after {}", counted(stack.frames.len(), "whole frame")), COPY_AGAIN)
    });
    let mut warnings = Vec::from_iter(stack.warning.take().or(cut));
    if channels > 1 {
        let cause = format!("it has {channels} channels, and the first three stand for red, green and blue");
        warnings.push(Fault::other(cause, "Choose the one that shows the bubbles (--channel)"));
    }
    if stack.has_depth {
        stack.times.clear();
        warnings.push(Fault::other(
            "its slices and time points are all taken as frames",
            "Save one slice as a stack of its own",
        ));
    }
    let origin = format!("From the file's {} tags", stack.format);
    let scale =
        stack.pixel_um.and_then(|pixel| scale::square(pixel, &origin).map_err(|fault| warnings.push(fault)).ok()?);
    let reel = Reel::stamped(stack.frames.len(), stack.times, "the file's tags");
    Ok((
        Header { format: stack.format.into(), reel, scale, warnings },
        Box::new(Pages { tiff, pages, frames: stack.frames }),
    ))
}

/// The pages up to the first that is not whole, and whether there is such a one.
fn list(tiff: &Tiff) -> Result<(Vec<Listed>, bool), Fault> {
    let mut pages = Vec::new();
    for read in tiff.directories() {
        let listed = read.and_then(|(offset, directory)| {
            // Any other fault shows if the page is ever wanted: a preview may be in a form that is not read.
            let present = match Page::new(&directory) {
                Err(Fault::CutShort) => return Err(Fault::CutShort),
                page => page.map_or(1.0, |page| page.share_present(&tiff.file, 0)),
            };
            let is_preview = directory.number(Tag::SubfileType).is_some_and(|kind| kind & 0b101 != 0);
            (present == 1.0).then(|| Listed { offset, form: Form::of(&directory), is_preview }).ok_or(Fault::CutShort)
        });
        match listed {
            Ok(page) => pages.push(page),
            Err(fault) if pages.iter().all(|page| page.is_preview) => return Err(fault),
            Err(_) => return Ok((pages, true)),
        }
    }
    Ok((pages, false))
}

fn arrange(tiff: &Tiff, pages: &[Listed], file_name: &str, position: usize) -> Result<Stack, Fault> {
    let first = tiff.directory(pages.first().ok_or(Fault::CutShort)?.offset)?;
    let description = first.description();
    let mut stacks = ome::stacks(&description, file_name, pages.len()).unwrap_or_default();
    if position < stacks.len() {
        return Ok(stacks.swap_remove(position));
    } else if position > 0 {
        return Err(Fault::other(format!("it has no stage position {}", position + 1), "Open the file again"));
    }
    // Not every writer marks its previews, so the largest page says what a frame is.
    let rank = |page: &&Listed| (!page.is_preview, page.form.size[0].saturating_mul(page.form.size[1]));
    let main = pages.iter().rev().max_by_key(rank).ok_or(Fault::CutShort)?;
    let is_frame = |&index: &usize| (pages[index].form, pages[index].is_preview) == (main.form, main.is_preview);
    let frames: Vec<_> = (0..pages.len()).filter(is_frame).collect();
    if let Some(stack) = imagej::stack(&description, &first, &frames) {
        return Ok(stack);
    }
    let others = pages.iter().filter(|page| !page.is_preview && page.form != main.form).count();
    let warning = (others > 0).then(|| {
        let cause = format!("{} of another size or kind are passed over", counted(others, "page"));
        Fault::other(cause, "If they are no previews, save them as files of their own")
    });
    Ok(Stack {
        format: "TIFF",
        frames: frames.into_iter().map(|page| vec![Plane { page, shift: 0 }]).collect(),
        pixel_um: scale::from_resolution(&tiff.directory(main.offset)?, None),
        warning,
        ..Stack::default()
    })
}

impl Reader for Pages {
    fn frame(&mut self, index: usize) -> Result<Frame, Fault> {
        let read = |plane: &Plane| {
            Page::new(&self.tiff.directory(self.pages[plane.page].offset)?)?.read(&self.tiff.file, plane.shift)
        };
        let mut channels = self.frames[index].iter().take(3).map(read).collect::<Result<Vec<_>, _>>()?;
        if channels.len() == 1 {
            return Ok(channels.swap_remove(0));
        }
        composite(&channels).ok_or_else(|| Fault::damaged("its channels differ in size"))
    }
}

/// With two channels, blue stays black.
fn composite(channels: &[Frame]) -> Option<Frame> {
    let [width, height] = channels.first()?.size();
    let mut colours = vec![0.0; 3 * width * height];
    for (channel, frame) in channels.iter().enumerate() {
        let own = colours.iter_mut().skip(channel).step_by(3);
        (frame.size() == [width, height]).then_some(())?;
        own.zip(frame.samples().step_by(frame.channels())).for_each(|(colour, sample)| *colour = sample);
    }
    Frame::new(width, height, Pixels::F32(colours))
}
