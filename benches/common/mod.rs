//! What the benchmarks of long work share: the real window, the real binary, and a long clip.
#![allow(dead_code, reason = "each benchmark uses a part")]

use std::error::Error;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use bubblescope::app::{App, Launch};
use eframe::egui::{Key, Modifiers, vec2};
use egui_kittest::Harness;
use egui_kittest::kittest::{NodeT, Queryable};

pub type Outcome<T = ()> = Result<T, Box<dyn Error>>;

const GIVE_UP_AFTER: Duration = Duration::from_secs(1800);
/// A clip repeats after so many frames.
const LOOP_FRAMES: usize = 100;

pub struct Window {
    harness: Harness<'static, App>,
    start: Instant,
}

impl Window {
    pub fn open(paths: &[&Path], data_folder: &Path) -> Self {
        let paths = paths.iter().map(|path| path.to_path_buf()).collect();
        let launch = Launch { paths, has_system_dialogs: false, data_folder: data_folder.into(), ..Launch::default() };
        let harness = Harness::builder()
            .with_size(vec2(1920.0, 1080.0))
            .build_eframe(|context| App::new(&context.egui_ctx, launch));
        Self { harness, start: Instant::now() }
    }

    /// Draws one frame. The window's clock is the real one, since autosave goes by it.
    pub fn step(&mut self) {
        self.harness.input_mut().time = Some(10.0 + self.start.elapsed().as_secs_f64());
        self.harness.step();
    }

    pub fn label_with(&self, text: &str) -> Option<String> {
        let node = self.harness.query_all_by_label_contains(text).next()?;
        node.accesskit_node().label().or(node.value())
    }

    pub fn wait_until(&mut self, pause: Duration, is_done: impl Fn(&Self) -> bool) -> Outcome {
        let start = Instant::now();
        while !is_done(self) {
            if start.elapsed() > GIVE_UP_AFTER {
                return Err("the window did not get there".into());
            }
            std::thread::sleep(pause);
            self.step();
        }
        Ok(())
    }

    pub fn wait_for(&mut self, text: &str) -> Outcome {
        self.wait_until(Duration::from_millis(2), |window| window.label_with(text).is_some())
    }

    /// Clicks the first control whose label holds the text.
    pub fn click(&mut self, text: &str) -> Outcome {
        self.harness.query_all_by_label_contains(text).next().ok_or(format!("there is no {text}"))?.click();
        self.step();
        self.step();
        Ok(())
    }

    pub fn click_exactly(&mut self, label: &str) {
        self.harness.run_steps(4);
        self.harness.get_by_label(label).click();
        self.step();
    }

    pub fn press(&mut self, modifiers: Modifiers, key: Key) {
        self.harness.key_press_modifiers(modifiers, key);
        self.step();
    }

    pub fn save_as(&mut self, path: &Path) {
        self.press(Modifiers::COMMAND | Modifiers::SHIFT, Key::S);
        self.enter("Path", &path.to_string_lossy());
    }

    /// Replaces a field's text, and presses Enter.
    pub fn enter(&mut self, label: &str, text: &str) {
        self.harness.run_steps(4);
        self.harness.get_by_label(label).focus();
        self.step();
        self.press(Modifiers::COMMAND, Key::A);
        self.harness.get_by_label(label).type_text(text);
        self.step();
        self.press(Modifiers::NONE, Key::Enter);
    }
}

/// Returns a figure of this process's memory, by its name in Linux's status.
pub fn memory_mb(name: &str) -> Outcome<u64> {
    let status = std::fs::read_to_string("/proc/self/status")?;
    let kibibytes =
        |line: &str| line.strip_prefix(name)?.strip_prefix(':')?.trim().strip_suffix(" kB")?.parse::<u64>().ok();
    Ok(status.lines().find_map(kibibytes).ok_or("no such figure")? * 1024 / 1_000_000)
}

pub fn program() -> Command {
    Command::new(env!("CARGO_BIN_EXE_bubblescope"))
}

pub fn run(command: &mut Command) -> Outcome {
    if command.stdout(Stdio::null()).status()?.success() { Ok(()) } else { Err(format!("{command:?} failed").into()) }
}

/// Draws a grid of rings that rises by a pixel with each frame.
pub fn picture([width, height]: [u32; 2], frame: u32) -> image::GrayImage {
    const PITCH: u32 = 25;
    image::GrayImage::from_fn(width, height, |x, y| {
        let y = y + frame;
        let radius = 5.0 + 0.8 * ((x / PITCH * 3 + y / PITCH % 4) % 5) as f32;
        let distance = ((x % PITCH) as f32 - 12.0).hypot((y % PITCH) as f32 - 12.0);
        let rim = (radius + 0.5 - distance).min(distance + 0.5 - 0.4 * radius).clamp(0.0, 1.0);
        image::Luma([(200.0 - 160.0 * rim) as u8])
    })
}

/// Writes an H.264 clip, and a study of it in which only the first frame is measured. Returns the study's path.
pub fn clip_study(folder: &Path, size: [u32; 2], frames: usize) -> Outcome<std::path::PathBuf> {
    for frame in 0..LOOP_FRAMES as u32 {
        picture(size, frame).save(folder.join(format!("{frame}.bmp")))?;
    }
    let ffmpeg = |words: &str| {
        run(Command::new("ffmpeg").current_dir(folder).args(["-v", "error", "-y"]).args(words.split(' ')))
    };
    ffmpeg("-framerate 100 -i %d.bmp -c:v libx264 -preset ultrafast -pix_fmt yuv420p loop.mp4")?;
    ffmpeg(&format!("-stream_loop {} -i loop.mp4 -c copy clip.mp4", frames / LOOP_FRAMES - 1))?;
    run(program()
        .current_dir(folder)
        .args("detect clip.mp4 --frames 0:0 --track --save-study clip.bubblestudy".split(' ')))?;
    let study = folder.join("clip.bubblestudy");
    rusqlite::Connection::open(&study)?
        .execute("UPDATE samples SET settings = json_set(settings, '$.clip.last', NULL)", [])?;
    Ok(study)
}

pub fn median(mut times: Vec<Duration>) -> Duration {
    times.sort();
    times[times.len() / 2]
}
