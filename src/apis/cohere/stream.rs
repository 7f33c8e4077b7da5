//! The events of Cohere's Chat, version 2.

use crate::apis::events::{
    BlockStep, BlockSyntax, EventItem, EventItems, EventSyntax, Located, NewEvent, Side, Writing, kind,
    read_part,
};
use crate::json::{Key, New, Value};

pub(crate) static EVENTS: EventSyntax = EventSyntax {
    name: "cohere",
    keys: &Key::list(["type"]),
    recognises: |event| {
        let prefixes = ["content-", "tool-plan-", "tool-call-", "citation-", "message-start", "message-end"];
        let kind = kind(event);
        prefixes.iter().any(|prefix| kind.starts_with(prefix.as_bytes()))
    },
    is_fragment: |event| event.get("delta").or(event.get("index")).is_some(),
    read,
    signs_late: false,
    writing: Writing::Blocks(&[BlockSyntax { locate, start, delta, stop }]),
};

fn in_message<'d>(event: Value<'d>, key: &str) -> Option<Value<'d>> {
    event.object("delta")?.object("message")?.get(key)
}

fn read<'d>(event: Value<'d>, items: &mut EventItems<'d>) {
    match (kind(event), in_message(event, "content")) {
        (b"message-start", _) => items.push((0, EventItem::Unfinished)),
        (b"content-start", Some(part)) => {
            items
                .extend((Side::of(part) == Some(Side::Reasoning)).then_some((0, EventItem::ReasoningBegins)));
            read_part(part, 0, items);
        }
        (b"content-delta", Some(part)) => {
            read_part(part, 0, items);
            items.extend(event.object("logprobs").map(|logprobs| (0, EventItem::Logprobs(logprobs))));
        }
        (b"content-end", _) => items.push((0, EventItem::RunEnds)),
        (b"tool-call-start", _) => items.push((0, EventItem::ToolCall)),
        (b"message-end", _) => {
            let reason = event.object("delta").and_then(|delta| delta.string("finish_reason"));
            items.extend([(0, EventItem::Stops(reason)), (0, EventItem::Finished)]);
        }
        _ => {}
    }
}

/// Tool calls and citations are numbered apart from the content.
fn locate(event: Value) -> Option<Located> {
    let (id, step) = match kind(event) {
        b"content-start" => (event.get("index"), BlockStep::Start),
        b"content-delta" => (event.get("index"), BlockStep::Delta),
        b"content-end" => (event.get("index"), BlockStep::Stop),
        b"citation-start" => (in_message(event, "citations")?.get("content_index"), BlockStep::Delta),
        _ => return None,
    };
    Some(Located { id: id?, step, side: in_message(event, "content").and_then(Side::of) })
}

fn key(side: Side) -> &'static str {
    if side == Side::Text { "text" } else { "thinking" }
}

fn content_event(kind: &str, index: New, content: New) -> NewEvent {
    let delta = New::object([("message", New::object([("content", content)]))]);
    NewEvent::typed("type", kind, [("index", index), ("delta", delta)])
}

fn start(side: Side, index: New) -> Option<NewEvent> {
    let content = New::object([("type", New::text(key(side))), (key(side), New::text(""))]);
    Some(content_event("content-start", index, content))
}

fn delta(side: Side, index: New, text: &str) -> NewEvent {
    content_event("content-delta", index, New::object([(key(side), New::text(text))]))
}

fn stop(_: Side, index: New) -> NewEvent {
    NewEvent::typed("type", "content-end", [("index", index)])
}
