//! `bubblescope bench`: the time from decoded pixels in host memory to selected bubbles.

use std::sync::Arc;
use std::time::{Duration, Instant};

use serde_json::json;

use super::args::BenchArgs;
use super::messages::{Messages, Stop, print_line};
use crate::analysis::{self, Area, Selection};
use crate::detect::{Detector, Inspect, Job, StageTimes};
use crate::model::{Frame, Problem, Recipe, counted};
use crate::source;

const WARM_UP_RUNS: usize = 2;
const LEAST_RUNS: usize = 7;
const LEAST_TIME: Duration = Duration::from_secs(1);

struct Run {
    total: Duration,
    stages: StageTimes,
    select: Duration,
    count: usize,
}

pub fn run(args: &BenchArgs, messages: &mut Messages) -> Result<(), Stop> {
    let choice = args.engine.choice();
    let frame = source::Footage::open(&args.image)?.first;
    let mut detector = Detector::new(choice)?;
    let whole = repeat(&mut detector, &frame, Inspect::Nothing)?;
    // Timed apart, because waiting for the device after each stage slows the whole.
    let staged = repeat(&mut detector, &frame, Inspect::Times)?;
    messages.warn_of_fallback(&detector);

    let (device, total, count) = (detector.engine_name(), median_ms(&whole, |run| run.total), whole[0].count);
    let stages = [
        ("prepare", median_ms(&staged, |run| run.stages.prepare)),
        ("propose", median_ms(&staged, |run| run.stages.propose)),
        ("merge", median_ms(&staged, |run| run.stages.merge)),
        ("refine", median_ms(&staged, |run| run.stages.refine)),
        ("select", median_ms(&staged, |run| run.select)),
    ];
    if args.json {
        let stages: serde_json::Map<_, _> = stages.iter().map(|&(name, ms)| (name.to_owned(), json!(ms))).collect();
        let facts =
            json!({ "device": device, "median_ms": total, "stages_ms": stages, "runs": whole.len(), "count": count });
        return print_line(&format!("{facts:#}"));
    }
    print_line(&format!(
        "{device}: {total:.2} ms for {}, the median of {} runs",
        counted(count, "bubble"),
        whole.len()
    ))?;
    stages.iter().try_for_each(|(name, ms)| print_line(&format!("  {name:<8}{ms:9.2} ms")))
}

fn repeat(detector: &mut Detector, frame: &Arc<Frame>, inspect: Inspect) -> Result<Vec<Run>, Problem> {
    for _ in 0..WARM_UP_RUNS {
        once(detector, frame, inspect)?;
    }
    let (start, mut runs) = (Instant::now(), Vec::new());
    while runs.len() < LEAST_RUNS || start.elapsed() < LEAST_TIME {
        runs.push(once(detector, frame, inspect)?);
    }
    Ok(runs)
}

fn once(detector: &mut Detector, frame: &Arc<Frame>, inspect: Inspect) -> Result<Run, Problem> {
    let start = Instant::now();
    let detection = detector.detect(Job { inspect, ..Job::new(frame.clone()) })?;
    let detected = Instant::now();
    let recipe = Recipe::default();
    let candidates = analysis::candidates(&detection.bubbles, &[], &Area::new(frame.size(), &[]), recipe.edge_rule);
    let selection = Selection::new(candidates, recipe.thresholds.limits(None).unwrap_or_default());
    Ok(Run { total: start.elapsed(), stages: detection.times, select: detected.elapsed(), count: selection.count() })
}

fn median_ms(runs: &[Run], time: fn(&Run) -> Duration) -> f64 {
    let mut times: Vec<_> = runs.iter().map(time).collect();
    times.sort();
    times[times.len() / 2].as_micros() as f64 / 1e3
}
