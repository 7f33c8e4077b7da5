//! SillyTavern's chats: a header line, then a message a line, each perhaps with swipes.

use super::Emit;
use crate::json::{Editor, Kind, Step, Value};
use crate::records::message::{Home, Message, Removal};

pub(super) fn read<'d>(record: Value<'d>, emit: Emit<'_, 'd>) -> bool {
    let Some(shown) = record.string("mes") else {
        return record.get("chat_metadata").is_some()
            || record.get("user_name").is_some()
                && record.get("character_name").is_some()
                && is_header(record);
    };
    // `is_system` also marks hidden replies of the model, so it excludes nothing.
    let is_user = record.get("is_user").is_none_or(|flag| !flag.is(Kind::False) && !flag.is_word("false"));
    if is_user || record.object("extra").is_some_and(|extra| extra.filled_string("type").is_some()) {
        return true;
    }
    emit(message(record, shown, record, vec![Step::key("extra")]));

    // Swiping replaces all of `extra` with the swipe's own.
    let active = record.get("swipe_id").and_then(Value::as_usize);
    let mut infos = record.items("swipe_info");
    for swipe in record.items("swipes") {
        let index = swipe.position();
        let mut message = match infos.next() {
            Some(info) => message(record, swipe, info, vec![Step::key("extra")]),
            None => message(
                record,
                swipe,
                record,
                vec![Step::key("swipe_info"), Step::Index(index as isize), Step::key("extra")],
            ),
        };
        message.is_copy = active.is_none_or(|active| active == index) && swipe.text() == shown.text();
        if swipe.is(Kind::String) {
            emit(message);
        }
    }
    true
}

/// Data sets of role-play name the two speakers too, beside their text.
fn is_header(record: Value) -> bool {
    record.child_count() == 2 || record.get("create_date").is_some()
}

fn message<'d>(record: Value<'d>, text: Value<'d>, object: Value<'d>, path: Vec<Step>) -> Message<'d> {
    let extra = Editor::lookup(object, &path).ok().flatten();
    let mut message = Message::new(record, Home::Extra { object, path });
    message.texts.push(text);
    if let Some(extra) = extra
        && let Some(reasoning) = extra.filled_string("reasoning")
    {
        message.add_native(reasoning, false);
        message.removals.push(Removal::Empty(reasoning));
        let notes = ["reasoning_type", "reasoning_duration"].into_iter().filter_map(|key| extra.get(key));
        message.removals.extend(notes.map(Removal::Remove));
    }
    message
}
