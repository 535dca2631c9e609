//! Asks ffprobe what a video holds, and for each frame's time stamp.

use std::path::Path;

use serde_json::Value;

use super::programs;
use crate::model::{MAX_PIXELS, Reel};
use crate::source::fault::{COPY_AGAIN, Fault, checked_size};

pub struct Probe {
    pub codec: String,
    /// As stored, but turned upright.
    pub stored_size: [usize; 2],
    /// With square pixels.
    pub size: [usize; 2],
    pub is_colour: bool,
    pub is_deep: bool,
    /// The option that passes frames through changed its name in 5.1.
    pub is_old_ffmpeg: bool,
    /// `None` where stamps are missing or repeat, so that frames can only be counted.
    pub index: Option<Index>,
    pub reel: Reel,
    pub warnings: Vec<Fault>,
}

/// Stamps are in the order shown.
pub struct Index {
    pub frames: Vec<i64>,
    pub key_frames: Vec<i64>,
    pub seconds_per_tick: f64,
}

struct Packet {
    shown: Option<i64>,
    decoded: Option<i64>,
    is_key: bool,
    /// Decoded, but cut away by an edit.
    is_hidden: bool,
}

fn ask(path: &Path, container: &str, question: &[&str]) -> Result<(Vec<u8>, String), Fault> {
    let mut command = programs::command("ffprobe")?;
    command.args(["-v", "error", "-select_streams", "V:0", "-max_pixels", &MAX_PIXELS.to_string()]);
    command.args(question).args(programs::input(path, container));
    programs::finish(command)
}

/// From a number, or from text such as "30000/1001" or "4:3".
fn positive(value: &Value) -> Option<f64> {
    let text = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    let (above, below) = text.split_once(['/', ':']).unwrap_or((&text, "1"));
    Some(above.parse::<f64>().ok()? / below.parse::<f64>().ok()?).filter(|ratio| ratio.is_normal() && *ratio > 0.0)
}

pub fn probe(path: &Path, container: &str) -> Result<Probe, Fault> {
    let (answer, _) = ask(path, container, &["-of", "json", "-show_streams", "-show_format", "-show_program_version"])?;
    let answer: Value = serde_json::from_str(&String::from_utf8_lossy(&answer)).map_err(Fault::damaged)?;
    let (stream, mut warnings) = (&answer["streams"][0], Vec::new());
    let text = |key: &str| stream[key].as_str().unwrap_or_default();
    if stream.is_null() {
        return Err(Fault::other("it holds no video", "Check that it is the right file"));
    }
    let [width, height] = ["width", "height"].map(|side| stream[side].as_u64().unwrap_or(0));
    let aspect = positive(&stream["sample_aspect_ratio"]).unwrap_or(1.0);
    let stretched = [width as f64 * aspect.max(1.0), height as f64 / aspect.min(1.0)].map(|side| side.round() as u64);
    let mut sizes = [checked_size(width, height)?, checked_size(stretched[0], stretched[1])?];
    if sizes[0] != sizes[1] {
        let cause = format!("its pixels are not square, so it is stretched to {} × {}", stretched[0], stretched[1]);
        warnings.push(Fault::other(cause, "Set the scale from a ruler in the stretched picture"));
    }
    let mut turns =
        stream["side_data_list"].as_array().into_iter().flatten().filter_map(|data| data["rotation"].as_f64());
    if turns.any(|degrees| (degrees.rem_euclid(180.0) - 90.0).abs() < 1.0) {
        sizes.iter_mut().for_each(|size| size.reverse());
    }
    if ["tt", "bb", "tb", "bt"].contains(&text("field_order")) {
        warnings
            .push(Fault::other("it is interlaced, which frays moving bubbles", "Record whole frames (progressive)"));
    }

    let (reel, index) = timeline(path, container, &answer, &mut warnings)?;
    let (format, version) = (text("pix_fmt"), answer["program_version"]["version"].as_str().unwrap_or_default());
    Ok(Probe {
        codec: text("codec_name").to_uppercase(),
        stored_size: sizes[0],
        size: sizes[1],
        is_colour: !["gray", "ya", "mono"].iter().any(|grey| format.starts_with(grey)),
        is_deep: ["9", "10", "12", "14", "16", "32", "48", "64"]
            .iter()
            .any(|bits| format.trim_end_matches(['l', 'b', 'e']).ends_with(bits))
            && format.ends_with('e'),
        is_old_ffmpeg: ["3.", "4.", "5.0"].iter().any(|old| version.trim_start_matches('n').starts_with(old)),
        index,
        reel,
        warnings,
    })
}

