//! Anthropic's Messages.

use super::{Item, Items, index, text};
use crate::json::Value;

pub(super) fn is_event(kind: &[u8]) -> bool {
    kind.starts_with(b"content_block_")
        || matches!(kind, b"message_start" | b"message_delta" | b"message_stop" | b"ping")
}

pub(super) fn read<'d>(event: Value<'d>, items: &mut Items<'d>) {
    let item = match event.string("type").map_or(&b""[..], Value::inner) {
        b"message_start" => Some(Item::Unfinished),
        b"content_block_stop" | b"message_delta" => Some(Item::TextEnds),
        b"message_stop" => Some(Item::Finished),
        _ => event.object("delta").or(event.object("content_block")).and_then(|body| {
            let part = index(event, "index").unwrap_or(0) as u64;
            let thinking = || body.string("thinking").map(|text| Item::Reasoning { text, part });
            body.string("text").map(text).or_else(thinking)
        }),
    };
    items.extend(item.map(|item| (0, item)));
}
