//! Each provider's events, read into the few things that they can mean.

mod anthropic;
mod chat;
mod gemini;
mod ollama;
mod plain;
mod responses;

use smallvec::SmallVec;

use crate::json::{FieldPath, Kind, Value};
use crate::providers::parts::REASONING_KEYS;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Protocol {
    Chat,
    Ollama,
    Anthropic,
    Responses,
    Gemini,
    Plain,
}

/// One thing that an event says about one choice.
#[derive(Clone, Copy)]
pub(crate) enum Item<'d> {
    /// Visible text, and the member of the object in which its reasoning belongs.
    Text {
        text: Value<'d>,
        member: Value<'d>,
    },
    /// Reasoning that is already apart. A new `part` follows a blank line.
    Reasoning {
        text: Value<'d>,
        part: u64,
    },
    /// A member or part that holds such reasoning.
    Store(Value<'d>),
    /// A repeat of this event's text.
    Mirror(Value<'d>),
    /// A repeat of all of the text so far.
    Cumulative(Value<'d>),
    ToolCall,
    /// One run of text has ended, and another may follow.
    TextEnds,
    /// The message is under way, and its end will be announced.
    Unfinished,
    Finished,
}

impl<'d> Item<'d> {
    pub fn text(self) -> Option<Value<'d>> {
        if let Self::Text { text, .. } = self { Some(text) } else { None }
    }
}

/// What an event says, each item with the index of its choice.
pub(crate) type Items<'d> = SmallVec<[(usize, Item<'d>); 4]>;

impl Protocol {
    pub fn of(event: Value) -> Option<Self> {
        if event.is(Kind::String) {
            return Some(Self::Plain);
        }
        let kind = event.string("type").map_or(&b""[..], Value::inner);
        Some(match () {
            () if event.array("choices").is_some() => Self::Chat,
            () if kind.starts_with(b"response.") => Self::Responses,
            () if anthropic::is_event(kind) => Self::Anthropic,
            () if event.array("candidates").is_some() => Self::Gemini,
            () if ollama::is_event(event) => Self::Ollama,
            () if plain::is_event(event) => Self::Plain,
            () => return None,
        })
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Chat => "chat completions",
            Self::Ollama => "Ollama",
            Self::Anthropic => "Anthropic",
            Self::Responses => "OpenAI Responses",
            Self::Gemini => "Gemini",
            Self::Plain => "plain JSON deltas",
        }
    }

    /// Where moved reasoning goes, if the protocol can be written back.
    pub fn reasoning_key(self) -> Option<&'static str> {
        match self {
            Self::Chat => Some("reasoning_content"),
            Self::Ollama | Self::Anthropic => Some("thinking"),
            Self::Plain => Some("reasoning"),
            Self::Responses | Self::Gemini => None,
        }
    }

    pub fn read<'d>(self, event: Value<'d>, fields: &[FieldPath], items: &mut Items<'d>) {
        match self {
            Self::Chat => chat::read(event, items),
            Self::Ollama => ollama::read(event, items),
            Self::Anthropic => anthropic::read(event, items),
            Self::Responses => responses::read(event, items),
            Self::Gemini => gemini::read(event, items),
            Self::Plain => plain::read(event, fields, items),
        }
    }
}

/// Whether a record is a fragment of a streamed message.
pub(crate) fn is_event(record: Value) -> bool {
    match Protocol::of(record) {
        Some(Protocol::Chat) => record
            .items("choices")
            .any(|choice| choice.get("delta").is_some() && choice.get("message").is_none()),
        Some(Protocol::Ollama) => !record.is_true("done") && record.get("model").is_some(),
        Some(Protocol::Anthropic | Protocol::Responses) => true,
        Some(Protocol::Plain) => record.string("delta").is_some() && record.child_count() == 1,
        Some(Protocol::Gemini) | None => false,
    }
}

/// Whether JSON that is cut short or broken was meant as an event.
pub(crate) fn starts_like_event(bytes: &[u8]) -> bool {
    let keys = ["\"choices\"", "\"delta\"", "\"candidates\"", "\"created_at\"", "\"object\"", "\"error\""];
    bytes.starts_with(b"{") && keys.iter().any(|key| memchr::memmem::find(bytes, key.as_bytes()).is_some())
}

/// Reads reasoning that `object` has under any of the usual keys, which may mirror each other.
fn read_reasoning_keys<'d>(object: Value<'d>, choice: usize, items: &mut Items<'d>) -> bool {
    let mut found = false;
    for text in REASONING_KEYS.iter().filter_map(|key| object.filled_string(key)) {
        if !std::mem::replace(&mut found, true) {
            items.push((choice, Item::Reasoning { text, part: 0 }));
        }
        items.push((choice, Item::Store(text)));
    }
    found
}

fn text(text: Value) -> Item {
    Item::Text { text, member: text }
}

fn index(object: Value, key: &str) -> Option<usize> {
    object.get(key)?.as_usize()
}
