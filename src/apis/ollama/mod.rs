//! Ollama's `/api/chat` and `/api/generate`.

pub(super) mod stream;

use super::conversation::Found;
use super::layout::Layout;
use super::speaker::is_another_party;
use crate::json::Value;

pub(crate) const REASONING_KEY: &str = "thinking";

/// Whether a request is for this API, whose turns look like those of chat completions.
pub(crate) fn owns_path(path: &str) -> bool {
    path.ends_with("/api/chat")
}

pub(crate) fn read_response<'d>(record: Value<'d>, found: &mut Found<'d>) -> bool {
    if !record.has_flag("done") {
        return false;
    }
    let mut reply = match (record.object("message"), record.string("response")) {
        (Some(turn), _) if is_another_party(turn) => return true,
        (Some(turn), _) => Layout::keyed(turn, "content", REASONING_KEY),
        (None, Some(_)) => Layout::keyed(record, "response", REASONING_KEY),
        (None, None) => return false,
    };
    reply.read_stop(record.get("done_reason"));
    reply.read_logprobs(record.get("logprobs"));
    found.add(reply)
}
