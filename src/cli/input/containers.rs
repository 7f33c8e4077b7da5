//! Refuses to write an input into an output that is meant for something else.

use std::io;
use std::path::Path;

use super::extension::Extension;
use super::sources::Source;
use super::table::TableFormat;
use crate::cli::args::flags::{InputFormat, OutputFormat};
use crate::cli::args::options::{Options, OutputTarget, Task};

/// Extensions that scripts give a file that they are about to rename.
const PROVISIONAL: [&str; 4] = ["tmp", "temp", "new", "part"];

/// Checks the outputs of an input that is this kind of `table`, or none.
pub fn admit_outputs(table: Option<TableFormat>, source: &Source, options: &Options) -> io::Result<()> {
    let refuse = |cause: String| Err(io::Error::other(cause));
    let output = options.output_file().filter(|_| !source.is_replaced);
    if options.task == Task::Split {
        let names_table = output.is_some_and(|path| matches!(Extension::of(path), Extension::Table(_)));
        return if names_table && options.format == OutputFormat::Json {
            refuse(
                "results are JSONL, but --output names a table; --clean writes a table as a table".to_owned(),
            )
        } else {
            Ok(())
        };
    }
    if options.task != Task::Clean {
        return Ok(());
    }

    for (flag, path) in [("--output", output), ("--rejected-file", options.rejected_file.as_deref())] {
        if let Some(path) = path.filter(|path| !fits(table, source, path, options)) {
            let own = table.map_or("JSON or text".to_owned(), |format| format.to_string());
            return refuse(format!(
                "{flag} {} names another format, but --clean writes the input's own, which is {own}",
                path.display()
            ));
        }
    }
    match table {
        Some(_) if !source.is_alone && !source.is_replaced => refuse(
            "a table cannot be joined to other inputs; clean it by itself, or use --in-place".to_owned(),
        ),
        Some(format)
            if !format.is_text() && options.target == OutputTarget::Stdout && options.stdout.terminal =>
        {
            refuse(format!("{format} is not for a terminal; use --output or --in-place"))
        }
        _ => Ok(()),
    }
}

fn fits(table: Option<TableFormat>, source: &Source, path: &Path, options: &Options) -> bool {
    match (table, Extension::of(path)) {
        (_, named) if named == source.extension() => true,
        // A reply may be a table that the model wrote.
        (None, Extension::Table(named)) => named.is_text() && options.from == InputFormat::Text,
        (None, _) | (_, Extension::Neutral) => true,
        (Some(own), Extension::Table(named)) => own == named,
        (Some(own), Extension::Text) => own.is_text(),
        (Some(_), Extension::Other(extension)) => PROVISIONAL.contains(&&*extension),
        (Some(_), _) => false,
    }
}
