//! From a command's paths and flags to the study that it works on.

use std::path::PathBuf;

use super::args::wrong_call;
use super::messages::Messages;
use super::settings::SettingArgs;
use crate::model::Problem;
use crate::source::{self, Expansion, Kind};
use crate::store::{self, Study};

pub struct Gathered {
    /// The study as its file has it, or an empty one.
    pub before: Study,
    pub study: Study,
}

pub fn gather(paths: &[PathBuf], settings: &SettingArgs, messages: &mut Messages) -> Result<Gathered, Problem> {
    let mut listed = Vec::new();
    let before = match paths.iter().find(|path| source::kind_of(path) == Kind::Study) {
        Some(_) if paths.len() > 1 => wrong_call("a study brings its own samples and settings. Give it alone."),
        Some(path) => store::open_study(path)?,
        None => {
            for one in source::expand(
                paths,
                Expansion { as_sequences: settings.clip.joins_stills(), as_tree: settings.release.tree },
            ) {
                match one {
                    Ok(one) => listed.push(one),
                    Err(problem) => messages.input_failed(problem),
                }
            }
            Study::default()
        }
    };
    let mut study = before.clone();
    study.add_samples(&listed);
    settings.apply(&mut study)?;
    Ok(Gathered { before, study })
}
