//! The lines of Ollama's `/api/chat` and `/api/generate`.

use super::REASONING_KEY;
use crate::apis::events::{DeltaSyntax, EventItem, EventItems, EventSyntax, Writing, read_stored};
use crate::apis::parts::has_tool_call;
use crate::json::{Key, Value};

pub(crate) static EVENTS: EventSyntax = EventSyntax {
    name: "ollama",
    keys: &Key::list(["done"]),
    recognises: |event| {
        event.has_flag("done")
            && event.object("message").or(event.string("response")).or(event.get("model")).is_some()
    },
    is_fragment: |event| !event.is_true("done") && event.get("model").is_some(),
    read,
    signs_late: false,
    writing: Writing::Deltas(&DeltaSyntax {
        reasoning_key: REASONING_KEY,
        second_key: None,
        text_key: |delta| Some(text_key(delta)),
        role_comes_once: false,
    }),
};

fn text_key(delta: Value) -> &'static str {
    if delta.parent().is_some() { "content" } else { "response" }
}

fn read<'d>(event: Value<'d>, items: &mut EventItems<'d>) {
    let delta = event.object("message").unwrap_or(event);
    items.push((0, EventItem::Delta(delta)));
    read_stored(delta, 0, items);
    items.extend(delta.string(text_key(delta)).map(|text| (0, EventItem::Text(text))));
    items.extend(has_tool_call(delta).then_some((0, EventItem::ToolCall)));
    items.extend(event.array("logprobs").map(|logprobs| (0, EventItem::Logprobs(logprobs))));
    if event.is_true("done") {
        items.extend([(0, EventItem::Stops(event.string("done_reason"))), (0, EventItem::Finished)]);
    } else {
        items.push((0, EventItem::Unfinished));
    }
}
