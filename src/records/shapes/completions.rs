//! Whole responses from chat and text completion servers, and from Ollama.

use super::{Emit, turns};
use crate::json::Value;

pub(super) fn read<'d>(record: Value<'d>, emit: Emit<'_, 'd>) -> bool {
    let mut known = false;
    // A multiple-choice data set has `choices` too, and may give each a `text` and a label.
    let is_response = |choice: Value| choice.get("label").is_none();
    for choice in record.items("choices").filter(|&choice| is_response(choice)) {
        let main = choice.object("message").map(|turn| turns::message(turn, "content", "reasoning_content"));
        let mirrored = main.is_some();
        let text = choice.string("text").map(|_| turns::message(choice, "text", "reasoning_content"));
        let text = text.map(|mut message| {
            message.is_copy = mirrored;
            message
        });
        for message in main.into_iter().chain(text) {
            known = true;
            emit(message);
        }
    }
    known
}

pub(super) fn read_ollama<'d>(record: Value<'d>, emit: Emit<'_, 'd>) -> bool {
    if !record.has_flag("done") {
        return false;
    }
    match (record.object("message"), record.string("response")) {
        (Some(turn), _) if turn.string("role").is_some_and(|role| !turns::is_model(role)) => {}
        (Some(turn), _) => emit(turns::message(turn, "content", "thinking")),
        (None, Some(_)) => emit(turns::message(record, "response", "thinking")),
        (None, None) => return false,
    }
    true
}
