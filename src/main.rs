//! The `unthink` command. It reads, writes and reports; the library decides.

mod cli;

use std::io::{ErrorKind, Write};
use std::process::ExitCode;

use cli::Status;

fn main() -> ExitCode {
    let status = cli::run().unwrap_or_else(|error| {
        let io_errors = error.chain().filter_map(|cause| cause.downcast_ref::<std::io::Error>());
        if io_errors.map(std::io::Error::kind).any(|kind| kind == ErrorKind::BrokenPipe) {
            return Status::Done;
        }
        // With standard error gone too, the status is all that is left to say.
        writeln!(std::io::stderr(), "unthink: {error:#}").ok();
        Status::Failed
    });
    ExitCode::from(status as u8)
}
