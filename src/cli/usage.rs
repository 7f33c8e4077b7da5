//! Wrong usage, refused with the reason.
//!
//! clap holds which flags need or exclude each other. What depends on a flag's value is checked here.

use std::path::Path;

use clap::error::{ContextKind, ContextValue, ErrorKind};
use clap::{CommandFactory, Error, Parser, ValueEnum};

use super::args::{
    Args, CleanMode, HistoryMode, InputFormat, OutputFormat, PrefillChoice, StatsFormat, UnclosedSide,
};

/// Why a flag excludes others. The first that is part of a conflict explains it.
const REASONS: [(&str, &str); 7] = [
    ("--serve <URL>", "--serve reads and writes only HTTP, and logs no text"),
    ("--check", "--check only lists what it finds in whole records, and writes no file"),
    ("--learn", "--learn only trains, and writes the model to --output"),
    ("--in-place", "--in-place writes each whole file back where it was"),
    ("--backup", "--backup keeps what --in-place replaces"),
    ("--keep-last", "--keep-last needs a whole conversation, and a stream is one reply"),
    ("--stream", "--stream never guesses, so it has no use for a threshold or a model"),
];

/// Whether `error` is only that `-h` was given.
pub fn asks_short_help(error: &Error) -> bool {
    error.kind() == ErrorKind::DisplayHelp && !std::env::args_os().any(|word| word == "--help")
}

pub fn parse() -> Result<Args, Error> {
    let args = Args::try_parse().map_err(with_reason)?;
    match mode_taken_for_path(&args).or_else(|| clashing_values(&args).map(str::to_owned)) {
        Some(reason) => Err(Args::command().error(ErrorKind::ArgumentConflict, reason)),
        None => Ok(args),
    }
}

fn with_reason(mut error: Error) -> Error {
    let is_named = |flag: &str| {
        [ContextKind::InvalidArg, ContextKind::PriorArg].into_iter().any(|kind| match error.get(kind) {
            Some(ContextValue::String(name)) => name == flag,
            Some(ContextValue::Strings(names)) => names.iter().any(|name| name == flag),
            _ => false,
        })
    };
    if error.kind() == ErrorKind::ArgumentConflict
        && let Some((_, reason)) = REASONS.into_iter().find(|(flag, _)| is_named(flag))
    {
        error.insert(ContextKind::Suggested, ContextValue::StyledStrs(vec![reason.into()]));
    }
    error
}

/// `--clean drop` is a bare `--clean` and a file named `drop`.
fn mode_taken_for_path(args: &Args) -> Option<String> {
    fn hint<Mode: ValueEnum>(args: &Args, flag: &str, is_bare: bool) -> Option<String> {
        let mut words = args.paths.iter().filter(|_| is_bare).filter_map(|path| path.to_str());
        let mode = words.find(|word| Mode::from_str(word, false).is_ok() && !Path::new(word).exists())?;
        Some(format!("{flag} takes its mode after `=`. Try {flag}={mode}"))
    }
    hint::<CleanMode>(args, "--clean", args.clean == Some(CleanMode::Move))
        .or_else(|| hint::<PrefillChoice>(args, "--prefilled", args.prefilled == Some(PrefillChoice::Always)))
        .or_else(|| hint::<StatsFormat>(args, "--stats", args.stats == Some(StatsFormat::Text)))
}

fn clashing_values(args: &Args) -> Option<&'static str> {
    let is_text = matches!(args.from, InputFormat::Text | InputFormat::Lines);
    let inlines = args.clean == Some(CleanMode::Inline);
    let has_format = args.format != OutputFormat::Auto;
    let clashes = [
        (args.open.len() > args.close.len(), "each --open needs one --close"),
        (
            is_text && !args.field.is_empty(),
            "--field names a place in JSON, but --from says that the input is text",
        ),
        (
            args.in_place && args.paths.iter().any(|path| path == Path::new("-")),
            "--in-place needs files; standard input cannot be replaced",
        ),
        (
            args.fill && args.clean != Some(CleanMode::Move),
            "--fill writes the key that reasoning moves to, so it cannot go with --clean=drop or --clean=inline",
        ),
        (
            args.in_place && !args.reject.is_empty() && !args.backup && args.rejected_file.is_none(),
            "in place, rejected rows would be lost; give --rejected-file or --backup",
        ),
        (args.check && has_format, "--check prints a list of places, so it cannot go with --format"),
        (
            args.clean.is_some() && has_format,
            "--clean writes the input's own format, so it cannot go with --format",
        ),
        (args.learn && has_format, "--learn writes a model, so it cannot go with --format"),
        (
            args.to.is_some() && !inlines && args.history != Some(HistoryMode::Inline),
            "--to names the dialect of an inline block, so it needs --clean=inline",
        ),
        (
            inlines && args.from == InputFormat::Lines,
            "--clean=inline adds line breaks, so it cannot go with --from lines",
        ),
        (
            args.eager && args.unclosed == Some(UnclosedSide::Content),
            "--eager gives a block as reasoning before its end is known, so it cannot go with --unclosed content",
        ),
    ];
    clashes.into_iter().find_map(|(holds, reason)| holds.then_some(reason))
}
