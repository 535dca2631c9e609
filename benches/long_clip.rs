//! Opens, adds up, corrects and saves a tracked clip of 100,000 frames with 500 bubbles each, in the real window.
//!
//! The results are generated, and written as `docs/study-format.md` says. It needs ffmpeg, Linux, and 12 GB of disk.

mod common;

use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use common::{Outcome, Window};
use eframe::egui::{Key, Modifiers};

const SIZE: [u32; 2] = [1280, 1024];
const BUBBLES: usize = 500;
const SAVES: usize = 9;

fn main() -> Outcome {
    if let Some(study) = std::env::args().skip_while(|word| word != "--open").nth(1) {
        return measure(Path::new(&study));
    }
    for frames in [10_000, 100_000] {
        let folder = tempfile::tempdir()?;
        let study = common::clip_study(folder.path(), SIZE, frames)?;
        generate_results(&study, frames)?;
        println!("{frames} frames, {} MB:", study.metadata()?.len() / 1_000_000);
        // In a process of its own, the peak of memory is the window's alone.
        if !Command::new(std::env::current_exe()?).arg("--open").arg(&study).status()?.success() {
            return Err("the window failed".into());
        }
    }
    Ok(())
}

/// Each bubble rises through the frame in about a hundred steps, and another then starts below.
fn generate_results(study: &Path, frames: usize) -> Outcome {
    let (mut random, [width, height]) = (fastrand::Rng::with_seed(1), SIZE.map(|side| side as f32));
    let mut born = |y: Option<f32>| {
        [20.0 + (width - 40.0) * random.f32(), y.unwrap_or(height * random.f32()), 3.0 + 7.0 * random.f32()]
    };
    let mut swarm: Vec<_> = (0..BUBBLES).map(|_| born(None)).collect();
    let mut database = rusqlite::Connection::open(study)?;
    database.execute_batch("PRAGMA journal_mode = OFF")?;
    let transaction = database.transaction()?;
    let mut insert = transaction
        .prepare("INSERT OR REPLACE INTO frames SELECT id, ?, '{\"engine\": \"generated\"}', ? FROM results")?;
    for frame in 0..frames as i64 {
        let mut candidates = Vec::new();
        for bubble in &mut swarm {
            let [x, y, radius] = *bubble;
            let numbers = [x, y, radius, radius, 0.0, 0.9, 0.6, 0.7, 1.0, 0.0, 0.0].into_iter().chain([0.5; 12]);
            candidates.extend(numbers.flat_map(f32::to_le_bytes));
            *bubble = if y > 10.0 { [x, y - 7.0 - 0.5 * radius, radius] } else { born(Some(height)) };
        }
        insert.execute(rusqlite::params![frame, candidates])?;
    }
    drop(insert);
    Ok(transaction.commit()?)
}

fn measure(study: &Path) -> Outcome {
    let start = Instant::now();
    let mut window = Window::open(&[study], &study.with_file_name("data"));
    window.wait_for("Canvas")?;
    window.wait_for("0 corrected")?;
    println!("  first picture with its outlines: {:.2?}", start.elapsed());

    window.click("Tracks")?;
    window.wait_until(Duration::from_millis(200), |window| window.label_with("each bubble once").is_some())?;
    println!(
        "  statistics and tracks of all frames: {:.1?}, {}",
        start.elapsed(),
        window.label_with(" tracks").unwrap_or_default()
    );

    window.click("This frame")?;
    window.click("Gallery")?;
    let mut saves = Vec::new();
    for _ in 0..SAVES {
        window.click(": Counted")?;
        window.wait_for("unsaved changes")?;
        let start = Instant::now();
        window.press(Modifiers::COMMAND, Key::S);
        window.wait_until(Duration::ZERO, |window| window.label_with("unsaved changes").is_none())?;
        saves.push(start.elapsed());
    }
    println!("  saving after one correction: {:.1?}, the median of {SAVES}", common::median(saves));

    let start = Instant::now();
    window.save_as(&study.with_file_name("copy.bubblestudy"));
    window.wait_until(Duration::from_millis(100), |window| {
        window.label_with("copy.bubblestudy").is_some_and(|label| label.starts_with("copy"))
    })?;
    println!("  saving it whole, as another file: {:.1?}", start.elapsed());
    println!("  peak memory: {} MB", common::memory_mb("VmHWM")?);
    Ok(())
}
