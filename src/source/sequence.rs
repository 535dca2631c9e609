//! A folder's stills as one clip, timed by EXIF or by the files' dates.

use std::fs::File;
use std::io::{BufReader, Cursor, Read};
use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;

use chrono::NaiveDate;
use exif::{DateTime, In, Tag, Value};

use super::fault::Fault;
use super::folder::files_of;
use super::footage::{self, Header, Opened, Reader};
use crate::model::{Frame, Reel};

/// The EXIF reader loads all of a TIFF, and a date is not worth more than this.
const MOST_EXIF_BYTES: u64 = 128 << 20;

struct Sequence {
    stills: Vec<PathBuf>,
    warning: Option<Fault>,
}

pub fn open(folder: &Path) -> Result<Opened, Fault> {
    let stills = files_of(folder);
    if stills.is_empty() {
        return Err(Fault::other("this folder holds no stills", "Choose the folder that the photos lie in"));
    }
    let all = |time: fn(&Path) -> Option<f64>| {
        stills.iter().map(|still| time(still)).collect::<Option<_>>().unwrap_or_default()
    };
    let reel = Reel {
        file_times: Reel::from_zero(all(file_time)),
        stills: stills
            .iter()
            .map(|still| still.file_name().unwrap_or_default().to_string_lossy().into_owned())
            .collect(),
        ..Reel::stamped(stills.len(), all(exif_time), "EXIF")
    };
    let first = stills.iter().find_map(|still| Some(footage::open(still).ok()?.0)).unwrap_or_default();
    let header = Header { reel, warnings: Vec::new(), ..first };
    Ok((header, Box::new(Sequence { stills, warning: None })))
}

impl Reader for Sequence {
    fn frame(&mut self, index: usize) -> Result<Frame, Fault> {
        let path = &self.stills[index];
        let (header, mut reader) = footage::open(path)?;
        let is_stack =
            (header.reel.frames > 1).then(|| Fault::other("only its first frame is used", "Open it by itself"));
        if let Some(problem) = header.warnings.into_iter().chain(is_stack).next().map(|warning| warning.in_file(path)) {
            let name = path.file_name().unwrap_or_default().display();
            self.warning = Some(Fault::other(format!("in {name}, {}", problem.cause), problem.remedy));
        }
        reader.frame(0)
    }

    fn take_warning(&mut self) -> Option<Fault> {
        self.warning.take()
    }
}

fn file_time(path: &Path) -> Option<f64> {
    Some(path.metadata().ok()?.modified().ok()?.duration_since(UNIX_EPOCH).ok()?.as_secs_f64())
}

/// In seconds, by the camera's own clock.
fn exif_time(path: &Path) -> Option<f64> {
    let read = |most: u64| {
        let mut head = Vec::new();
        BufReader::new(File::open(path).ok()?).take(most).read_to_end(&mut head).ok()?;
        exif::Reader::new().read_from_container(&mut Cursor::new(head)).ok()
    };
    // It is nearly always at the start.
    let exif = path.is_file().then(|| read(1 << 17).or_else(|| read(MOST_EXIF_BYTES)))??;
    let text = |tag| match &exif.get_field(tag, In::PRIMARY)?.value {
        Value::Ascii(lines) => lines.first(),
        _ => None,
    };
    let mut time = DateTime::from_ascii(text(Tag::DateTimeOriginal).or_else(|| text(Tag::DateTime))?).ok()?;
    text(Tag::SubSecTimeOriginal).and_then(|digits| time.parse_subsec(digits).ok());
    text(Tag::OffsetTimeOriginal).and_then(|offset| time.parse_offset(offset).ok());

    let date = NaiveDate::from_ymd_opt(time.year.into(), time.month.into(), time.day.into())?;
    let local = date.and_hms_opt(time.hour.into(), time.minute.into(), time.second.into())?.and_utc().timestamp();
    Some((local - 60 * i64::from(time.offset.unwrap_or(0))) as f64 + 1e-9 * f64::from(time.nanosecond.unwrap_or(0)))
}
