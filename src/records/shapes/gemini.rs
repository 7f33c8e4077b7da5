//! Gemini responses and requests.

use super::{Emit, turns};
use crate::json::{New, Value};
use crate::records::message::{Blank, Home, Message};

pub(super) fn read<'d>(record: Value<'d>, emit: Emit<'_, 'd>) -> bool {
    let mut known = false;
    let replies = record.items("candidates").filter_map(|candidate| candidate.object("content"));
    // In a request a turn with no role is the user's; in a response it is the model's.
    for (turn, by_default) in
        replies.map(|turn| (turn, true)).chain(record.items("contents").map(|turn| (turn, false)))
    {
        if turn.array("parts").is_some() {
            known = true;
            if turn.string("role").map_or(by_default, turns::is_model) {
                emit(message(turn));
            }
        }
    }
    known
}

pub(super) fn message(turn: Value) -> Message {
    let mut message = Message::new(turn, Home::Nowhere);
    if let Some(list) = turn.array("parts") {
        message.blank = Blank::Part { list, build: |text| New::object([("text", text)]) };
    }
    for part in turn.items("parts") {
        if part.is_true("thought") {
            message.read_container(part, part.string("text").into_iter(), false);
        } else if let Some(text) = part.string("text") {
            if message.texts.is_empty() {
                let build = |_: Value, text| New::object([("text", text), ("thought", New::literal(true))]);
                message.home = Home::Item { before: part, build };
            }
            message.texts.push(text);
        }
    }
    message
}
