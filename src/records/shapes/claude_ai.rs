//! Claude.ai's data export: typed blocks, and a flat copy of them in `text`.

use crate::apis::chat;
use crate::apis::conversation::{self, Found, Turn};
use crate::apis::speaker::Speaker;
use crate::json::Value;

pub(super) fn read<'d>(record: Value<'d>, found: &mut Found<'d>) -> bool {
    record.array("chat_messages").map(|turns| conversation::read(turns, read_turn, found)).is_some()
}

fn read_turn(turn: Value) -> Option<Turn> {
    Some(Turn::by(Speaker::of(turn)?, || chat::message_with_flat_copy(turn)))
}
