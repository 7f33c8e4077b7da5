//! llama.cpp's own `/completion`.

pub(super) mod stream;

use super::conversation::Found;
use super::layout::Layout;
use crate::json::Value;

pub(crate) const REASONING_KEY: &str = "reasoning";

pub(crate) fn read_response<'d>(record: Value<'d>, found: &mut Found<'d>) -> bool {
    if !record.has_flag("stop") || record.string("content").is_none() {
        return false;
    }
    let mut reply = Layout::keyed(record, "content", REASONING_KEY);
    reply.read_stop(record.get("stop_type"));
    reply.facts.hit_token_limit |= record.is_true("stopped_limit");
    reply.read_logprobs(record.get("completion_probabilities"));
    found.add(reply)
}
