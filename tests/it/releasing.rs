//! A lab's day in the window: from a tree to a signed report, and the next day with the locked method.

use eframe::egui::{Event, Key, Modifiers, PointerButton};
use egui_kittest::kittest::Queryable;

use crate::exports::pdf_text;
use crate::gui::Gui;
use crate::lab::Lab;
use crate::methods::lab_with_method;
use crate::oils::{photo, tree};
use crate::targets::{Camera, dots};

fn sign_and_export(gui: &mut Gui) {
    gui.click("Sign and report")
        .enter("Your name, to type", "Analyst")
        .wait_until(|gui| gui.is_enabled("Sign as analyst"));
    // The click that leaves a box is not lost.
    gui.0.get_by_label("Report number, to type").focus();
    gui.settle().0.get_by_label("Report number, to type").type_text("41");
    for _ in 0..20 {
        std::thread::sleep(std::time::Duration::from_millis(5));
        gui.0.step();
        assert!(gui.is_enabled("Sign as analyst"));
    }
    gui.click("Sign as analyst").click("Save").wait_for("Analyst, 20").wait_for(".bubblestudy");
    gui.wait_until(|gui| gui.labels().iter().any(|label| label.ends_with(".bubblestudy") && !label.contains(' ')));
    gui.click("Export the report…").click("Export").wait_for(".pdf");
}

#[test]
fn two_oils_go_from_a_tree_to_a_signed_report_and_the_next_day_takes_the_locked_method() {
    let lab = Lab::new();
    tree(&lab, "monday", 1);
    tree(&lab, "tuesday", 2);
    let mut gui = Gui::open(&lab, &["monday"]);
    gui.wait_for("new/rep1/1.png: 12 bubbles");
    for (link, field, value) in
        [("needs the scale", "Micrometres a pixel", "5"), ("needs the cell's depth", "Depth of the cell", "1 mm")]
    {
        // A tap on a touchpad presses and releases within one frame.
        let pos = gui.wait_for(link).rect(link).center();
        gui.hover(pos);
        for pressed in [true, false] {
            let tap = Event::PointerButton { pos, button: PointerButton::Primary, pressed, modifiers: Modifiers::NONE };
            gui.0.input_mut().events.push(tap);
        }
        assert!(gui.settle().0.get_by_label(field).is_focused(), "{field}");
        gui.enter(field, value);
    }
    gui.click("Release").click("Add a limit");
    assert!(gui.0.get_by_label("Value of limit 1").is_focused());
    gui.enter("Value of limit 1", "100 um").wait_for("new: Pass").wait_for("Fail");
    gui.click("Method")
        .enter("Method name", "Air in oil")
        .click("Save method")
        .wait_for("Air in oil, version 1 (locked");
    sign_and_export(&mut gui);
    drop(gui);

    let mut gui = Gui::open(&lab, &[]);
    gui.wait_for("Use the method Air in oil v1").click("Use the method Air in oil v1").wait_for("Open the photos");
    gui.drop_file(lab.path("tuesday")).wait_for("new: Pass").click("Release");
    // Yesterday's signer may not be at the computer today.
    assert_eq!(gui.click("Sign and report").value("Your name, to type"), "");
    sign_and_export(&mut gui);
    for day in ["monday", "tuesday"] {
        let text = pdf_text(&lab, &format!("{day}/results/{day}.pdf"));
        for wanted in ["Oil Verdict new Pass used Fail", "Air in oil, version 1 (locked", "Signed: Analyst"] {
            assert!(text.contains(wanted) && !text.contains("Deviation"), "no {wanted} in {text}");
        }
        assert!(lab.run(&format!("verify {day}/{day}.bubblestudy")).quiet().out.contains("Measured by: Analyst"));
        // The example in a new limit's box was never a limit.
        assert!(!text.contains("200 µm →") && !text.contains("≤ 200 µm"), "{text}");
    }
}

