//! Claude.ai's data export: typed blocks, and a flat copy of them in `text`.

use crate::json::Value;
use crate::providers::chat;
use crate::providers::conversation::{self, Found, Turn};
use crate::providers::speaker::Speaker;

pub(super) fn read<'d>(record: Value<'d>, found: &mut Found<'d>) -> bool {
    record.array("chat_messages").map(|turns| conversation::read(turns, read_turn, found)).is_some()
}

fn read_turn(turn: Value) -> Option<Turn> {
    Some(Turn::by(Speaker::of(turn)?, || chat::message_with_flat_copy(turn)))
}
