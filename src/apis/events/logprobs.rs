//! Log probabilities spell the text again, token by token, so those of dropped text have to go with it.

use crate::json::{Editor, Kind, New, Value};

/// Leaves in `logprobs` only the tokens of `kept`, which is what remains of `text`.
pub(crate) fn trim(logprobs: Value, text: &str, kept: &str, editor: &mut Editor) {
    let Some(list) = logprobs.array("content").or(Some(logprobs).filter(|list| list.is(Kind::Array))) else {
        // Lists that run side by side, as in text completions, cannot be trusted to line up with the text.
        if logprobs.is(Kind::Object) {
            editor.replace(logprobs, New::literal("null"));
        }
        return;
    };
    let mut room = text.rfind(kept).map_or(0, |start| text.len() - start);
    let entries: Vec<_> = list.children().collect();
    let fits = |entry: &&Value| {
        let left = token_len(**entry).filter(|_| room > 0).and_then(|len| room.checked_sub(len));
        left.inspect(|&left| room = left).is_some()
    };
    let dropped = entries.len() - entries.iter().rev().take_while(fits).count();
    entries[..dropped].iter().for_each(|&entry| editor.remove(entry));
}

/// A token that is part of a character is spelled only by its bytes.
fn token_len(entry: Value) -> Option<usize> {
    entry.array("bytes").map(Value::child_count).or_else(|| Some(entry.string("token")?.text().len()))
}
