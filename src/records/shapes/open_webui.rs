//! Open WebUI's exports and database rows.

use std::collections::HashSet;

use crate::apis::conversation::{self, Found, Turn};
use crate::apis::layout::{Home, Layout, Mirror};
use crate::apis::speaker::Speaker;
use crate::apis::{chat, responses};
use crate::json::{New, Value};

pub(super) fn read<'d>(record: Value<'d>, found: &mut Found<'d>) -> bool {
    let chat = record.object("chat").unwrap_or(record);
    let Some(history) = chat.object("history").and_then(|history| history.object("messages")) else {
        return false;
    };
    conversation::read(history, |turn| Some(Turn::by(Speaker::of_role(turn)?, || reply(turn))), found);

    // `messages[]` repeats the active branch.
    let ids: HashSet<_> = history.children().filter_map(Value::key).map(Value::inner).collect();
    let read_repeat = |turn: Value<'d>| {
        let is_copy = turn.string("id").is_none_or(|id| ids.contains(id.inner()));
        Some(Turn::by(
            Speaker::of_role(turn)?,
            || if is_copy { reply(turn).into_copy() } else { reply(turn) },
        ))
    };
    chat.array("messages").map(|messages| conversation::read(messages, read_repeat, found));
    true
}

fn reply(turn: Value) -> Layout {
    let in_details = |text| Layout::of_text(turn, text, Home::Details);
    let mut reply = match read_output(turn) {
        Some(mut reply) => {
            match turn.string("content") {
                Some(content) if reply.versions.is_empty() && reply.is_repeated_in(content) => {
                    reply.mirrors.push(Mirror::Same(content));
                }
                content => reply.versions.extend(content.map(|text| in_details(text).into_copy())),
            }
            reply
        }
        None => Layout { home: Home::Details, ..chat::message(turn, "content") },
    };
    reply.read_copy(turn.filled_string("originalContent"), in_details);
    reply
}

/// Newer versions keep a reply as the items of OpenAI's Responses.
fn read_output(turn: Value) -> Option<Layout> {
    // The results of its tools are part of the one reply.
    let read_item = |item| match responses::read_item(item)? {
        Turn::Other => Some(Turn::Aside),
        turn => Some(turn),
    };
    let mut found = Found::default();
    conversation::read(turn.array("output")?, read_item, &mut found);
    let mut replies = found.replies.into_iter().map(|mut reply| {
        if let Home::Item { build, .. } = &mut reply.home {
            *build = reasoning_item;
        }
        reply
    });
    let mut first = replies.next()?;
    first.versions.extend(replies);
    Some(first)
}

fn reasoning_item(message: Value, text: New) -> New {
    New::object([
        ("type", New::text("reasoning")),
        ("id", responses::reasoning_id(message)),
        ("status", New::text("completed")),
        ("start_tag", New::text("<think>")),
        ("end_tag", New::text("</think>")),
        ("content", New::array([New::object([("type", New::text("output_text")), ("text", text)])])),
        ("summary", New::literal("null")),
    ])
}
