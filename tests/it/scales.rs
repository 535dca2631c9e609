//! A scale is used only if somebody calibrated it, and only for the pictures that it was found for.

use eframe::egui::{Key, Modifiers};

use crate::gui::Gui;
use crate::lab::Lab;
use crate::scene::Scene;

const SIZE: [usize; 2] = [170, 125];
const HALF_A_MICRON: &str = r#"<OME><Image><Pixels DimensionOrder="XYCZT" SizeC="1" SizeZ="1" SizeT="1" PhysicalSizeX="0.5"><TiffData/></Pixels></Image></OME>"#;

fn tiff(lab: &Lab, name: &str, description: &str, per_cm: Option<u32>) {
    lab.tiff(name, SIZE, &[Scene::grid(SIZE[0], SIZE[1], 1).pixels()], description, per_cm);
}

fn scales(lab: &Lab, words: &str) -> Vec<String> {
    lab.run(&format!("detect {words} --summary -")).table().column("um_per_px").into_iter().map(String::from).collect()
}

fn save(gui: &mut Gui, lab: &Lab) {
    gui.press(Modifiers::COMMAND, Key::S).enter_path(&lab.path("day")).wait_for("day.bubblestudy");
}

#[test]
fn a_flag_beats_the_files_calibration_that_beats_the_recipe_and_bare_tags_are_only_offered() {
    let lab = Lab::new();
    tiff(&lab, "calibrated.tif", HALF_A_MICRON, None);
    tiff(&lab, "bare.tif", "camera", Some(500));
    lab.write("r.toml", "um_per_px = 2.5");
    assert_eq!(scales(&lab, "calibrated.tif bare.tif"), ["0.5", ""]);
    assert_eq!(scales(&lab, "calibrated.tif bare.tif --recipe r.toml"), ["0.5", "2.5"]);
    assert_eq!(scales(&lab, "calibrated.tif bare.tif --um-per-px 3"), ["3", "3"]);
    let info = lab.run("info --json bare.tif").quiet().json();
    assert!(info["um_per_px"].is_null() && info["suggested_um_per_px"] == 20.0, "{info}");
    let mut gui = Gui::open(&lab, &["bare.tif"]);
    gui.wait_for("12 bubbles").click("Setup").sees("Not calibrated: sizes are in pixels").click("Use the file's 20 µm");
    assert_eq!(gui.value("Micrometres a pixel"), "20");
}

#[test]
fn a_ruler_gives_its_scale_to_photos_of_its_size_and_is_no_sample() {
    let lab = Lab::new();
    lab.photo("in/a-ruler.png");
    lab.photo("in/b.png");
    lab.save("in/c.png", &Scene::grid(340, 250, 1));
    let mut gui = Gui::open(&lab, &["in"]);
    gui.wait_for("c.png: 48 bubbles").wait_for("b.png: 12 bubbles").click("Setup").click("Ruler here");
    gui.drag_picture(SIZE, &[[30.0, 60.0], [80.0, 60.0], [130.0, 60.0]]).enter("Known length", "1");
    gui.wait_for("it is not given to c.png").sees("a-ruler.png: The ruler").wait_for("b.png: 12 bubbles");
    save(&mut gui, &lab);
    let json = lab.run("detect day.bubblestudy --json - --save-study day.bubblestudy").says(0, "is the ruler").json();
    let [b, c] = &json["samples"].as_array().unwrap()[..] else { panic!("{json}") };
    assert!(
        b["scale"]["source"]["kind"] == "ruler" && b["scale"]["source"]["photo_size"][0] == 170 && c["scale"].is_null()
    );
    assert_eq!(json["rigs"][0]["learned_from"].as_array().unwrap().len(), 1, "the ruler's marks teach nothing");
    assert!(lab.sql("day.bubblestudy", "SELECT settings FROM samples").contains(r#""path":"in/a-ruler.png""#));
}

#[test]
fn a_blank_among_the_photos_is_no_sample() {
    let lab = Lab::new();
    lab.photo("in/a.png");
    lab.save("in/blank.png", &Scene { width: SIZE[0], height: SIZE[1], bubbles: vec![] });
    let json = lab.run("detect in --background ./in/blank.png --json -").says(0, "in/blank.png is the blank").json();
    assert_eq!([&json["summary"]["frames"], &json["summary"]["count"]], [1, 12]);
}

#[test]
fn a_recipe_does_not_take_a_files_own_scale() {
    let lab = Lab::new();
    tiff(&lab, "a.tif", HALF_A_MICRON, None);
    Gui::open(&lab, &["a.tif"])
        .wait_for("12 bubbles")
        .click("File")
        .click("Save recipe…")
        .click("Save")
        .wait_for("recipe.toml");
    assert!(!lab.read("recipe.toml").contains("um_per_px ="));
}

#[test]
fn clearing_a_scale_clears_no_other_samples() {
    let lab = Lab::new();
    for name in ["a.png", "b.png", "c.png"] {
        lab.photo(name);
    }
    lab.write("r.toml", "um_per_px = 2.5");
    let mut gui = Gui::open(&lab, &["a.png", "b.png", "c.png", "r.toml"]);
    gui.wait_for("c.png: 12 bubbles").wait_for("Loaded").click("Setup");
    gui.click("The same for all samples").enter("Micrometres a pixel", "4");
    gui.click("b.png: 12 bubbles").enter("Micrometres a pixel", "");
    save(&mut gui, &lab);
    assert_eq!(scales(&lab, "day.bubblestudy"), ["4", "", "2.5"]);
}

#[test]
fn a_corrected_scale_reaches_every_sample_that_the_mistyped_one_reached() {
    let lab = Lab::new();
    lab.photo("a.png");
    lab.photo("b.png");
    let mut gui = Gui::open(&lab, &["a.png", "b.png"]);
    gui.wait_for("b.png: 12 bubbles").click("Setup").enter("Micrometres a pixel", "50");
    gui.enter("Micrometres a pixel", "5");
    save(&mut gui, &lab);
    assert_eq!(scales(&lab, "day.bubblestudy"), ["5", "5"]);
}
