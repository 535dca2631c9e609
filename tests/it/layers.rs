//! Each folder of `src` imports only from those before it.

use std::fs;
use std::path::{Path, PathBuf};

const LAYERS: [&str; 8] = ["model", "source", "detect", "analysis", "study", "export", "cli", "app"];

fn files_in(path: &Path) -> Vec<PathBuf> {
    fs::read_dir(path)
        .map_or(vec![path.to_owned()], |entries| entries.flat_map(|entry| files_in(&entry.unwrap().path())).collect())
}

#[test]
fn no_import_runs_upwards() {
    for (place, layer) in LAYERS.into_iter().enumerate() {
        for file in files_in(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src").join(layer)) {
            let code = fs::read_to_string(&file).unwrap();
            let later = LAYERS[place + 1..].iter().map(|later| format!("crate::{later}"));
            let mut forbidden = later.chain(["crate::{".into()]).chain((layer != "app").then(|| "egui::".into()));
            assert_eq!(forbidden.find(|name| code.contains(name)), None, "in {file:?}");
        }
    }
}
