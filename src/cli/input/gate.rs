//! Opens an input, for every mode, and refuses what is not known to be a model's text.

use std::io::{self, Read};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;

use super::binary;
use super::extension::Extension;
use super::sources::Source;
use super::table::TableFormat;
use crate::cli::args::InputFormat;
use crate::cli::options::{Options, Task};
use crate::cli::storage::{self, ByteStream, Decoded, HEAD_SIZE};

/// Waits for the first bytes, and for no more. `progress` counts the stored bytes that have been read.
pub fn open(source: &Source, options: &Options, progress: Option<Arc<AtomicU64>>) -> io::Result<Decoded> {
    let replaced = source.path.as_deref().filter(|_| source.is_replaced);
    if replaced.is_some_and(|path| path.exists() && !path.is_file()) {
        return Err(io::Error::other("--in-place can replace only a regular file"));
    }
    let Decoded { reader, storage } = storage::open(source.path.as_deref(), progress)?;
    let (head, reader) = storage::peek(Box::new(Screened { reader, head: Vec::new() }), <[u8]>::is_empty)?;

    // Line by line a table is at least not one text, but cleaning would cut its cells out.
    let trusts_name = options.from == InputFormat::Auto
        || options.from == InputFormat::Lines && options.task == Task::Clean;
    if let Extension::Table(format) = source.extension()
        && trusts_name
    {
        return Err(refuse_table(format));
    }
    if let Some(path) = replaced {
        admit_name(path, options.from)?;
        admit_name(&path.canonicalize()?, options.from)?;
        if head.starts_with(b"#!/") && options.from == InputFormat::Auto {
            return Err(refuse_unknown("a script"));
        }
    }
    if options.stream.is_some() && options.from == InputFormat::Auto {
        // Only what has arrived already is looked at.
        let is_whole_file = storage.metadata.is_some() && head.len() < HEAD_SIZE;
        admit_rows(&head, is_whole_file || head.ends_with(b"\n"), options)?;
    }
    Ok(Decoded { reader, storage })
}

/// The last look at an input that is about to be taken for one text.
pub fn admit_text(text: &[u8], complete: bool, options: &Options) -> io::Result<()> {
    if memchr::memchr(0, text).is_some() && binary::is_dense(text) {
        return Err(refuse_binary("a binary file"));
    }
    if options.from == InputFormat::Auto { admit_rows(text, complete, options) } else { Ok(()) }
}

fn admit_rows(text: &[u8], complete: bool, options: &Options) -> io::Result<()> {
    TableFormat::of_text(text, complete, &options.splitter).map(refuse_table).map_or(Ok(()), Err)
}

fn admit_name(path: &Path, from: InputFormat) -> io::Result<()> {
    match (Extension::of(path), from) {
        // Under --from json only what parses is touched.
        (_, InputFormat::Text | InputFormat::Json | InputFormat::Jsonl) => Ok(()),
        (Extension::Table(format), _) => Err(refuse_table(format)),
        (Extension::Other(extension), _)
            if path.file_name().is_some_and(|name| name.eq_ignore_ascii_case(&extension)) =>
        {
            Err(refuse_unknown("a build file"))
        }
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

/// Every table ends here, however it was recognised.
fn refuse_table(format: TableFormat) -> io::Error {
    let otherwise = if format.is_text() { ", or give --from text if it is one reply" } else { "" };
    io::Error::other(format!("this is a table ({format}), which is not read; convert it to JSONL{otherwise}"))
}

fn refuse_binary(description: &str) -> io::Error {
    io::Error::other(format!("this is {description}, not text or JSON"))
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
                return Err(refuse_table(format));
            }
            if let Some(description) = binary::describe(&self.head) {
                return Err(refuse_binary(&description));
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
