//! Turns the flags into things that are ready to use. All that can be wrong with them shows here,
//! before any input is read.

use std::io::{IsTerminal, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};
use unthink::formats::{Destination, Fault, FieldPath, RecordOptions, RecordReader};
use unthink::{Config, Model, Prefill, Splitter, Strategy, Unclosed};

use super::args::{
    Args, CleanMode, ColorChoice, InputFormat, OutputFormat, PrefillChoice, StatsFormat, UnclosedSide,
};
use super::render::Look;
use super::storage;

/// Far above any real model or config, so that a wrong file is soon refused.
const MAX_FILE: u64 = 16 << 20;

/// What the run makes of its input.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Task {
    Split,
    Clean,
    Check,
    Learn,
}

/// Where the run's main output goes.
#[derive(Debug, PartialEq)]
pub enum OutputTarget {
    Stdout,
    File(PathBuf),
    InPlace { backup: bool },
}

#[derive(Clone, Debug, Default)]
pub struct StreamFlags {
    /// Asked for, or implied by a page that someone is watching.
    pub eager: bool,
    pub max_pending: Option<usize>,
    pub max_lead: Option<usize>,
    pub protocol: Option<String>,
}

pub struct Options {
    pub task: Task,
    /// Set when the input is a live stream.
    pub stream: Option<StreamFlags>,
    pub records: RecordOptions,
    pub splitter: Splitter,
    pub fields: Vec<FieldPath>,
    pub explain: bool,
    /// Learning starts from the built-in model.
    pub extend: bool,
    /// How reasoning is cleaned, or would be under `--check`.
    pub clean: Option<CleanMode>,
    pub destination: Option<Destination>,
    pub fill: bool,
    /// Rows with any of these are left out.
    pub reject: Vec<Fault>,

    /// Empty for standard input.
    pub paths: Vec<PathBuf>,
    pub from: InputFormat,
    pub max_record: usize,
    /// The files that the rules and the model came from, each with its flag.
    pub loaded_files: Vec<(&'static str, PathBuf)>,
    /// `None` is one thread for each core.
    pub jobs: Option<usize>,

    pub target: OutputTarget,
    pub reasoning_file: Option<PathBuf>,
    pub rejected_file: Option<PathBuf>,
    pub stats: Option<StatsFormat>,
    pub quiet: bool,
    /// Never `Auto`.
    pub format: OutputFormat,
    pub stdout: Look,
    pub stderr: Look,
}

impl Options {
    pub fn new(args: Args) -> Result<Self> {
        let to_terminal = args.output.as_deref().is_none_or(|path| path == Path::new("-"))
            && std::io::stdout().is_terminal();
        let format = match args.format {
            OutputFormat::Auto if to_terminal || args.color == ColorChoice::Always => OutputFormat::Pretty,
            OutputFormat::Auto => OutputFormat::Json,
            format => format,
        };
        let clean = args.clean.or(args.check.then_some(CleanMode::Move));
        let destination = clean.map(|mode| destination(&args, mode));
        let splitter = splitter(&args)?;
        let records = record_options(&args, &splitter, destination.clone())?;
        let stdout = Look::new(args.color, to_terminal);
        let stderr = Look::new(args.color, std::io::stderr().is_terminal());
        let task = match () {
            () if args.learn => Task::Learn,
            () if args.check => Task::Check,
            () if args.clean.is_some() => Task::Clean,
            () => Task::Split,
        };
        let is_watched = format == OutputFormat::Pretty && task == Task::Split;
        let stream = args.stream.then_some(StreamFlags {
            eager: args.eager || is_watched && args.unclosed != Some(UnclosedSide::Content),
            max_pending: args.max_pending,
            max_lead: args.max_lead,
            protocol: args.protocol,
        });
        let target = match args.output {
            _ if args.in_place => OutputTarget::InPlace { backup: args.backup },
            Some(path) if path != Path::new("-") => OutputTarget::File(path),
            _ => OutputTarget::Stdout,
        };
        let configs = args.config.into_iter().map(|path| ("--config", path));
        Ok(Self {
            task,
            stream,
            records,
            splitter,
            fields: args.field,
            explain: args.explain,
            extend: args.extend,
            clean,
            destination,
            fill: args.fill,
            reject: args.reject,
            paths: args.paths,
            from: args.from,
            max_record: args.max_record,
            loaded_files: configs.chain(args.model.map(|path| ("--model", path))).collect(),
            jobs: args.jobs.map(usize::from),
            target,
            reasoning_file: args.reasoning_file,
            rejected_file: args.rejected_file,
            stats: args.stats,
            quiet: args.quiet,
            format,
            stdout,
            stderr,
        })
    }

