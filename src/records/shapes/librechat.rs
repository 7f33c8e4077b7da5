//! LibreChat's exports: a message has `text`, or parts in `content`.

use crate::apis::chat;
use crate::apis::conversation::{Conversation, Found, Turn};
use crate::apis::layout::Layout;
use crate::json::{New, Value};

pub(super) fn read_turn(turn: Value) -> Option<Turn> {
    turn.has_flag("isCreatedByUser").then(|| match turn.is_true("isCreatedByUser") {
        true => Turn::User,
        false => Turn::Model(reply(turn)),
    })
}

/// An export with its branches has each message inside the one that it answers.
pub(super) fn read_tree<'d>(record: Value<'d>, found: &mut Found<'d>) -> bool {
    let roots =
        record.array("messagesTree").or(record.array("messages").filter(|_| record.is_true("recursive")));
    let Some(roots) = roots.filter(|_| record.has_key("conversationId")) else { return false };
    let mut conversation = Conversation::new(found);
    let mut pending: Vec<_> = roots.children().collect();
    pending.reverse();
    while let Some(value) = pending.pop() {
        if let Some(turn) = read_turn(value) {
            conversation.push(value, turn, found);
        }
        let depth = pending.len();
        pending.extend(value.items("children"));
        pending[depth..].reverse();
    }
    true
}

fn reply(turn: Value) -> Layout {
    let mut reply = chat::message_with_flat_copy(turn);
    reply.keep_reasoning_in_a_part(|_, text| New::object([("type", New::text("think")), ("think", text)]));
    reply
}
