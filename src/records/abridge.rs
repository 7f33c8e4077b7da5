//! Finds the part of a JSON string that the cascade does not need to see.
//!
//! When a block opens the text and its closer starts a line, nothing between them can change the split.
//! Nor can the rest of an answer that has no marker. In a typical reply that leaves little to decode.

use std::ops::Range;

use super::message::Message;
use crate::detect;
use crate::json::{Value, string};
use crate::rules::{Match, Rules};
use crate::{SpanKind, Split};

/// How much is kept at each end of the block, for trimming and for a repeated opener.
const KEPT: usize = 24;

/// A stretch of the record's bytes inside the leading block of `text`, and one at the end of its answer.
pub(super) fn skippable(rules: &Rules, text: Value) -> Option<[Range<usize>; 2]> {
    let raw = text.inner();
    if text.escapes().hidden_ascii {
        return None;
    }
    let opener = rules.token_at(raw, 0)?;
    let dialect = &rules.dialects[rules.roles[opener.marker].opens?];
    let [closer] = dialect.closers[..] else { return None };
    let closer = &rules.markers[closer];
    // Such a closer is spelled the same in the bytes as in the text.
    let is_plain = closer.head().iter().all(|b| b.is_ascii_graphic() && !b"\"\\".contains(b));
    if dialect.quoted || !is_plain || closer.is_words() {
        return None;
    }

    let mut starts = memchr::memchr_iter(closer.head()[0], &raw[opener.end..]).map(|at| opener.end + at);
    let end = starts.find(|&at| closer.shared_prefix(&raw[at..]) == closer.head().len())?;
    let starts_line = raw[..end].ends_with(b"\\n") && string::starts_escape(raw, end - 2);
    if !starts_line || closer.match_at(raw, end, true) != Match::Full(end + closer.text.len()) {
        return None;
    }

    let is_seam =
        |&at: &usize| raw[at] == b' ' || raw[at] >= 0xc0 || raw[at] == b'\\' && raw[at - 1] != b'\\';
    let start = (opener.end + KEPT..end).find(is_seam)?;
    let stop = (start..end.checked_sub(KEPT)?).rfind(is_seam)?;
    let offset = text.inner_range().start;
    let answer = end + closer.text.len();
    // An escape could hide a marker that is not ASCII.
    let is_unmarked = !text.escapes().unicode && !rules.may_have_marker(&raw[answer..]);
    let rest = (answer + KEPT..raw.len()).find(is_seam).filter(|_| is_unmarked).unwrap_or(raw.len());
    let gaps = [offset + start..offset + stop, offset + rest..offset + raw.len()];
    (!raw[opener.end..start].contains(&raw[0])).then_some(gaps)
}

/// Whether an answer that was skipped for having no marker cannot be split with this confidence either.
pub(super) fn is_plain_answer(message: &Message, rules: &Rules, confidence: u8) -> bool {
    message.text.skipped_tail().is_some_and(|raw| {
        !detect::may_guess(rules, raw, confidence)
            && matches!(rules.named_opener_at(message.split.content().trim_start(), 0, false), Ok(None))
    })
}

/// Whether the split of an abridged text has the first gap, at `offset`, in reasoning, and the second in content.
pub(super) fn holds(split: &Split, offset: usize, skips_tail: bool) -> bool {
    let spans = split.spans();
    spans
        .iter()
        .any(|span| span.kind == SpanKind::Reasoning && span.range.start < offset && offset < span.range.end)
        && (!skips_tail || spans.last().is_some_and(|span| span.kind == SpanKind::Content))
}
