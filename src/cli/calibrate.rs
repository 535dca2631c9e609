//! `bubblescope calibrate` and `bubblescope bias`: the scale from a target, and the bias on beads of known size.

use std::path::PathBuf;

use super::args::EngineArgs;
use super::inputs::gather;
use super::messages::{Messages, print_line, printable};
use super::settings::SettingArgs;
use super::values::{depth, percentage};
use crate::model::{Length, Recipe};
use crate::pipeline::{self, Analyser, Batch, Event, SampleResult, Stop, TargetFacts};
use crate::store;

#[derive(clap::Args)]
pub struct CalibrateArgs {
    /// A photo of a square grid of dots, or of a stage micrometer
    photo: PathBuf,
    /// The distance from one dot or line to the next, such as 100um
    #[arg(long, value_name = "LENGTH", value_parser = depth)]
    pitch: Length,
    /// The pitch's 95% uncertainty from the target's certificate, such as 0.1%
    #[arg(long, value_name = "PERCENT", value_parser = percentage, default_value = "0%")]
    pitch_uncertainty: f64,
    /// Let it expire after so many days
    #[arg(long, value_name = "DAYS")]
    valid_for: Option<u16>,
    /// Save it, for --calibration
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

#[derive(clap::Args)]
pub struct BiasArgs {
    /// Photos of beads or dots of one size
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,
    /// Their certified diameter, such as 100um
    #[arg(long, value_name = "LENGTH", value_parser = depth)]
    diameter: Length,
    /// Add the record to the file of --calibration
    #[arg(long, requires = "calibration")]
    save: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    settings: SettingArgs,
    #[command(flatten)]
    engine: EngineArgs,
}

pub fn calibrate(args: &CalibrateArgs) -> Result<(), Stop> {
    let facts =
        TargetFacts { pitch: args.pitch, pitch_uncertainty: args.pitch_uncertainty, valid_for_days: args.valid_for };
    let calibration = pipeline::calibrate(&args.photo, facts)?;
    if let Some(path) = &args.save {
        // A recipe that is there keeps its other settings.
        let recipe = if path.is_file() { store::read_recipe(path)? } else { Recipe::default() };
        let mut study = store::Study { recipe, ..store::Study::default() };
        study.calibrate(calibration.clone(), Vec::new());
        store::save_recipe(path, &study.recipe)?;
    }
    if args.json {
        return print_line(&format!("{:#}", serde_json::json!(calibration)));
    }
    calibration.facts().iter().try_for_each(|(title, text)| print_line(&format!("{title:<14}{}", printable(text))))
}

pub fn bias(args: &BiasArgs, messages: &mut Messages) -> Result<(), Stop> {
    let mut study = gather(&args.paths, &args.settings, messages)?.study;
    study.recipe = study.recipe.for_beads();
    let mut beads = Vec::new();
    Analyser::open(args.engine.choice())?.run(Batch::new(&study), |sample, event| {
        if let Event::Closed(outcome) = event {
            beads.push(outcome.and_then(|()| SampleResult::new(sample, &study.recipe))?.into());
        }
        Ok(())
    })?;
    let check = pipeline::check_bias(&beads, args.diameter)?;
    if let Some(path) = args.settings.release.calibration.as_ref().filter(|_| args.save) {
        let mut recipe = store::read_recipe(path)?;
        recipe.bias_checks.push(check.clone());
        store::save_recipe(path, &recipe)?;
    }
    print_line(&if args.json { format!("{:#}", serde_json::json!(check)) } else { check.describe() })
}
