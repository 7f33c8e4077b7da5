//! Open WebUI's exports and database rows.

use std::collections::HashSet;

use super::{Emit, responses, turns};
use crate::json::{New, Value};
use crate::records::message::Home;

pub(super) fn read<'d>(record: Value<'d>, emit: Emit<'_, 'd>) -> bool {
    let chat = record.object("chat").unwrap_or(record);
    let Some(history) = chat.object("history").and_then(|history| history.object("messages")) else {
        return false;
    };
    history.children().for_each(|turn| read_turn(turn, false, emit));

    // `messages[]` repeats the active branch.
    let ids: HashSet<_> = history.children().filter_map(Value::key).map(Value::inner).collect();
    for turn in chat.items("messages") {
        read_turn(turn, turn.string("id").is_none_or(|id| ids.contains(id.inner())), emit);
    }
    true
}

fn read_turn<'d>(turn: Value<'d>, is_copy: bool, emit: Emit<'_, 'd>) {
    if !turn.string("role").is_some_and(turns::is_model) {
        return;
    }
    let mut has_output = false;
    responses::read_output(turn, reasoning_item, &mut |mut message| {
        (has_output, message.is_copy) = (true, is_copy);
        emit(message);
    });
    if !has_output || turn.filled_string("content").is_some() {
        let mut message = turns::message(turn, "content", "reasoning_content");
        (message.home, message.is_copy) = (Home::Details, is_copy || has_output);
        emit(message);
    }
}

fn reasoning_item(message: Value, text: New) -> New {
    New::object([
        ("type", New::text("reasoning")),
        ("id", responses::reasoning_id(message)),
        ("status", New::text("completed")),
        ("start_tag", New::text("<think>")),
        ("end_tag", New::text("</think>")),
        ("content", New::array([responses::output_text(text)])),
        ("summary", New::literal("null")),
    ])
}
