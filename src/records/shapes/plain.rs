//! Rows with no shape but a column of a usual name.

use crate::apis::conversation::Found;
use crate::apis::layout::{Home, Layout};
use crate::apis::speaker::{Speaker, is_another_party};
use crate::json::{Key, Kind, Value};

const TEXT_KEYS: [&str; 6] = ["text", "content", "response", "output", "completion", "message"];
/// Beside one of these, `answer` is the model's. By itself it may be any JSON that a model was asked for.
const QUESTION_KEYS: [&str; 6] = ["question", "prompt", "problem", "query", "instruction", "messages"];
const STOP_KEYS: [Key; 3] = Key::list(["finish_reason", "stop_reason", "done_reason"]);

pub(super) fn read<'d>(record: Value<'d>, found: &mut Found<'d>) -> bool {
    if record.is(Kind::String) {
        return found.add(without_siblings(record));
    }
    if is_another_party(record) {
        found.not_the_models.push(record);
        return true;
    }
    let asks = || QUESTION_KEYS.iter().any(|key| record.has_key(key));
    let key = TEXT_KEYS.into_iter().find(|key| record.string(key).is_some());
    let Some(key) = key.or_else(|| (record.string("answer").is_some() && asks()).then_some("answer")) else {
        return false;
    };
    // A role that is not known may be anyone's. If its text holds a block, that is reported as unread.
    record.string("role").is_some_and(|role| Speaker::named(role).is_none()) || found.add(column(record, key))
}

/// A row whose text is `null`, as a failed generation leaves it.
pub(super) fn read_null<'d>(record: Value<'d>, found: &mut Found<'d>) -> bool {
    let key = TEXT_KEYS.into_iter().find(|key| record.get(key).is_some_and(|text| text.is(Kind::Null)));
    key.is_some_and(|key| {
        let reply = column(record, key);
        found.add(if reply.apart.is_empty() {
            Layout::failed(record, format!("`{key}` is null"))
        } else {
            reply
        })
    })
}

#[inline]
pub(super) fn column<'d>(row: Value<'d>, key: &'static str) -> Layout<'d> {
    let mut reply = Layout::keyed(row, key, "reasoning");
    read_row(&mut reply, row);
    reply
}

/// Reads what a row says beside its text.
pub(super) fn read_row(reply: &mut Layout, row: Value) {
    reply.facts.is_flat = !row.has_key("role") && !row.key().is_some_and(|key| key.is_word("message"));
    reply.read_stop(row.members(&STOP_KEYS).find(|reason| reason.is(Kind::String)));
}

pub(super) fn without_siblings(text: Value) -> Layout {
    let mut reply = Layout::of_text(text, text, Home::Nowhere);
    reply.facts.is_flat = true;
    reply
}
