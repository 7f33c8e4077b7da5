//! OpenAI's Responses. Its `.done` events repeat the text, so only deltas are read.

use super::{Item, Items, index, text};
use crate::json::Value;

pub(super) fn read<'d>(event: Value<'d>, items: &mut Items<'d>) {
    let delta = event.string("delta");
    let reasoning = |part_key: &str, channel: u64| {
        let [item, part] = ["output_index", part_key].map(|key| index(event, key).unwrap_or(0) as u64);
        delta.map(|text| Item::Reasoning { text, part: item << 32 | part << 1 | channel })
    };
    let item = match event.string("type").map_or(&b""[..], Value::inner) {
        b"response.created" => Some(Item::Unfinished),
        b"response.output_text.delta" => delta.map(text),
        b"response.reasoning_text.delta" => reasoning("content_index", 0),
        b"response.reasoning_summary_text.delta" => reasoning("summary_index", 1),
        b"response.output_text.done" => Some(Item::TextEnds),
        b"response.completed" | b"response.incomplete" | b"response.failed" | b"response.done" => {
            Some(Item::Finished)
        }
        _ => None,
    };
    items.extend(item.map(|item| (0, item)));
}
