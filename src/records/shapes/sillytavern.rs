//! SillyTavern's chats: a header line, then a message a line, each perhaps with swipes.

use crate::apis::conversation::Turn;
use crate::apis::layout::{Home, Layout, Removal};
use crate::json::{Editor, Kind, New, PathStep, Value};

pub(crate) const TRANSLATED_REASONING: &str = "reasoning_display_text";

pub(super) fn read_turn(record: Value) -> Option<Turn> {
    let Some(shown) = record.string("mes") else { return is_header(record).then_some(Turn::Other) };
    // `is_system` also marks hidden replies of the model, so it excludes nothing.
    if record.get("is_user").is_none_or(|flag| !flag.is(Kind::False) && !flag.is_word("false")) {
        return Some(Turn::User);
    }
    if record.object("extra").is_some_and(|extra| extra.filled_string("type").is_some()) {
        return Some(Turn::Other);
    }
    let mut reply = read_text(record, shown, record, vec![PathStep::key("extra")]);

    // Swiping replaces all of `extra` with the swipe's own.
    let active = record.get("swipe_id").and_then(Value::as_usize);
    let mut infos = record.items("swipe_info");
    for swipe in record.items("swipes") {
        let index = swipe.position();
        let own = match infos.next() {
            Some(info) => read_text(record, swipe, info, vec![PathStep::key("extra")]),
            None => {
                let path = vec![
                    PathStep::key("swipe_info"),
                    PathStep::Index(index as isize),
                    PathStep::key("extra"),
                ];
                read_text(record, swipe, record, path)
            }
        };
        let is_copy = active.is_none_or(|active| active == index) && swipe.text() == shown.text();
        reply.versions.extend(swipe.is(Kind::String).then(|| if is_copy { own.into_copy() } else { own }));
    }
    Some(Turn::Model(reply))
}

/// Data sets of role-play name the two speakers too, beside their text.
fn is_header(record: Value) -> bool {
    let names_both = record.has_key("user_name") && record.has_key("character_name");
    record.has_key("chat_metadata")
        || names_both && (record.child_count() == 2 || record.has_key("create_date"))
}

/// One text of a message, whose `extra` is at `path` below `object`.
fn read_text<'d>(record: Value<'d>, text: Value<'d>, object: Value<'d>, path: Vec<PathStep>) -> Layout<'d> {
    let extra = Editor::lookup(object, &path).ok().flatten();
    let path = [path, vec![PathStep::key("reasoning")]].concat();
    let padding = || New::object([("extra", New::object([]))]);
    let mut reply = Layout::of_text(
        record,
        text,
        Home::Path { object, path, note: Some(("reasoning_type", "parsed")), padding },
    );
    let Some(extra) = extra else { return reply };

    if let Some(reasoning) = extra.filled_string("reasoning") {
        reply.add_apart(reasoning, false);
        reply.removals.push(Removal::Empty(reasoning));
        let notes = ["reasoning_type", "reasoning_duration"].into_iter().filter_map(|key| extra.get(key));
        reply.removals.extend(notes.map(Removal::Remove));
    }
    reply.removals.extend(extra.filled_string(TRANSLATED_REASONING).map(Removal::Remove));
    // The extension keeps there the text as it came, reasoning and all.
    reply.removals.extend(extra.object("unthink").map(Removal::Remove));
    reply.facts.has_attachment =
        extra.filled_string("image").is_some() || extra.items("media").next().is_some();
    // The application shows this translation in place of the text.
    reply.read_copy(extra.filled_string("display_text"), |shown| {
        Layout::of_text(extra, shown, Home::key(extra, TRANSLATED_REASONING))
    });
    reply
}