    pub fn in_place(&self) -> bool {
        matches!(self.target, OutputTarget::InPlace { .. })
    }

    pub fn keeps_backups(&self) -> bool {
        self.target == OutputTarget::InPlace { backup: true }
    }

    pub fn output_file(&self) -> Option<&Path> {
        match &self.target {
            OutputTarget::File(path) => Some(path),
            _ => None,
        }
    }
}

pub fn destination(args: &Args, mode: CleanMode) -> Destination {
    match mode {
        CleanMode::Move => args.reasoning_key.clone().map_or(Destination::OwnPlace, Destination::Key),
        CleanMode::Drop => Destination::Nowhere,
        CleanMode::Inline => Destination::Inline(args.to.clone().unwrap_or_else(|| "think".to_owned())),
    }
}

pub fn record_options(
    args: &Args,
    splitter: &Splitter,
    destination: Option<Destination>,
) -> Result<RecordOptions> {
    let mut records = RecordOptions::new(splitter)
        .keep_last(args.keep_last)
        .fill(args.fill)
        .join_turns(args.from == InputFormat::Text)
        .explain(args.explain)
        .max_record(args.max_record);
    records = args.field.iter().cloned().fold(records, RecordOptions::field);
    records = args.reasoning_key.iter().fold(records, RecordOptions::reasoning_key);
    records = args
        .min_confidence
        .filter(|_| destination.is_some())
        .into_iter()
        .fold(records, RecordOptions::min_confidence);
    records = args.min_probability.into_iter().fold(records, RecordOptions::min_probability);
    records = destination.into_iter().fold(records, RecordOptions::clean);
    RecordReader::new(&records).context("--to")?;
    Ok(records)
}

pub fn config(args: &Args) -> Result<Config> {
    let mut config = Config::default();
    for path in &args.config {
        let name = path.display();
        let source = read_config(path).with_context(|| name.to_string())?;
        config.merge_toml(&source).map_err(|error| match error.line() {
            Some(line) => anyhow!("{name}:{line}: {}", error.message()),
            None => anyhow!("{name}: {}", error.message()),
        })?;
    }
    for (open, close) in args.open.iter().zip(&args.close) {
        config.add_markers(open, close).context("--open and --close")?;
    }
    for close in args.close.iter().skip(args.open.len()) {
        config.add_closer(close).context("--close")?;
    }
    for name in &args.disable {
        config.disable(name).context("--disable")?;
    }
    Ok(config)
}

fn read_small(path: &Path) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    storage::open(Some(path), None)?.reader.take(MAX_FILE + 1).read_to_end(&mut bytes)?;
    ensure!(
        bytes.len() as u64 <= MAX_FILE,
        "larger than {} MiB, which no config or model is",
        MAX_FILE >> 20
    );
    Ok(bytes)
}

fn read_config(path: &Path) -> Result<String> {
    Ok(String::from_utf8(read_small(path)?)?)
}

fn read_model(path: &Path) -> Result<Model> {
    Ok(Model::from_bytes(&read_small(path)?)?)
}

pub fn splitter(args: &Args) -> Result<Splitter> {
    let mut config = config(args)?;
    if args.learn {
        // A guess is no label.
        for guess in [Strategy::Labels, Strategy::ContentMarkers, Strategy::Learned, Strategy::Heuristic] {
            config.disable(guess.name())?;
        }
    }
    let mut splitter = Splitter::new(&config).prefill(match args.prefilled {
        Some(PrefillChoice::Always) => Prefill::Always,
        Some(PrefillChoice::Auto) => Prefill::Auto,
        Some(PrefillChoice::Never) | None => Prefill::Never,
    });
    splitter = args.min_confidence.into_iter().fold(splitter, Splitter::min_confidence);
    splitter = match args.unclosed {
        Some(UnclosedSide::Reasoning) => splitter.unclosed(Unclosed::Reasoning),
        Some(UnclosedSide::Content) => splitter.unclosed(Unclosed::Content),
        None => splitter,
    };
    if let Some(path) = &args.model {
        if args.stream && args.prefilled != Some(PrefillChoice::Auto) {
            bail!(
                "--model cannot be used with --stream, which never guesses a boundary; only --prefilled=auto asks the model"
            );
        }
        splitter = splitter.model(read_model(path).with_context(|| path.display().to_string())?);
    }
    Ok(splitter)
}
