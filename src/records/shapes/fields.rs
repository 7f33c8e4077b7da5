//! Records in which the caller has named the place of the model's text.

use std::collections::HashMap;

use smallvec::SmallVec;

use super::{plain, turns};
use crate::apis::conversation::{Found, RecordShape};
use crate::apis::layout::{Home, Layout, Removal, text_part};
use crate::apis::parts::{Part, is_reasoning_key};
use crate::apis::speaker::is_another_party;
use crate::json::{FieldPath, Kind, Value};

const SUFFIX: &str = "_reasoning";

/// Says whether any path led to text. `drain` takes what has been found so far, which may be very much.
pub(super) fn read<'d>(
    record: Value<'d>,
    element: Option<usize>,
    paths: &[FieldPath],
    read_record: RecordShape,
    found: &mut Found<'d>,
    drain: &mut dyn FnMut(&mut Found<'d>),
) -> bool {
    let mut values = SmallVec::<[Value; 4]>::new();
    let enter = |container: Value| !is_another_party(container);
    let missing = paths
        .iter()
        .filter(|path| path.select_within(record, element, &enter, &mut |value| values.push(value)));
    let missing = missing.count();
    values.sort_unstable_by_key(|value| value.id());
    values.dedup();

    let mut known = missing < paths.len() && values.is_empty();
    let siblings = Siblings::new(&values);
    for &value in values.iter().filter(|&&value| !siblings.is_reasoning_of_another(value)) {
        let is_read = match value.kind() {
            Kind::String => found.add(siblings.reply(value)),
            Kind::Null => found.add(siblings.null(value)),
            Kind::Array => turns::read(value, found) || read_list(value, found),
            Kind::Object => turns::read(value, found) || read_record(value, found),
            _ => false,
        };
        if !is_read {
            found.add(Layout::failed(value, "the field holds no text".to_owned()));
        }
        known |= is_read;
        drain(found);
    }
    for _ in 0..missing {
        found.add(Layout::failed(record, "the field is missing".to_owned()));
    }
    known
}

/// A list of typed parts is one reply, and a list of strings is as many.
fn read_list<'d>(list: Value<'d>, found: &mut Found<'d>) -> bool {
    if list.children().all(|text| text.is(Kind::String)) {
        found.replies.extend(list.children().map(plain::without_siblings));
        return true;
    }
    let has_text = list.children().any(|part| matches!(Part::of(part), Part::Text(_) | Part::Reasoning(_)));
    let Some(owner) = list.parent().filter(|_| has_text && list.key().is_some()) else { return false };
    let mut reply = Layout::new(owner, Home::key(owner, "reasoning"));
    reply.read_parts(list, text_part);
    reply.read_members(owner);
    found.add(reply)
}

/// The objects in which several fields were named, so that each needs a key of its own for its reasoning.
#[derive(Default)]
struct Siblings<'d> {
    /// By the object's id, its members whose keys end in the suffix, under the key of their text.
    shared: HashMap<usize, HashMap<String, Value<'d>>>,
    /// The ids of those members, where their text was named too.
    homes: Vec<usize>,
}

impl<'d> Siblings<'d> {
    fn new(values: &[Value<'d>]) -> Self {
        let mut siblings = Self::default();
        let keyed = || {
            values
                .iter()
                .filter(|value| value.is(Kind::String))
                .filter_map(|value| Some((value.parent()?, value.key()?)))
        };
        if values.len() < 2 {
            return siblings;
        }
        let mut objects: Vec<_> = keyed().map(|(object, _)| object).collect();
        objects.sort_unstable_by_key(|object| object.id());
        for same in objects.chunk_by(|a, b| a == b).filter(|same| same.len() > 1) {
            let homes = same[0]
                .children()
                .filter_map(|member| Some((member.key()?.text().strip_suffix(SUFFIX)?.to_owned(), member)));
            siblings.shared.insert(same[0].id(), homes.collect());
        }
        let home =
            |(object, key): (Value, Value)| Some(siblings.shared.get(&object.id())?.get(&*key.text())?.id());
        siblings.homes = keyed().filter_map(home).collect();
        siblings.homes.sort_unstable();
        siblings
    }

    fn is_reasoning_of_another(&self, value: Value) -> bool {
        self.homes.binary_search(&value.id()).is_ok()
    }

    fn reply(&self, text: Value<'d>) -> Layout<'d> {
        let (Some(object), Some(key)) = (text.parent(), text.key()) else {
            return plain::without_siblings(text);
        };
        let shared = self.shared.get(&object.id());
        if shared.is_none() && !is_reasoning_key(key) {
            let mut reply = Layout::of_text(object, text, Home::key(object, "reasoning"));
            reply.read_members(object);
            plain::read_row(&mut reply, object);
            return reply;
        }
        let home = format!("{}{SUFFIX}", key.text());
        let taken = shared.map_or_else(|| object.get(&home), |homes| homes.get(&*key.text()).copied());
        let mut reply = Layout::of_text(object, text, Home::Key { object, key: home.into(), taken });
        if let Some(reasoning) = taken.filter(|&reasoning| reply.add_apart(reasoning, false)) {
            reply.removals.push(Removal::Remove(reasoning));
        }
        reply.facts.is_flat = true;
        reply
    }

    fn null(&self, value: Value<'d>) -> Layout<'d> {
        // A message that only reasons, or calls a tool, is no failure.
        let mut reply = Layout::new(value, Home::Nowhere);
        if let Some(message) = value.parent().filter(|message| message.child_count() < 64) {
            reply.read_members(message);
        }
        if reply.apart.is_empty() { Layout::failed(value, "the field is null".to_owned()) } else { reply }
    }
}
