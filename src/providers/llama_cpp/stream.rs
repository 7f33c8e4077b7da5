//! The events of llama.cpp's own `/completion`.

use super::REASONING_KEY;
use crate::json::{Key, Kind, Value};
use crate::providers::events::{
    DeltaSyntax, EventItem, EventItems, EventSyntax, Writing, index, read_stored,
};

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
    let lane = index(event, "index").unwrap_or(0);
    items.push((lane, EventItem::Delta(event)));
    read_stored(event, lane, items);
    items.push((lane, EventItem::Text(text)));
    let per_token = ["tokens", "completion_probabilities"].into_iter().filter_map(|key| event.array(key));
    items.extend(per_token.map(|list| (lane, EventItem::Logprobs(list))));
    if event.is_true("stop") {
        // Older servers have a flag for each reason.
        let flag = event.get("stopped_limit").filter(|flag| flag.is(Kind::True)).and_then(Value::key);
        items.extend([
            (lane, EventItem::Stops(event.string("stop_type").or(flag))),
            (lane, EventItem::Finished),
        ]);
    } else if event.get("id_slot").is_some() {
        items.push((lane, EventItem::Unfinished));
    }
}
