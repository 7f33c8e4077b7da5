//! Cohere's v2 chat. The turns of a request are read as those of chat completions.

pub(super) mod stream;

use super::chat;
use super::conversation::Found;
use super::speaker::Speaker;
use crate::json::{New, Value};

pub(crate) fn read_response<'d>(record: Value<'d>, found: &mut Found<'d>) -> bool {
    let Some(stop) = record.string("finish_reason") else { return false };
    let Some(turn) = record.object("message").filter(|&turn| Speaker::of_role(turn) == Some(Speaker::Model))
    else {
        return false;
    };
    let mut reply = chat::message(turn, "content");
    reply.keep_reasoning_in_a_part(|_, text| {
        New::object([("type", New::text("thinking")), ("thinking", text)])
    });
    reply.read_stop(Some(stop));
    found.add(reply)
}
