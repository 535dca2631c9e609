//! `bubblescope verify`: runs a study or a JSON result again.

use super::args::VerifyArgs;
use super::messages::{Messages, print_line, printable};
use crate::pipeline::{Analyser, Stop};
use crate::workflow::{self, Check, VerifyStatus};

const STEPS: usize = 1000;

pub fn run(args: &VerifyArgs, messages: &mut Messages) -> Result<(), Stop> {
    let analyser = Analyser::open(args.engine.choice())?;
    messages.start_progress(STEPS);
    let verification = workflow::verify(&args.file, &analyser, &mut |share| {
        messages.progress().set_position((share * STEPS as f32) as u64);
        Ok(())
    })?;
    messages.progress().finish_and_clear();
    messages.warn_of_fallback(&analyser);
    if verification.result != VerifyStatus::Same {
        messages.fail();
    }
    if let Some(omissions) = verification.omissions() {
        messages.note(&omissions);
    }
    if args.json {
        return print_line(&format!("{:#}", serde_json::json!(verification)));
    }
    for Check { source, result, reason } in &verification.checks {
        print_line(&printable(&format!("{source}: {} ({reason})", result.name())))?;
    }
    for finding in verification.audit.findings() {
        print_line(&printable(&finding))?;
    }
    print_line(verification.result.name())
}
