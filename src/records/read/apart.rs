//! The reasoning that a record already keeps apart from the text.

use std::ops::Range;

use crate::apis::layout::Layout;
use crate::json::Value;
use crate::records::text::{RawBytes, TextDecoder};

/// Repeats follow what they repeat closely; comparing with every piece would take quadratic time.
pub(crate) const COMPARED: usize = 64;

/// One piece of it, trimmed.
#[derive(Clone)]
pub(crate) struct Apart<'a> {
    pub text: String,
    /// The same, as the record spells it.
    pub raw: &'a [u8],
    /// Where its whole string is.
    pub string: Range<usize>,
    pub sealed: bool,
}

/// The reply's pieces, none repeated.
pub(crate) fn pieces<'a>(reply: &Layout, source: RawBytes<'a>, decoder: &mut TextDecoder) -> Vec<Apart<'a>> {
    let mut pieces: Vec<Apart> = Vec::new();
    for (index, piece) in reply.apart.iter().enumerate() {
        let string = piece.text.inner_range();
        let text = decoder.decode(source, std::iter::once(string.clone()));
        let trimmed = text.decoded.trim();
        // Fragments in one list follow each other, however alike they are.
        let list = piece.text.ancestors().nth(2).filter(|list| is_list_of_fragments(*list)).map(Value::range);
        let is_sibling = |piece: &Apart| list.as_ref().is_some_and(|list| list.contains(&piece.string.start));
        let repeats =
            || pieces.iter().take(COMPARED).any(|piece| !is_sibling(piece) && piece.text.contains(trimmed));
        if trimmed.is_empty() || piece.may_repeat && index < COMPARED * COMPARED && repeats() {
            continue;
        }
        let start = text.decoded.len() - text.decoded.trim_start().len();
        let raw = &source.bytes[text.cursor().raw_range(start..start + trimmed.len())];
        pieces.push(Apart { text: trimmed.to_owned(), raw, string, sealed: piece.sealed });
    }
    pieces
}

fn is_list_of_fragments(list: Value) -> bool {
    list.key().is_some_and(|key| key.is_one_of(&["reasoning_details", "thinking_blocks"]))
}

/// Whether `block` is in `stored` as whole lines. A short thought may be part of a longer one by chance.
pub(crate) fn holds_block(stored: &str, block: &str) -> bool {
    let (stored, block) = (stored.trim(), block.trim());
    let is_whole_lines = |(at, _): (usize, &str)| {
        let (before, after) = (&stored[..at], &stored[at + block.len()..]);
        (before.is_empty() || before.ends_with('\n')) && (after.is_empty() || after.starts_with(['\n', '\r']))
    };
    block.len() <= stored.len() && stored.match_indices(block).any(is_whole_lines)
        || stored.split_ascii_whitespace().eq(block.split_ascii_whitespace())
}
