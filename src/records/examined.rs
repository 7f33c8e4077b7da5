//! A message that has been split, with the reasoning that its record already kept apart.

use std::borrow::Cow;

use super::text::Text;
use crate::json::{Kind, Value, string};
use crate::split::BLOCK_SEPARATOR;
use crate::{Boundary, Explanation, SpanKind, Split, Strategy};

const ESCAPED_SEPARATOR: &[u8] = br"\n\n";

/// A piece of reasoning that was apart, trimmed.
pub(super) struct Apart<'a> {
    pub text: String,
    /// The same, as the record spells it.
    pub raw: &'a [u8],
}

pub struct Examined<'a> {
    /// The split of the visible text.
    pub split: Split<'a>,
    pub explanation: Option<Explanation>,
    pub(super) text: Text<'a>,
    pub(super) apart: &'a [Apart<'a>],
    /// The message's text and the record that holds it, unless the input is plain text.
    pub(super) place: Option<(Value<'a>, Value<'a>)>,
    pub(super) element: Option<usize>,
    /// All that the split found is in the shape's own place already.
    pub(super) at_home: bool,
    /// The original bytes are valid in a result as they are.
    pub(super) copyable: bool,
}

impl<'a> Examined<'a> {
    /// Whether all of the reasoning was apart already.
    pub fn is_native(&self) -> bool {
        self.at_home || !self.apart.is_empty() && self.split.strategy() == Strategy::None
    }

    pub fn strategy(&self) -> &'static str {
        if self.is_native() { "native" } else { self.split.strategy().name() }
    }

    pub fn confidence(&self) -> u8 {
        if self.is_native() { 100 } else { self.split.confidence() }
    }

    /// The visible text that was split.
    pub fn text(&self) -> &'a str {
        self.text.decoded
    }

    /// All reasoning, with what was apart first.
    pub fn reasoning(&self) -> Cow<'a, str> {
        let leaked = self.split.reasoning();
        if self.apart.is_empty() {
            return leaked;
        }
        let mut pieces: Vec<&str> = self.apart.iter().map(|piece| &*piece.text).collect();
        pieces.extend(Some(&*leaked).filter(|_| self.has_new_reasoning()));
        Cow::Owned(pieces.join(BLOCK_SEPARATOR))
    }

    /// Whether there is reasoning or an empty block of it, and not only a wrapper around the answer.
    pub(super) fn has_block(&self) -> bool {
        !self.apart.is_empty() || self.has_new_reasoning() || self.split.boundary() != Some(Boundary::Marker)
    }

    /// Whether the visible text held reasoning that is not also apart.
    pub(super) fn has_new_reasoning(&self) -> bool {
        if self.apart.is_empty() {
            return self.split.spans().iter().any(|span| span.kind.is_reasoning());
        }
        let leaked = self.split.reasoning();
        !leaked.is_empty() && !self.apart.iter().any(|piece| holds_block(&piece.text, &leaked))
    }

    /// Appends all reasoning as the inside of a JSON string.
    pub fn write_reasoning(&self, out: &mut Vec<u8>) {
        match self.copyable {
            true => self.copy_reasoning(out),
            false => string::encode_into(&self.reasoning(), out),
        }
    }

    /// Appends the content as the inside of a JSON string.
    pub fn write_content(&self, out: &mut Vec<u8>) {
        match self.copyable {
            true => self.copy_content(out),
            false => string::encode_into(&self.split.content(), out),
        }
    }

    /// Appends all reasoning as the record spells it.
    pub(super) fn copy_reasoning(&self, out: &mut Vec<u8>) {
        let has_leak = self.has_new_reasoning();
        for (index, piece) in self.apart.iter().enumerate() {
            out.extend_from_slice(piece.raw);
            if index + 1 < self.apart.len() || has_leak {
                out.extend_from_slice(ESCAPED_SEPARATOR);
            }
        }
        if has_leak {
            self.copy_leaked(out);
        }
    }

    pub(super) fn copy_leaked(&self, out: &mut Vec<u8>) {
        let (start, mut cursor) = (out.len(), self.text.cursor());
        for span in self.split.spans().iter().filter(|span| span.kind.is_reasoning()) {
            let unquoted = (span.kind == SpanKind::QuotedReasoning).then(|| self.split.text_of(span));
            if out.len() > start && unquoted.as_ref().is_none_or(|text| !text.is_empty()) {
                self.spell(BLOCK_SEPARATOR, out);
            }
            match unquoted {
                Some(text) => self.spell(&text, out),
                None => cursor.copy(span.range.clone(), out),
            }
        }
    }

    pub(super) fn copy_content(&self, out: &mut Vec<u8>) {
        let mut cursor = self.text.cursor();
        for span in self.split.spans().iter().filter(|span| span.kind == SpanKind::Content) {
            cursor.copy(span.range.clone(), out);
        }
    }

    /// Appends new text as the record would spell it.
    pub(super) fn spell(&self, text: &str, out: &mut Vec<u8>) {
        match self.text.source.escaped {
            true => string::encode_into(text, out),
            false => out.extend_from_slice(text.as_bytes()),
        }
    }

    /// Appends the message's path in `--field` syntax, if it is in a JSON record.
    pub fn write_path(&self, out: &mut String) {
        if let Some((text, _)) = self.place {
            text.write_path(self.element, out);
        }
    }

    /// The record's own id. A batch line's `custom_id` comes first, since that is what its request had.
    pub fn id(&self) -> Option<Value<'a>> {
        let (_, record) = self.place?;
        let mut ids = ["custom_id", "id"].into_iter().filter_map(|key| record.get(key));
        ids.find(|id| matches!(id.kind(), Kind::String | Kind::Number))
    }

    /// A string that the record has at its top level.
    pub fn record_string(&self, key: &str) -> Option<Cow<'a, str>> {
        Some(self.place?.1.string(key)?.text())
    }
}

/// Whether `block` is in `stored` as whole lines. A short thought may be part of a longer one by chance.
pub(super) fn holds_block(stored: &str, block: &str) -> bool {
    block.len() <= stored.len()
        && stored.match_indices(block).any(|(at, _)| {
            let (before, after) = (&stored[..at], &stored[at + block.len()..]);
            (before.is_empty() || before.ends_with('\n'))
                && (after.is_empty() || after.starts_with(['\n', '\r']))
        })
}
