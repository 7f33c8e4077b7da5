//! Gemini's `generateContent`.

pub(super) mod stream;

use super::chat;
use super::conversation::{self, Found, Turn};
use super::layout::{Home, Layout, untyped_text_part};
use super::speaker::Speaker;
use crate::json::{New, Value};

pub(crate) fn read_request<'d>(record: Value<'d>, found: &mut Found<'d>) -> bool {
    // In a request a turn with no role is the user's.
    let read = |turn: Value<'d>| read_turn(turn).or_else(|| turn.array("parts").map(|_| Turn::User));
    record.array("contents").is_some_and(|contents| conversation::read(contents, read, found))
}

pub(crate) fn read_turn(turn: Value) -> Option<Turn> {
    let parts = turn.array("parts").filter(|_| !turn.has_key("content"))?;
    Some(match Speaker::of_role(turn)? {
        Speaker::User if chat::is_tool_result(turn) => Turn::Other,
        speaker => Turn::by(speaker, || reply(turn, parts)),
    })
}

pub(crate) fn read_response<'d>(record: Value<'d>, found: &mut Found<'d>) -> bool {
    record.items("candidates").filter_map(candidate).map(|reply| found.add(reply)).count() > 0
}

fn candidate(candidate: Value) -> Option<Layout> {
    let stop = candidate.get("finishReason").or(candidate.get("finish_reason"));
    let parts = candidate.object("content").and_then(|turn| Some((turn, turn.array("parts")?)));
    let mut reply = match parts {
        Some((turn, parts)) => reply(turn, parts),
        None => stop.map(|_| Layout::new(candidate, Home::Nowhere))?,
    };
    reply.read_stop(stop);
    reply.read_logprobs(candidate.get("logprobsResult"));
    Some(reply)
}

/// A part of text may carry the signature of the reasoning before it.
pub(crate) fn is_signed(part: Value) -> bool {
    ["thoughtSignature", "thought_signature"].iter().any(|key| part.filled_string(key).is_some())
}

pub(crate) fn reply<'d>(turn: Value<'d>, parts: Value<'d>) -> Layout<'d> {
    let thought = |_: Value, text| New::object([("text", text), ("thought", New::literal(true))]);
    let mut reply = Layout::of_parts(turn, parts, untyped_text_part, thought);
    reply.text_parts.retain(|&(_, part)| !is_signed(part));
    reply.facts.is_summarised = true;
    reply
}
