//! Events of no provider: a JSON string, or an object with the text under a usual key or a named one.

use super::events::{
    DeltaSyntax, EventItem, EventItems, EventSyntax, Writing, read_finish_reason, read_stored,
};
use super::parts::{REASONING_KEYS, is_reasoning_key};
use crate::json::{FieldPath, Kind, Value};

const TEXT_KEYS: [&str; 3] = ["delta", "content", "text"];

pub(crate) static EVENTS: EventSyntax = EventSyntax {
    name: "plain",
    keys: &[],
    recognises: |event| {
        let is_text = |value: Value| matches!(value.kind(), Kind::String | Kind::Null);
        event.is(Kind::String)
            || TEXT_KEYS
                .iter()
                .filter_map(|key| event.get(key))
                .chain(event.members(&REASONING_KEYS))
                .any(is_text)
    },
    is_fragment: |event| event.child_count() == 1 && event.string("delta").is_some(),
    read,
    signs_late: false,
    writing: Writing::Deltas(&DeltaSyntax {
        reasoning_key: "reasoning",
        second_key: None,
        text_key: |delta| TEXT_KEYS.into_iter().find(|key| delta.get(key).is_some()),
        role_comes_once: false,
    }),
};

fn read<'d>(event: Value<'d>, items: &mut EventItems<'d>) {
    if event.is(Kind::String) {
        return items.push((0, EventItem::Text(event)));
    }
    let text = TEXT_KEYS.iter().find_map(|key| event.string(key));
    let has_more = event.child_count() > usize::from(text.is_some());
    if has_more {
        read_stored(event, 0, items);
    }
    items.extend(text.map(|text| (0, EventItem::Text(text))));
    if !items.is_empty() {
        items.push((0, EventItem::Delta(event)));
    }
    if has_more {
        read_end(event, items);
    }
}

/// Reads an event whose text is at `fields`.
pub(crate) fn read_fields<'d>(event: Value<'d>, fields: &[FieldPath], items: &mut EventItems<'d>) {
    if event.is(Kind::String) {
        return read(event, items);
    }
    let mut texts = EventItems::new();
    for field in fields {
        field.select(event, None, &mut |value| {
            texts.extend(value.is(Kind::String).then_some((0, EventItem::Text(value))));
        });
    }
    let first = texts.first().and_then(|(_, item)| item.text());
    let delta = first.and_then(Value::parent).unwrap_or(event);
    if !first.and_then(Value::key).is_some_and(is_reasoning_key) {
        read_stored(delta, 0, items);
    }
    items.append(&mut texts);
    if !items.is_empty() && delta.is(Kind::Object) {
        items.push((0, EventItem::Delta(delta)));
    }
    read_end(event, items);
}

fn read_end<'d>(event: Value<'d>, items: &mut EventItems<'d>) {
    // Text Generation Inference keeps the reason under `details`.
    if let Some(reason) = event.object("details").unwrap_or(event).filled_string("finish_reason") {
        read_finish_reason(reason, 0, items);
    }
}
