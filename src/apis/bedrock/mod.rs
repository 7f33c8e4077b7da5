//! Amazon Bedrock's Converse. Its clients refuse a key that they do not know.

pub(super) mod stream;

use super::conversation::{Found, Turn};
use super::layout::{Layout, untyped_text_part};
use super::speaker::Speaker;
use crate::json::{New, Value};

const REQUEST_KEYS: [&str; 4] = ["modelId", "inferenceConfig", "toolConfig", "additionalModelRequestFields"];

/// A turn of the model's in a request.
pub(crate) fn read_turn(turn: Value) -> Option<Turn> {
    let parts = turn.array("content").filter(|_| Speaker::of_role(turn) == Some(Speaker::Model))?;
    let request = turn.ancestors().nth(2);
    let is_converse =
        parts.children().any(|part| part.has_key("toolUse") || part.has_key("reasoningContent"))
            || request.is_some_and(|request| REQUEST_KEYS.iter().any(|key| request.has_key(key)));
    let is_untyped = parts.children().all(|part| !part.has_key("type"));
    (is_converse && is_untyped).then(|| Turn::Model(reply(turn, parts)))
}

pub(crate) fn read_response<'d>(record: Value<'d>, found: &mut Found<'d>) -> bool {
    let turn = record.object("output").and_then(|output| output.object("message"));
    let Some((turn, parts)) = turn.and_then(|turn| Some((turn, turn.array("content")?))) else {
        return false;
    };
    let mut reply = reply(turn, parts);
    reply.read_stop(record.get("stopReason"));
    found.add(reply)
}

fn reply<'d>(turn: Value<'d>, parts: Value<'d>) -> Layout<'d> {
    Layout::of_parts(turn, parts, untyped_text_part, |_, text| {
        New::object([("reasoningContent", New::object([("reasoningText", untyped_text_part(text))]))])
    })
}
