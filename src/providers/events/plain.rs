//! A JSON string, or an object with the text under a usual key or one that the user named.

use super::{Items, read_reasoning_keys, text};
use crate::json::{FieldPath, Kind, Value};
use crate::providers::parts::{REASONING_KEYS, is_reasoning_key};

const TEXT_KEYS: [&str; 3] = ["delta", "content", "text"];

pub(super) fn is_event(event: Value) -> bool {
    let is_text = |value: Value| matches!(value.kind(), Kind::String | Kind::Null);
    TEXT_KEYS.iter().chain(&REASONING_KEYS).any(|key| event.get(key).is_some_and(is_text))
}

pub(super) fn read<'d>(event: Value<'d>, fields: &[FieldPath], items: &mut Items<'d>) {
    if event.is(Kind::String) {
        return items.push((0, text(event)));
    }
    if fields.is_empty() {
        let own = TEXT_KEYS.iter().find_map(|key| event.string(key));
        if event.child_count() > usize::from(own.is_some()) {
            read_reasoning_keys(event, 0, items);
        }
        return items.extend(own.map(|own| (0, text(own))));
    }

    let mut texts = Items::new();
    for field in fields {
        field
            .select(event, None, &mut |value| texts.extend(value.is(Kind::String).then(|| (0, text(value)))));
    }
    let first = texts.first().and_then(|(_, item)| item.text());
    let is_reasoning = first.and_then(Value::key).is_some_and(is_reasoning_key);
    if !is_reasoning {
        read_reasoning_keys(first.and_then(Value::parent).unwrap_or(event), 0, items);
    }
    items.append(&mut texts);
}
