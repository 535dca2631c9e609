//! Oils and their replicates: from a tree of folders to a verdict, a comparison and a customer's report.

use std::fs;

use calamine::{Reader, Xlsx};

use crate::exports::{pdf_text, sheet};
use crate::lab::{Lab, Run, Table};
use crate::scene::Scene;

pub const CELL: &str = "--um-per-px 5 --depth 1mm";

/// Saves a photo of twelve bubbles of one diameter. Each seed places them differently.
pub fn photo(lab: &Lab, name: &str, diameter: f32, seed: u64) {
    let mut scene = Scene::grid(160, 120, seed);
    for bubble in &mut scene.bubbles {
        bubble[2] = diameter / 2.0;
    }
    lab.save(name, &scene);
}

/// Saves two oils of three replicates of two photos. At 5 µm a pixel, their bubbles are 80 ± 5 and 120 ± 5 µm across.
pub fn tree(lab: &Lab, root: &str, seed: u64) {
    for (oil, middle) in [("new", 16.0), ("used", 24.0)] {
        for replicate in 1..=3_u8 {
            for number in 1..=2 {
                let diameter = middle + f32::from(replicate) - 2.0;
                photo(
                    lab,
                    &format!("{root}/{oil}/rep{replicate}/{number}.png"),
                    diameter,
                    100 * seed + diameter as u64 * 2 + number,
                );
            }
        }
    }
}

fn lab_with_tree() -> Lab {
    let lab = Lab::new();
    tree(&lab, "day", 1);
    lab
}

#[test]
fn an_oil_has_the_mean_the_spread_and_the_verdict_of_its_replicates() {
    let lab = lab_with_tree();
    let run =
        lab.run(&format!("detect day {CELL} --limit d32<=100um --oils-csv o.csv --comparison c.csv --json r.json"));
    assert!(run.code == Some(3) && run.out.contains("Oil new: 6 samples in 3 replicates; PASS\n"), "{run:?}");
    let oils = Table::parse(&lab.read("o.csv"));
    let sizes: Vec<_> = oils.0.iter().filter(|row| row["statistic"] == "d32").collect();
    assert_eq!(
        [&sizes[0]["oil"], &sizes[0]["verdict"], &sizes[1]["verdict"], &sizes[1]["replicates"]],
        ["new", "Pass", "Fail", "3"]
    );
    // With two degrees of freedom, the margin is 4.303 × 5 / √3.
    for (column, wanted, tolerance) in [("mean", 80.0, 0.5), ("sd", 5.0, 0.3), ("high", 92.4, 1.0)] {
        assert!((sizes[0][column].parse::<f32>().unwrap() - wanted).abs() < tolerance, "{column}: {:?}", sizes[0]);
    }
    let comparison = Table::parse(&lab.read("c.csv"));
    assert_eq!([comparison.column("samples"), comparison.column("replicates")], [["6", "6"], ["3", "3"]]);
    assert!(lab.run("verify r.json").quiet().out.ends_with("same\n"));
}

#[test]
fn the_exit_code_goes_by_the_oil_and_not_by_its_worst_photo_and_a_close_call_says_what_would_settle_it() {
    let lab = lab_with_tree();
    let run = lab.run(&format!("detect day/new {CELL} --limit d32<=84um --json r.json")).quiet();
    assert!(
        run.out.contains("Oil new: 6 samples in 3 replicates; PASS, BORDERLINE") && !run.out.contains("FAIL"),
        "{run:?}"
    );
    let json: serde_json::Value = serde_json::from_str(&lab.read("r.json")).unwrap();
    // A margin of 4 µm takes nine replicates, of two photos each.
    let more = json["oils"][0]["limits"][0]["more_photos"].as_u64().unwrap();
    assert!((10..=14).contains(&more) && run.out.contains(&format!("About {more} more photos")), "{more}");
    assert_eq!([&json["verdict"], &json["release"]["verdict"]], ["fail", "pass"]);
}

#[test]
fn a_limit_on_a_broken_or_missing_replicate_is_not_judged() {
    let lab = lab_with_tree();
    let judge = |flags: &str, gap: &str| {
        let run = lab
            .run(&format!("detect day {CELL} --limit d32<=200um {flags}"))
            .says(1, "a replicate is incomplete or missing");
        assert!(run.out.contains("3 replicates; NOT JUDGED") && run.out.contains(gap), "{run:?}");
        run.out
    };
    judge("--replicates 4", "It has 3 replicates of the 4");
    judge("--photos 3", "it has 2 photos of the 3");
    lab.write("day/used/rep2/1.png", "no picture");
    assert!(
        judge("--photos 2", "Replicate rep2 is incomplete: 1.png has no result")
            .contains("Oil new: 6 samples in 3 replicates; PASS")
    );
    lab.save_pixels("day/used/rep2/1.png", [160, 120], vec![1; 160 * 120]);
    judge("--photos 2", "Replicate rep2 is incomplete: in 1.png");
    for number in 1..=2 {
        fs::remove_file(lab.path(&format!("day/used/rep2/{number}.png"))).unwrap();
    }
    judge("--unit um", "Replicate rep2 is incomplete");
}

