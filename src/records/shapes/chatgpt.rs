//! ChatGPT's data export: a tree of nodes, in which thoughts are nodes above the answer.

use std::collections::{HashMap, HashSet};

use super::Emit;
use crate::json::{Kind, Step, Value};
use crate::records::message::{Home, Message, Removal};

pub(super) fn read<'d>(record: Value<'d>, emit: Emit<'_, 'd>) -> bool {
    let Some(mapping) = record.object("mapping") else { return false };
    if mapping.children().any(|node| node.get("message").is_none() && node.get("parent").is_none()) {
        return false;
    }
    let nodes: HashMap<_, _> =
        mapping.children().filter_map(|node| Some((node.key()?.inner(), node))).collect();
    // Each node is claimed once, which also ends a loop in a damaged tree.
    let mut claimed = HashSet::new();

    for node in mapping.children() {
        let Some(mut message) = answer(node) else { continue };
        if has_text(&message) {
            let above =
                std::iter::successors(Some(node), |node| nodes.get(node.string("parent")?.inner()).copied());
            let above = above.skip(1).take_while(|&node| {
                !by(node, "user")
                    && !answer(node).is_some_and(|other| has_text(&other))
                    && claimed.insert(node.position())
            });
            above.collect::<Vec<_>>().into_iter().rev().for_each(|node| read_thoughts(&mut message, node));
        }
        if let Some(metadata) = message.owner.object("metadata") {
            message.read_key(metadata, "reasoning");
        }
        emit(message);
    }

    for node in mapping.children().filter(|node| !claimed.contains(&node.position())) {
        let mut unanswered = Message::new(node, Home::Nowhere);
        read_thoughts(&mut unanswered, node);
        if !unanswered.removals.is_empty() {
            emit(unanswered);
        }
    }
    true
}

fn by(node: Value, role: &str) -> bool {
    let author = node.object("message").and_then(|turn| turn.object("author"));
    author.is_some_and(|author| author.has("role", role))
}

fn has_text(message: &Message) -> bool {
    message.texts.iter().any(|text| !text.inner().is_empty())
}

fn answer(node: Value) -> Option<Message> {
    let turn = node.object("message").filter(|_| by(node, "assistant"))?;
    let parts = turn.object("content")?.array("parts")?;
    if turn.string("recipient").is_some_and(|recipient| !recipient.is_word("all")) {
        return None;
    }
    let path = [Step::key("metadata"), Step::key("reasoning")].into_iter().collect();
    let mut message = Message::new(turn, Home::Key { object: turn, path });
    message.texts.extend(parts.children().filter(|part| part.is(Kind::String)));
    Some(message)
}

fn read_thoughts<'d>(message: &mut Message<'d>, node: Value<'d>) {
    let content = node.object("message").and_then(|turn| turn.object("content"));
    let thoughts =
        content.filter(|content| content.has("content_type", "thoughts")).and_then(|c| c.array("thoughts"));
    if let Some(thoughts) = thoughts.filter(|thoughts| thoughts.child_count() > 0) {
        for text in thoughts
            .children()
            .filter_map(|thought| thought.filled_string("content").or(thought.string("summary")))
        {
            message.add_native(text, false);
        }
        // Some exports have no `children`, so the tree cannot be relinked without the node.
        message.removals.push(Removal::Empty(thoughts));
    }
}
