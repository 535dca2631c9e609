//! Methods: what they hold, how they are locked, and how a deviation shows.

use std::fs;

use crate::exports::pdf_text;
use crate::lab::{Lab, Table};
use crate::oils::{CELL, photo, tree};

const SETTINGS: &str =
    "--include rect:0,0,120,120 --background blank.png --capture-rate 200 --min-score 0.4 --limit d32<=100um";

/// Measures Monday's oils and saves a locked method. Tuesday's wait.
pub fn lab_with_method() -> Lab {
    let lab = Lab::new();
    tree(&lab, "monday", 1);
    tree(&lab, "tuesday", 2);
    lab.save_pixels("blank.png", [160, 120], vec![200; 160 * 120]);
    lab.path("methods/air.toml");
    lab.run(&format!("detect monday {CELL} {SETTINGS} --save-method methods/air.toml --lock --user Analyst"))
        .says(3, "");
    lab
}

#[test]
fn a_method_holds_all_that_a_result_hangs_on_and_outlives_the_day_s_files() {
    let lab = lab_with_method();
    let by_flags = lab.run(&format!("detect tuesday {CELL} {SETTINGS} --csv -")).out;
    fs::remove_file(lab.path("blank.png")).unwrap();
    fs::remove_dir_all(lab.path("monday")).unwrap();
    assert_eq!(lab.run("detect tuesday --method methods/air.toml --csv -").says(3, "").out, by_flags);
    assert_eq!(Table::parse(&by_flags).0.len(), 12 * 9);
    let json = lab.run("detect tuesday --method methods/air.toml --json -").json();
    assert_eq!([&json["method"]["name"], &json["deviations"]], [&"air".into(), &serde_json::json!([])]);
    assert_eq!(json["method"]["clip"]["clock"]["rate"], 200.0);

    let mut analyser = bubblescope::Analyser::new().unwrap();
    analyser.load_recipe(lab.path("methods/air.toml")).unwrap();
    assert_eq!(analyser.measure(lab.path("tuesday/new/rep1/1.png")).unwrap().count, 9);

    fs::remove_dir_all(lab.path("tuesday/new/rep3")).unwrap();
    assert!(
        lab.run("detect tuesday --method methods/air.toml")
            .says(1, "new: the limit")
            .out
            .contains("It has 2 replicates of the 3")
    );
}

#[test]
fn a_method_applies_to_each_watched_picture() {
    let lab = lab_with_method();
    photo(&lab, "camera/1.png", 16.0, 9);
    let watch = "detect camera --watch --stop-after 0.5s --method methods/air.toml";
    let run = lab
        .run(&format!("{watch} --summary s.csv --save-study w.bubblestudy"))
        .says(1, "a replicate is incomplete or missing");
    assert!(run.out.contains("1.png: 9 bubbles"), "{run:?}");
    assert!(lab.run("verify w.bubblestudy").quiet().out.contains("The audit trail is intact"));
    lab.run(&format!("{watch} --exclude rect:0,0,9,9")).says(1, "deviates from it (Region");
}

#[test]
fn a_departure_from_a_locked_method_needs_a_reason_and_stands_beside_the_verdict_everywhere() {
    let lab = lab_with_method();
    let call = "detect tuesday --method methods/air.toml";
    for flag in [
        "--min-score 0.6",
        "--um-per-px 4",
        "--include rect:0,0,99,99",
        "--background monday/new/rep1/1.png",
        "--capture-rate 9",
        "--limit d32<=150um",
        "--depth 2mm",
        "--photos 1",
    ] {
        lab.run(&format!("{call} {flag} --csv never.csv")).says(1, "or give a reason (--reason)");
    }
    assert!(!lab.path("never.csv").exists());

    let outputs = "--pdf r.pdf --xlsx r.xlsx --summary s.csv --oils-csv o.csv --json r.json --save-study s.bubblestudy";
    let run = lab.run(&format!("{call} --limit d32<=150um --reason agreed-by-phone {outputs}")).quiet();
    assert!(run.out.contains("Oil used: 6 samples in 3 replicates; PASS, WITH 1 DEVIATION"), "{run:?}");
    let overview =
        crate::exports::sheet(&lab, "r.xlsx", "Overview").used_cells().map(|(.., cell)| cell.to_string()).collect();
    let again = lab.run("detect s.bubblestudy").quiet().out;
    for text in
        [run.out, again, pdf_text(&lab, "r.pdf"), overview, lab.read("s.csv"), lab.read("o.csv"), lab.read("r.json")]
    {
        assert!(text.contains("agreed-by-phone") && text.contains("≤ 100 µm"), "{text}");
    }
    // The reason holds for that value alone.
    lab.run("detect s.bubblestudy --limit d32<=160um").says(1, "--reason");
}

