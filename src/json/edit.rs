//! Changes to a document as splices of its bytes. All that is not changed stays exactly as it was.

use std::collections::BTreeMap;
use std::ops::Range;

use super::new::{Members, New, Style, member_start, write_inside};
use super::{Kind, PathStep, Value, string};

#[derive(Clone, Debug)]
pub struct Splice {
    pub range: Range<usize>,
    pub bytes: Vec<u8>,
}

/// Appends `bytes` with `splices`, which are in order, applied.
pub fn apply(bytes: &[u8], splices: &[Splice], out: &mut Vec<u8>) {
    let mut at = 0;
    for splice in splices {
        out.extend_from_slice(&bytes[at..splice.range.start]);
        out.extend_from_slice(&splice.bytes);
        at = splice.range.end;
    }
    out.extend_from_slice(&bytes[at..]);
}

#[derive(Default)]
struct Change {
    replacement: Option<New>,
    removed: bool,
    /// Elements to put before this one.
    before: Vec<New>,
    /// Members to put last in this container.
    added: Members,
    /// More of them, as keys and values that each end in a zero byte, which JSON never holds.
    spelled: Vec<u8>,
    has_changed_members: bool,
}

/// A key or an index is taken by a value of another type.
#[derive(Debug)]
pub struct Occupied;

/// Collects changes to one document.
#[derive(Default)]
pub struct Editor {
    /// Where each value's change is in `changes`. They are apart since most records have one or two, and
    /// a node that held them would be slow to allocate.
    places: BTreeMap<u32, u32>,
    changes: Vec<Change>,
    splices: Vec<Splice>,
}

impl Editor {
    pub fn is_empty(&self) -> bool {
        self.changes.is_empty() && self.splices.is_empty()
    }

    fn change(&mut self, value: Value) -> &mut Change {
        let place = *self.places.entry(value.index).or_insert(self.changes.len() as u32) as usize;
        if place == self.changes.len() {
            self.changes.push(Change::default());
        }
        &mut self.changes[place]
    }

    fn change_of(&self, value: Value) -> Option<&Change> {
        self.places.get(&value.index).map(|&place| &self.changes[place as usize])
    }

    fn change_member(&mut self, value: Value) -> &mut Change {
        if let Some(parent) = value.parent() {
            self.change(parent).has_changed_members = true;
        }
        self.change(value)
    }

    pub fn replace(&mut self, value: Value, new: New) {
        self.change(value).replacement = Some(new);
    }

    pub fn remove(&mut self, member: Value) {
        self.change_member(member).removed = true;
    }

    pub fn is_removed(&self, member: Value) -> bool {
        self.change_of(member).is_some_and(|change| change.removed)
    }

    /// Whether an array loses all of its elements and gains none.
    pub fn is_emptied(&self, array: Value) -> bool {
        let goes = |member: Value| {
            self.change_of(member).is_some_and(|change| change.removed && change.before.is_empty())
        };
        self.change_of(array).is_some_and(|change| change.added.is_empty()) && array.children().all(goes)
    }

    /// Replaces bytes inside a string, or in a text that is no JSON.
    pub fn splice(&mut self, range: Range<usize>, bytes: Vec<u8>) {
        self.splices.push(Splice { range, bytes });
    }

    /// Adds a string, already escaped, to an object that lacks this key.
    ///
    /// Unlike [`set_key`](Self::set_key) it searches nothing, so an object may gain a million.
    pub fn add_key(&mut self, object: Value, key: &str, text: &[u8]) {
        let spelled = &mut self.change(object).spelled;
        spelled.reserve(key.len() + text.len() + 6);
        string::quote_into(key, spelled);
        [b"\0\"", text, b"\"\0"].iter().for_each(|piece| spelled.extend_from_slice(piece));
    }

    pub fn insert_before(&mut self, element: Value, new: New) {
        self.change_member(element).before.push(new);
    }

