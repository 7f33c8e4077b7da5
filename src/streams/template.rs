//! Makes an event to carry text or reasoning, in the likeness of the events that brought it.

use crate::apis::events::NewEvent;
use crate::json::{Kind, New, Value};

/// Members that say which response an event belongs to. Usage and tool calls must not be repeated.
const IDENTITY: [&str; 10] = [
    "id",
    "object",
    "type",
    "created",
    "created_at",
    "model",
    "system_fingerprint",
    "index",
    "id_slot",
    "role",
];

/// One container on the way down to the text.
struct Level {
    members: Vec<(String, New)>,
    /// The key that leads on, or `None` in an array.
    key: Option<String>,
}

pub(super) struct EventTemplate {
    /// Innermost first. Empty when events are bare strings.
    levels: Vec<Level>,
    /// The level above the text repeats it as `text`.
    mirrored: bool,
}

impl EventTemplate {
    /// For text that goes in `container`, under `key` if that is an object.
    pub fn new(container: Option<Value>, key: Option<&str>, has_role: bool, mirrored: bool) -> Self {
        let mut key = key.map(str::to_owned);
        let levels = std::iter::successors(container, |value| value.parent()).map(|container| {
            let key = std::mem::replace(&mut key, container.key().map(|key| key.text().into_owned()));
            let is_wanted =
                |(name, _): &(String, New)| Some(name) != key.as_ref() && (has_role || name != "role");
            Level { members: container.children().filter_map(identity).filter(is_wanted).collect(), key }
        });
        Self { levels: levels.collect(), mirrored }
    }

    /// An event with `text`, and with `beside` in the object that is nearest to it.
    pub fn event(&self, text: &str, beside: Vec<(String, New)>) -> NewEvent {
        let mut beside = Some(beside);
        let mut event = New::text(text);
        for (depth, level) in self.levels.iter().enumerate() {
            let Some(key) = &level.key else {
                event = New::array([event]);
                continue;
            };
            let mut members = level.members.clone();
            members.push((key.clone(), event));
            members.extend(beside.take().into_iter().flatten());
            if self.mirrored && depth == 1 {
                members.push(("text".to_owned(), New::text(text)));
            }
            event = New::Object(members);
        }
        // A bare string has no room for reasoning, so that goes as an object.
        NewEvent::unnamed(beside.filter(|members| !members.is_empty()).map_or(event, New::Object))
    }
}

fn identity(member: Value) -> Option<(String, New)> {
    let key = member.key()?.text().into_owned();
    let new = match &*key {
        "done" | "stop" => New::literal(false),
        "finish_reason" => New::literal("null"),
        key if IDENTITY.contains(&key) && !matches!(member.kind(), Kind::Array | Kind::Object) => {
            New::Raw(member.raw().to_vec())
        }
        _ => return None,
    };
    Some((key, new))
}
