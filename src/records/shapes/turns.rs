//! Turns with a `role` and a `content`: OpenAI's messages, Anthropic's, and most training sets.

use super::{Emit, datasets};
use crate::json::{Kind, New, Value};
use crate::providers::parts::REASONING_KEYS;
use crate::records::message::{Blank, Message};

const MODEL_ROLES: [&str; 6] = ["assistant", "model", "gpt", "ai", "bot", "chatbot"];

pub(super) fn is_model(role: Value) -> bool {
    let role = role.text();
    MODEL_ROLES.iter().any(|name| role.trim().eq_ignore_ascii_case(name))
}

pub(super) fn read_list<'d>(record: Value<'d>, emit: Emit<'_, 'd>) -> bool {
    ["messages", "conversation"]
        .iter()
        .filter_map(|key| record.array(key))
        .any(|list| read_bare_list(list, emit))
}

pub(super) fn read_bare_list<'d>(list: Value<'d>, emit: Emit<'_, 'd>) -> bool {
    list.children().filter(|&turn| read_bare(turn, emit)).count() > 0
}

/// Reads one turn of a list.
pub(super) fn read_bare<'d>(turn: Value<'d>, emit: Emit<'_, 'd>) -> bool {
    let Some(role) = turn.string("role") else { return datasets::read_sharegpt_turn(turn, emit) };
    if !is_model(role) {
        return true;
    }
    if turn.get("content").is_none() && turn.array("parts").is_some() {
        emit(super::gemini::message(turn));
    } else {
        let key = ["content", "text", "value"].into_iter().find(|key| turn.get(key).is_some());
        emit(message(turn, key.unwrap_or("content"), "reasoning_content"));
    }
    true
}

/// A turn that stands alone and is more than one string, such as an Anthropic response.
pub(super) fn read_typed<'d>(record: Value<'d>, emit: Emit<'_, 'd>) -> bool {
    record.get("content").is_some_and(|content| matches!(content.kind(), Kind::Array | Kind::Null))
        && record.string("role").is_some()
        && read_bare(record, emit)
}

/// The message whose text is under `text_key`, and whose reasoning belongs under `home`.
pub(super) fn message<'d>(turn: Value<'d>, text_key: &'static str, home: &'static str) -> Message<'d> {
    // Readers take one of these keys, so new reasoning joins what is under another already.
    let in_use = [home].into_iter().chain(REASONING_KEYS).find(|key| turn.filled_string(key).is_some());
    let mut message = Message::beside(turn, in_use.unwrap_or(home));
    match turn.get(text_key) {
        Some(text) if text.is(Kind::String) => message.texts.push(text),
        Some(list) if list.is(Kind::Array) => read_parts(&mut message, list),
        Some(other) if !other.is(Kind::Null) => {}
        _ => message.blank = Blank::Key(text_key),
    }
    read_reasoning_keys(&mut message, turn);
    message
}

pub(super) fn read_reasoning_keys<'d>(message: &mut Message<'d>, object: Value<'d>) {
    REASONING_KEYS.iter().for_each(|key| message.read_key(object, key));
    for details in object.get_all("reasoning_details").filter(|details| details.child_count() > 0) {
        let texts =
            details.children().filter_map(|detail| detail.string("text").or(detail.string("summary")));
        message.read_container(details, texts, true);
    }
}

pub(super) fn read_parts<'d>(message: &mut Message<'d>, list: Value<'d>) {
    message.blank =
        Blank::Part { list, build: |text| New::object([("type", New::text("text")), ("text", text)]) };
    for part in list.children() {
        let is = |kinds: &[&str]| kinds.iter().any(|kind| part.has("type", kind));
        if part.is(Kind::String) {
            message.texts.push(part);
        } else if is(&["thinking", "reasoning", "redacted_thinking"]) {
            // Mistral nests a list of text parts.
            let nested = part.items("thinking").filter_map(|inner| inner.string("text"));
            let own = ["thinking", "text", "value", "reasoning"].iter().find_map(|key| part.string(key));
            message.read_container(part, own.into_iter().chain(nested), false);
        } else if part.get("type").is_none() || is(&["text", "output_text"]) {
            message.texts.extend(part.string("text").or(part.string("value")));
        }
    }
}
