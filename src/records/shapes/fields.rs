//! Records with no shape but a text field: one that the user named, or one with a usual name.

use smallvec::SmallVec;

use super::{Emit, turns};
use crate::json::{FieldPath, Kind, Step, Value};
use crate::providers::parts::is_reasoning_key;
use crate::records::message::{Home, Message};

const TEXT_KEYS: [&str; 6] = ["text", "content", "response", "output", "completion", "message"];

pub(super) fn read_plain<'d>(record: Value<'d>, emit: Emit<'_, 'd>) -> bool {
    if record.is(Kind::String) {
        emit(without_siblings(record));
        return true;
    }
    if is_another_party(record) {
        return true;
    }
    let key = TEXT_KEYS.into_iter().find(|key| record.string(key).is_some());
    key.map(|key| emit(turns::message(record, key, "reasoning"))).is_some()
}

fn is_another_party(record: Value) -> bool {
    const PARTIES: [&str; 6] = ["user", "human", "system", "tool", "tool_result", "function_call_output"];
    let names_party =
        |key: &&str| record.get(key).is_some_and(|name| PARTIES.iter().any(|party| name.is_word(party)));
    record.string("role").is_some_and(|role| !turns::is_model(role))
        || ["type", "from", "sender", "speaker", "author"].iter().any(names_party)
}

pub(super) fn read<'d>(
    record: Value<'d>,
    element: Option<usize>,
    paths: &[FieldPath],
    emit: Emit<'_, 'd>,
) -> bool {
    let mut texts = SmallVec::<[Value; 4]>::new();
    let mut known = false;
    for path in paths {
        path.select(record, element, &mut |value| {
            known |= matches!(value.kind(), Kind::String | Kind::Null);
            texts.extend(Some(value).filter(|value| value.is(Kind::String)));
        });
    }
    texts.sort_by_key(|text| text.range().start);
    texts.dedup();

    // Keyed by where each object starts, so that fields that share one are neighbours.
    let object_of = |text: &Value| text.parent().map(|object| object.range().start);
    let mut objects: SmallVec<[_; 4]> = texts.iter().map(object_of).collect();
    objects.sort_unstable();
    for &text in &texts {
        let (Some(object), Some(key)) = (text.parent(), text.key()) else {
            emit(without_siblings(text));
            continue;
        };
        let first = objects.partition_point(|other| *other < object_of(&text));
        let shared = objects.get(first + 1) == Some(&object_of(&text));
        let is_reasoning = is_reasoning_key(key);
        let mut message = Message::beside(object, "reasoning");
        if shared || is_reasoning {
            let home = format!("{}_reasoning", key.text());
            message.read_key(object, &home);
            message.home = Home::Key { object, path: [Step::Key(home.into())].into() };
        } else {
            turns::read_reasoning_keys(&mut message, object);
        }
        message.texts.push(text);
        emit(message);
    }
    known
}

fn without_siblings(text: Value) -> Message {
    let mut message = Message::new(text, Home::Nowhere);
    message.texts.push(text);
    message
}
