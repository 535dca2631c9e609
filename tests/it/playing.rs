//! Clips in the real window.

use eframe::egui::{Key, Modifiers};

use crate::clips::{SIZE, rising};
use crate::gui::Gui;
use crate::lab::{Lab, Table};

fn opened(lab: &Lab) -> Gui {
    lab.film("a.mkv", 30, rising);
    let mut gui = Gui::open(lab, &["a.mkv"]);
    gui.wait_for("4 bubbles");
    gui
}

fn at(gui: &mut Gui, frame: usize) -> &mut Gui {
    gui.wait_until(|gui| gui.value("Frame") == frame.to_string())
}

#[test]
fn stepping_scrubbing_and_typing_land_on_the_frame_with_its_own_outlines() {
    let lab = Lab::new();
    let mut gui = opened(&lab);
    at(gui.press(Modifiers::NONE, Key::ArrowRight).click("Next frame"), 2).sees("40.0 ms");
    at(gui.enter("Frame", "12"), 12).sees("3 bubbles");
    let spot = gui.on_screen(SIZE, [60.0, 138.0]);
    assert!(gui.hover(spot).sees("x 60.0  y 138.0").shows("grey 215"), "the picture is that frame's too");
    let timeline = gui.rect("Timeline");
    at(gui.drag(&[timeline.center(), timeline.right_center()]), 29);
    at(gui.press(Modifiers::NONE, Key::Home), 0).sees("4 bubbles");
}

#[test]
fn playing_shows_outlines_on_every_frame_and_follows_a_threshold() {
    let lab = Lab::new();
    let mut gui = opened(&lab);
    gui.click("Play or pause").enter("Minimum diameter", "30").wait_until(|gui| {
        assert!(gui.shows("1 bubble") && !gui.shows("Counting"), "frame {}", gui.value("Frame"));
        gui.value("Frame") == "29"
    });
    gui.sees("a.mkv: 30 frames");
}

#[test]
fn a_correction_belongs_to_its_frame_and_undo_goes_there() {
    let lab = Lab::new();
    let mut gui = opened(&lab);
    at(gui.enter("Frame", "3"), 3)
        .click("Erase")
        .click_picture(SIZE, [175.0, 30.0])
        .sees("3 bubbles")
        .sees("1 corrected");
    at(gui.click("Next frame"), 4).sees("4 bubbles").sees("0 corrected");
    gui.press(Modifiers::COMMAND, Key::S).enter_path(&lab.path("day")).wait_for("day.bubblestudy");
    at(gui.click("Undo"), 3).sees("4 bubbles");
    assert_eq!(
        lab.run("detect day.bubblestudy --frames 2:4 --frames-csv -").quiet().table().column("count"),
        ["4", "3", "4"]
    );
    assert_eq!(lab.run("validate day.bubblestudy --json").quiet().json()["samples"][0]["frame"], 3);
}

#[test]
fn curves_follow_a_threshold_with_no_new_detection_and_a_click_goes_to_the_frame() {
    let lab = Lab::new();
    let mut gui = opened(&lab);
    gui.click("Video").enter("Step between frames", "2").click("Analyse").wait_for("a.mkv: 15 frames");
    gui.wait_for("Mean over 15 frames").click("This frame").wait_for("4 bubbles");
    gui.click("All frames").wait_for("Mean over 15 frames");
    let plot = gui.rect("Plot of Count");
    at(gui.click_at(plot.lerp_inside([0.99, 0.5])), 28);

    std::fs::remove_file(lab.path("a.mkv")).unwrap();
    gui.click("Thresholds").enter("Minimum diameter", "30").wait_for("1.00 a frame");
    assert!(gui.copy().lines().skip(1).map(|line| line.split('\t').nth(3).unwrap()).eq(["1"; 15]));
}

#[test]
fn tracks_and_their_exports_are_those_of_the_command_line() {
    let lab = Lab::new();
    let mut gui = opened(&lab);
    gui.click("Video").click("Draw the flux line").drag_picture(SIZE, &[[5.0, 120.0], [195.0, 120.0]]);
    // The export analyses what is missing.
    gui.export(&["Tracks (CSV)"]).wait_for("a-tracks.csv");
    gui.sees("a.mkv: 30 frames").click("Thresholds").click("Tracks").wait_for("4 tracks");
    lab.run(&format!("detect {} --flux-line 5,120,195,120 --tracks-csv cli.csv", lab.path("a.mkv").display())).quiet();
    assert_eq!(lab.read("results/a-tracks.csv"), lab.read("cli.csv"));
    assert_eq!(Table::parse(&lab.read("cli.csv")).numbers("crossings").iter().sum::<f32>(), 3.0);

    gui.click("Setup").click("Leave out all stationary objects").wait_for("3 tracks").wait_for("1 spot in one place");
    gui.click("Export…")
        .click("Tracks (CSV)")
        .click("Annotated video (MP4)")
        .enter("Export folder", lab.path("out").to_str().unwrap());
    gui.wait_until(|_| lab.path("out/a-bubbles.mp4").exists());
    assert_eq!(lab.frames_in("out/a-bubbles.mp4"), 30);
}

#[test]
fn a_cancelled_export_leaves_no_file() {
    let lab = Lab::new();
    lab.film("a.mkv", 1500, |_| crate::scene::Scene { width: 320, height: 240, bubbles: Vec::new() });
    let mut gui = Gui::open(&lab, &["a.mkv"]);
    gui.wait_for("0 bubbles").export(&["Frames (CSV)"]);
    gui.wait_for("Analysing: ").press(Modifiers::COMMAND, Key::Period).wait_until(|gui| !gui.shows("Analysing: "));
    assert!(gui.shows("1500 frames, ") && lab.path("results").read_dir().unwrap().count() == 0);
}

#[test]
fn a_folder_opens_as_one_clip_in_which_a_broken_still_says_why() {
    let lab = Lab::new();
    for frame in [0, 2] {
        lab.save(&format!("day/{frame}.png"), &rising(frame as f32));
    }
    lab.write("day/1.png", "not a picture");
    let mut gui = Gui::open(&lab, &[]);
    gui.click("File").click("Open folder as one clip…").enter_path(&lab.path("day")).wait_for("4 bubbles");
    gui.click("Next frame").wait_for("This frame could not be read").sees("No result");
    at(gui.click("Next frame"), 2).sees("4 bubbles");
}

#[test]
fn an_analysed_clip_shows_its_optical_time_with_the_level() {
    let lab = Lab::new();
    let mut gui = opened(&lab);
    gui.click("Over time").click("Analyse").wait_for("Optical time to 10% of the start").sees("Halving time");
    gui.click("Setup").enter("Micrometres a pixel", "5").enter("Depth of the cell", "1 mm");
    gui.wait_for("Optical time to 0.2 vol-%");
}
