//! A sample's frames, whatever gives them: a still, a stack, a recording, a video, a folder of stills, or a producer in memory.
//!
//! A stream need not be finished, nor able to go back. Ask [`FrameStream::has_frame`] for each frame in turn.

use std::panic::{self, AssertUnwindSafe};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::fault::{COPY_AGAIN, Fault};
use super::signature::{Format, OUR_EXPORT, format_of, is_our_export};
use super::{cameras, position, producer, recording, sequence, still, tiff, video};
use crate::model::{Code, Frame, Problem, Scale, Timeline, path_from_text};

pub trait Reader: Send {
    /// Reads a frame. `index` is below the number of frames that the reader declared.
    fn frame(&mut self, index: usize) -> Result<Frame, Fault>;

    /// A source that is not finished waits here for the frame or for its own end, and returns how many frames it has by then.
    fn wait_for(&mut self, _index: usize) -> Option<usize> {
        None
    }

    /// Takes a warning that came to light only while frames were read.
    fn take_warning(&mut self) -> Option<Fault> {
        None
    }
}

/// What a reader learns from the header.
#[derive(Default)]
pub struct Header {
    pub format: String,
    pub timeline: Timeline,
    pub scale: Option<Scale>,
    /// The names of a microscope's channels, if there are several. A channel with no name has an empty one.
    pub channels: Vec<String>,
    /// How many slices through focus make a frame, if there are several.
    pub slices: Option<usize>,
    pub warnings: Vec<Fault>,
}

pub type Opened = (Header, Box<dyn Reader>);

pub struct FrameStream {
    /// The format's name, such as "PNG".
    pub format: String,
    pub timeline: Timeline,
    pub scale: Option<Scale>,
    pub channels: Vec<String>,
    pub slices: Option<usize>,
    pub warnings: Vec<Problem>,
    /// The first frame that can be read. All others have its size.
    pub first: Arc<Frame>,
    first_index: usize,
    path: PathBuf,
    reader: Box<dyn Reader>,
}

impl FrameStream {
    /// Opens a sample. Of several channels, it reads the first.
    pub fn open(path: &Path) -> Result<Self, Problem> {
        Self::open_channel(path, 0)
    }

    /// Opens one channel of a sample. `channel` counts from 0.
    pub fn open_channel(path: &Path, channel: usize) -> Result<Self, Problem> {
        Self::new(path, guarded(path, || open(path, channel))?)
    }

    /// Takes frames as they come. It keeps the first `look_ahead` of them until a later one is read, and then only the newest.
    pub fn from_frames(
        name: &Path,
        frames: impl Iterator<Item = Frame> + Send + 'static,
        look_ahead: fn(&Frame) -> usize,
    ) -> Result<Self, Problem> {
        Self::new(name, producer::open(frames, look_ahead).map_err(|fault| fault.in_file(name))?)
    }

    fn new(path: &Path, (header, mut reader): Opened) -> Result<Self, Problem> {
        let Header { format, timeline, scale, channels, slices, warnings } = header;
        let mut attempt = |index| guarded(path, || reader.frame(index)).map(|frame| (index, Arc::new(frame)));
        // Each still of a folder stands alone, and a broken first one costs the others nothing.
        let (first_index, first) = attempt(0)
            .or_else(|problem| (1..timeline.stills.len()).find_map(|index| attempt(index).ok()).ok_or(problem))?;

        let warnings = warnings.into_iter().map(|warning| warning.in_file(path)).collect();
        Ok(Self {
            format,
            timeline,
            scale,
            channels,
            slices,
            warnings,
            first,
            first_index,
            path: path.to_owned(),
            reader,
        })
    }

    /// Whether the stream has this frame. If the source is not finished, this waits, and the timeline grows meanwhile.
    pub fn has_frame(&mut self, index: usize) -> bool {
        if let Some(frames) = self.reader.wait_for(index) {
            self.timeline.frames = frames;
        }
        index < self.timeline.frames
    }

