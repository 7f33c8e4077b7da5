//! Harmony's messages as JSON, in which reasoning is a message of its own on the `analysis` channel.

use super::chat;
use super::conversation::Turn;
use super::layout::{Home, Layout, Removal, text_part};
use super::speaker::Speaker;
use crate::json::{New, Value};

pub(crate) fn read_turn(turn: Value) -> Option<Turn> {
    let channel = turn.string("channel").filter(|_| Speaker::of_role(turn) == Some(Speaker::Model))?;
    if turn.filled_string("recipient").is_some_and(|recipient| !recipient.is_word("all")) {
        return Some(Turn::ToolCall);
    }
    let mut reply = chat::message(turn, "content");
    if channel.is_word("analysis") {
        let mut thought = Layout::new(turn, Home::Nowhere);
        for &text in &reply.texts {
            thought.add_apart(text, false);
        }
        thought.removals.push(Removal::Remove(turn));
        return Some(Turn::Thought(thought));
    }
    if !channel.is_one_of(&["final", "commentary"]) {
        return None;
    }
    if turn.parent().is_some() && turn.key().is_none() {
        reply.home = Home::Item { before: turn, build: analysis };
    }
    Some(Turn::Model(reply))
}

fn analysis(answer: Value, text: New) -> New {
    let content = if answer.array("content").is_some() { New::array([text_part(text)]) } else { text };
    New::object([("role", New::text("assistant")), ("content", content), ("channel", New::text("analysis"))])
}
