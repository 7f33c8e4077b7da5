//! Claude.ai's data export: typed blocks, and a flat copy of them in `text`.

use super::{Emit, turns};
use crate::json::Value;

pub(super) fn read<'d>(record: Value<'d>, emit: Emit<'_, 'd>) -> bool {
    let Some(list) = record.array("chat_messages") else { return false };
    for turn in list.children().filter(|turn| turn.has("sender", "assistant")) {
        let has_blocks = turn.items("content").next().is_some();
        let mut message =
            turns::message(turn, if has_blocks { "content" } else { "text" }, "reasoning_content");
        message.flat_copy = turn.filled_string("text").filter(|_| has_blocks);
        emit(message);
    }
    true
}
