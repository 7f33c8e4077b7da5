//! ShareGPT's turns, with `from` and `value`.

use crate::apis::chat;
use crate::apis::conversation::Turn;
use crate::apis::speaker::Speaker;
use crate::json::Value;

pub(super) fn read_turn(turn: Value) -> Option<Turn> {
    let from = turn.string("from").filter(|_| turn.has_key("value"))?;
    // LLaMA-Factory writes a call as text, with the model's reasoning before it.
    let speaker = if from.is_word("function_call") { Speaker::Model } else { Speaker::named(from)? };
    Some(Turn::by(speaker, || chat::message(turn, "value")))
}