#[test]
fn trees_of_other_shapes_are_read_as_people_mean_them() {
    let lab = Lab::new();
    for (seed, name) in (1..).zip([
        "a/46/1.png",
        "a/68/1.png",
        "b/1/1.png",
        "b/2/1.png",
        "b/2/old/1.png",
        "c/blank.png",
        "c/x/rep A/1.png",
        "d/mon/x/1/1.png",
    ]) {
        photo(&lab, name, 16.0, seed);
    }
    lab.write("a/results/notes.txt", "");
    let places = |call: &str| {
        let table = lab.run(&format!("detect {call} --summary -")).quiet().table();
        Vec::from_iter(table.0.iter().map(|row| format!("{}|{}", row["group"], row["replicate"])))
    };
    assert_eq!(places("a"), ["46|1", "68|1"]);
    assert_eq!(places("b"), ["b|1", "b|2"]);
    assert_eq!(places("c"), ["|"]);
    assert_eq!(places("c --tree"), ["|", "x|rep A"]);
    assert_eq!(places("d"), ["mon/x|1"]);
}

#[test]
fn any_statistic_is_compared_and_release_curves_are_overlaid() {
    let lab = lab_with_tree();
    let table = lab.run(&format!("detect day {CELL} --compare gas_fraction --comparison -")).quiet().table();
    let [mean, fraction] = ["statistic_mean", "gas_fraction_mean"].map(|name| table.numbers(name));
    assert!((mean[0] / fraction[0] - 100.0).abs() < 1e-3);
    assert!((table.0[1]["statistic_difference"].parse::<f32>().unwrap() - mean[1] + mean[0]).abs() < 1e-4);

    for (name, shrinking) in [("clips/slow/1.mkv", 0.02), ("clips/quick/1.mkv", 0.04)] {
        let bubble = |frame: f32| [50.0 + 2.0 * frame, 60.0, 20.0 * (-shrinking * frame).exp()];
        lab.path(name);
        lab.film(name, 20, |frame| Scene { width: 160, height: 120, bubbles: vec![bubble(frame)] });
    }
    let table = lab.run("detect clips --edge-rule centre --compare half_life --comparison - --plots p").table();
    // The volume halves in ln 2 / (3 × 0.04) frames, of 20 ms each.
    assert!((table.numbers("statistic_mean")[0] / 0.1155 - 1.0).abs() < 0.1, "{:?}", table.0);
    assert!(["quick", "slow", "% of the start"].iter().all(|text| lab.read("p/comparison-by-time.svg").contains(text)));
}

#[test]
fn the_customer_reads_the_verdict_on_page_one_and_no_local_path_and_all_text_stays_text() {
    let lab = lab_with_tree();
    lab.write("day/used/rep3/broken.png", "no picture");
    lab.save_pixels("logo.png", [60, 20], vec![90; 1200]);
    let (root, customer) = (lab.path("day"), "=1+1 <b>&Söhne");
    let mut call = lab.command(&[
        "detect",
        root.to_str().unwrap(),
        "--customer",
        customer,
        "--lab",
        "@Lab",
        "--report-number",
        "26/041",
    ]);
    call.args(format!("{CELL} --limit d32<=100um --logo logo.png --paper Letter --pdf r.pdf --xlsx r.xlsx").split(' '));
    Run::of(&mut call).says(1, "broken.png");

    let first = lab.shell("pdftotext -layout -l 1 r.pdf -; pdfinfo r.pdf; pdfimages -list -l 1 r.pdf").out;
    for wanted in [
        "@Lab",
        customer,
        "26/041",
        "new",
        "Pass",
        "Gas fraction",
        "80 µm",
        "95%: 68 to 9",
        "Share by volume",
        "Approved by",
        "612 x 792",
    ] {
        assert!(first.contains(wanted), "no {wanted} in {first}");
    }
    assert_eq!(first.matches(" rgb ").count(), 2, "the logo and a photo: {first}");

    let mut book: Xlsx<_> = calamine::open_workbook(lab.path("r.xlsx")).unwrap();
    let names = book.sheet_names();
    assert_eq!(names[..3], ["Overview", "Oils", "Summary"]);
    assert!(book.worksheet_formula("Overview").unwrap().is_empty());
    let text_of = |name: &String| {
        sheet(&lab, "r.xlsx", name).used_cells().map(|(.., cell)| cell.to_string()).collect::<Vec<_>>().join("|")
    };
    assert!(text_of(&names[1]).contains("|new|D[3,2]|"), "{}", text_of(&names[1]));
    let overview = text_of(&names[0]);
    assert!(
        overview.contains(&format!("Customer|{customer}|"))
            && overview.contains("new|Verdict|Pass|")
            && overview.contains("used|Verdict|Not judged|"),
        "{overview}"
    );
    for text in names.iter().map(text_of).chain([pdf_text(&lab, "r.pdf")]) {
        assert!(!text.contains(root.parent().unwrap().file_name().unwrap().to_str().unwrap()), "{text}");
    }
    lab.run("detect day --logo r.xlsx --pdf r.pdf").says(1, "Choose a PNG or a JPEG");
}

