//! Whose turn a turn is.

use crate::json::{Key, Kind, Value};

const MODEL: [&str; 8] = ["assistant", "model", "gpt", "ai", "bot", "chatbot", "gemini", "chatgpt"];
const USER: [&str; 6] = ["user", "human", "prompter", "customer", "user_input", "user_message"];
const OTHER: [&str; 13] = [
    "system",
    "developer",
    "tool",
    "function",
    "observation",
    "ipython",
    "environment",
    "tool_result",
    "tool-result",
    "tool_response",
    "function_response",
    "function_call_output",
    "toolResult",
];
/// The keys under which a turn names its speaker.
const KEYS: [Key; 6] = Key::list(["role", "from", "sender", "speaker", "author", "type"]);
/// Keys that are `true` in the user's turns.
const USER_FLAGS: [Key; 3] = Key::list(["is_user", "isUser", "isCreatedByUser"]);
/// Keys that are `false` in them.
const MODEL_FLAGS: [Key; 4] = Key::list(["is_bot", "isBot", "is_assistant", "is_model"]);

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Speaker {
    Model,
    User,
    /// The system or a tool.
    Other,
}

impl Speaker {
    /// The speaker that a role names, if it is one that is known.
    pub fn named(role: Value) -> Option<Self> {
        if !role.is(Kind::String) || role.inner().len() > 64 {
            return None;
        }
        let name = role.text();
        let is = |names: &[&str]| names.iter().any(|known| name.trim().eq_ignore_ascii_case(known));
        match () {
            () if is(&MODEL) => Some(Self::Model),
            () if is(&USER) => Some(Self::User),
            () if is(&OTHER) => Some(Self::Other),
            () => None,
        }
    }

    pub fn of_role(turn: Value) -> Option<Self> {
        Self::named(turn.get("role")?)
    }

    /// The speaker of an object of any design, if one of its keys tells.
    pub fn of(object: Value) -> Option<Self> {
        let named = |name: Value| Self::named(name).or_else(|| Self::of_role(name));
        let by_name = object.members(&KEYS).find_map(named);
        let is_flagged = || {
            object.members(&USER_FLAGS).any(|flag| flag.is(Kind::True))
                || object.members(&MODEL_FLAGS).any(|flag| flag.is(Kind::False))
        };
        by_name.or_else(|| is_flagged().then_some(Self::User))
    }
}

/// Whether an object says that it is the turn of the user, the system or a tool.
pub(crate) fn is_another_party(object: Value) -> bool {
    Speaker::of(object).is_some_and(|speaker| speaker != Speaker::Model)
}