#[test]
fn a_typed_value_is_kept_however_its_field_is_left() {
    let lab = Lab::new();
    tree(&lab, "day", 1);
    let mut gui = Gui::open(&lab, &["day"]);
    gui.wait_for("new/rep3/2.png: 12 bubbles").click("Setup").type_in("Depth of the cell", "2 mm").click("Details");
    assert_eq!(gui.click("Setup").value("Depth of the cell"), "2 mm");

    // On a slow computer, the last letter, the press and the release come in one frame.
    gui.type_in("Micrometres a pixel", "2");
    let pos = gui.rect("Release").center();
    let button =
        |pressed| Event::PointerButton { pos, button: PointerButton::Primary, pressed, modifiers: Modifiers::NONE };
    gui.0.input_mut().events.extend([Event::Text("5".into()), Event::PointerMoved(pos), button(true), button(false)]);
    gui.wait_for("Add a limit").click("Add a limit").wait_for("Not in force yet");
    gui.type_in("Value of limit 1", "500 um").click("Method").wait_for("new: Pass");
    gui.click("Verdicts").type_in("Value of limit 1", "28O").click("Method").wait_for("\"28O\" was not taken");

    gui.click("Verdicts").type_in("Minimum replicates", "3").press(Modifiers::COMMAND, Key::S);
    gui.enter_path(&lab.path("s.bubblestudy")).wait_for("Saved ");
    assert_eq!(lab.run("detect s.bubblestudy --summary -").table().column("um_per_px")[0], "25");
    lab.run("detect s.bubblestudy --save-recipe r.toml");
    assert!(lab.read("r.toml").contains("replicates = 3"));
}

#[test]
fn the_caret_stays_in_its_box_when_typing_brings_up_a_button() {
    let lab = Lab::new();
    lab.photo("a.png");
    lab.photo("b.png");
    let mut gui = Gui::open(&lab, &["a.png", "b.png"]);
    gui.wait_for("b.png: 12 bubbles").click("Details").enter("Sample operator", "Jo").click("Apply details to all");
    gui.0.get_by_label("Sample operator").focus();
    gui.settle().press(Modifiers::NONE, Key::End);
    for letter in ["a", "n"] {
        gui.0.event(Event::Text(letter.into()));
        gui.settle();
    }
    gui.sees("Replace those of 1 other sample");
    assert_eq!([gui.value("Sample operator"), gui.value("Sample date")], ["Joan", ""]);
}

#[test]
fn a_signed_report_is_not_exported_without_its_study() {
    let lab = Lab::new();
    tree(&lab, "day", 1);
    let mut gui = Gui::open(&lab, &["day"]);
    gui.wait_for("new/rep1/1.png: 12 bubbles").click("Release").click("Sign and report");
    gui.enter("Your name, to type", "Analyst").wait_until(|gui| gui.is_enabled("Sign as analyst"));
    gui.click("Sign as analyst").click("Cancel").click("Export the report…").click("Export");
    gui.wait_for("The sign-off is not saved");
    assert!(!lab.path("day/results").exists());
}

#[test]
fn under_a_locked_method_a_change_is_explained_or_taken_back_and_undo_leaves_its_trace() {
    let lab = lab_with_method();
    let mut gui = Gui::open(&lab, &["methods/air.toml"]);
    gui.wait_for("Open the photos").drop_file(lab.path("tuesday/used")).wait_for("used: Fail");
    gui.enter("Maximum diameter", "200 um").wait_for("The method is locked").click("Undo the change");
    assert_eq!(gui.value("Maximum diameter"), "");
    gui.enter("Maximum diameter", "200 um")
        .enter("Reason for the change", "slugs")
        .wait_for("used: Fail, with 1 deviation");
    gui.press(Modifiers::COMMAND, Key::Z).wait_until(|gui| !gui.shows("deviation"));

    let bubbles = crate::scene::Scene::grid(160, 120, 200 + 23 * 2 + 1).bubbles;
    gui.click("Erase")
        .click_picture([160, 120], [bubbles[0][0], bubbles[0][1]])
        .enter("Reason for the change", "a drop of water");
    gui.click_picture([160, 120], [bubbles[1][0], bubbles[1][1]]).sees("2 corrected");
    gui.press(Modifiers::COMMAND, Key::S).enter_path(&lab.path("s.bubblestudy")).wait_for("Saved ");
    let trail = lab.run("audit --json s.bubblestudy").quiet().json();
    let entries: Vec<_> = trail
        .as_array()
        .unwrap()
        .iter()
        .map(|entry| format!("{}: {}", entry["action"], entry["reason"]).replace('"', ""))
        .collect();
    assert_eq!(
        entries[2..],
        ["Threshold: slugs", "Undo the threshold: ", "Deleting: a drop of water", "Deleting: a drop of water"]
    );
    assert!(trail[4]["changes"][0].as_str().unwrap().starts_with("used/rep1/1.png: a bubble of 23."), "{trail}");
}

