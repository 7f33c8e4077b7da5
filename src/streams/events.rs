//! Cuts a stream into events, holding only the one that is still incomplete.

use super::framing::Framing;
use super::sse::SseReader;
use crate::json::{Extent, Progress};

/// One event. The `raw` bytes of all events together are the stream.
#[derive(Clone, Copy)]
pub(super) struct Event<'e> {
    pub raw: &'e [u8],
    pub data: &'e [u8],
    /// The SSE event type.
    pub name: &'e [u8],
    pub form: EventForm,
}

#[derive(Clone, Copy)]
pub(super) struct EventForm {
    pub framing: Framing,
    pub line: u64,
    pub line_break: &'static [u8],
    /// How many of the raw bytes are the separators before a JSON value.
    pub lead: usize,
    /// The stream ended inside it.
    pub unterminated: bool,
    /// The stream ended inside it, before any data.
    pub stub: bool,
    pub has_stray_line: bool,
}

impl Event<'_> {
    /// An event with no bytes, in the place of this one.
    pub fn left_out(self) -> Event<'static> {
        let form = EventForm { lead: 0, unterminated: false, stub: false, ..self.form };
        Event { raw: b"", data: b"", name: b"", form }
    }

    pub fn closes_array(&self) -> bool {
        self.form.framing == Framing::JsonArray && self.data.is_empty() && self.raw.ends_with(b"]")
    }
}

pub(super) struct Events {
    framing: Framing,
    pub line: u64,
    sse: SseReader,
    extent: Extent,
    searched: usize,
    crlf: bool,
}

impl Events {
    pub fn new(framing: Framing, line: u64) -> Self {
        Self { framing, line, sse: SseReader::default(), extent: Extent::default(), searched: 0, crlf: false }
    }

    /// An event with no bytes, at the current place.
    pub fn nothing(&self) -> Event<'static> {
        let form = EventForm {
            framing: self.framing,
            line: self.line,
            line_break: if self.crlf { b"\r\n" } else { b"\n" },
            lead: 0,
            unterminated: false,
            stub: false,
            has_stray_line: false,
        };
        Event { raw: b"", data: b"", name: b"", form }
    }

    /// Hands over the event at the start of `bytes` if it is all there, and returns its length.
    pub fn next(&mut self, bytes: &[u8], complete: bool, handle: impl FnOnce(Event)) -> Option<usize> {
        if bytes.is_empty() {
            return None;
        }
        let found = match self.framing {
            Framing::Text => Some(bytes.len()),
            Framing::Sse => self.sse.advance(bytes),
            Framing::JsonValues | Framing::JsonArray => self.value_len(bytes),
            Framing::Lines | Framing::JsonLines => {
                let from = std::mem::replace(&mut self.searched, bytes.len());
                memchr::memchr(b'\n', &bytes[from..]).map(|at| from + at + 1)
            }
        };
        let raw = &bytes[..found.or(complete.then_some(bytes.len()))?];
        let unterminated = found.is_none();
        let stub = unterminated && self.framing == Framing::Sse && self.sse.finish(raw);
        match self.framing {
            Framing::Sse => self.crlf = self.sse.crlf,
            Framing::Lines | Framing::JsonLines => {
                self.crlf = raw.ends_with(b"\r\n") || self.crlf && unterminated
            }
            _ => {}
        }
        let mut event = Event { raw, data: raw, ..self.nothing() };
        (event.form.unterminated, event.form.stub) = (unterminated, stub);

        let count_lines = |bytes| memchr::memchr_iter(b'\n', bytes).count() as u64;
        self.line += match self.framing {
            Framing::Sse => {
                (event.data, event.name) = (&self.sse.data, &raw[self.sse.name.clone()]);
                event.form.has_stray_line = self.sse.has_stray_line;
                self.sse.lines
            }
            Framing::Lines | Framing::JsonLines => 1,
            Framing::JsonValues | Framing::JsonArray => {
                (event.data, event.form.lead) = (&raw[self.searched..], self.searched);
                event.form.line += count_lines(&raw[..self.searched]);
                count_lines(raw)
            }
            Framing::Text => count_lines(raw),
        };
        handle(event);

        self.searched = 0;
        match self.framing {
            Framing::Sse => self.sse.reset(),
            Framing::JsonValues | Framing::JsonArray => self.extent = Extent::default(),
            _ => {}
        }
        Some(raw.len())
    }

    /// A value takes the separators before it, so that it can be left out with its comma.
    fn value_len(&mut self, bytes: &[u8]) -> Option<usize> {
        let is_separator = |byte: &&u8| byte.is_ascii_whitespace() || b"[,".contains(byte);
        self.searched += bytes[self.searched..].iter().take_while(is_separator).count();
        if *bytes.get(self.searched)? == b']' {
            self.searched += 1;
            return Some(self.searched);
        }
        match self.extent.advance(&bytes[self.searched..]) {
            Progress::Complete(end) | Progress::Broken(end) => Some(self.searched + end.max(1)),
            Progress::NeedMore => None,
        }
    }
}
