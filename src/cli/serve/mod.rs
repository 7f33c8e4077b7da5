//! `--serve`: a proxy that mends replies between any client and any server.

use anyhow::{Result, bail};

use super::args::Args;
use super::status::Status;

pub fn run(url: &str, args: &Args) -> Result<Status> {
    bail!("cannot serve {url} on {:?}: the proxy is not built yet", args.listen)
}
