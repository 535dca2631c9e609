//! `cl-sys` asks the linker for a library called `OpenCL`. This gives it one that defines
//! nothing, so the binary starts without OpenCL; `src/detect/opencl/loader.rs` has the symbols.

use std::error::Error;
use std::path::PathBuf;
use std::process::Command;
use std::{env, fs};

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=build.rs");
    if env::var("CARGO_CFG_TARGET_OS")? == "macos" {
        return Ok(()); // OpenCL is a system framework there.
    }
    let out = PathBuf::from(env::var("OUT_DIR")?);
    let is_msvc = env::var("CARGO_CFG_TARGET_ENV")? == "msvc";
    let flags = env::var("CARGO_ENCODED_RUSTFLAGS").unwrap_or_default(); // may hold --sysroot

    // An rlib is an ordinary archive in the target's format, so every linker accepts it.
    fs::write(out.join("empty.rs"), "#![no_std]")?;
    let status = Command::new(env::var("RUSTC")?)
        .args(flags.split('\x1f').filter(|flag| !flag.is_empty()))
        .args(["--crate-type=rlib", "--target", &env::var("TARGET")?, "-o"])
        .arg(out.join(if is_msvc { "OpenCL.lib" } else { "libOpenCL.a" }))
        .arg(out.join("empty.rs"))
        .status()?;
    if !status.success() {
        return Err("could not build the placeholder OpenCL archive".into());
    }
    println!("cargo::rustc-link-search=native={}", out.display());
    Ok(())
}