fn packets(path: &Path, container: &str) -> Result<(Vec<Packet>, String), Fault> {
    let (lines, messages) = ask(path, container, &["-of", "csv=p=0", "-show_entries", "packet=pts,dts,flags"])?;
    let packet = |line: &str| {
        let mut cells = line.split(',');
        let (shown, decoded, flags) = (cells.next()?.parse().ok(), cells.next()?.parse().ok(), cells.next()?);
        Some(Packet { shown, decoded, is_key: flags.contains('K'), is_hidden: flags.contains('D') })
    };
    Ok((String::from_utf8_lossy(&lines).lines().filter_map(packet).collect(), messages))
}

fn timeline(
    path: &Path,
    container: &str,
    answer: &Value,
    warnings: &mut Vec<Fault>,
) -> Result<(Reel, Option<Index>), Fault> {
    let ((mut packets, messages), stream) = (packets(path, container)?, &answer["streams"][0]);
    let tick = positive(&stream["time_base"]).ok_or_else(|| Fault::damaged("it has no time base"))?;
    let rate = positive(&stream["avg_frame_rate"]).or(positive(&stream["r_frame_rate"])).unwrap_or(0.0);
    let reordering = stream["has_b_frames"].as_u64().unwrap_or(0) as usize;
    let declared =
        positive(&stream["nb_frames"]).or(positive(&answer["format"]["duration"]).map(|seconds| seconds * rate));

    // ffprobe exits with 0 on a cut file. An AVI counts the frames that its camera dropped, and an edit hides some.
    let last_tick = packets.iter().filter_map(|packet| packet.shown.max(packet.decoded)).max().unwrap_or(0) as f64;
    let is_short = declared.is_some_and(|frames| (packets.len() as f64) < frames);
    let is_cut = match container {
        "avi" => declared.is_some_and(|ticks| last_tick + 1.5 / (rate * tick) < ticks),
        "mov" => {
            is_short && positive(&stream["duration"]).is_some_and(|seconds| last_tick * tick + 1.5 / rate < seconds)
        }
        _ => false,
    } || ["prematurely", "partial file"].iter().any(|words| messages.contains(words));
    if is_cut {
        // The last packet is not whole, and frames after the first missing one would get wrong numbers.
        let end = packets.pop().and_then(|packet| packet.decoded).unwrap_or(i64::MIN);
        packets.retain(|packet| packet.shown.is_none_or(|shown| shown < end || reordering == 0));
        let unstamped = packets.iter().any(|packet| packet.shown.is_none());
        packets.truncate(packets.len().saturating_sub(if unstamped { 2 * reordering } else { 0 }));
    }

    let sorted = |stamp: &dyn Fn(&Packet) -> Option<i64>| {
        let mut stamps = packets.iter().filter(|packet| !packet.is_hidden).map(stamp).collect::<Option<Vec<_>>>()?;
        stamps.sort_unstable();
        stamps.is_sorted_by(|a, b| a < b).then_some(stamps)
    };
    let (shown, frames) = (sorted(&|packet| packet.shown), packets.iter().filter(|packet| !packet.is_hidden).count());
    let stamps = shown.clone().or_else(|| sorted(&|packet| packet.decoded)).unwrap_or_default();
    let stamped =
        Reel::stamped(frames, stamps.iter().map(|&stamp| stamp as f64 * tick).collect(), "the video's time stamps");
    // Matroska rounds to milliseconds, which at a high rate would make speeds jump.
    let is_rounded =
        stamped.times.iter().zip(0..).all(|(time, frame)| (time - f64::from(frame) / rate).abs() <= 0.51 * tick);
    let reel = if is_rounded { Reel::at_rate(frames, rate, "the video's rate") } else { stamped };
    if is_cut {
        warnings.push(match declared.map(|frames| frames.round() as usize).filter(|&declared| declared > frames) {
            Some(declared) => Fault::frames_missing(frames, declared),
            None => Fault::other(format!("it is cut short after {frames} frames"), COPY_AGAIN),
        });
    }
    let mut key_frames: Vec<_> =
        packets.iter().filter(|packet| packet.is_key).filter_map(|packet| packet.shown).collect();
    key_frames.sort_unstable();
    Ok((reel, shown.map(|frames| Index { frames, key_frames, seconds_per_tick: tick })))
}
