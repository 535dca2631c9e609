//! The way in for `fuzz/`, to each parser that we wrote. No guard turns a panic into an error here.

use std::fs;
use std::path::Path;

use crate::detect::buffer_csv;
use crate::model::{CameraSettings, Criterion, Length, Level, Precision, Unit, parse_duration};
use crate::pipeline::{self, SampleResult};
use crate::source;
use crate::source::CameraAddress;
use crate::store::{self, Study};

/// The most frames that are read of one file. More only slow the search.
const MAX_FRAMES: usize = 4;

/// Feeds `bytes` to the parser of this name, through a file in `folder`. Returns whether it took them.
pub fn parse(parser: &str, bytes: &[u8], folder: &Path) -> bool {
    let path = folder.join(format!("input.{parser}"));
    if fs::write(&path, bytes).is_err() {
        return false;
    }
    match parser {
        "cih" => fs::write(path.with_extension("mraw"), [7; 2000]).is_ok() && source::read_unguarded(&path, MAX_FRAMES),
        "study" => store::open_study(&path).is_ok_and(|study| measure(&study)),
        "text" => text(&path),
        _ => source::read_unguarded(&path, MAX_FRAMES),
    }
}

/// Returns whether any sample gives a result. A study that opens must also be safe to measure.
fn measure(study: &Study) -> bool {
    study.samples.iter().filter(|sample| SampleResult::new(sample, &study.recipe).is_ok()).count() > 0
}

fn text(path: &Path) -> bool {
    let text = source::read_text(path, 1).unwrap_or_default();
    let taken = [
        store::read_recipe(path).is_ok(),
        pipeline::read_circles(path).is_ok(),
        pipeline::read_truth(path).is_ok(),
        buffer_csv::parse::<7>(&text).is_ok(),
        text.parse::<Criterion>().is_ok(),
        Length::parse_list(&text, Unit::Px).is_ok(),
        Level::parse(&text).is_ok(),
        parse_duration(&text).is_ok(),
        text.parse::<CameraAddress>().is_ok(),
        text.parse::<Precision>().is_ok(),
        CameraSettings::parse_size(&text).is_ok(),
    ];
    taken.contains(&true)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_seed_is_taken_and_no_finding_comes_back() {
        let (folder, fuzz) = (tempfile::tempdir().unwrap(), Path::new(env!("CARGO_MANIFEST_DIR")).join("fuzz"));
        for kind in ["seeds", "findings"] {
            for parser in fs::read_dir(fuzz.join(kind)).unwrap().map(Result::unwrap) {
                for input in fs::read_dir(parser.path()).unwrap().map(|entry| entry.unwrap().path()) {
                    let (name, bytes, mut is_taken) = (parser.file_name(), fs::read(&input).unwrap(), false);
                    let used =
                        allocation_counter::measure(|| is_taken = parse(name.to_str().unwrap(), &bytes, folder.path()));
                    assert!((is_taken || kind == "findings") && used.bytes_max < 48 << 20, "{input:?}");
                }
            }
        }
    }
}
