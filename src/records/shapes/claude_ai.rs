//! Claude.ai's data export: typed blocks, and a flat copy of them in `text`.

use crate::json::Value;
use crate::providers::chat;
use crate::providers::conversation::{self, Found, Turn};
use crate::providers::reply::Mirror;
use crate::providers::speaker::Speaker;

pub(super) fn read<'d>(record: Value<'d>, found: &mut Found<'d>) -> bool {
    record.array("chat_messages").map(|turns| conversation::read(turns, read_turn, found)).is_some()
}

fn read_turn(turn: Value) -> Option<Turn> {
    Some(Turn::by(Speaker::of(turn)?, || {
        let has_blocks = turn.items("content").next().is_some();
        let mut reply = chat::message(turn, if has_blocks { "content" } else { "text" });
        reply.mirrors.extend(turn.filled_string("text").filter(|_| has_blocks).map(Mirror::RunTogether));
        reply
    }))
}
