//! The reasoning that a record already keeps apart from the text.

use std::ops::Range;

use crate::apis::layout::Layout;
use crate::json::Value;
use crate::records::text::{RawBytes, TextDecoder};
use crate::reply::inside_field;
use crate::rules::Rules;

/// Repeats follow what they repeat closely; comparing with every piece would take quadratic time.
pub(crate) const COMPARED: usize = 64;

/// One piece of it, less the whitespace and any tags around it.
pub(crate) struct Apart {
    pub text: String,
    /// Where the record has that.
    pub raw: Range<usize>,
    /// Where its whole string starts.
    string: usize,
    pub sealed: bool,
}

/// The reply's pieces, none repeated.
pub(crate) fn pieces(
    reply: &Layout,
    source: RawBytes,
    rules: &Rules,
    decoder: &mut TextDecoder,
) -> Vec<Apart> {
    let mut pieces: Vec<Apart> = Vec::new();
    for (index, piece) in reply.apart.iter().enumerate() {
        let string = piece.text.inner_range();
        let text = decoder.decode(source, std::iter::once(string.clone()));
        let inside = inside_field(text.decoded, rules);
        let trimmed = &text.decoded[inside.clone()];
        // Fragments in one list follow each other, however alike they are.
        let list = piece.text.ancestors().nth(2).filter(|list| is_list_of_fragments(*list)).map(Value::range);
        let is_sibling = |piece: &Apart| list.as_ref().is_some_and(|list| list.contains(&piece.string));
        let repeats =
            || pieces.iter().take(COMPARED).any(|piece| !is_sibling(piece) && piece.text.contains(trimmed));
        if trimmed.is_empty() || piece.may_repeat && index < COMPARED * COMPARED && repeats() {
            continue;
        }
        let raw = text.cursor().raw_range(inside);
        pieces.push(Apart { text: trimmed.to_owned(), raw, string: string.start, sealed: piece.sealed });
    }
    pieces
}

fn is_list_of_fragments(list: Value) -> bool {
    list.key().is_some_and(|key| key.is_one_of(&["reasoning_details", "thinking_blocks"]))
}