    pub fn append(&mut self, array: Value, new: New) {
        self.change(array).added.push((String::new(), new));
    }

    /// The value at `path` below `value`, if it is there and not null.
    pub fn lookup<'d>(mut value: Value<'d>, path: &[PathStep]) -> Result<Option<Value<'d>>, Occupied> {
        for step in path {
            match Self::child(value, step)? {
                Some(child) => value = child,
                None => return Ok(None),
            }
        }
        Ok(Some(value).filter(|value| !value.is(Kind::Null)))
    }

    fn child<'d>(value: Value<'d>, step: &PathStep) -> Result<Option<Value<'d>>, Occupied> {
        match (value.kind(), step) {
            (Kind::Null, _) => Ok(None),
            (Kind::Object, PathStep::Key(key)) => Ok(value.get(key)),
            (Kind::Array, &PathStep::Index(index)) => Ok(value.element(index as usize)),
            _ => Err(Occupied),
        }
    }

    /// Puts `new` at `path` below `value`, making what is missing. A short array is padded with `padding`.
    pub fn set(&mut self, mut value: Value, mut path: &[PathStep], new: New, padding: fn() -> New) {
        while let Some((step, rest)) = path.split_first()
            && let Ok(Some(child)) = Self::child(value, step)
        {
            (value, path) = (child, rest);
        }
        let change = self.change(value);
        let slot = match path.split_first() {
            Some((step, rest)) if matches!(value.kind(), Kind::Object | Kind::Array) => {
                descend(slot(&mut change.added, value.child_count(), step, padding), rest, padding)
            }
            _ => descend(change.replacement.get_or_insert(New::Raw(Vec::new())), path, padding),
        };
        *slot = new;
    }

    pub fn set_key(&mut self, object: Value, key: &str, new: New) {
        self.set(object, &[PathStep::Key(key.to_owned().into())], new, || New::literal("null"));
    }

    /// Turns the changes into splices, in order, and forgets them.
    pub fn finish(&mut self, root: Value, splices: &mut Vec<Splice>) {
        let mut all = self.take_splices();
        for (&index, &place) in &self.places {
            let (value, change) = (root.at(index), &mut self.changes[place as usize]);
            if let Some(new) = change.before.pop_if(|_| change.removed) {
                (change.removed, change.replacement) = (false, Some(new));
            }
            let bytes = match change.replacement.take() {
                None => continue,
                Some(New::Raw(bytes)) => bytes,
                Some(container) => {
                    let mut bytes = Vec::new();
                    match value.parent().is_some_and(Value::is_run) {
                        true => container.write_compact(&mut bytes),
                        false => container.write(&Style::beside(value), &mut bytes),
                    }
                    bytes
                }
            };
            all.push(Splice { range: value.range(), bytes });
        }
        for (&index, &place) in &self.places {
            let change = &self.changes[place as usize];
            if change.has_changed_members || !change.added.is_empty() || !change.spelled.is_empty() {
                self.splice_members(root.at(index), change, &mut all);
            }
        }
        self.places.clear();
        self.changes.clear();

        // A change inside something that goes has no place left.
        all.sort_by_key(|splice| {
            (splice.range.start, !splice.range.is_empty(), usize::MAX - splice.range.end)
        });
        let mut end = 0;
        all.retain(|splice| {
            let clear = splice.range.start >= end;
            end = if clear { splice.range.end } else { end };
            clear
        });
        if splices.is_empty() { *splices = all } else { splices.append(&mut all) }
    }

    /// The changes made with [`splice`](Self::splice) alone.
    pub fn take_splices(&mut self) -> Vec<Splice> {
        std::mem::take(&mut self.splices)
    }

    fn splice_members(
        &self,
        container: Value,
        Change { added, spelled, .. }: &Change,
        splices: &mut Vec<Splice>,
    ) {
        let keyed = container.is(Kind::Object);
        let is_removed = |member: Value| self.is_removed(member);
        let mut bytes = Vec::new();
        let (Some(first), Some(first_kept)) =
            (container.children().next(), container.children().find(|&m| !is_removed(m)))
        else {
            // The commas around a run are not its own, so one of its records has to stay.
            if container.is_run() {
                return;
            }
            let spelled = spelled_members(spelled)
                .map(|(key, value)| (string::decode(&key[1..key.len() - 1]), New::Raw(value.to_vec())));
            let members = added.iter().cloned().chain(spelled).collect();
            write_inside(&members, keyed, &Style::beside(container), &mut bytes);
            return splices
                .push(Splice { range: container.range().start + 1..container.range().end - 1, bytes });
        };

        // Members before the first that stays take the comma after them; the others, the comma before.
        let mut delete = |range: Range<usize>| splices.push(Splice { range, bytes: Vec::new() });
        if first != first_kept {
            delete(member_start(first)..member_start(first_kept));
        }
        let mut last = first_kept;
        for member in container.children().skip(first_kept.position() + 1) {
            if is_removed(member) {
                delete(last.range().end..member.range().end);
            }
            last = member;
        }

        for member in container.children().filter(|&member| !is_removed(member)) {
            for new in self.change_of(member).into_iter().flat_map(|change| &change.before) {
                let (style, mut bytes) = (Style::beside(member), Vec::new());
                if container.is_run() {
                    new.write_compact(&mut bytes)
                } else {
                    new.write(&style, &mut bytes)
                }
                style.write_separator(&mut bytes);
                splices.push(Splice { range: member.range().start..member.range().start, bytes });
            }
        }
        if !added.is_empty() || !spelled.is_empty() {
            let style = Style::beside(last);
            bytes.reserve(spelled.len() + 64);
            for member in added {
                style.write_separator(&mut bytes);
                style.write_member(member, keyed, &mut bytes);
            }
            for (key, value) in spelled_members(spelled) {
                style.write_separator(&mut bytes);
                style.write_spelled(key, value, &mut bytes);
            }
            splices.push(Splice { range: last.range().end..last.range().end, bytes });
        }
    }
}