    pub fn frame(&mut self, index: usize) -> Result<Arc<Frame>, Problem> {
        if index == self.first_index {
            return Ok(self.first.clone());
        }
        let path = self
            .timeline
            .stills
            .get(index)
            .map_or_else(|| self.path.clone(), |name| self.path.join(path_from_text(name)));
        let ([width, height], frames) = (self.first.size(), self.timeline.frames);
        let mut read = || {
            let frame = if index < frames { self.reader.frame(index)? } else { return Err(Fault::CutShort) };
            match frame.size() {
                size if size == [width, height] => Ok(frame),
                [own_width, own_height] => Err(Fault::other(
                    Code::FrameSizeChanged,
                    format!("it has {own_width} × {own_height} pixels, and the first frame {width} × {height}"),
                    "Keep the camera's settings the same throughout",
                )),
            }
        };
        match guarded(&path, &mut read) {
            // Or the brightness would jump with each frame's brightest pixel.
            Ok(frame) => Ok(Arc::new(frame.widened_to(&self.first))),
            Err(problem) if self.timeline.stills.is_empty() => {
                Err(Problem { cause: format!("frame {index} cannot be read: {}", problem.cause), ..problem })
            }
            Err(problem) => Err(problem),
        }
    }

    pub fn take_warning(&mut self) -> Option<Problem> {
        Some(self.reader.take_warning()?.in_file(&self.path))
    }
}

/// Runs a reader, and turns its panic into a problem.
/// Some decoders are other people's code, and a damaged file must not end the app.
pub(super) fn guarded<T>(path: &Path, read: impl FnOnce() -> Result<T, Fault>) -> Result<T, Problem> {
    let crashed = |_| Err(Fault::other(Code::Damaged, "its reader failed on it", COPY_AGAIN));
    panic::catch_unwind(AssertUnwindSafe(read)).unwrap_or_else(crashed).map_err(|fault| fault.in_file(path))
}

/// Whether a sample's first frames can be read. A reader's panic goes through.
#[cfg(any(fuzzing, test))]
pub fn read_unguarded(path: &Path, max_frames: usize) -> bool {
    open(path, 0).is_ok_and(|(header, mut reader)| {
        (0..header.timeline.frames.clamp(1, max_frames)).all(|frame| reader.frame(frame).is_ok())
    })
}

pub(super) fn open(path: &Path, channel: usize) -> Result<Opened, Fault> {
    let (file, position) = position::split(path);
    let metadata = file.metadata()?;
    if metadata.is_dir() {
        return sequence::open(&file, channel);
    } else if !metadata.is_file() {
        return Err(Fault::other(
            Code::NotAFile,
            "it is not a regular file",
            "Choose a picture that is saved on a drive",
        ));
    } else if metadata.len() == 0 {
        return Err(Fault::other(Code::CutShort, "it is empty", COPY_AGAIN));
    } else if is_our_export(&file) {
        return Err(Fault::other(Code::OwnExport, OUR_EXPORT, "Open the original"));
    }
    match format_of(&file)? {
        Some(Format::Still) => still::open(&file),
        Some(Format::Tiff) if recording::is_recording(&file) => recording::open(&file),
        Some(Format::Tiff) => tiff::open(&file, position, channel),
        Some(Format::CameraRaw) => Err(Fault::raw_file()),
        Some(Format::Heif) => video::open_heif(&file),
        Some(Format::Video(container)) => video::open(&file, container),
        Some(Format::Cine) => cameras::cine::open(&file),
        Some(Format::Photron) => cameras::photron::open(&file),
        Some(Format::Norpix) => cameras::norpix::open(&file),
        None => Err(Fault::other(
            Code::UnsupportedFormat,
            "it is not a picture or a video of a known kind",
            "Save it as PNG, JPEG, TIFF or MP4",
        )),
    }
}
