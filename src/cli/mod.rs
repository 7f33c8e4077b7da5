//! The command line.
//!
//! `args` become `options`. Then `batches` of records go through the `pipeline`, where `worker`s
//! `render` or clean them and the `collector` writes them in order. A live `stream` takes its own path.

mod args;
mod atomic;
mod batches;
mod collector;
mod encoding;
mod generate;
mod in_place;
mod input;
mod learn;
mod options;
mod output;
mod pipeline;
mod render;
mod report;
mod sources;
mod stream;
mod tally;
mod usage;
mod worker;

use std::io::{IsTerminal, Write};

use anyhow::Result;
use clap::CommandFactory;

use args::Args;
use options::Options;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Status {
    Done = 0,
    /// `--check` found something to clean.
    Found = 1,
    Failed = 2,
}

pub fn run() -> Result<Status> {
    let args = usage::parse().unwrap_or_else(|error| error.exit());
    if let Some(document) = args.generate {
        return print(&generate::generate(document)?);
    }
    if args.print_config {
        return print(options::config(&args)?.to_toml().as_bytes());
    }

    let options = Options::new(args)?;
    if options.paths.is_empty() && std::io::stdin().is_terminal() {
        write!(std::io::stderr(), "{}", Args::command().render_help())?;
        return Ok(Status::Failed);
    }
    if options.stream.is_some() { stream::run(&options) } else { pipeline::run(&options) }
}

fn print(bytes: &[u8]) -> Result<Status> {
    let mut stdout = std::io::stdout();
    stdout.write_all(bytes)?;
    stdout.flush()?;
    Ok(Status::Done)
}
