//! Opens an input, for every mode, and refuses what is not known to be a model's text.

use std::io::{self, Read};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;

use super::binary;
use super::extension::Extension;
use super::sources::Source;
use super::table::TableFormat;
use crate::cli::args::flags::InputFormat;
use crate::cli::args::options::{Options, Task};
use crate::cli::storage::{self, ByteStream, Decoded, HEAD_SIZE};

/// For a live stream, which a table is not.
pub fn open_stream(source: &Source, options: &Options) -> io::Result<Decoded> {
    match open(source, options, None)? {
        (_, Some(format)) => Err(refuse_table(format, "which is no stream; leave out --stream")),
        (decoded, None) => Ok(decoded),
    }
}

/// Waits for the first bytes, and for no more. Says if they, the name or the flags show a table.
///
/// `progress` counts the stored bytes that have been read.
pub fn open(
    source: &Source,
    options: &Options,
    progress: Option<Arc<AtomicU64>>,
) -> io::Result<(Decoded, Option<TableFormat>)> {
    let replaced = source.path.as_deref().filter(|_| source.is_replaced);
    if replaced.is_some_and(|path| path.exists() && !path.is_file()) {
        return Err(io::Error::other("--in-place can replace only a regular file"));
    }
    let Decoded { reader, storage } = storage::open(source.path.as_deref(), progress)?;
    let needs_more =
        |head: &[u8]| head.is_empty() || options.stream.is_none() && TableFormat::may_start(head);
    let (head, reader) = storage::peek(reader, needs_more)?;
    let told = told_table(source, options)?;
    if let Some(format) = TableFormat::of_magic(&head).or(told.filter(|format| !format.is_text())) {
        if told.is_none() && options.from != InputFormat::Auto {
            return Err(refuse_table(format, "not what --from says"));
        }
        return Ok((Decoded { reader, storage }, Some(format)));
    }

    let (head, reader) = storage::peek(Box::new(Screened { reader, head: Vec::new() }), <[u8]>::is_empty)?;
    if let Some(path) = replaced.filter(|_| told.is_none()) {
        admit_name(path, options.from)?;
        admit_name(&path.canonicalize()?, options.from)?;
        if head.starts_with(b"#!/") && options.from == InputFormat::Auto {
            return Err(refuse_unknown("a script"));
        }
    }
    // Only what has arrived already is looked at.
    let is_complete = storage.metadata.is_some() && head.len() < HEAD_SIZE || head.ends_with(b"\n");
    let in_stream = || options.stream.as_ref().and_then(|_| rows(&head, is_complete, options));
    let table = told.or_else(in_stream);
    Ok((Decoded { reader, storage }, table))
}

/// The kind of table that the flags or the name say.
fn told_table(source: &Source, options: &Options) -> io::Result<Option<TableFormat>> {
    let named = if let Extension::Table(format) = source.extension() { Some(format) } else { None };
    Ok(match options.from {
        _ if source.walked => named,
        InputFormat::Auto => named,
        InputFormat::Csv => Some(TableFormat::Csv),
        InputFormat::Tsv => Some(TableFormat::Tsv),
        InputFormat::Parquet => Some(TableFormat::Parquet),
        InputFormat::Arrow => Some(TableFormat::Arrow),
        // Line by line a table is at least not one text, but cleaning would cut its cells out.
        InputFormat::Lines if options.task == Task::Clean => {
            return named.map_or(Ok(None), |format| Err(refuse_table(format, "whose lines are not replies")));
        }
        _ => None,
    })
}

/// The last look at an input that is about to be taken for one text.
pub fn admit_text(text: &[u8]) -> io::Result<()> {
    if memchr::memchr(0, text).is_some() && binary::is_dense(text) {
        return Err(io::Error::other(binary::UNKNOWN_KIND));
    }
    Ok(())
}

/// The kind of table that a text is after all, unless the flags vouch for it.
pub fn rows(text: &[u8], complete: bool, options: &Options) -> Option<TableFormat> {
    (options.from == InputFormat::Auto).then(|| TableFormat::of_text(text, complete, &options.splitter))?
}

fn admit_name(path: &Path, from: InputFormat) -> io::Result<()> {
    match (Extension::of(path), from) {
        // Under --from json only what parses is touched.
        (_, InputFormat::Text | InputFormat::Json | InputFormat::Jsonl) => Ok(()),
        (Extension::Table(format), _) => Err(refuse_table(format, "under a link whose name does not say so")),
        (Extension::BuildFile, _) => Err(refuse_unknown("a build file")),
        (Extension::Other(extension), _) => Err(refuse_unknown(&format!("a .{extension} file"))),
        _ => Ok(()),
    }
}

fn refuse_unknown(description: &str) -> io::Error {
    io::Error::other(format!(
        "left as it was: {description} is not known to be text or JSON; \
         give --from text if it is one reply, or --from json if it holds records"
    ))
}

pub fn refuse_table(format: TableFormat, reason: &str) -> io::Error {
    let otherwise = if format.is_text() { ", or give --from text if it is one reply" } else { "" };
    io::Error::other(format!("this is a table ({format}), {reason}{otherwise}"))
}

/// Judges the head of an input as it passes, so that a live stream never waits to be judged.
struct Screened {
    reader: ByteStream,
    head: Vec<u8>,
}

impl Read for Screened {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let len = self.reader.read(buffer)?;
        let new = &buffer[..len.min(HEAD_SIZE - self.head.len())];
        // Past the signatures, only a control character can change the verdict.
        let may_tell = self.head.len() < 16 || new.iter().any(binary::is_control);
        self.head.extend_from_slice(new);
        if may_tell && !starts_with_record(&self.head) {
            if let Some(format) = TableFormat::of_magic(&self.head) {
                return Err(refuse_table(format, "not text or JSON"));
            }
            if let Some(refusal) = binary::refusal(&self.head) {
                return Err(io::Error::other(refusal));
            }
        }
        Ok(len)
    }
}

/// A crash can leave a run of NULs in a log. That costs the records that it hit, and no others.
fn starts_with_record(head: &[u8]) -> bool {
    let is_clean = |end| !head[..end].iter().any(binary::is_control);
    matches!(head.trim_ascii_start(), [b'{' | b'[', ..]) && memchr::memchr(b'\n', head).is_some_and(is_clean)
}