fn spelled_members(spelled: &[u8]) -> impl Iterator<Item = (&[u8], &[u8])> {
    let mut start = 0;
    let mut pieces =
        memchr::memchr_iter(0, spelled).map(move |end| &spelled[std::mem::replace(&mut start, end + 1)..end]);
    std::iter::from_fn(move || pieces.next().zip(pieces.next()))
}

/// The new member that `step` names, after `existing` old ones.
fn slot<'m>(members: &'m mut Members, existing: usize, step: &PathStep, padding: fn() -> New) -> &'m mut New {
    /// A new key is set again only by the reply that made it, so a search of all would be wasted.
    const RECENT: usize = 64;

    let index = match step {
        PathStep::Key(key) => {
            let mut recent = members.len().saturating_sub(RECENT)..members.len();
            recent.find(|&index| members[index].0 == *key).unwrap_or_else(|| {
                members.push((key.to_string(), New::Raw(Vec::new())));
                members.len() - 1
            })
        }
        PathStep::Index(index) => index.unsigned_abs().saturating_sub(existing),
        PathStep::Each => members.len(),
    };
    if members.len() <= index {
        members.resize(index + 1, (String::new(), padding()));
    }
    &mut members[index].1
}

fn descend<'n>(new: &'n mut New, path: &[PathStep], padding: fn() -> New) -> &'n mut New {
    let Some((step, rest)) = path.split_first() else { return new };
    match new {
        New::Object(members) | New::Array(members) => descend(slot(members, 0, step, padding), rest, padding),
        New::Raw(_) => {
            *new = if matches!(step, PathStep::Key(_)) {
                New::Object(Vec::new())
            } else {
                New::Array(Vec::new())
            };
            descend(new, path, padding)
        }
    }
}