#[test]
fn several_samples_are_selected_and_moved_and_details_apply_to_the_chosen_level() {
    let lab = Lab::new();
    tree(&lab, "day", 1);
    let mut gui = Gui::open(&lab, &["day"]);
    gui.wait_for("new/rep3/2.png: 12 bubbles").click("Details").click("Oil").enter("Sample oil grade", "VG 46");
    gui.click("Replicate").enter("Sample temperature", "40 °C").click("new/rep2/2.png: 12 bubbles");
    gui.0.get_by_label("new/rep3: 2 samples").click_modifiers(Modifiers::COMMAND);
    gui.settle()
        .click("Move to an oil or replicate…")
        .enter("Name of the oil", "blend")
        .enter("Name of the replicate", "A")
        .click("Move");
    gui.wait_for("blend/A: 3 samples").click("Fold new").export(&["Statistics (CSV)"]).wait_for("Saved ");
    assert!(!gui.shows("new/rep1"));
    let table = crate::lab::Table::parse(&lab.read("day/results/day-statistics.csv"));
    assert_eq!(table.column("group")[2..7], ["new", "blend", "blend", "blend", "used"]);
    assert_eq!(table.column("oil_grade")[5..7], ["VG 46", ""]);
    assert_eq!(table.column("temperature")[..3], ["40 °C", "40 °C", ""]);
}

#[test]
fn a_target_calibrates_in_the_window_and_one_photo_meets_nothing_of_a_release() {
    let lab = Lab::new();
    Camera { aspect: 1.0, barrel: 0.0, degrees: 3.0 }.photograph(&lab, "t.png", dots);
    let mut gui = Gui::open(&lab, &["t.png"]);
    gui.wait_for("t.png: ").click("Details");
    assert!(["Release", "Oil", "Replicate"].iter().all(|word| gui.labels().iter().all(|label| label != word)));
    gui.click("Batch")
        .click("Calibrate on a target…")
        .enter("Pitch, to type", "100 um")
        .click("Choose the target's photo…");
    gui.enter_path(&lab.path("t.png")).wait_for("Dot grid of 100 µm").sees("t.png: The ruler");
    gui.click("Back to the pictures").click("Setup");
    assert!((gui.value("Micrometres a pixel").parse::<f64>().unwrap() / 3.7 - 1.0).abs() < 0.001);
}

#[test]
fn the_window_compares_oils_without_their_broken_replicates() {
    let lab = Lab::new();
    tree(&lab, "day", 1);
    lab.write("day/new/rep1/2.png", "no picture");
    let mut gui = Gui::open(&lab, &["day"]);
    gui.wait_for("new/rep1: Incomplete").click("Compare").wait_for("Left out: 1 sample of an incomplete replicate");
}

#[test]
fn a_damaged_photo_that_is_copied_again_is_read_from_its_oil_s_card() {
    let lab = Lab::new();
    tree(&lab, "day", 1);
    let (file, whole) = ("day/new/rep1/2.png", lab.bytes("day/new/rep1/2.png"));
    lab.write(file, &whole[..200]);
    let mut gui = Gui::open(&lab, &["day"]);
    gui.wait_for("new/rep1: Incomplete").click("Release").wait_for("Read the files of new again");
    lab.write(file, whole);
    gui.click("Read the files of new again").wait_for("new/rep1/2.png: 12 bubbles").wait_for("Replicates and method");
    assert!(!gui.shows("Incomplete") && !gui.shows("Read the files"));
}

#[test]
fn a_retaken_photo_joins_the_replicate_of_its_folder_and_any_other_joins_none() {
    let lab = Lab::new();
    tree(&lab, "day", 1);
    std::fs::remove_dir_all(lab.path("day/used")).unwrap();
    for number in 1..=2 {
        std::fs::remove_file(lab.path(&format!("day/new/rep3/{number}.png"))).unwrap();
    }
    let mut gui = Gui::open(&lab, &["day"]);
    gui.wait_for("new/rep3: Incomplete");
    photo(&lab, "day/new/rep3/first.png", 16.0, 6);
    photo(&lab, "day/new/rep2/retake.png", 16.0, 7);
    photo(&lab, "day/new/stray.png", 16.0, 8);
    gui.drop_file(lab.path("day/new/rep2/retake.png")).wait_for("new/rep2: 3 samples");
    gui.drop_file(lab.path("day/new/stray.png")).wait_for("stray.png: 12 bubbles").sees("new: 6 samples");
    gui.drop_file(lab.path("day/new/rep3/first.png")).wait_for("new/rep3/first.png: 12 bubbles");
    gui.wait_for("new/rep3: 1 sample").sees("new: 6 samples");
}
