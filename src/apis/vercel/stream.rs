//! The chunks of the Vercel AI SDK's UI message stream.

use crate::apis::events::{
    BlockStep, BlockSyntax, EventItem, EventItems, EventSyntax, Located, NewEvent, Side, Writing, kind,
};
use crate::json::{Key, New, Value};

/// What the providers' metadata calls a signature or encrypted reasoning.
const SEAL_KEYS: [&str; 4] = ["signature", "redactedData", "reasoningEncryptedContent", "thoughtSignature"];

pub(crate) static EVENTS: EventSyntax = EventSyntax {
    name: "vercel",
    keys: &Key::list(["type"]),
    recognises: |event| {
        locate(event).is_some()
            || matches!(kind(event), b"start" | b"start-step" | b"finish-step" | b"finish" | b"abort")
                && event.child_count() <= 3
            || event.get("toolCallId").is_some() && kind(event).starts_with(b"tool-")
    },
    is_fragment: |event| {
        locate(event).is_some() || event.child_count() == 1 || event.get("messageId").is_some()
    },
    read,
    signs_late: true,
    writing: Writing::Blocks(&[BlockSyntax {
        locate,
        start: |side, id| Some(chunk(side, "start", [("id", id)])),
        delta: |side, id, text| chunk(side, "delta", [("id", id), ("delta", New::text(text))]),
        stop: |side, id| chunk(side, "end", [("id", id)]),
    }]),
};

fn read<'d>(event: Value<'d>, items: &mut EventItems<'d>) {
    if kind(event).starts_with(b"reasoning-") && is_sealed(event) {
        items.push((0, EventItem::Sealed));
    }
    let item = match kind(event) {
        b"start" => Some(EventItem::Unfinished),
        b"text-delta" => event.string("delta").map(EventItem::Text),
        b"reasoning-start" => Some(EventItem::ReasoningBegins),
        b"reasoning-delta" => event.string("delta").map(|text| EventItem::Reasoning { text, part: 0 }),
        b"text-end" | b"reasoning-end" => Some(EventItem::RunEnds),
        b"tool-input-start" | b"tool-input-available" => Some(EventItem::ToolCall),
        b"finish" => {
            return items
                .extend([(0, EventItem::Stops(event.string("finishReason"))), (0, EventItem::Finished)]);
        }
        _ => None,
    };
    items.extend(item.map(|item| (0, item)));
}

fn is_sealed(event: Value) -> bool {
    let mut providers = event.object("providerMetadata").into_iter().flat_map(Value::children);
    providers.any(|metadata| SEAL_KEYS.iter().any(|key| metadata.filled_string(key).is_some()))
}

fn locate(event: Value) -> Option<Located> {
    let (side, step) = match kind(event).strip_prefix(b"text-") {
        Some(step) => (Side::Text, step),
        None => (Side::Reasoning, kind(event).strip_prefix(b"reasoning-")?),
    };
    let step = match step {
        b"start" => BlockStep::Start,
        b"delta" => BlockStep::Delta,
        b"end" => BlockStep::Stop,
        _ => return None,
    };
    Some(Located { id: event.string("id")?, step, side: Some(side) })
}

fn chunk<'k>(side: Side, step: &str, members: impl IntoIterator<Item = (&'k str, New)>) -> NewEvent {
    let side = if side == Side::Text { "text" } else { "reasoning" };
    NewEvent::typed("type", &format!("{side}-{step}"), members)
}
