//! Anthropic's Messages. The turns of a request are read as those of chat completions.

pub(super) mod stream;

use super::chat;
use super::conversation::Turn;
use super::speaker::Speaker;
use crate::json::{New, Value};

/// A whole response, which is a turn that says why it stopped.
pub(crate) fn read_turn(turn: Value) -> Option<Turn> {
    if !turn.has_key("stop_reason")
        || !turn.has("type", "message")
        || Speaker::of_role(turn)? != Speaker::Model
    {
        return None;
    }
    let mut reply = chat::message(turn, "content");
    // Only the provider can sign a block, but its clients expect the key.
    reply.keep_reasoning_in_a_part(|_, text| {
        New::object([("type", New::text("thinking")), ("thinking", text), ("signature", New::text(""))])
    });
    Some(Turn::Model(reply))
}
