//! Anthropic's Messages. The turns of a request are read as those of chat completions.

pub(super) mod stream;

use super::chat;
use super::conversation::{Found, Turn};
use super::speaker::Speaker;
use crate::json::{New, Value};

pub(crate) fn read_response<'d>(record: Value<'d>, found: &mut Found<'d>) -> bool {
    let Some(Turn::Model(reply)) = read_turn(record) else { return false };
    found.add(reply)
}

/// A whole response, which is a turn that says why it stopped.
pub(crate) fn read_turn(turn: Value) -> Option<Turn> {
    if !turn.has_key("stop_reason")
        || !turn.has("type", "message")
        || Speaker::of_role(turn)? != Speaker::Model
    {
        return None;
    }
    let mut reply = chat::message(turn, "content");
    reply.keep_reasoning_in_a_part(thinking_block);
    Some(Turn::Model(reply))
}

pub(crate) fn thinking_block(_: Value, text: New) -> New {
    unsigned_block(text)
}

/// Only the provider can sign a block, but its clients expect the key.
fn unsigned_block(text: New) -> New {
    New::object([("type", New::text("thinking")), ("thinking", text), ("signature", New::text(""))])
}

/// Whether a request is for this API, whose turns look like those of chat completions.
pub(crate) fn owns_path(path: &str) -> bool {
    path.ends_with("/messages") || path.ends_with("/messages/count_tokens")
}
