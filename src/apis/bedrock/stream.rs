//! The events of Bedrock's ConverseStream, as the AWS SDKs give them once the binary framing is off.

use crate::apis::events::{
    BlockStep, BlockSyntax, EventItem, EventItems, EventSyntax, Located, NewEvent, Side, Writing, read_part,
};
use crate::json::{Key, New, Value};

const INDEX: &str = "contentBlockIndex";
const BLOCK_EVENTS: [(&str, BlockStep); 3] = [
    ("contentBlockDelta", BlockStep::Delta),
    ("contentBlockStart", BlockStep::Start),
    ("contentBlockStop", BlockStep::Stop),
];

pub(crate) static EVENTS: EventSyntax = EventSyntax {
    name: "bedrock",
    keys: &Key::list([
        "contentBlockDelta",
        "contentBlockStart",
        "contentBlockStop",
        "messageStart",
        "messageStop",
    ]),
    recognises: |event| {
        block_event(event).is_some() || event.object("messageStart").or(event.object("messageStop")).is_some()
    },
    is_fragment: |_| true,
    read,
    signs_late: true,
    // Only a tool's block has an event that starts it.
    writing: Writing::Blocks(&[BlockSyntax { locate, start: |_, _| None, delta, stop }]),
};

fn block_event(event: Value) -> Option<(Value, BlockStep)> {
    BLOCK_EVENTS.iter().find_map(|&(key, step)| Some((event.object(key)?, step)))
}

fn read<'d>(event: Value<'d>, items: &mut EventItems<'d>) {
    match (block_event(event), event.object("messageStop")) {
        (Some((_, BlockStep::Stop)), _) => items.push((0, EventItem::RunEnds)),
        (Some((body, _)), _) => {
            body.object("delta")
                .or(body.object("start"))
                .into_iter()
                .for_each(|part| read_part(part, 0, items));
        }
        (None, Some(end)) => {
            items.extend([(0, EventItem::Stops(end.string("stopReason"))), (0, EventItem::Finished)])
        }
        (None, None) => items.extend(event.get("messageStart").map(|_| (0, EventItem::Unfinished))),
    }
}

fn locate(event: Value) -> Option<Located> {
    let (body, step) = block_event(event)?;
    Some(Located { id: body.get(INDEX)?, step, side: None })
}

fn delta(side: Side, index: New, text: &str) -> NewEvent {
    let text = New::object([("text", New::text(text))]);
    let delta = if side == Side::Text { text } else { New::object([("reasoningContent", text)]) };
    NewEvent::unnamed(New::object([("contentBlockDelta", New::object([("delta", delta), (INDEX, index)]))]))
}

fn stop(_: Side, index: New) -> NewEvent {
    NewEvent::unnamed(New::object([("contentBlockStop", New::object([(INDEX, index)]))]))
}
