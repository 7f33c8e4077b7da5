//! Options that make no sense together, refused with the reason and, for a likely slip, the right command.

use std::path::Path;

use anyhow::{Result, bail};

use super::args::{Args, CleanMode, InputFormat, OutputFormat, Side};

pub fn check(args: &Args) -> Result<()> {
    slips(args)?;
    let cleans = args.clean.is_some();
    let reads_stdin = args.paths.is_empty() || args.paths.iter().any(|path| path == Path::new("-"));
    let is_text = matches!(args.from, InputFormat::Text | InputFormat::Lines);
    let inlines = args.clean == Some(CleanMode::Inline);
    let has_format = args.format != OutputFormat::Auto;
    let conflicts = [
        (args.open.len() != args.close.len(), "each --open needs one --close"),
        (
            is_text && !args.field.is_empty(),
            "--field names a place in JSON, but --from says that the input is text",
        ),
        (args.in_place && reads_stdin, "--in-place needs files; standard input cannot be replaced"),
        (
            args.in_place && args.output.is_some(),
            "--in-place and --output both say where to write; choose one",
        ),
        (args.in_place && args.stream, "--in-place replaces whole files, so it cannot go with --stream"),
        (args.backup && !args.in_place, "--backup keeps what --in-place replaces, so it needs --in-place"),
        (
            args.check && (args.in_place || args.output.is_some() || args.reasoning_file.is_some()),
            "--check writes nothing, so it cannot go with --in-place, --output or --reasoning-file",
        ),
        (args.check && args.stream, "--check examines whole records, so it cannot go with --stream"),
        (cleans && has_format, "--clean writes the input's own format, so it cannot go with --format"),
        (args.check && has_format, "--check prints a list of places, so it cannot go with --format"),
        (
            inlines && args.stream,
            "--clean=inline is for training sets; a stream takes --clean or --clean=drop",
        ),
        (
            inlines && args.from == InputFormat::Lines,
            "--clean=inline adds line breaks, so it cannot go with --from lines",
        ),
        (
            args.eager && args.unclosed == Some(Side::Content),
            "--eager gives a block as reasoning before its end is known, so it cannot go with --unclosed content",
        ),
        (
            args.stream && (args.min_confidence.is_some() || args.model.is_some()),
            "--stream never guesses, so --min-confidence and --model have no effect on it",
        ),
        (
            args.learn
                && (cleans
                    || args.check
                    || args.stream
                    || args.explain
                    || has_format
                    || args.model.is_some()),
            "--learn only trains, so it cannot go with --clean, --check, --stream, --explain, --format or --model",
        ),
    ];
    match conflicts.iter().find(|(holds, _)| *holds) {
        Some((_, reason)) => bail!("{reason}"),
        None => Ok(()),
    }
}

fn slips(args: &Args) -> Result<()> {
    let words: Vec<_> = std::env::args_os().skip(1).map(|word| word.to_string_lossy().into_owned()).collect();
    let is_mode = |word: &str| matches!(word, "move" | "drop" | "inline") && !Path::new(word).exists();
    if let Some(at) = words.windows(2).position(|pair| pair[0] == "--clean" && is_mode(&pair[1])) {
        let joined = [format!("--clean={}", words[at + 1])];
        bail!(
            "--clean takes its mode after `=`. Try:\n  {}",
            command(&[&words[..at], &joined, &words[at + 2..]].concat())
        );
    }

    let with = |added: &str| command(&[&[added.to_owned()], &words[..]].concat());
    if args.in_place && args.clean.is_none() && !args.check {
        bail!("--in-place needs --clean, which says what to change. Try:\n  {}", with("--clean"));
    }
    if !args.stream && (args.eager || args.max_pending.is_some() || args.max_lead.is_some()) {
        bail!("--eager, --max-pending and --max-lead apply only to streams. Try:\n  {}", with("--stream"));
    }
    if args.learn && args.output.is_none() {
        bail!("--learn needs a file to write the model to. Try:\n  {} -o my.model", command(&words));
    }
    Ok(())
}

fn command(words: &[String]) -> String {
    words.iter().fold("unthink".to_owned(), |line, word| format!("{line} {}", shell_word(word)))
}

pub fn shell_word(word: &str) -> String {
    let is_plain = !word.is_empty() && word.chars().all(|c| c.is_alphanumeric() || "-_=./,:".contains(c));
    if is_plain { word.to_owned() } else { format!("'{}'", word.replace('\'', r"'\''")) }
}
