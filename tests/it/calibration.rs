//! Calibration on rendered targets, its corrections, its expiry, and the bias on beads.

use crate::lab::Lab;
use crate::targets::{Camera, UM_PER_PX, dots, from_grid, micrometer};

const PERFECT: Camera = Camera { aspect: 1.0, barrel: 0.0, degrees: 0.0 };
const FLAWED: Camera = Camera { aspect: 1.03, barrel: 0.05, degrees: 17.0 };

#[track_caller]
fn assert_calibrates(camera: Camera, pitch: &str, level: impl Fn([f64; 2]) -> f64) -> serde_json::Value {
    let lab = Lab::new();
    camera.photograph(&lab, "t.png", level);
    let found = lab.run(&format!("calibrate t.png --pitch {pitch} --json")).quiet().json();
    let error = (found["um_per_px"].as_f64().unwrap() / UM_PER_PX - 1.0).abs();
    assert!(error < 0.001, "{found}");
    assert!((found["distortion"]["aspect"].as_f64().unwrap() - camera.aspect).abs() < 0.001, "{found}");
    found
}

#[test]
fn a_dot_grid_gives_the_scale_within_a_thousandth_with_the_aspect_and_the_distortion() {
    assert_calibrates(PERFECT, "100um", dots);
    assert_calibrates(Camera { barrel: -0.03, degrees: 44.0, ..PERFECT }, "0.1mm", |point| 1.1 - dots(point));
    // A smudge hides some dots, and the grid covers only the middle.
    let is_smudged = |[x, y]: [f64; 2]| (x - 230.0).hypot(y - 140.0) < 90.0;
    assert_calibrates(FLAWED, "100um", |point| {
        if is_smudged(point) {
            0.3
        } else if point[0].abs().max(point[1].abs()) < 550.0 {
            dots(point)
        } else {
            1.0
        }
    });
    let radial = &assert_calibrates(FLAWED, "100um", dots)["distortion"]["radial"];
    assert!((radial[0].as_f64().unwrap() + radial[1].as_f64().unwrap() - 0.05).abs() < 0.002, "{radial}");
}

#[test]
fn a_stage_micrometer_at_any_angle_gives_the_scale_within_a_thousandth() {
    for (degrees, barrel) in [(0.0, 0.0), (1.3, 0.02), (38.0, 0.0), (90.0, 0.0)] {
        assert_eq!(
            assert_calibrates(Camera { degrees, barrel, ..PERFECT }, "50um", micrometer)["target"],
            "stage_micrometer"
        );
    }
}

#[test]
fn what_is_no_flat_square_target_is_refused() {
    let lab = Lab::new();
    lab.photo("bubbles.png");
    lab.save_pixels("tiny.png", [1, 1], vec![9]);
    PERFECT.photograph(&lab, "hexagonal.png", |[x, y]| {
        dots([x + 50.0 * (y / 86.6).round(), y - 86.6 * (y / 86.6).round()])
    });
    PERFECT.photograph(&lab, "tilted.png", |[x, y]| dots([x, y].map(|place| place / (1.0 + x / 9000.0))));
    for name in ["bubbles", "tiny", "hexagonal"] {
        lab.run(&format!("calibrate {name}.png --pitch 100um")).says(1, "it shows no square grid");
    }
    lab.run("calibrate tilted.png --pitch 100um").says(1, "Lay it flat");
    lab.run("calibrate tilted.png --pitch 100").says(2, "give its unit");
}

#[test]
fn sizes_are_corrected_everywhere_in_the_picture_the_uncertainty_joins_the_result_and_an_expired_calibration_judges_nothing()
 {
    let lab = Lab::new();
    FLAWED.photograph(&lab, "t.png", dots);
    FLAWED.photograph(&lab, "b.png", |point| if (45.0..90.0).contains(&from_grid(point, 330.0)) { 0.15 } else { 1.0 });
    lab.run("calibrate t.png --pitch 100um --pitch-uncertainty 4% --valid-for 30 --save c.toml").quiet();
    let sizes = |scale: &str| {
        let table = lab.run(&format!("detect b.png {scale} --csv -")).table();
        let whole = table.0.iter().filter(|row| row["touches_edge"] == "0");
        whole.map(|row| (row["diameter_um"].parse::<f32>().unwrap() / 180.0 - 1.0).abs()).fold(0.0, f32::max)
    };
    assert!(sizes("--calibration c.toml") < 0.005 && sizes("--um-per-px 3.7") > 0.04);

    let json = lab.run("detect b.png --calibration c.toml --limit dn50<=184um --json -").quiet().json();
    let limit = &json["samples"][0]["limits"][0];
    assert!(limit["straddles"] == true && limit["measured"]["interval"][1].as_f64() > Some(187.0), "{limit}");

    let bias = lab.run("bias b.png --diameter 175um --calibration c.toml --save --json").quiet().json();
    assert!((bias["measured_um"].as_f64().unwrap() - 180.0).abs() < 0.7, "{bias}");
    lab.run("detect b.png --calibration c.toml --pdf r.pdf --json r.json").quiet();
    assert!(crate::exports::pdf_text(&lab, "r.pdf").contains("beads of 175 µm measured"));
    lab.run("verify r.json").quiet();

    let until = |line: &str| {
        if line.starts_with("valid_until") { "valid_until = \"1.1.2020\"\n".into() } else { format!("{line}\n") }
    };
    lab.write("c.toml", lab.read("c.toml").lines().map(until).collect::<String>());
    lab.run("detect b.png --calibration c.toml --limit d32<=500um")
        .says(1, "not judged, because the calibration had expired");
    lab.photo("small.png");
    lab.run("detect small.png --calibration c.toml").says(0, "is for pictures of 640 × 480 px, and is not used");
}
