//! DeepSeek's data export: a tree of nodes, each with typed fragments.

use crate::apis::conversation::{self, Found, Turn};
use crate::apis::layout::{Blank, Home, Layout};
use crate::apis::parts::Part;
use crate::json::{New, Value};

pub(super) fn read<'d>(record: Value<'d>, found: &mut Found<'d>) -> bool {
    record.object("mapping").is_some_and(|mapping| conversation::read(mapping, read_node, found))
}

fn read_node(node: Value) -> Option<Turn> {
    let turn = node.object("message")?;
    let list = turn.array("fragments")?;
    if list.children().any(|fragment| fragment.has("type", "REQUEST")) {
        return Some(Turn::User);
    }
    let mut reply = Layout::new(turn, Home::Nowhere);
    for part in list.children() {
        if let Part::Reasoning(stored) = Part::of(part) {
            reply.read_stored(stored, false);
        } else if let Some(text) = part.string("content").filter(|_| part.has("type", "RESPONSE")) {
            reply.texts.push(text);
            reply.text_parts.push((text, part));
        }
    }
    reply.keep_reasoning_in_a_part(|_, text| fragment("THINK", text));
    reply.blank = Blank::Part { list, before: None, build: |text| fragment("RESPONSE", text) };
    Some(Turn::Model(reply))
}

fn fragment(kind: &str, text: New) -> New {
    New::object([("type", New::text(kind)), ("content", text)])
}
