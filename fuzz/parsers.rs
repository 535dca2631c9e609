//! One program for every parser, so that it links once. `PARSER` names a folder of `seeds/`.
#![no_main]

use std::sync::LazyLock;

static PARSER: LazyLock<String> = LazyLock::new(|| std::env::var("PARSER").expect("PARSER is set"));
static FOLDER: LazyLock<tempfile::TempDir> = LazyLock::new(|| tempfile::tempdir().expect("a temporary folder"));

libfuzzer_sys::fuzz_target!(
    // Without ffmpeg, whose start would take most of the time.
    // SAFETY: nothing else reads the environment this early.
    init: unsafe { std::env::remove_var("PATH") },
    |bytes: &[u8]| {
        bubblescope::fuzzing::parse(&PARSER, bytes, FOLDER.path());
    }
);
