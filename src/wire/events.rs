//! Cuts a stream into events, holding only the one that is still incomplete.

use super::{Framing, sse};
use crate::json::{Extent, Progress};

/// One event. The `raw` bytes of all events together are the stream.
#[derive(Clone, Copy)]
pub(super) struct Event<'e> {
    pub raw: &'e [u8],
    pub data: &'e [u8],
    /// The SSE event type.
    pub name: &'e [u8],
    pub line: u64,
    /// The stream ended inside it.
    pub unterminated: bool,
    /// The stream ended inside it, before any data.
    pub stub: bool,
}

pub(super) struct Events {
    pub framing: Framing,
    pub line: u64,
    sse: sse::Reader,
    extent: Extent,
    searched: usize,
    crlf: bool,
}

impl Events {
    pub fn new(framing: Framing) -> Self {
        Self {
            framing,
            line: 1,
            sse: sse::Reader::default(),
            extent: Extent::default(),
            searched: 0,
            crlf: false,
        }
    }

    pub fn line_break(&self) -> &'static [u8] {
        if self.crlf { b"\r\n" } else { b"\n" }
    }

    /// Hands over the event at the start of `bytes` if it is all there, and returns its length.
    pub fn next(&mut self, bytes: &[u8], complete: bool, handle: impl FnOnce(&Self, Event)) -> Option<usize> {
        if bytes.is_empty() {
            return None;
        }
        let found = match self.framing {
            Framing::Text => Some(bytes.len()),
            Framing::Sse => self.sse.advance(bytes),
            Framing::JsonValues => self.value_len(bytes),
            Framing::Lines | Framing::JsonLines => {
                let from = std::mem::replace(&mut self.searched, bytes.len());
                memchr::memchr(b'\n', &bytes[from..]).map(|at| from + at + 1)
            }
        };
        let raw = &bytes[..found.or(complete.then_some(bytes.len()))?];
        let mut event =
            Event { raw, data: raw, name: b"", line: self.line, unterminated: found.is_none(), stub: false };

        let lines = match self.framing {
            Framing::Sse => {
                event.stub = event.unterminated && self.sse.finish(raw);
                self.crlf = self.sse.crlf;
                (event.data, event.name) = (&self.sse.data, &raw[self.sse.name.clone()]);
                self.sse.lines
            }
            Framing::Lines | Framing::JsonLines => {
                self.crlf = raw.ends_with(b"\r\n") || self.crlf && event.unterminated;
                1
            }
            Framing::JsonValues | Framing::Text => {
                if self.framing == Framing::JsonValues && is_separator(raw[0]) {
                    event.data = b"";
                }
                memchr::memchr_iter(b'\n', raw).count() as u64
            }
        };
        handle(self, event);

        self.line += lines;
        self.searched = 0;
        match self.framing {
            Framing::Sse => self.sse.reset(),
            Framing::JsonValues => self.extent = Extent::default(),
            _ => {}
        }
        Some(raw.len())
    }

    fn value_len(&mut self, bytes: &[u8]) -> Option<usize> {
        match bytes.iter().take_while(|&&byte| is_separator(byte)).count() {
            0 => match self.extent.advance(bytes) {
                Progress::Complete(end) | Progress::Broken(end) => Some(end.max(1)),
                Progress::NeedMore => None,
            },
            separators => Some(separators),
        }
    }
}

fn is_separator(byte: u8) -> bool {
    byte.is_ascii_whitespace() || b"[,]".contains(&byte)
}
