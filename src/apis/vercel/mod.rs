//! The UI messages of Vercel's AI SDK.

pub(super) mod stream;

use super::conversation::Turn;
use super::layout::{Layout, Mirror, text_part};
use super::speaker::Speaker;
use crate::json::{New, Value};

pub(crate) fn read_turn(turn: Value) -> Option<Turn> {
    let parts = turn.array("parts").filter(|parts| parts.children().any(|part| part.has_key("type")))?;
    Some(Turn::by(Speaker::of_role(turn)?, || {
        let mut reply = Layout::of_parts(turn, parts, text_part, reasoning_part);
        reply.mirrors.extend(turn.filled_string("content").map(Mirror::RunTogether));
        // A message has no place of its own for this, so applications keep it among their metadata.
        reply.read_stop(turn.object("metadata").unwrap_or(turn).get("finishReason"));
        reply
    }))
}

/// Version 4 repeats the text in `content`, and keeps reasoning under another key.
fn reasoning_part(answer: Value, text: New) -> New {
    let is_version_4 = answer.ancestors().nth(2).is_some_and(|turn| turn.string("content").is_some());
    match is_version_4 {
        true => {
            New::object([("type", New::text("reasoning")), ("reasoning", text), ("details", New::array([]))])
        }
        false => New::object([("type", New::text("reasoning")), ("text", text)]),
    }
}
