//! Makes an event to carry text that was held, in the likeness of the events that brought it.

use super::lanes::Turn;
use crate::json::{Kind, New, Value};

/// Members that say which response an event belongs to. Usage and tool calls must not be repeated.
const IDENTITY: [&str; 9] =
    ["id", "object", "type", "created", "created_at", "model", "system_fingerprint", "index", "role"];

/// One container on the way down to the text.
struct Level {
    members: Vec<(String, New)>,
    /// The key that leads on, or `None` in an array.
    key: Option<String>,
}

pub(super) struct Carrier {
    /// Innermost first. Empty when events are bare strings.
    levels: Vec<Level>,
    reasoning_key: String,
    name: Vec<u8>,
    /// The level above the text repeats it as `text`.
    mirrored: bool,
}

impl Carrier {
    pub fn new(text: Value, reasoning_key: &str, name: &[u8], mirrored: bool) -> Self {
        let path = std::iter::successors(Some(text), |value| value.parent());
        let levels = path.filter_map(|value| {
            let siblings = value.parent()?.children().filter(|&sibling| sibling != value);
            let members = siblings.filter_map(|sibling| {
                let key = sibling.key()?.text().into_owned();
                let new = match &*key {
                    "done" => New::literal(false),
                    "finish_reason" => New::literal("null"),
                    key if IDENTITY.contains(&key)
                        && !matches!(sibling.kind(), Kind::Array | Kind::Object) =>
                    {
                        New::Raw(sibling.raw().to_vec())
                    }
                    _ => return None,
                };
                Some((key, new))
            });
            Some(Level { members: members.collect(), key: value.key().map(|key| key.text().into_owned()) })
        });
        Self {
            levels: levels.collect(),
            reasoning_key: reasoning_key.to_owned(),
            name: name.to_vec(),
            mirrored,
        }
    }

    /// The events for `turn`, each with its SSE type.
    pub fn events(&self, turn: &Turn) -> Vec<(Vec<u8>, New)> {
        let mut reasoning =
            (!turn.leaked.is_empty()).then(|| (self.reasoning_key.clone(), New::text(&turn.leaked)));
        if reasoning.is_none() && turn.content.is_empty() {
            return Vec::new();
        }
        let mut event = New::text(&turn.content);
        for (depth, level) in self.levels.iter().enumerate() {
            let Some(key) = &level.key else {
                event = New::array([event]);
                continue;
            };
            let mut members = level.members.clone();
            members.push((key.clone(), event));
            members.extend(reasoning.take());
            if self.mirrored && depth == 1 {
                members.push(("text".to_owned(), New::text(&turn.content)));
            }
            event = New::Object(members);
        }
        // A bare string has no room for reasoning, so that goes first as an object.
        let apart = reasoning.map(|reasoning| New::Object(vec![reasoning]));
        let event = (apart.is_none() || !turn.content.is_empty()).then_some(event);
        apart.into_iter().chain(event).map(|event| (self.name.clone(), event)).collect()
    }
}
