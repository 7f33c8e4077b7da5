//! Ollama's `/api/chat` and `/api/generate`.

use super::{Item, Items, read_reasoning_keys, text};
use crate::json::Value;

pub(super) fn is_event(event: Value) -> bool {
    event.has_flag("done")
        && (event.object("message").is_some()
            || event.string("response").is_some()
            || event.get("model").is_some())
}

pub(super) fn read<'d>(event: Value<'d>, items: &mut Items<'d>) {
    let (object, key) = event.object("message").map_or((event, "response"), |message| (message, "content"));
    read_reasoning_keys(object, 0, items);
    items.extend(object.string(key).map(|own| (0, text(own))));
    if object.items("tool_calls").next().is_some() {
        items.push((0, Item::ToolCall));
    }
    items.push((0, if event.is_true("done") { Item::Finished } else { Item::Unfinished }));
}
