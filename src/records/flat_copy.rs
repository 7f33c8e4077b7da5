//! Keeps a string that repeats a message's parts, as Claude.ai's `text` does, in step with them.

use super::message::Message;
use super::text::Decoder;
use super::{Examined, Mode};
use crate::json::{Editor, New, Value};

/// `strings` are the new texts of the message's parts, and `block` is what goes before them.
pub(super) fn rewrite(
    flat: Value,
    examined: &Examined,
    message: &Message,
    block: &[u8],
    strings: &[Vec<u8>],
    mode: Mode,
    editor: &mut Editor,
) {
    let mut decoder = Decoder::default();
    let text = decoder.decode(examined.text.source, std::iter::once(flat.inner_range()));

    // The parts are found first, from the end, so that a short thought is never cut out of the answer.
    let mut changes = Vec::new();
    let mut gaps = Vec::new();
    let mut end = text.decoded.len();
    for (old, new) in message.texts.iter().zip(strings).rev() {
        let part = old.text();
        let found = [&*part, part.trim()]
            .into_iter()
            .find_map(|part| Some((text.decoded[..end].rfind(part)?, part.len())));
        let Some((start, len)) = found else { return };
        if old.inner() != new {
            changes.push((start..start + len, &new[..]));
        }
        gaps.push(start + len..end);
        end = start;
    }
    gaps.push(0..end);

    let mut thoughts =
        message.native.iter().filter(|native| mode != Mode::Move && !native.may_repeat).peekable();
    for mut gap in gaps.into_iter().rev() {
        while let Some(thought) = thoughts.peek().map(|native| native.text.text())
            && let Some(at) = text.decoded[gap.clone()].find(&*thought)
        {
            changes.push((gap.start + at..gap.start + at + thought.len(), &[]));
            gap.start += at + thought.len();
            thoughts.next();
        }
    }
    changes.sort_by_key(|(range, _)| range.start);

    let (mut new, mut cursor, mut at) = (block.to_vec(), text.cursor(), 0);
    for (range, replacement) in changes {
        cursor.copy(at..range.start, &mut new);
        new.extend_from_slice(replacement);
        at = range.end;
    }
    cursor.copy(at..text.decoded.len(), &mut new);
    if new != flat.inner() {
        editor.replace(flat, New::escaped(&[&new]));
    }
}
