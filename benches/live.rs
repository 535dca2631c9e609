//! Times the way from a frame's arrival to its outlines in the real window, and follows the memory over a long run.
//!
//! `MINUTES` sets the run's length, which is 30 by default. It needs ffmpeg, Linux, and about 0.5 GB of disk a minute.

mod common;

use std::io::{self, Write};
use std::process::Command;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use common::{Outcome, Window};

const SIZE: [u32; 2] = [640, 480];
const RATE: u32 = 25;
const LOOP_FRAMES: u32 = 100;
/// The window draws at a screen's rate.
const SCREEN_PERIOD: Duration = Duration::from_micros(16_667);

/// For each frame's first drawing: its number, its age and its detection's time, in microseconds.
static DRAWN: Mutex<Vec<[u64; 3]>> = Mutex::new(Vec::new());

struct Collector;

impl Write for Collector {
    fn write(&mut self, line: &[u8]) -> io::Result<usize> {
        let text = String::from_utf8_lossy(line);
        let field = |name: &str| text.split_once(name)?.1.split_whitespace().next()?.parse::<u64>().ok();
        if let ([Some(frame), Some(age), Some(detection)], Ok(mut drawn)) =
            (["frame=", "age_us=", "detection_us="].map(field), DRAWN.lock())
            && drawn.last().is_none_or(|last| last[0] != frame)
        {
            drawn.push([frame, age, detection]);
        }
        Ok(line.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

fn main() -> Outcome {
    let minutes: u32 = std::env::var("MINUTES").map_or(Ok(30), |text| text.parse())?;
    tracing_subscriber::fmt().with_writer(|| Collector).with_max_level(tracing::Level::DEBUG).init();
    let folder = tempfile::tempdir()?;
    for frame in 0..LOOP_FRAMES {
        common::picture(SIZE, 3 * frame).save(folder.path().join(format!("{frame}.bmp")))?;
    }
    let ffmpeg = |words: String| {
        common::run(Command::new("ffmpeg").current_dir(&folder).args(["-v", "error"]).args(words.split(' ')))
    };
    ffmpeg(format!("-framerate {RATE} -i %d.bmp -c:v libx264 -preset ultrafast -pix_fmt yuv420p loop.mp4"))?;
    ffmpeg(format!("-stream_loop {} -i loop.mp4 -c copy clip.mp4", (minutes + 1) * 60 * RATE / LOOP_FRAMES))?;

    let mut window = Window::open(&[], &folder.path().join("data"));
    window.click_exactly("Camera");
    window.click_exactly("Replay a clip…");
    window.enter("Path", &folder.path().join("clip.mp4").to_string_lossy());
    window.wait_for("% of the best")?;
    window.click_exactly("Choose the folder for the frames…");
    window.enter("Path", &folder.path().to_string_lossy());
    window.click_exactly("Choice of run");
    window.click_exactly("For a time");
    window.enter("Duration, to type", &format!("{} s", 60 * minutes + 5));
    window.wait_for("are free")?;
    window.click_exactly("Start measuring");

    let start = Instant::now();
    for minute in 1..=minutes {
        window.wait_until(SCREEN_PERIOD, |_| start.elapsed().as_secs() >= u64::from(60 * minute))?;
        let progress = window.label_with(" measured, ").ok_or("the run has ended")?;
        println!("{} MB after {progress}", common::memory_mb("RssAnon")?);
    }
    window.wait_for("is in the study")?;
    report_latency()
}

fn report_latency() -> Outcome {
    let drawn = DRAWN.lock().map_err(|error| error.to_string())?;
    let in_ms = |value: fn(&[u64; 3]) -> u64| {
        let mut values: Vec<_> = drawn.iter().map(|one| value(one) as f64 / 1e3).collect();
        values.sort_by(f64::total_cmp);
        [0.5, 0.99, 1.0].map(|share| values[((values.len() - 1) as f64 * share) as usize].round())
    };
    let allowed = 2_000_000 / u64::from(RATE);
    let late = drawn.iter().filter(|[_, age, detection]| *age > allowed + detection).count();
    println!("{} frames were drawn. The median, the 99th percentile and the worst, in ms:", drawn.len());
    println!("  from arrival to outlines: {:?}", in_ms(|[_, age, _]| *age));
    println!("  detection: {:?}", in_ms(|[_, _, detection]| *detection));
    println!(
        "  the rest, of the {} ms of two frames: {:?}",
        allowed / 1000,
        in_ms(|[_, age, detection]| age.saturating_sub(*detection))
    );
    println!("  {late} took longer than two frames and their detection");
    Ok(())
}
