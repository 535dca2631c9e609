//! Many samples: resuming, watching, limits, review and comparison.

use std::fs;
use std::io::{BufRead, BufReader};
use std::process::Stdio;

use eframe::egui::{Key, Modifiers};

use crate::exports::pdf_text;
use crate::gui::Gui;
use crate::lab::{Lab, Table};
use crate::scene::Scene;

/// Twelve bubbles of one size.
fn even(diameter: f32) -> Scene {
    let mut scene = Scene::grid(160, 120, 1);
    for bubble in &mut scene.bubbles {
        bubble[2] = diameter / 2.0;
    }
    scene
}

fn names_in(lab: &Lab, folder: &str) -> Vec<String> {
    let mut names: Vec<_> = fs::read_dir(lab.path(folder))
        .unwrap()
        .map(|entry| entry.unwrap().file_name().into_string().unwrap())
        .collect();
    names.sort();
    names
}

#[test]
fn a_batch_that_is_killed_half_way_resumes_to_the_table_of_an_unbroken_run() {
    let lab = Lab::new();
    for number in 0..1000 {
        if number % 100 == 37 {
            lab.write(&format!("day/{number}.png"), "not a picture");
        } else {
            lab.save(&format!("day/{number}.png"), &Scene::grid(80, 40, number));
        }
    }
    let words = |folder: &str| format!("detect day --csv {folder}/b.csv --summary {folder}/s.csv");
    for folder in ["whole", "broken"] {
        fs::create_dir(lab.path(folder)).unwrap();
    }
    let call = words("broken");
    let mut run =
        lab.command(&call.split(' ').collect::<Vec<_>>()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    let mut lines = BufReader::new(run.stdout.take().unwrap()).lines();
    lines.find(|line| line.as_ref().unwrap().starts_with("day/500.png")).unwrap().unwrap();
    run.kill().and_then(|()| run.wait()).unwrap();
    assert!(!lab.path("broken/b.csv").exists());

    // Its last record is torn, and a file that it had measured has changed.
    let journal = fs::File::options().write(true).open(lab.path("broken/.b.csv.results-wal")).unwrap();
    journal.set_len(journal.metadata().unwrap().len() - 9).unwrap();
    lab.save("day/3.png", &even(20.0));
    let resumed = lab.run(&call).says(1, "note: resuming an unfinished run, with the results of ");
    let restored: usize = resumed.err.split(' ').nth(9).unwrap().parse().unwrap();
    assert!((494..989).contains(&restored) && resumed.err.matches("error: ").count() == 10, "{}", resumed.err);

    assert_eq!(lab.run(&words("whole")).out, resumed.out);
    assert_eq!(names_in(&lab, "broken"), ["b.csv", "s.csv"]);
    assert!(lab.read("broken/b.csv") == lab.read("whole/b.csv") && lab.read("broken/s.csv") == lab.read("whole/s.csv"));
    assert_eq!(
        Table::parse(&lab.read("broken/s.csv")).column("error").iter().filter(|error| !error.is_empty()).count(),
        10
    );
}

fn samples_to_go(gui: &Gui) -> usize {
    let Some(status) = gui.labels().into_iter().find(|label| label.contains(" to go")) else { return 0 };
    status.split(" sample").next().unwrap().rsplit(' ').next().unwrap().parse().unwrap()
}

#[test]
fn the_window_counts_a_folder_in_a_batch_that_can_be_stopped_and_resumed() {
    let lab = Lab::new();
    for number in 0..60 {
        lab.save(&format!("day/{number}.png"), &Scene::grid(400, 400, number));
    }
    lab.write("day/2.png", "not a picture");
    let mut gui = Gui::open(&lab, &["day"]);
    gui.wait_for("2.png: No result").press(Modifiers::COMMAND, Key::Period).wait_until(|gui| !gui.shows("Counting: "));
    assert!(gui.shows(" samples not counted") && !gui.shows(" to go"));
    gui.click("Analyse all samples");
    // A wait for each step, so that a slow machine is not taken for a hang.
    while let before @ 1.. = samples_to_go(&gui) {
        gui.wait_until(|gui| samples_to_go(gui) < before);
    }
    gui.export(&["Statistics (CSV)"]).wait_for("without 1 input that could not be measured");
    assert_eq!(
        Table::parse(&lab.read("day/results/day-statistics.csv")).column("count"),
        [&["100"; 59][..], &[""]].concat()
    );
}

#[test]
fn a_folder_becomes_a_report_in_three_clicks() {
    let lab = Lab::new();
    for number in 1..=3 {
        lab.photo(&format!("day/{number}.png"));
    }
    Gui::open(&lab, &[])
        .click("Open folder…")
        .enter_path(&lab.path("day"))
        .wait_for("1.png")
        .click("Export…")
        .click("Export")
        .wait_for("day.pdf");
    assert!(pdf_text(&lab, "day/results/day.pdf").contains("3 samples"));
}

#[test]
fn a_watched_folder_gives_each_picture_once_it_is_whole() {
    let lab = Lab::new();
    lab.photo("camera/1.png");
    let whole = fs::read(lab.save("next.png", &Scene::grid(80, 80, 1))).unwrap();
    lab.write("camera/2.png", &whole[..whole.len() / 2]);
    let mut gui = Gui::open(&lab, &[]);
    gui.click("Batch").click("Watch a folder…").enter_path(&lab.path("camera")).wait_for("1.png: 12 bubbles");
    let words = ["detect", "camera", "--watch", "--stop-after", "1s", "--csv", "b.csv", "--summary", "s.csv"];
    let mut run = lab.command(&words).stdout(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(run.stdout.take().unwrap()).lines().map(Result::unwrap);
    assert!(lines.next().unwrap().starts_with("camera/1.png: 12 bubbles") && !gui.settle().shows("2.png"));

    lab.write("camera/2.png", whole);
    gui.wait_for("2.png: 4 bubbles").sees("4 bubbles").click("Stop watching");
    assert!(lines.last().unwrap().starts_with("In all: 16 bubbles in 2 pictures") && run.wait().unwrap().success());
    assert_eq!(
        (Table::parse(&lab.read("s.csv")).column("count").join(" "), Table::parse(&lab.read("b.csv")).0.len()),
        ("12 4".into(), 16)
    );
}

#[test]
fn limits_give_verdicts_and_exit_code_three_and_say_when_they_are_close() {
    let lab = Lab::new();
    lab.save("day/fine.png", &even(14.0));
    lab.save("day/coarse.png", &even(24.0));
    lab.write("r.toml", "um_per_px = 10\nlimits = [\"d32 <= 0,2 mm\", \"count <= 15\"]");
    let run = lab.run("detect day --recipe r.toml --pdf r.pdf --summary s.csv --json -");
    let (json, report) = (run.json(), pdf_text(&lab, "r.pdf"));
    assert_eq!((run.code, &json["verdict"], &json["samples"][1]["verdict"]), (Some(3), &"fail".into(), &"pass".into()));
    let [size, count] = [0, 1].map(|limit| &json["samples"][0]["limits"][limit]);
    assert!(
        (size["measured"]["value"].as_f64().unwrap() - 0.24).abs() < 0.002
            && size["straddles"] == false
            && count["straddles"] == true
    );
    assert_eq!(Table::parse(&lab.read("s.csv")).column("verdict"), ["Fail", "Pass, borderline"]);
    assert!(
        report.contains("1 of 2 pass")
            && report.contains("Count ≤ 15 12 6 to 21 Pass, but the interval straddles the limit"),
        "{report}"
    );

    lab.run("detect day --recipe r.toml --limit d32<=1mm --limit count>=12 --limit class_count(..100um)<=0").quiet();
    assert_eq!(lab.run("detect day/fine.png --limit class_volume_share(10..20px)<=50%").code, Some(3));
    lab.run("detect day --limit d32<=200um")
        .says(1, "the limit D[3,2] ≤ 200 µm is not judged, because it needs a scale");
    lab.run("detect day gone.png --limit count<=1").says(1, "gone.png");
    lab.write("r.toml", "\nlimits = [\"d33 <= 5\"]");
    lab.run("detect day --recipe r.toml").says(1, "line 2: \"d33\" is none of count, ");
}

#[test]
fn the_queue_leads_to_a_failing_sample_where_a_click_in_the_gallery_rejects_a_bubble() {
    let lab = Lab::new();
    lab.save("day/1.png", &even(14.0));
    let mut spoiled = even(14.0);
    spoiled.bubbles[5][2] = 16.0;
    lab.save("day/2.png", &spoiled);
    let mut gui = Gui::open(&lab, &["day"]);
    gui.wait_for("2.png: 12")
        .click("Release")
        .click("Add a limit")
        .click("Statistic of limit 1")
        .click("Span")
        .enter("Value of limit 1", "0,2")
        .click("Back to the pictures")
        .click("Review");
    gui.sees("1.png: Pass · 12 bubbles")
        .sees("2.png: Fail · 12 bubbles")
        .wait_for("Review 2.png: Fail")
        .click("Review 2.png: Fail");
    gui.wait_for("Bubble 1: ").click("Order of the gallery").click("Diameter");
    let first = (1..=12)
        .map(|id| gui.rect(&format!("Bubble {id}: Counted")))
        .min_by_key(|tile| (tile.top() as i32, tile.left() as i32))
        .unwrap();
    gui.click_at(first.center())
        .sees("2.png: Pass · 11 bubbles")
        .export(&["Report (PDF)", "Workbook (XLSX)"])
        .wait_for("Saved ")
        .click("Dismiss");
    assert!(pdf_text(&lab, "day/results/day.pdf").contains("Before its 1 correction by hand, the verdict was: Fail."));
    let limits = crate::exports::sheet(&lab, "day/results/day.xlsx", "Limits");
    assert_eq!(crate::exports::column(&limits, "Bound"), [0.2, 0.2].map(calamine::Data::Float));
    gui.click_at(first.center()).sees("2.png: Fail · 12 bubbles").sees("0 corrected");
    assert!(!gui.press(Modifiers::NONE, Key::G).shows("Review 2.png"));
}

#[test]
fn replicates_are_compared_by_their_scatter_in_the_window_and_on_the_command_line() {
    let lab = Lab::new();
    for (name, diameter) in
        [("new-1", 14.0), ("new-2", 16.0), ("new-3", 18.0), ("used-1", 22.0), ("used-2", 24.0), ("used-3", 26.0)]
    {
        lab.save(&format!("day/{name}.png"), &even(diameter));
    }
    let table = lab.run("detect day --group-by name --reference used --comparison - --pdf r.pdf").quiet().table();
    assert_eq!(
        [table.column("name"), table.column("pooled_count"), table.column("is_reference")],
        [["new", "used"], ["36", "36"], ["0", "1"]]
    );
    for (column, wanted) in [
        ("d32_mean", 16.0),
        ("d32_sd", 2.0),
        ("d32_difference", -8.0),
        ("d32_difference_low", -12.53),
        ("d32_difference_high", -3.47),
    ] {
        assert!(
            (table.0[0][column].parse::<f32>().unwrap() - wanted).abs() < 0.15,
            "{column} is {}",
            table.0[0][column]
        );
    }
    lab.run("detect day --reference old --comparison -").says(2, "is neither a group nor");

    let mut gui = Gui::open(&lab, &["day"]);
    gui.wait_for("used-3.png: 12")
        .click("Batch")
        .click("Group replicates by name")
        .wait_for("reference")
        .wait_until(|gui| !gui.shows("Left out: ") && gui.shows("± ") && gui.shows(", D[3,2] is larger in "));
    let words = format!("{:.1} ± {:.1} px", table.numbers("d32_mean")[1], table.numbers("d32_sd")[1]);
    let copied = gui.click(&words).copy();
    assert_eq!(Table::parse(&copied.replace('\t', ",")).0, table.0);
    assert!(pdf_text(&lab, "r.pdf").contains(&words));
}
