//! How a protocol is written back.

use super::reading::EventItem;
use crate::apis::parts::Part;
use crate::clean::Destination;
use crate::json::{Editor, New, Value};

pub(crate) enum Writing {
    /// Each event has the text in a member, and reasoning goes under a key beside it.
    Deltas(&'static DeltaSyntax),
    /// Text and reasoning are blocks that start, grow and stop. There is a syntax for each version of the API.
    Blocks(&'static [BlockSyntax]),
    Own(fn() -> Box<dyn Writer>),
}

pub(crate) struct DeltaSyntax {
    /// Moved reasoning goes under this key, unless the stream already uses another.
    pub reasoning_key: &'static str,
    /// And under this one too.
    pub second_key: Option<&'static str>,
    /// The key that a delta with no text would have it under, if that can be told.
    pub text_key: fn(Value) -> Option<&'static str>,
    /// Clients join the strings of all deltas, so a second `role` would be joined to the first.
    pub role_comes_once: bool,
}

pub(crate) struct BlockSyntax {
    pub locate: fn(Value) -> Option<Located>,
    /// Each takes the block's number or name.
    pub start: fn(Side, New) -> Option<NewEvent>,
    pub delta: fn(Side, New, &str) -> NewEvent,
    pub stop: fn(Side, New) -> NewEvent,
}

/// An event's place in a block.
#[derive(Clone, Copy)]
pub(crate) struct Located<'d> {
    /// The block's number or name.
    pub id: Value<'d>,
    pub step: BlockStep,
    /// What the block holds, if it is text or reasoning and the event's items do not tell.
    pub side: Option<Side>,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum BlockStep {
    Start,
    Delta,
    Stop,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Side {
    Reasoning,
    Text,
}

impl Side {
    pub fn of(part: Value) -> Option<Self> {
        match Part::of(part) {
            Part::Text(_) => Some(Self::Text),
            Part::Reasoning(_) => Some(Self::Reasoning),
            _ => None,
        }
    }
}

/// What is to be written for one choice, in answer to one event.
#[derive(Default)]
pub(crate) struct StreamTurn {
    pub choice: usize,
    /// Reasoning that came out of the text, and goes to the protocol's own place.
    pub reasoning: String,
    /// The same, after the reasoning that this event had apart.
    pub all_reasoning: String,
    pub text: String,
    /// Some of it had been held, and came out because the text ended.
    pub released: bool,
    /// The reasoning that this event has apart only repeats what came out of the text.
    pub repeats: bool,
    /// The run of reasoning that this event belongs to is signed or encrypted.
    pub sealed: bool,
}

#[derive(Clone, Copy)]
pub(crate) struct Cleaning<'c> {
    pub destination: &'c Destination,
    /// The output is known to differ from the input.
    pub changed: bool,
}

impl Cleaning<'_> {
    pub fn drops(self) -> bool {
        matches!(self.destination, Destination::Nowhere)
    }

    /// Whether reasoning that is already apart leaves its place.
    pub fn takes(self, sealed: bool) -> bool {
        self.drops() || !sealed && matches!(self.destination, Destination::Inline(_))
    }
}

/// What becomes of one event.
#[derive(Default)]
pub(crate) struct EventPlan {
    /// New events to send first.
    pub before: Vec<NewEvent>,
    pub editor: Editor,
    pub omit: bool,
    /// Reasoning that was already apart has been moved or dropped.
    pub changed: bool,
}

impl EventPlan {
    /// Makes the string `old` say `new`. One that already does keeps its spelling.
    pub fn put(&mut self, old: Value, new: &str) {
        if !says(old, new) {
            self.editor.replace(old, New::text(new));
        }
    }
}

fn says(string: Value, text: &str) -> bool {
    match string.escapes() {
        escapes if !escapes.any => string.inner() == text.as_bytes(),
        // An escape is longer than what it stands for.
        _ if text.is_empty() || text.len() >= string.inner().len() => false,
        escapes => {
            !escapes.lone_surrogate && std::str::from_utf8(string.inner()).is_ok() && string.text() == text
        }
    }
}

pub(crate) struct NewEvent {
    /// Its type as a server-sent event. `None` is the type that the stream's text comes under.
    pub name: Option<String>,
    pub body: New,
}

impl NewEvent {
    pub fn unnamed(body: New) -> Self {
        Self { name: None, body }
    }

    /// An event that repeats its type under `key`.
    pub fn typed<'k>(key: &'k str, kind: &str, members: impl IntoIterator<Item = (&'k str, New)>) -> Self {
        let body = New::object([(key, New::text(kind))].into_iter().chain(members));
        Self { name: Some(kind.to_owned()), body }
    }

    /// Sets a member of an event that is an object.
    pub fn set(&mut self, key: &str, value: New) {
        let New::Object(members) = &mut self.body else { return };
        match members.iter_mut().find(|(name, _)| name == key) {
            Some((_, old)) => *old = value,
            None => members.push((key.to_owned(), value)),
        }
    }
}

/// An event that waits to be sent.
pub(crate) struct EventCopy(NewEvent);

impl EventCopy {
    pub fn of(event: Value) -> Self {
        let member = |value: Value| Some((value.key()?.text().into_owned(), New::Raw(value.raw().to_vec())));
        let name = event.string("type").or(event.string("event_type")).map(|kind| kind.text().into_owned());
        Self(NewEvent { name, body: New::Object(event.children().filter_map(member).collect()) })
    }

    pub fn with<'k>(mut self, members: impl IntoIterator<Item = (&'k str, New)>) -> NewEvent {
        members.into_iter().for_each(|(key, value)| self.0.set(key, value));
        self.0
    }
}

/// Writes one stream back.
///
/// Until something has changed, what it plans is thrown away each time that it holds nothing, and the
/// events pass as they came.
pub(crate) trait Writer: Send + Sync {
    /// Plans an event. It is called for each choice that the event has `items` for, and at least once.
    fn plan(
        &mut self,
        event: Value,
        items: &[(usize, EventItem)],
        turn: &StreamTurn,
        cleaning: Cleaning,
        plan: &mut EventPlan,
    );

    /// Adds events for text that is due although no event ended it. It does not feign a clean end.
    fn release(&mut self, turn: &StreamTurn, plan: &mut EventPlan);

    /// Whether an event is waiting to be sent.
    fn is_holding(&self) -> bool {
        false
    }

    /// All events so far have passed as they came.
    fn passed_unchanged(&mut self) {}
}