#[test]
fn a_lowered_count_is_a_deviation_only_of_the_oils_that_need_it() {
    let lab = lab_with_method();
    let call = "detect tuesday --method methods/air.toml --reason lost";
    fs::remove_file(lab.path("tuesday/used/rep1/2.png")).unwrap();
    let out = lab.run(&format!("{call} --photos 1")).out;
    assert!(out.contains("Oil new: 6 samples in 3 replicates; PASS\n"), "{out}");
    assert!(out.contains("Oil used: 5 samples in 3 replicates; FAIL, WITH 1 DEVIATION"), "{out}");

    fs::remove_dir_all(lab.path("tuesday/used/rep1")).unwrap();
    let out = lab.run(&format!("{call} --replicates 2")).out;
    assert!(out.contains("Oil new: 6 samples in 3 replicates; PASS\n"), "{out}");
    assert!(out.contains("Oil used: 4 samples in 2 replicates; FAIL, BORDERLINE, WITH 1 DEVIATION"), "{out}");
    let out = lab.run(&format!("{call} --replicates 4")).out;
    assert_eq!(out.matches("WITH 1 DEVIATION").count(), 2, "{out}");
}

#[test]
fn a_locked_method_is_neither_edited_nor_overwritten_and_a_new_version_follows_it() {
    let lab = lab_with_method();
    let (file, original) = ("methods/air.toml", lab.read("methods/air.toml"));
    for (old, new) in [("min_score = 0.4", "min_score = 0.5"), ("locked = true", "locked = false")] {
        lab.write(file, original.replace(old, new));
        lab.run(&format!("detect tuesday --method {file}")).says(1, "this locked method was edited");
    }
    lab.write(file, format!("\u{feff}# Checked\r\n{}", original.replace('\n', "\r\n")));
    lab.run(&format!("detect tuesday/new --method {file} --save-method {file}")).says(1, "never overwritten");
    lab.run(&format!("detect tuesday/new --save-recipe {file}")).says(1, "it is a method");
    let run =
        lab.run(&format!("detect tuesday/new --method {file} --min-score 0.5 --save-method methods/next.toml")).quiet();
    assert!(run.out.contains("Method: air, version 2 (not locked") && run.out.contains("; PASS\n"), "{run:?}");
    // A method that is not locked asks for no reason, and still shows what differs.
    let run = lab.run("detect tuesday/new --method methods/next.toml --min-score 0.45").quiet();
    assert!(run.out.contains("Minimum score: 0.45, where the method has 0.5"), "{run:?}");
    lab.write("methods/next.toml", lab.read("methods/next.toml").replace("detector = \"", "detector = \"older-"));
    assert!(
        lab.run("detect tuesday/new --method methods/next.toml")
            .quiet()
            .out
            .contains("Deviation. Detector of 6 samples")
    );
}

#[test]
fn a_method_sets_the_camera_and_another_exposure_needs_a_reason() {
    let lab = Lab::new();
    let detect = r#""$0" detect --camera gige:127.0.0.1 --pictures 2"#;
    let run = |flags: &str| crate::cameras::isolated(&lab, &format!("start_camera; {detect} {flags}"));
    run("--exposure 4ms --size 96x64 --bits 16 --save-method m.toml --lock").says(0, "recording");
    let json = run("--method m.toml --json -").says(0, "recording").json();
    let settings = &json["samples"][0]["camera"]["settings"];
    assert_eq!([&settings["size"][0], &settings["bits"]], [96, 16]);
    assert!(settings["exposure_us"] == 4000.0 && json["deviations"].as_array().unwrap().is_empty(), "{json}");
    run("--method m.toml --exposure 8ms").says(1, "the method is locked, and this run deviates from it (Camera: ");
}
