//! Keeps each output off the inputs, the config, the model and the other outputs, by file identity.

use std::io;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use same_file::Handle;

use super::{atomic, in_place};
use crate::cli::args::options::{Options, OutputTarget, Task};
use crate::cli::input::sources::{self, Source};
use crate::cli::report::reporter::Reporter;

/// A regular file. Pipes, terminals and devices have none, since sharing them loses nothing.
#[derive(PartialEq)]
enum FileId {
    Open(Handle),
    /// It does not exist yet, or cannot be opened.
    At(PathBuf),
}

impl FileId {
    fn of_path(path: &Path) -> Option<Self> {
        // Opening a named pipe would wait for its other end.
        if path.exists() && !path.is_file() {
            return None;
        }
        Handle::from_path(path).map(Self::Open).or_else(|_| atomic::resolve(path).map(Self::At)).ok()
    }

    fn of_stream(stream: io::Result<Handle>) -> Option<Self> {
        stream
            .ok()
            .filter(|handle| handle.as_file().metadata().is_ok_and(|file| file.is_file()))
            .map(Self::Open)
    }

    fn of_source(source: &Source) -> Option<Self> {
        source.path.as_deref().map_or_else(|| Self::of_stream(Handle::stdin()), Self::of_path)
    }

    fn is_empty(&self) -> bool {
        matches!(self, Self::Open(handle) if handle.as_file().metadata().is_ok_and(|file| file.len() == 0))
    }
}

/// The run's inputs, once it is certain that no output would harm one or run into another.
pub fn safe_sources(options: &Options, reporter: &mut Reporter) -> Result<Vec<Source>> {
    let (main_name, main) = match &options.target {
        OutputTarget::Stdout => ("standard output", FileId::of_stream(Handle::stdout())),
        OutputTarget::File(path) => ("--output", FileId::of_path(path)),
        OutputTarget::InPlace { .. } => ("--in-place", None),
    };
    let sides = [("--reasoning-file", &options.reasoning_file), ("--rejected-file", &options.rejected_file)];
    let sides: Vec<_> =
        sides.iter().filter_map(|(flag, path)| Some((*flag, FileId::of_path(path.as_deref()?)?))).collect();
    let side_of = |file: Option<&FileId>| sides.iter().find(|(_, id)| Some(id) == file).map(|(flag, _)| flag);
    if let Some(flag) = side_of(main.as_ref()) {
        bail!("{main_name} and {flag} are the same file");
    }
    if let [(first, file), (second, other)] = &sides[..]
        && file == other
    {
        bail!("{first} and {second} are the same file");
    }
    let loaded: Vec<_> =
        options.loaded_files.iter().filter_map(|(flag, path)| Some((flag, FileId::of_path(path)?))).collect();
    let spare_loaded =
        |writer: &str, file: Option<&FileId>| match loaded.iter().find(|(_, id)| Some(id) == file) {
            Some((flag, _)) => bail!("{writer} would write over the {flag} file"),
            None => Ok(()),
        };
    spare_loaded(main_name, main.as_ref())?;
    sides.iter().try_for_each(|(flag, file)| spare_loaded(flag, Some(file)))?;

    let found = sources::find(options, reporter)?;
    if main.is_none() && sides.is_empty() && loaded.is_empty() {
        return Ok(found);
    }
    let is_only_input = found.len() == 1;
    let mut sources = Vec::new();
    for mut source in found {
        if let Some(file) = FileId::of_source(&source) {
            if let Some(flag) = side_of(Some(&file)) {
                bail!("{flag} names an input, {}, which it would overwrite", source.name);
            }
            if Some(&file) == main.as_ref() {
                // In `unthink . > results.jsonl`, the shell has only just made it.
                if source.walked && options.target == OutputTarget::Stdout && file.is_empty() {
                    continue;
                }
                replace_with_output(&mut source, options, is_only_input)?;
            }
            spare_loaded(main_name, source.is_replaced.then_some(&file))?;
        }
        if let Some(flag) = side_of(backup_of(&source, options).as_ref()) {
            bail!("{flag} names the backup of {}", source.name);
        }
        sources.push(source);
    }
    if let [only] = &mut sources[..] {
        only.is_alone = true;
    }
    Ok(sources)
}

/// `--print-config` has no other input or output.
pub fn spare_configs(configs: &[PathBuf]) -> Result<()> {
    let stdout = FileId::of_stream(Handle::stdout());
    if stdout.is_some() && configs.iter().any(|path| FileId::of_path(path) == stdout) {
        bail!("standard output would write over the --config file");
    }
    Ok(())
}

/// The main output is this input, which is allowed only as an atomic cleaning of it alone.
fn replace_with_output(source: &mut Source, options: &Options, is_only_input: bool) -> Result<()> {
    let name = &source.name;
    let Some(output) = options.output_file().filter(|path| atomic::is_replaceable(path)) else {
        bail!(
            "the output is redirected into an input, {name}; to clean a file where it is, use --clean --in-place"
        );
    };
    if options.task != Task::Clean {
        bail!("--output names an input, {name}; only --clean may write over its input");
    }
    if !is_only_input {
        bail!("--output names one of the inputs, {name}, which would be replaced by what comes of them all");
    }
    if !options.reject.is_empty() && options.rejected_file.is_none() {
        bail!("--output names an input, {name}, so rejected rows would be lost; give --rejected-file");
    }
    // Through standard input or a hard link, it is the output's name that gets the new file.
    if source.path.as_ref().and_then(|path| path.canonicalize().ok()) != output.canonicalize().ok() {
        source.path = Some(output.to_owned());
    }
    // Other inputs are asked this only if they turn out to need a change, but a stream is always written.
    if options.stream.is_some() {
        in_place::require_writable(output).with_context(|| name.clone())?;
    }
    source.is_replaced = true;
    Ok(())
}

fn backup_of(source: &Source, options: &Options) -> Option<FileId> {
    let path = source.path.as_ref().filter(|_| options.keeps_backups())?;
    FileId::of_path(&in_place::backup_path(&path.canonicalize().ok()?))
}
