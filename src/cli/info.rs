//! `bubblescope info`: what a file holds, as the detector will see it.

use serde_json::{Value, json};

use super::args::InfoArgs;
use super::messages::{Messages, Stop, print_line};
use crate::source;

pub fn run(args: &InfoArgs, messages: &mut Messages) -> Result<(), Stop> {
    let stills = if args.path.is_dir() { source::pictures_in(&args.path)? } else { vec![args.path.clone()] };
    let still = source::read_still(&stills[0])?;
    still.warnings.iter().for_each(|warning| messages.warning(warning));
    let facts = json!({
        "format": still.format,
        "width": still.frame.width(),
        "height": still.frame.height(),
        "frames": stills.len(),
        "channels": still.frame.channels(),
        "bits_per_sample": 8 * still.frame.bytes_per_sample(),
        "um_per_px": null,
    });
    if args.json {
        return print_line(&format!("{facts:#}"));
    }
    for (key, value) in facts.as_object().into_iter().flatten() {
        let shown = match value {
            Value::Null => "unknown".to_owned(),
            Value::String(text) => text.clone(),
            number => number.to_string(),
        };
        print_line(&format!("{key:<16} {shown}"))?;
    }
    Ok(())
}
