//! Training sets: ShareGPT, Alpaca and preference pairs.

use super::{Emit, turns};
use crate::json::{Kind, Value};
use crate::records::message::Message;

pub(super) fn read_sharegpt<'d>(record: Value<'d>, emit: Emit<'_, 'd>) -> bool {
    record
        .array("conversations")
        .is_some_and(|list| turns::read_bare_list(list, emit) || list.child_count() == 0)
}

pub(super) fn read_sharegpt_turn<'d>(turn: Value<'d>, emit: Emit<'_, 'd>) -> bool {
    let Some(speaker) = turn.string("from").filter(|_| turn.get("value").is_some()) else { return false };
    if turns::is_model(speaker) {
        emit(turns::message(turn, "value", "reasoning_content"));
    }
    true
}

pub(super) fn read_alpaca<'d>(record: Value<'d>, emit: Emit<'_, 'd>) -> bool {
    let is_alpaca = record.get("instruction").is_some() && record.string("output").is_some();
    if is_alpaca {
        emit(turns::message(record, "output", "reasoning"));
    }
    is_alpaca
}

pub(super) fn read_preference<'d>(record: Value<'d>, emit: Emit<'_, 'd>) -> bool {
    let Some(chosen) = record.get("chosen") else { return false };
    let Some(rejected) = record.get("rejected") else { return false };
    let sides = [(chosen, "chosen_reasoning"), (rejected, "rejected_reasoning")];
    sides.into_iter().fold(false, |known, (side, key)| {
        let side_known = match side.kind() {
            Kind::String => {
                let mut message = Message::beside(record, key);
                message.texts.push(side);
                message.read_key(record, key);
                emit(message);
                true
            }
            Kind::Array => turns::read_bare_list(side, emit),
            _ => turns::read_bare(side, emit),
        };
        side_known || known
    })
}
