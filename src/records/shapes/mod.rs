//! The shapes of records, told from their keys. Only the model's turns are ever returned.

mod chatgpt;
mod claude;
mod completions;
mod datasets;
mod fields;
mod gemini;
mod open_webui;
mod responses;
mod sillytavern;
mod turns;

use super::message::{Home, Message};
use crate::json::{Editor, FieldPath, Kind, Step, Value};

/// Keys that show a broken record to be a record all the same.
pub(super) const TELLING_KEYS: [&str; 13] = [
    "messages",
    "choices",
    "conversations",
    "candidates",
    "contents",
    "chosen",
    "instruction",
    "mapping",
    "chat_messages",
    "chat_metadata",
    "mes",
    "history",
    "role",
];

/// Keys under which batch files, gateways and logs wrap a record.
const ENVELOPES: [&str; 5] = ["response", "body", "result", "message", "chat"];
const MAX_ENVELOPES: usize = 3;

/// What the user said about where text and reasoning are.
#[derive(Clone, Debug, Default)]
pub struct Selector {
    pub fields: Vec<FieldPath>,
    pub reasoning_key: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Recognised {
    Known,
    Unknown,
    /// A fragment of a message. Splitting or cleaning it alone would be wrong.
    StreamEvent,
}

type Emit<'e, 'd> = &'e mut dyn FnMut(Message<'d>);

/// Reads a record, and says whether it was of this shape.
type Shape = for<'d> fn(Value<'d>, Emit<'_, 'd>) -> bool;

/// An application's export is only ever that.
const EXPORTS: [Shape; 4] = [sillytavern::read, open_webui::read, chatgpt::read, claude::read];
/// One record may hold several of these, such as a request's messages and the reply's choices.
const CONTAINERS: [Shape; 6] = [
    turns::read_list,
    completions::read,
    responses::read,
    gemini::read,
    datasets::read_sharegpt,
    datasets::read_preference,
];
const SINGLES: [Shape; 3] = [completions::read_ollama, datasets::read_alpaca, turns::read_typed];

/// Calls `found` with each model message and the record that holds it.
///
/// `element` is the index of `value` in a top-level array.
pub(super) fn find_messages<'d>(
    value: Value<'d>,
    element: Option<usize>,
    selector: &Selector,
    found: &mut dyn FnMut(Value<'d>, Message<'d>),
) -> Recognised {
    if value.is(Kind::Array) && element.is_none() {
        let mut recognised = if value.child_count() == 0 { Recognised::Known } else { Recognised::Unknown };
        for record in value.children() {
            match find_messages(record, Some(record.position()), selector, found) {
                Recognised::Unknown => {}
                other => recognised = other,
            }
        }
        return recognised;
    }

    let emit = &mut |mut message: Message<'d>| {
        if let Some(key) = &selector.reasoning_key {
            use_key(&mut message, key);
        }
        found(value, message);
    };
    let known = match value.kind() {
        _ if !selector.fields.is_empty() => fields::read(value, element, &selector.fields, emit),
        _ if crate::providers::protocol::is_event(value) => return Recognised::StreamEvent,
        Kind::Array => turns::read_bare_list(value, emit),
        _ => element.is_some() && turns::read_bare(value, emit) || read_record(value, 0, emit),
    };
    if known { Recognised::Known } else { Recognised::Unknown }
}

fn read_record<'d>(record: Value<'d>, depth: usize, emit: Emit<'_, 'd>) -> bool {
    let mut inner = ENVELOPES.iter().filter(|_| depth < MAX_ENVELOPES).filter_map(|key| record.object(key));
    EXPORTS.iter().any(|read| read(record, emit))
        || CONTAINERS.iter().filter(|read| read(record, emit)).count() > 0
        || SINGLES.iter().any(|read| read(record, emit))
        || fields::read_plain(record, emit)
        || inner.any(|inner| read_record(inner, depth + 1, emit))
        || record.array("messages").is_some_and(|turns| turns.child_count() == 0)
}

/// Makes `key` the place for reasoning, and reads what is there already.
fn use_key(message: &mut Message, key: &str) {
    let owner = message.owner;
    let key = match &mut message.home {
        Home::Nowhere => return,
        // Swipes share one object, so each keeps its reasoning in its own `extra`.
        Home::Extra { object, path } => {
            let (object, mut path) = (*object, path.clone());
            if let Ok(Some(extra)) = Editor::lookup(object, &path) {
                message.read_key(extra, key);
            }
            path.push(Step::Key(key.to_owned().into()));
            message.home = Home::Key { object, path: path.into() };
            return;
        }
        Home::Key { path, .. } => match path.last() {
            Some(Step::Key(own)) if own.ends_with("_reasoning") => {
                [own.trim_end_matches("reasoning"), key].concat()
            }
            _ => key.to_owned(),
        },
        Home::Item { .. } | Home::Details => key.to_owned(),
    };
    if owner.get(&key).is_some_and(|taken| message.texts.contains(&taken)) {
        message.home = Home::Nowhere;
        return;
    }
    message.read_key(owner, &key);
    message.home = Home::Key { object: owner, path: [Step::Key(key.into())].into() };
}
