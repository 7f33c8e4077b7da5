//! Splits a JSON string without decoding it.
//!
//! When a block opens the text and its closer starts a line, nothing between them can change the split.
//! If the answer has no marker either, the split is known.

use smallvec::smallvec;

use crate::clean::Policy;
use crate::json::{Value, string};
use crate::rules::{Dialect, Match, Rules, Token};
use crate::{Boundary, Span, SpanKind, Split, Strategy, detect};

/// What stands for a text whose split is known: a byte for each of its four parts.
pub(crate) const OUTLINE: &str = "<r>a";

/// The block that opens a string. Its offsets are those of the string's bytes, which are still escaped.
pub(crate) struct LeadingBlock<'r, 'd> {
    text: Value<'d>,
    dialect: &'r Dialect,
    opener: Token,
    closer: Token,
}

impl<'r, 'd> LeadingBlock<'r, 'd> {
    pub fn of(rules: &'r Rules, text: Value<'d>) -> Option<Self> {
        let raw = text.inner();
        if text.escapes().hidden_ascii {
            return None;
        }
        let opener = rules.usual_opener_at(raw).or_else(|| rules.token_at(raw, 0))?;
        let dialect = &rules.dialects[rules.roles[opener.marker].opens?];
        let [marker] = dialect.closers[..] else { return None };
        let closer = &rules.markers[marker];
        // Such a closer is spelled the same in the bytes as in the text.
        let is_plain = closer.head().iter().all(|&b| b.is_ascii_graphic() && b != b'"' && b != b'\\');
        if dialect.quoted || dialect.leading || !is_plain || closer.is_words() {
            return None;
        }

        let mut starts = memchr::memchr_iter(closer.head()[0], &raw[opener.end..]).map(|at| opener.end + at);
        let is_exact = |at: usize| raw[at..].starts_with(closer.text.as_bytes());
        let start =
            starts.find(|&at| is_exact(at) || closer.shared_prefix(&raw[at..]) == closer.head().len())?;
        let end = start + closer.text.len();
        let starts_line = raw[..start].ends_with(b"\\n") && string::starts_escape(raw, start - 2);
        (starts_line
            && (closer.is_tag() && is_exact(start) || closer.match_at(raw, start, true) == Match::Full(end)))
        .then_some(Self { text, dialect, opener, closer: Token { marker, start, end } })
    }

    /// If the cascade could find only this block and an answer: where the parts of the [`OUTLINE`] are in the
    /// record, and the split of that.
    pub fn outline(&self, policy: &Policy) -> Option<([usize; 5], Split<'r>)> {
        let splitter = &policy.splitter;
        let (rules, raw) = (&*splitter.rules, self.text.inner());
        let body = &raw[self.opener.end..self.closer.start];
        let start = self.opener.end + string::leading_space(body).len;
        let end = start + string::trimmed_len(&raw[start..self.closer.start]);
        let space = string::leading_space(&raw[self.closer.end..]);
        let indented =
            space.through_last_line_break.filter(|&len| &raw[self.closer.end..][len..space.len] != b" ");
        let answer = self.closer.end + indented.unwrap_or(space.len);

        let may_repeat = start < end
            && self
                .dialect
                .openers
                .iter()
                .any(|&opener| raw[start] == rules.markers[opener].head()[0] || raw[start] == b'\\');
        let is_known = !may_repeat
            && self.closer.end + space.len < raw.len()
            && rules.is_lone_tag(self.opener.marker)
            && rules.is_lone_tag(self.closer.marker)
            && self.opener.end == rules.markers[self.opener.marker].text.len()
            && !rules.roles[self.opener.marker].starts_header
            && splitter.min_confidence <= 100
            && !rules.is_disabled(Strategy::PerfectMatch.name())
            && !rules.may_have_escaped_marker(&raw[answer..], self.text.escapes().unicode);
        let may_be_cut_again = || {
            detect::may_guess(rules, &raw[answer..], policy.least_untagged())
                || may_open_unscanned(rules, &raw[answer..])
                || policy.moves() && may_open_alike(&raw[start..end], &raw[answer..])
        };
        if !is_known || policy.destination.is_some() && may_be_cut_again() {
            return None;
        }

        let span = |kind, at| Span { kind, range: at..at + 1, frames_answer: false };
        let inside = if start < end { SpanKind::Reasoning } else { SpanKind::Whitespace };
        let split = Split {
            text: OUTLINE,
            spans: smallvec![
                span(SpanKind::Marker, 0),
                span(inside, 1),
                span(SpanKind::Marker, 2),
                span(SpanKind::Content, 3)
            ],
            strategy: Strategy::PerfectMatch,
            confidence: 100,
            boundary: Some(Boundary::Closer),
            dialect: Some(&self.dialect.name),
            thousandths: None,
            stray_closer: false,
            is_unclosed: false,
        };
        let offset = self.text.inner_range().start;
        Some(([0, start, end, answer, raw.len()].map(|at| offset + at), split))
    }
}

/// Whether the answer may start with the reasoning, whitespace aside, and so pass for a repeat of it.
fn may_open_alike(reasoning: &[u8], answer: &[u8]) -> bool {
    let is_certain = |byte: &u8| !b" \\".contains(byte);
    // After a backslash the two may only be spelled differently.
    let difference = reasoning.iter().zip(answer).find(|&(own, other)| own != other || *own == b'\\');
    difference.is_none_or(|(own, other)| !is_certain(own) || !is_certain(other))
}

/// Whether a string's bytes may start with an opener that the scan leaves out: words, or a tag with a telling name.
pub(crate) fn may_open_unscanned(rules: &Rules, raw: &[u8]) -> bool {
    let words = &raw[string::leading_space(raw).len..];
    rules.may_open_in_escaped_words(words)
        || string::first_char(words).is_some_and(|(first, _)| rules.may_start_named_tag(first))
}
