//! Tells records from text by an input's first bytes, waiting for no more than it needs.

use super::frame::{Content, Format, Frame, Framer};
use super::shapes::{self, Recognised, Selector};
use crate::json::{Kind, SyntaxError, Tape, Value};

/// How many records are read before an input is given up as text.
const RECORDS: usize = 8;
/// How much of a broken record is searched for a known key.
const GLANCE: usize = 4096;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Sniffed {
    Records,
    /// JSON values, none of a known shape.
    UnknownRecords,
    /// The events of a recorded API stream.
    Stream,
    Text,
}

#[derive(Clone, Copy, PartialEq)]
enum Seen {
    Known,
    Event,
    Object,
    String,
    OtherJson,
    /// Not JSON, but it starts as a known shape does.
    Damaged,
    Broken,
}

pub struct Sniffer<'s> {
    selector: &'s Selector,
    framer: Framer,
    framed: usize,
    seen: Vec<Seen>,
    in_array: bool,
}

impl<'s> Sniffer<'s> {
    pub fn new(selector: &'s Selector, max_record: usize) -> Self {
        Self {
            selector,
            framer: Framer::new(Format::Json, max_record),
            framed: 0,
            seen: Vec::new(),
            in_array: false,
        }
    }

    /// `bytes` is all of the input so far. `None` asks for more.
    pub fn sniff(&mut self, bytes: &[u8], complete: bool) -> Option<Sniffed> {
        if crate::wire::is_event_stream(&bytes[..bytes.len().min(GLANCE)]) {
            return Some(Sniffed::Stream);
        }
        let mut frames = Vec::new();
        let start = self.framed;
        self.framed += self.framer.frame(&bytes[start..], complete, &mut frames);
        for frame in frames.iter().take(RECORDS - self.seen.len()) {
            let seen = self.judge(frame, &bytes[start..]);
            self.seen.push(seen);
            if matches!(self.seen[0], Seen::Known | Seen::Event | Seen::Damaged) {
                break;
            }
        }

        let refused = frames.iter().any(|frame| frame.content == Content::TooLarge);
        let enough = complete || refused || self.seen.len() == RECORDS || self.framed > GLANCE << 12;
        let Some((&first, others)) = self.seen.split_first() else { return enough.then_some(Sniffed::Text) };
        let all = |wanted: &[Seen]| others.iter().all(|seen| wanted.contains(seen));
        let starts_object = self.in_array || bytes.trim_ascii_start().starts_with(b"{");
        let at_line_end = enough || self.framed == bytes.len() && bytes.ends_with(b"\n");
        match first {
            Seen::Known | Seen::Damaged => Some(Sniffed::Records),
            Seen::Event => Some(Sniffed::Stream),
            // A story may open with a line in quotes.
            Seen::String if !self.in_array && at_line_end && all(&[Seen::String, Seen::Known]) => {
                Some(Sniffed::Records)
            }
            _ if starts_object && others.contains(&Seen::Known) => Some(Sniffed::Records),
            _ if !enough => None,
            Seen::Broken if others.len() >= 2 && all(&[Seen::Known]) => Some(Sniffed::Records),
            Seen::Object | Seen::OtherJson if !self.selector.fields.is_empty() => {
                Some(Sniffed::UnknownRecords)
            }
            Seen::Object if !self.in_array && others.contains(&Seen::Object) => Some(Sniffed::UnknownRecords),
            _ => Some(Sniffed::Text),
        }
    }

    fn judge(&mut self, frame: &Frame, bytes: &[u8]) -> Seen {
        let mut tape = Tape::default();
        let parsed = match frame.content {
            Content::Json(element) => match tape.parse(&bytes[frame.range.clone()]) {
                Ok(document) => Ok((document, element)),
                Err(error) => Err(error.cause == SyntaxError::TOO_DEEP),
            },
            content => Err(matches!(content, Content::TooLarge | Content::Broken(SyntaxError::TOO_DEEP))),
        };
        let (document, element) = match parsed {
            Ok(parsed) => parsed,
            Err(is_past_limits) => return self.judge_broken(&bytes[frame.range.start..], is_past_limits),
        };

        self.in_array |= element.is_some();
        let root = document.root();
        // A list of strings is more often a model's answer than a file of them.
        let is_text =
            |value: Value| value.is(Kind::String) && memchr::memmem::find(value.inner(), b"</").is_none();
        let is_list = root.is(Kind::Array) && root.children().all(is_text);
        let only_words = self.selector.fields.is_empty() && (is_list || is_text(root));
        match shapes::find_messages(root, element, self.selector, &mut |_, _| {}) {
            _ if only_words && root.is(Kind::String) => Seen::String,
            Recognised::Known if !only_words => Seen::Known,
            Recognised::StreamEvent => Seen::Event,
            _ if root.is(Kind::Object) => Seen::Object,
            _ => Seen::OtherJson,
        }
    }

    fn judge_broken(&self, bytes: &[u8], is_past_limits: bool) -> Seen {
        let opening = &bytes[..bytes.len().min(GLANCE)];
        let is_json = match opening {
            [b'{' | b'[', rest @ ..] => matches!(rest.trim_ascii_start(), [b'"' | b'{' | b'[', ..]),
            _ => false,
        };
        let has = |key: &&str| memchr::memmem::find(opening, format!("\"{key}\":").as_bytes()).is_some();
        let is_record =
            is_past_limits || !self.selector.fields.is_empty() || shapes::TELLING_KEYS.iter().any(has);
        if is_json && is_record { Seen::Damaged } else { Seen::Broken }
    }
}
