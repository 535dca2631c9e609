//! Times `bubblescope trend` over 1,000 studies, each of two oils with three replicates of four photos.

mod common;

use std::fs;
use std::time::Instant;

use common::Outcome;

const STUDIES: u32 = 1000;

fn main() -> Outcome {
    let folder = tempfile::tempdir()?;
    for photo in 0..24 {
        let replicate = folder.path().join(format!("day/oil {}/rep{}", photo / 12, photo / 4 % 3));
        fs::create_dir_all(&replicate)?;
        common::picture([320, 240], 7 * photo).save(replicate.join(format!("{photo}.png")))?;
    }
    let run = |words: &str| common::run(common::program().current_dir(&folder).args(words.split(' ')));
    run("detect day --um-per-px 5 --depth 1mm --save-study first.bubblestudy")?;

    let (runs, mut random) = (folder.path().join("runs"), fastrand::Rng::with_seed(1));
    fs::create_dir(&runs)?;
    for number in 0..STUDIES {
        let copy = runs.join(format!("{number}.bubblestudy"));
        fs::copy(folder.path().join("first.bubblestudy"), &copy)?;
        // Each gets a fingerprint of its own, or all would count as copies of one run.
        let change = "UPDATE document SET value = json_set(value, '$[0].results', ?1, '$[1].results', ?1, '$[0].values.gas_fraction', ?2) WHERE key = 'oils'";
        rusqlite::Connection::open(&copy)?.execute(change, (number.to_string(), 1.0 + random.f64()))?;
    }
    let start = Instant::now();
    run("trend runs --csv runs.csv --plots plots")?;
    let rows = fs::read_to_string(folder.path().join("runs.csv"))?.lines().count() - 1;
    println!("{STUDIES} studies, with {rows} runs of an oil, are charted in {:.2?}", start.elapsed());
    Ok(())
}