#[test]
fn a_report_on_a_broken_oil_gives_one_set_of_figures_and_names_each_file_by_its_oil() {
    let lab = lab_with_tree();
    lab.write("day/new/rep1/2.png", &lab.bytes("day/new/rep1/2.png")[..200]);
    for photo in 1..=2 {
        fs::remove_file(lab.path(&format!("day/used/rep2/{photo}.png"))).unwrap();
    }
    let flags = "--limit d32<=100um --pdf r.pdf --xlsx r.xlsx --oils-csv o.csv --comparison c.csv --json r.json";
    lab.run(&format!("detect day {CELL} {flags}")).says(1, "day/used/rep2: this folder holds no stills");
    let text = pdf_text(&lab, "r.pdf");
    for wanted in [
        "4 photos in 3 replicates (1 incomplete and left out)",
        "its folder holds no pictures",
        "new/rep1/2.png",
        "new is incomplete",
    ] {
        assert!(text.contains(wanted), "no {wanted} in {text}");
    }
    let oils = Table::parse(&lab.read("o.csv"));
    let means: Vec<_> = oils.0.iter().filter(|row| row["statistic"] == "d32").map(|row| &row["mean"]).collect();
    assert_eq!(Table::parse(&lab.read("c.csv")).column("d32_mean"), means);
    let mut book: Xlsx<_> = calamine::open_workbook(lab.path("r.xlsx")).unwrap();
    assert_eq!(book.worksheet_range("Limits").unwrap().height(), 3);
    assert!(book.worksheet_range("Summary").unwrap().headers().unwrap().iter().all(|title| title != "Verdict"));
    assert!(lab.run("verify r.json").quiet().out.ends_with("same\n"));
}

#[test]
fn an_oil_s_picture_is_never_of_a_replicate_that_was_left_out() {
    let lab = Lab::new();
    photo(&lab, "day/oil/rep1/spare.png", 20.0, 1);
    lab.write("day/oil/rep1/broken.png", "no picture");
    photo(&lab, "day/oil/rep2/sound-1.png", 16.0, 2);
    photo(&lab, "day/oil/rep2/sound-2.png", 22.0, 3);
    lab.run(&format!("detect day {CELL} --limit d32<=200um --pdf r.pdf")).says(1, "broken.png");
    let text = pdf_text(&lab, "r.pdf");
    assert!(text.find("sound-").unwrap() < text.find("spare.png").unwrap(), "{text}");
}

#[test]
fn a_deviation_that_turns_the_verdict_is_shown_with_the_method_s_own() {
    let lab = lab_with_tree();
    lab.run(&format!("detect day/new {CELL} --limit d32<=78um --save-method m.toml"));
    let run = lab.run("detect day/new --method m.toml --limit d32<=200um").quiet();
    assert!(
        run.out.contains("PASS, WITH 1 DEVIATION") && run.out.contains("own settings, the verdict is: Fail"),
        "{run:?}"
    );
}

#[test]
fn no_interval_of_a_share_passes_100_percent() {
    let lab = Lab::new();
    photo(&lab, "day/oil/rep1/1.png", 12.0, 1);
    photo(&lab, "day/oil/rep2/1.png", 28.0, 2);
    let json =
        lab.run("detect day --um-per-px 5 --depth 0.15mm --limit gas_fraction<=50% --oils-csv o.csv --json -").json();
    let oils = Table::parse(&lab.read("o.csv"));
    let row = oils.column("statistic").iter().position(|&own| own == "gas_fraction").unwrap();
    assert_eq!(oils.column("high")[row].parse(), Ok(100.0));
    assert!(json["oils"][0]["limits"].to_string().contains(",100.0]"), "{}", json["oils"]);
}
