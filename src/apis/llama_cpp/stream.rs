//! The events of llama.cpp's own `/completion`.

use super::REASONING_KEY;
use crate::apis::events::{DeltaSyntax, EventItem, EventItems, EventSyntax, Writing, index, read_stored};
use crate::json::{Key, Kind, Value};

pub(crate) static EVENTS: EventSyntax = EventSyntax {
    name: "llama.cpp",
    keys: &Key::list(["stop"]),
    recognises: |event| event.has_flag("stop") && event.string("content").is_some(),
    is_fragment: |event| !event.is_true("stop"),
    read,
    signs_late: false,
    writing: Writing::Deltas(&DeltaSyntax {
        reasoning_key: REASONING_KEY,
        second_key: None,
        text_key: |_| Some("content"),
        role_comes_once: false,
    }),
};

fn read<'d>(event: Value<'d>, items: &mut EventItems<'d>) {
    let Some(text) = event.string("content") else { return };
    let index = index(event, "index").unwrap_or(0);
    items.push((index, EventItem::Delta(event)));
    read_stored(event, index, items);
    items.push((index, EventItem::Text(text)));
    let per_token = ["tokens", "completion_probabilities"].into_iter().filter_map(|key| event.array(key));
    items.extend(per_token.map(|list| (index, EventItem::Logprobs(list))));
    if event.is_true("stop") {
        // Older servers have a flag for each reason.
        let flag = event.get("stopped_limit").filter(|flag| flag.is(Kind::True)).and_then(Value::key);
        items.extend([
            (index, EventItem::Stops(event.string("stop_type").or(flag))),
            (index, EventItem::Finished),
        ]);
    } else if event.get("id_slot").is_some() {
        items.push((index, EventItem::Unfinished));
    }
}
