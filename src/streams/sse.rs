//! Server-sent events, framed as the WHATWG standard says.

use std::ops::Range;

use crate::json::{Extent, Progress};

/// The event that is being read. Offsets are from its first byte.
#[derive(Default)]
pub(super) struct SseReader {
    pub data: Vec<u8>,
    pub name: Range<usize>,
    pub lines: u64,
    pub crlf: bool,
    /// It has a line that is neither a field nor a comment.
    pub has_stray_line: bool,
    line_start: usize,
    searched: usize,
    has_data: bool,
    extent: Extent,
}

impl SseReader {
    /// Reads on, and returns the event's length once it is whole. `bytes` starts with the event.
    pub fn advance(&mut self, bytes: &[u8]) -> Option<usize> {
        loop {
            let Some(found) = memchr::memchr2(b'\n', b'\r', &bytes[self.searched..]) else {
                self.searched = bytes.len();
                return None;
            };
            let end = self.searched + found;
            let next = match bytes[end..] {
                [b'\r', b'\n', ..] => end + 2,
                // A line feed may follow.
                [b'\r'] => return None,
                _ => end + 1,
            };
            self.crlf = next - end == 2;

            let line = &bytes[self.line_start..end];
            // Logs often lack the blank line. Joining two whole values could only be an error.
            if self.has_data && matches!(field(line).0, b"data" | b"event" | b"error") && self.data_is_whole()
            {
                let is_late_name = field(line).0 == b"event" && self.name.is_empty();
                if !is_late_name && !field(line).1.is_empty() {
                    return Some(self.line_start);
                }
            }
            let stands_alone = self.line_start == 0 && (line.starts_with(b":") || line.starts_with(b"{"));
            self.read_line(bytes, end);
            (self.line_start, self.searched, self.lines) = (next, next, self.lines + 1);
            if line.is_empty() || stands_alone {
                return Some(next);
            }
        }
    }

    /// Reads a last line that has no line break. Says whether the event was begun and has no data.
    pub fn finish(&mut self, bytes: &[u8]) -> bool {
        self.read_line(bytes, bytes.strip_suffix(b"\r").unwrap_or(bytes).len().max(self.line_start));
        self.data.is_empty()
            && !is_ping(&bytes[self.name.clone()])
            && !matches!(bytes.trim_ascii_start(), [] | [b':', ..])
    }

    pub fn reset(&mut self) {
        self.data.clear();
        *self = Self { data: std::mem::take(&mut self.data), crlf: self.crlf, ..Self::default() };
    }

    fn data_is_whole(&mut self) -> bool {
        matches!(self.extent.advance(&self.data), Progress::Complete(_))
    }

    fn read_line(&mut self, bytes: &[u8], end: usize) {
        let line = &bytes[self.line_start..end];
        match field(line) {
            // A server may end a stream with a plain JSON error.
            _ if self.line_start == 0 && line.starts_with(b"{") => self.data.extend_from_slice(line),
            (b"data", value) => {
                if std::mem::replace(&mut self.has_data, true) {
                    self.data.push(b'\n');
                }
                self.data.extend_from_slice(value);
            }
            (b"event", value) => self.name = end - value.len()..end,
            // Older llama.cpp servers
            (name @ b"error", value) if !self.has_data => {
                self.has_data = true;
                self.name = self.line_start..self.line_start + name.len();
                self.data.extend_from_slice(value);
            }
            (name, _) => {
                let is_field = name.len() < line.len() && !name.contains(&b' ');
                self.has_stray_line |= !is_field && !line.trim_ascii().is_empty() && line != b"id";
            }
        }
    }
}

/// Whether an event with this type, or with this for its data, only keeps the connection open.
pub(super) fn is_ping(word: &[u8]) -> bool {
    matches!(word, b"ping" | b"keepalive" | b"keep-alive" | b"heartbeat")
}

/// A line's field name and value.
pub(super) fn field(line: &[u8]) -> (&[u8], &[u8]) {
    match line.iter().position(|&byte| byte == b':') {
        Some(colon) => (&line[..colon], line[colon + 1..].strip_prefix(b" ").unwrap_or(&line[colon + 1..])),
        None => (line, &[]),
    }
}

/// Appends the event `raw` with other data, and its other lines as they are.
pub(super) fn replace_data(raw: &[u8], data: &[u8], out: &mut Vec<u8>) {
    let mut data = Some(data);
    let mut rest = raw;
    while !rest.is_empty() {
        let len = memchr::memchr2(b'\n', b'\r', rest).unwrap_or(rest.len());
        let break_len = if rest[len..].starts_with(b"\r\n") { 2 } else { usize::from(len < rest.len()) };
        let (line, line_break) = (&rest[..len], &rest[len..len + break_len]);
        let (name, value) = field(line);
        if name != b"data" && !(rest.len() == raw.len() && line.starts_with(b"{")) {
            out.extend_from_slice(&rest[..len + break_len]);
        } else if let Some(data) = data.take() {
            let prefix: &[u8] = match name {
                b"data" if value.is_empty() => b"data:",
                b"data" => &line[..len - value.len()],
                _ => b"",
            };
            let mut start = 0;
            for end in memchr::memchr_iter(b'\n', data).chain([data.len()]) {
                let piece = &data[std::mem::replace(&mut start, end + 1)..end];
                [prefix, piece, line_break].iter().for_each(|bytes| out.extend_from_slice(bytes));
            }
        }
        rest = &rest[len + break_len..];
    }
}
