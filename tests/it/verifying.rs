//! Running a study or a JSON result again.

use std::fs;

use crate::clips::rising;
use crate::gui::Gui;
use crate::lab::{Lab, picture};
use crate::scene::Scene;

const FILES: [&str; 2] = ["day/s.bubblestudy", "day/r.json"];

fn measured() -> Lab {
    let lab = Lab::new();
    lab.save("day/a.png", &Scene::grid(400, 240, 1));
    lab.film("day/b.mkv", 5, rising);
    let settings = "--um-per-px 3 --flux-line 0,190,200,190 --exclude circle:0,0,50 --limit count>=2";
    lab.run(&format!(
        "detect day/a.png day/b.mkv {settings} --engine cpu --save-study {} --json {}",
        FILES[0], FILES[1]
    ))
    .quiet();
    lab
}

#[track_caller]
fn assert_verified(lab: &Lab, call: &str, result: &str, reason: &str) {
    let run = lab.run(&format!("verify {call}"));
    assert!(
        run.code == Some(i32::from(result != "same"))
            && run.out.lines().last() == Some(result)
            && run.out.contains(reason),
        "{call}: {run:?}"
    );
}

#[test]
fn both_kinds_of_file_are_the_same_on_both_engines_and_after_a_move() {
    let lab = measured();
    for file in FILES {
        assert_verified(&lab, &format!("{file} --engine cpu"), "same", "b.mkv: same (exactly)");
        assert_verified(&lab, &format!("{file} --engine opencl"), "same", "bubbles lie within 0.05 px");
    }
    fs::rename(lab.path("day"), lab.path("moved")).unwrap();
    for file in FILES {
        assert_verified(&lab, &file.replace("day", "moved"), "same", "a.png");
    }
    lab.run("verify moved/a.png").says(1, "error: moved/a.png: ");
}

#[test]
fn a_result_from_windows_finds_its_inputs() {
    let lab = measured();
    for folder in [r"day\\", r"C:\\Lab\\day\\"] {
        lab.write("day/w.json", lab.read(FILES[1]).replace("\"day/", &format!("\"{folder}")));
        assert!(lab.read("day/w.json").contains(r"day\\a.png"));
        assert_verified(&lab, "day/w.json --engine cpu", "same", "a.png: same (exactly)");
    }
}

#[test]
fn a_changed_pixel_and_another_detector_are_told_apart() {
    let lab = measured();
    let detector = lab.run("detect day/a.png --json -").json()["detector"].as_str().unwrap().to_owned();
    for file in FILES {
        let other = file.replace("/", "/other-");
        lab.write(&other, lab.bytes(file));
        lab.replace_in(&other, &detector, "0123456789ab-r1");
        assert_verified(&lab, &other, "other detector", "it was measured by 0123456789ab-r1");
    }
    let mut changed = picture(&Scene::grid(400, 240, 1));
    changed[(0, 0)][0] += 1;
    changed.save(lab.path("day/a.png")).unwrap();
    for file in FILES {
        assert_verified(&lab, file, "input changed", "a.png is not the file that was measured");
    }
}

#[test]
fn a_changed_number_is_caught_on_both_engines() {
    let lab = measured();
    let edit = |file: &str, pointer: &str, change: &dyn Fn(&serde_json::Value) -> serde_json::Value| {
        let mut json: serde_json::Value = serde_json::from_str(&lab.read(file)).unwrap();
        let value = json.pointer_mut(pointer).unwrap();
        *value = change(value);
        lab.write(&file.replace("/", "/edited-"), json.to_string());
    };
    for pointer in [
        "/comparison/0/d32_mean",
        "/samples/0/summary/dv50",
        "/samples/0/summary/d32_interval/1",
        "/samples/0/bubbles/7/radius_px",
        "/samples/0/bubbles/7/diameter_um",
        "/samples/1/tracking/flux/per_second",
    ] {
        edit(FILES[1], pointer, &|value| (1.1 * value.as_f64().unwrap()).into());
        assert_verified(&lab, "day/edited-r.json --engine cpu", "differs", pointer.rsplit('/').next().unwrap());
        assert_verified(&lab, "day/edited-r.json --engine opencl", "differs", "");
    }
    lab.write("day/edited-s.bubblestudy", lab.bytes(FILES[0]));
    lab.edit_candidates("day/edited-s.bubblestudy", |candidates| {
        // This one lies outside the excluded corner, so it is in the result.
        candidates.iter_mut().find(|[x, ..]| *x > 100.0).unwrap()[0] += 1000.0;
    });
    assert_verified(&lab, "day/edited-s.bubblestudy --engine cpu", "differs", "other candidates in frame 0");
    assert_verified(&lab, "day/edited-s.bubblestudy --engine opencl", "differs", "bubbles lie within");
}

#[test]
fn the_window_verifies_its_own_export_with_the_corrections_in_it() {
    let lab = Lab::new();
    let mut gui = crate::window::small_and_large(&lab);
    gui.click("Erase")
        .click_picture(crate::window::SIZE, [60.0, 100.0])
        .export(&["Everything (JSON)"])
        .wait_for("Saved");
    let verify = |gui: &mut Gui, result| {
        gui.click("File")
            .click("Verify a study or result…")
            .enter_path(&lab.path("results/a.json"))
            .wait_for(result)
            .click("Close");
    };
    verify(&mut gui, "a.json: same");
    lab.photo("a.png");
    verify(&mut gui, "a.json: input changed");
}
