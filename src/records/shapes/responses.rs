//! OpenAI's Responses, in which reasoning is an item of its own before the message.

use super::{Emit, turns};
use crate::json::{New, Value};
use crate::records::message::{Blank, Home, Message};

pub(super) fn read<'d>(record: Value<'d>, emit: Emit<'_, 'd>) -> bool {
    let known = record.items("output").any(|item| item.string("type").is_some());
    if known {
        read_output(record, reasoning_item, emit);
    }
    known
}

/// Reads `output[]`. `build` makes a reasoning item for a message item.
pub(super) fn read_output<'d>(record: Value<'d>, build: fn(Value, New) -> New, emit: Emit<'_, 'd>) {
    let mut pending: Option<Message> = None;
    for item in record.items("output") {
        if item.has("type", "reasoning") {
            let message = pending.get_or_insert_with(|| Message::new(item, Home::Nowhere));
            let texts =
                item.items("content").chain(item.items("summary")).filter_map(|part| part.string("text"));
            message.read_container(item, texts, true);
        } else if item.has("type", "message") && item.string("role").is_none_or(turns::is_model) {
            let mut message = pending.take().unwrap_or_else(|| Message::new(item, Home::Nowhere));
            (message.owner, message.home) = (item, Home::Item { before: item, build });
            message.texts.extend(item.string("content"));
            if let Some(list) = item.array("content") {
                turns::read_parts(&mut message, list);
                message.blank = Blank::Part { list, build: output_text };
            }
            emit(message);
        }
    }
    // Reasoning before a tool call has no message after it.
    pending.into_iter().for_each(emit);
}

pub(super) fn output_text(text: New) -> New {
    New::object([("type", New::text("output_text")), ("text", text)])
}

/// An id for the reasoning of `message`, which clients expect every item to have.
pub(super) fn reasoning_id(message: Value) -> New {
    match message.string("id") {
        Some(id) => New::escaped(&[b"rs_", id.inner()]),
        None => New::text(&format!("rs_{}", message.position())),
    }
}

fn reasoning_item(message: Value, text: New) -> New {
    New::object([
        ("type", New::text("reasoning")),
        ("id", reasoning_id(message)),
        ("summary", New::array([])),
        ("content", New::array([New::object([("type", New::text("reasoning_text")), ("text", text)])])),
    ])
}
