//! The events of Anthropic's Messages.

use crate::apis::events::{
    BlockStep, BlockSyntax, EventItem, EventItems, EventSyntax, Located, NewEvent, Side, Writing, kind,
    read_part,
};
use crate::apis::layout::text_part;
use crate::json::{Key, New, Value};

pub(crate) static EVENTS: EventSyntax = EventSyntax {
    name: "anthropic",
    keys: &Key::list(["type"]),
    recognises: |event| {
        kind(event).starts_with(b"content_block_")
            || matches!(kind(event), b"message_start" | b"message_delta" | b"message_stop" | b"ping")
    },
    is_fragment: |_| true,
    read,
    signs_late: true,
    writing: Writing::Blocks(&[BlockSyntax { locate, start, delta, stop }]),
};

fn read<'d>(event: Value<'d>, items: &mut EventItems<'d>) {
    match (kind(event), event.object("delta").or_else(|| event.object("content_block"))) {
        (b"message_start", _) => items.push((0, EventItem::Unfinished)),
        (b"content_block_stop", _) => items.push((0, EventItem::RunEnds)),
        (b"message_delta", delta) => {
            items.push((0, EventItem::Stops(delta.and_then(|delta| delta.string("stop_reason")))));
        }
        (b"message_stop", _) => items.extend([(0, EventItem::Stops(None)), (0, EventItem::Finished)]),
        (b"content_block_start", Some(block)) => {
            items.extend(
                (Side::of(block) == Some(Side::Reasoning)).then_some((0, EventItem::ReasoningBegins)),
            );
            read_part(block, 0, items);
        }
        (_, Some(delta)) if kind(delta) == b"text_delta" => {
            items.extend(delta.string("text").map(|text| (0, EventItem::Text(text))))
        }
        (_, Some(delta)) if delta.filled_string("signature").is_some() => items.push((0, EventItem::Sealed)),
        (_, Some(delta)) => read_part(delta, 0, items),
        (_, None) => {}
    }
}

fn locate(event: Value) -> Option<Located> {
    let step = match kind(event) {
        b"content_block_start" => BlockStep::Start,
        b"content_block_stop" => BlockStep::Stop,
        _ => BlockStep::Delta,
    };
    Some(Located { id: event.get("index")?, step, side: event.object("content_block").and_then(Side::of) })
}

fn start(side: Side, index: New) -> Option<NewEvent> {
    let block = match side {
        Side::Reasoning => super::unsigned_block(New::text("")),
        Side::Text => text_part(New::text("")),
    };
    Some(NewEvent::typed("type", "content_block_start", [("index", index), ("content_block", block)]))
}

fn delta(side: Side, index: New, text: &str) -> NewEvent {
    let (kind, key) =
        if side == Side::Text { ("text_delta", "text") } else { ("thinking_delta", "thinking") };
    let delta = New::object([("type", New::text(kind)), (key, New::text(text))]);
    NewEvent::typed("type", "content_block_delta", [("index", index), ("delta", delta)])
}

fn stop(_: Side, index: New) -> NewEvent {
    NewEvent::typed("type", "content_block_stop", [("index", index)])
}
