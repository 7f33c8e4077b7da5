//! How cells are written.

use std::borrow::Cow;
use std::io::Read;
use std::ops::Range;

use csv::ByteRecord;

#[derive(Clone, Copy, PartialEq)]
pub struct Style {
    pub delimiter: u8,
    /// Quotes mean something. In much TSV they are only text.
    pub quotes: bool,
}

impl Style {
    pub fn reader<R: Read>(self, source: R) -> csv::Reader<R> {
        let mut builder = csv::ReaderBuilder::new();
        builder.delimiter(self.delimiter).quoting(self.quotes).has_headers(false).flexible(true);
        builder.buffer_capacity(1 << 16).from_reader(source)
    }

    /// Where each of the `cells` is in `raw`, quotes included. `None` if a quote is out of place, which
    /// the reader lets pass.
    pub fn spans(self, raw: &[u8], cells: &ByteRecord) -> Option<Vec<Range<usize>>> {
        let mut spans: Vec<Range<usize>> = Vec::with_capacity(cells.len());
        for cell in cells {
            let start = spans.last().map_or(0, |last| last.end + 1);
            let is_quoted = self.quotes && raw.get(start) == Some(&b'"');
            let quotes = if is_quoted { 2 + memchr::memchr_iter(b'"', cell).count() } else { 0 };
            let end = start + cell.len() + quotes;
            let is_whole =
                raw.get(start..end).is_some_and(|serialized| !is_quoted || serialized.ends_with(b"\""));
            spans.push(
                is_whole
                    .then_some(start..end)
                    .filter(|_| raw.get(end).is_none_or(|&next| next == self.delimiter))?,
            );
        }
        Some(spans)
    }

    pub fn needs_quotes(self, text: &[u8]) -> bool {
        memchr::memchr3(self.delimiter, b'\n', b'\r', text).is_some()
            || self.quotes && memchr::memchr(b'"', text).is_some()
    }

    pub fn write(self, text: &str, always_quoted: bool, out: &mut Vec<u8>) {
        let text = text.as_bytes();
        if !always_quoted && !self.needs_quotes(text) {
            return out.extend_from_slice(text);
        }
        out.push(b'"');
        let mut start = 0;
        // Each quote ends one stretch and starts the next, which doubles it.
        for at in memchr::memchr_iter(b'"', text) {
            out.extend_from_slice(&text[std::mem::replace(&mut start, at)..=at]);
        }
        out.extend_from_slice(&text[start..]);
        out.push(b'"');
    }
}

pub fn decode(cell: &[u8]) -> Cow<'_, str> {
    std::str::from_utf8(cell).map_or_else(|_| String::from_utf8_lossy(cell), Cow::Borrowed)
}

/// Rows that were pasted from a chat may still have their fence.
pub fn is_blank(cells: &ByteRecord) -> bool {
    matches!(cells.as_slice().trim_ascii(), b"" | b"```")
}

/// `range` without the line breaks at its ends.
pub fn trimmed(bytes: &[u8], range: Range<usize>) -> Range<usize> {
    let is_text = |&at: &usize| !matches!(bytes[at], b'\r' | b'\n');
    let start = range.clone().find(is_text).unwrap_or(range.end);
    start..range.rev().find(is_text).map_or(start, |last| last + 1)
}
