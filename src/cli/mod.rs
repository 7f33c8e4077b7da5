//! The command line.
//!
//! `args` become `options`. Batches of records from the `input` go through the `pipeline`, where `worker`s
//! `render` or clean them and the `collector` writes them to the `output` in order. A live `stream` takes
//! its own path between the same two ends. The rows of `tables` go the way of records.

// Without tables, some of what serves them has no use.
#![cfg_attr(not(feature = "tables"), allow(dead_code))]

mod args;
mod collector;
mod encoding;
mod fill_hint;
mod generate;
mod input;
mod learn;
mod look;
mod options;
mod os_error;
mod output;
mod overlap;
mod pipeline;
mod render;
mod report;
#[cfg(feature = "serve")]
mod serve;
mod settings;
mod stats;
mod status;
mod storage;
mod stream;
mod summary;
#[cfg(feature = "tables")]
mod tables;
mod tally;
mod usage;
mod worker;

use std::io::{IsTerminal, Write};

use anyhow::Result;

use options::Options;
pub use status::Status;

pub fn run() -> Result<Status> {
    let args = match usage::parse() {
        Err(error) if usage::asks_short_help(&error) => {
            return print(args::short_help().to_string().as_bytes());
        }
        parsed => parsed.unwrap_or_else(|error| error.exit()),
    };
    if let Some(document) = args.generate {
        return print(&generate::generate(document)?);
    }
    if args.print_config {
        overlap::spare_configs(&args.config)?;
        return print(settings::load(&args)?.rules()?.to_toml().as_bytes());
    }
    if let Some(url) = &args.serve {
        #[cfg(feature = "serve")]
        return serve::run(url, &args);
        #[cfg(not(feature = "serve"))]
        anyhow::bail!("cannot serve {url}: this unthink was built without the feature `serve`");
    }

    let options = Options::new(args)?;
    if options.paths.is_empty() && std::io::stdin().is_terminal() {
        write!(std::io::stderr(), "{}", args::short_help())?;
        return Ok(Status::Failed);
    }
    match &options.stream {
        Some(settings) => stream::run(&options, settings),
        None => pipeline::run(&options),
    }
}

fn print(bytes: &[u8]) -> Result<Status> {
    let mut stdout = std::io::stdout();
    stdout.write_all(bytes)?;
    stdout.flush()?;
    Ok(Status::Done)
}
