//! Turns the paths on the command line into the list of inputs.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use unthink::internal::records::Format;
use walkdir::WalkDir;

use super::input::Compression;
use super::options::{Options, Task};
use super::report::Reporter;

#[derive(Clone, Debug)]
pub struct Source {
    /// `None` is standard input.
    pub path: Option<PathBuf>,
    pub name: String,
    /// It was found in a directory, so it need not be anything that can be read.
    pub walked: bool,
}

impl Source {
    fn new(path: &Path, walked: bool) -> Self {
        match path == Path::new("-") {
            true => Self { path: None, name: "<stdin>".to_owned(), walked },
            false => Self { path: Some(path.to_owned()), name: path.display().to_string(), walked },
        }
    }

    /// What the name says that the input is, past any compression.
    pub fn format(&self) -> Option<Format> {
        let path = self.path.as_deref()?;
        let inner = if Compression::of_name(path).is_some() { Path::new(path.file_stem()?) } else { path };
        match inner.extension()?.to_str()?.to_ascii_lowercase().as_str() {
            "json" => Some(Format::Json),
            "jsonl" | "ndjson" => Some(Format::JsonLines),
            "txt" | "text" | "md" | "markdown" => Some(Format::Text),
            _ => None,
        }
    }

    fn is(&self, canonical: Option<&Path>) -> bool {
        canonical.is_some() && self.canonical().as_deref() == canonical
    }

    fn canonical(&self) -> Option<PathBuf> {
        self.path.as_ref()?.canonicalize().ok()
    }
}

pub struct Sources {
    pub list: Vec<Source>,
    /// `--output` names the one input.
    pub overwrites_input: bool,
}

pub fn find(options: &Options, reporter: &mut Reporter) -> Result<Sources> {
    let canonical = |path: Option<&Path>| path?.canonicalize().ok().filter(|path| path.is_file());
    let (output, reasoning_file) =
        (canonical(options.output_file()), canonical(options.reasoning_file.as_deref()));

    let mut list = Vec::new();
    for path in &options.paths {
        if !path.is_dir() {
            list.push(Source::new(path, false));
            continue;
        }
        for entry in WalkDir::new(path).follow_links(true).sort_by_file_name() {
            match entry {
                Ok(entry) if entry.file_type().is_file() => {
                    let source = Source::new(entry.path(), true);
                    list.extend(
                        matches!(source.format(), Some(Format::Json | Format::JsonLines)).then_some(source),
                    );
                }
                Ok(_) => {}
                // A link back up the tree leads only to files that are walked anyway.
                Err(error) if error.loop_ancestor().is_some() => {}
                Err(error) => {
                    let name = error.path().unwrap_or(path).display().to_string();
                    reporter.file_error(&name, &std::io::Error::from(error));
                }
            }
        }
    }
    if options.paths.is_empty() {
        list.push(Source::new(Path::new("-"), false));
    } else if list.is_empty() {
        reporter.warn("found no .json, .jsonl or .ndjson files");
    }
    if options.in_place() {
        let mut seen = HashSet::new();
        list.retain(|source| source.canonical().is_none_or(|path| seen.insert(path)));
    }

    if list.iter().any(|source| source.is(reasoning_file.as_deref())) {
        bail!("--reasoning-file names an input, which it would overwrite");
    }
    if options.output_file().is_some() && options.output_file() == options.reasoning_file.as_deref()
        || output.is_some() && output == reasoning_file
    {
        bail!("--output and --reasoning-file name the same file");
    }
    let is_one_value =
        options.output_file().is_some_and(|path| Source::new(path, false).format() == Some(Format::Json));
    if is_one_value && options.task == Task::Clean && list.len() > 1 {
        bail!(
            "several inputs joined would not be one JSON file; clean them one at a time, or use --in-place"
        );
    }
    let overwrites_input = list.iter().any(|source| source.is(output.as_deref()));
    if overwrites_input && (list.len() > 1 || options.task == Task::Learn) {
        bail!("--output names one of the inputs, which would be replaced by what comes of them all");
    }
    Ok(Sources { list, overwrites_input })
}
