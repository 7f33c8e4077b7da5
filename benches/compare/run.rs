//! Runs one command and measures it.

use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::Result;
use wait4::Wait4;

#[derive(Clone, Copy)]
pub struct Measure {
    pub seconds: f64,
    pub peak_mb: f64,
    pub status: Option<i32>,
}

pub fn unthink(args: &[&str], input: &Path) -> Command {
    command(env!("CARGO_BIN_EXE_unthink"), args, input)
}

pub fn command(program: impl AsRef<std::ffi::OsStr>, args: &[&str], input: &Path) -> Command {
    let mut command = Command::new(program);
    command.args(args).arg(input);
    command
}

/// The output is discarded.
pub fn once(command: &mut Command) -> Result<Measure> {
    command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
    let start = Instant::now();
    let usage = command.spawn()?.wait4()?;
    let seconds = start.elapsed().as_secs_f64();
    Ok(Measure { seconds, peak_mb: usage.rusage.maxrss as f64 / 1e6, status: usage.status.code() })
}

/// The fastest of several runs, since noise only ever adds time.
pub fn best(runs: usize, command: &mut Command) -> Result<Measure> {
    let mut best = once(command)?;
    for _ in 1..runs {
        let next = once(command)?;
        best = if next.seconds < best.seconds { next } else { best };
    }
    Ok(best)
}
