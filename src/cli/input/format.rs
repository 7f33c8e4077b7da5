//! Decides whether an input is records or text, from the flags, its name and its first bytes.

use std::io::{self, Read};

use unthink::formats::{Format, Sniffed, Sniffer};

use super::batch::Batch;
use super::extension::Extension;
use super::gate;
use super::sources::Source;
use crate::cli::args::{CleanMode, InputFormat};
use crate::cli::options::{Options, Task};

/// The start of an input, read into its first batch.
pub(super) struct Lookahead<'l> {
    pub reader: &'l mut dyn Read,
    pub batch: &'l mut Batch,
    pub ended: bool,
}

impl Lookahead<'_> {
    fn extend(&mut self) -> io::Result<()> {
        self.ended = self.batch.read(self.reader)?;
        Ok(())
    }
}

pub(super) struct InputKind {
    pub format: Format,
    /// A file in a directory that holds nothing known.
    pub is_foreign: bool,
}

/// `None` is a file that is not worth reading.
pub(super) fn decide(
    source: &Source,
    options: &Options,
    start: &mut Lookahead,
) -> io::Result<Option<InputKind>> {
    let given = match options.from {
        InputFormat::Auto => None,
        InputFormat::Text => Some(Format::Text),
        InputFormat::Lines => Some(Format::Lines),
        InputFormat::Json => Some(Format::Json),
        InputFormat::Jsonl => Some(Format::JsonLines),
    };
    let format = match given {
        Some(format) if !source.walked => format,
        _ => match sniff(options, start)? {
            sniffed if source.walked && sniffed != Sniffed::Records => {
                return Ok((options.task != Task::Learn)
                    .then_some(InputKind { format: Format::Json, is_foreign: true }));
            }
            Sniffed::Stream => return Err(io::Error::other(stream_advice(options, source))),
            sniffed => given.unwrap_or_else(|| infer(sniffed, source, options, start.batch.bytes())),
        },
    };

    if format == Format::Text {
        while !start.ended && start.batch.bytes().len() <= options.max_record {
            start.extend()?;
        }
        gate::admit_text(start.batch.bytes(), start.ended, options)?;
    }
    let moves = options.clean == Some(CleanMode::Move);
    if moves && source.is_replaced && matches!(format, Format::Text | Format::Lines) {
        return Err(io::Error::other(
            "plain text has no place to move reasoning to; use --clean=drop or --clean=inline",
        ));
    }
    Ok(Some(InputKind { format, is_foreign: false }))
}

fn sniff(options: &Options, start: &mut Lookahead) -> io::Result<Sniffed> {
    let mut sniffer = Sniffer::new(&options.records);
    loop {
        start.extend()?;
        if let Some(sniffed) = sniffer.sniff(start.batch.bytes(), start.ended) {
            return Ok(sniffed);
        }
    }
}

fn infer(sniffed: Sniffed, source: &Source, options: &Options, start: &[u8]) -> Format {
    let has_fields = !options.fields.is_empty();
    let start = start.trim_ascii_start();
    // In a file named as text, lines in quotes are dialogue and unknown JSON is an answer, unless they hold tags.
    let is_doubtful = !has_fields && (start.starts_with(b"\"") || sniffed == Sniffed::UnknownRecords);
    match (source.extension(), sniffed) {
        (Extension::Json, _) => Format::Json,
        (Extension::JsonLines, _) => Format::JsonLines,
        (Extension::Text, _) if is_doubtful && memchr::memmem::find(start, b"</").is_none() => Format::Text,
        (_, Sniffed::Text) if !(has_fields && matches!(start, [] | [b'{', ..])) => Format::Text,
        _ => Format::Json,
    }
}

pub fn stream_advice(options: &Options, source: &Source) -> String {
    let clean = match options.clean {
        None => "",
        Some(CleanMode::Move) => " --clean",
        Some(CleanMode::Drop) => " --clean=drop",
        Some(CleanMode::Inline) => " --clean=inline",
    };
    let path = source.path.as_ref().map_or(String::new(), |_| format!(" {}", shell_word(&source.name)));
    format!("this is a recorded stream, not whole messages. Try: unthink --stream{clean}{path}")
}

pub fn shell_word(word: &str) -> String {
    let is_plain = !word.is_empty() && word.chars().all(|c| c.is_alphanumeric() || "-_=./,:".contains(c));
    if is_plain { word.to_owned() } else { format!("'{}'", word.replace('\'', r"'\''")) }
}
