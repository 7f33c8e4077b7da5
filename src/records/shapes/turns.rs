//! Every kind of turn. Any list of turns may hold any of them.

use super::{claude_code, codex, gemini_cli, langchain, librechat, lm_studio, sharegpt, sillytavern};
use crate::apis::conversation::{self, Conversation, Found, Turn, TurnReader};
use crate::apis::{anthropic, bedrock, chat, gemini, harmony, interactions, responses, vercel};
use crate::json::{Kind, Value};

/// The first that knows a value reads it, so the general ones come last.
const TURNS: [TurnReader; 16] = [
    sillytavern::read_turn,
    claude_code::read_turn,
    codex::read_turn,
    gemini_cli::read_turn,
    langchain::read_turn,
    librechat::read_turn,
    lm_studio::read_turn,
    anthropic::read_turn,
    responses::read_turn,
    interactions::read_turn,
    harmony::read_turn,
    bedrock::read_turn,
    vercel::read_turn,
    gemini::read_turn,
    chat::read_turn,
    sharegpt::read_turn,
];

#[inline]
pub(crate) fn read_turn(value: Value) -> Option<Turn> {
    value.is(Kind::Object).then(|| TURNS.iter().find_map(|read| read(value)))?
}

/// Reads a turn or a list of them, and says whether it was one.
pub(crate) fn read<'d>(value: Value<'d>, found: &mut Found<'d>) -> bool {
    if value.is(Kind::Array) {
        return conversation::read(value, read_turn, found);
    }
    read_turn(value).map(|turn| Conversation::new(found).push(value, turn, found)).is_some()
}

/// Reads the list of turns under `key`.
pub(super) fn read_list<'d>(record: Value<'d>, key: &str, found: &mut Found<'d>) -> bool {
    record.array(key).is_some_and(|list| read(list, found))
}
