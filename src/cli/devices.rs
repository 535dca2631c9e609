//! `bubblescope devices`: the engines, the one that `auto` takes, and why any is unusable.

use super::messages::{Stop, print_line};
use crate::detect::{self, CpuEngine, Detector, EngineChoice, Fallback};

pub fn run() -> Result<(), Stop> {
    print_line(&format!("cpu       {}", CpuEngine::description()))?;
    match detect::devices() {
        Err(cause) => print_line(&format!("opencl    unusable: {cause}"))?,
        Ok(devices) => {
            for device in devices {
                let kind = if device.is_gpu { "GPU" } else { "not a GPU" };
                let gibibytes = device.memory_bytes as f64 / f64::from(1 << 30);
                let fault = device.fault.map(|fault| format!("; unusable: {fault}")).unwrap_or_default();
                let (number, name, platform) = (device.number, device.name, device.platform_name);
                print_line(&format!("opencl {number:<2} {name} ({platform}, {kind}, {gibibytes:.1} GiB){fault}"))?;
            }
        }
    }
    // Really opened, because only a build shows whether a driver takes the kernels.
    let auto = Detector::new(EngineChoice::default())?;
    let reason = match auto.fallback() {
        None => String::new(),
        Some(Fallback::NoGpu(cause)) => format!(", because {cause}"),
        Some(Fallback::Failed(problem)) => format!(", because {} failed: {}", problem.subject, problem.cause),
    };
    print_line(&format!("auto      takes {}{reason}", auto.engine_name()))
}
