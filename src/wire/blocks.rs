//! Writes Anthropic's numbered blocks back. Leaked reasoning becomes a block of its own before the text.

use super::lanes::Turn;
use super::rewrite::Plan;
use crate::json::{New, Value};

#[derive(Clone, Copy, PartialEq)]
enum Side {
    Thinking,
    Text,
}

/// A text block of the input. It becomes any number of blocks in the output.
struct TextBlock {
    index: i64,
    /// The `content_block` that started it, unless that held text.
    start: Option<Vec<u8>>,
    open: Option<Side>,
    written: i64,
}

#[derive(Default)]
pub(super) struct Blocks {
    /// What is added to an index of the input.
    shift: i64,
    text: Option<TextBlock>,
    /// The index of a thinking block that is being dropped.
    dropping: Option<i64>,
}

impl Blocks {
    /// A text block's start waits until it is known what comes first.
    pub fn is_holding(&self) -> bool {
        self.text.as_ref().is_some_and(|block| block.written == 0)
    }

    pub fn plan(&mut self, event: Value, turn: &Turn, drop: bool, plan: &mut Plan) {
        let is = |kind| event.has("type", kind);
        let number = event
            .get("index")
            .and_then(|value| Some((value, i64::from(u32::try_from(value.as_usize()?).ok()?))));
        let Some((index_value, index)) = number else {
            if is("message_delta") || is("message_stop") {
                self.release(turn, plan);
            } else if is("message_start") {
                *self = Self::default();
            }
            return;
        };

        if let Some(block) = event.object("content_block") {
            if drop && (block.has("type", "thinking") || block.has("type", "redacted_thinking")) {
                (self.dropping, plan.dropped) = (Some(index), true);
                self.shift -= 1;
            } else if block.has("type", "text") {
                let is_blank = block.filled_string("text").is_none() && !block.raw().contains(&b'\n');
                self.text = Some(TextBlock {
                    index,
                    start: is_blank.then(|| block.raw().to_vec()),
                    open: None,
                    written: 0,
                });
                self.send(turn, plan);
                plan.omit = true;
                return;
            }
        }
        if self.dropping == Some(index) {
            plan.omit = true;
            return;
        }

        let delta = event.object("delta").and_then(|delta| delta.string("text"));
        if delta.is_some() && self.text.is_none() {
            self.text = Some(TextBlock { index, start: None, open: Some(Side::Text), written: 1 });
        }
        let mut new_index = index + self.shift;
        if let Some(block) = self.text.as_ref().filter(|block| block.index == index) {
            let passes = block.open == Some(Side::Text) && turn.leaked.is_empty();
            match delta {
                Some(text) if passes && !text.escapes().lone_surrogate && text.text() == turn.content => {}
                Some(_) => {
                    self.send(turn, plan);
                    plan.omit = true;
                }
                None if is("content_block_stop") => self.release(turn, plan),
                // A citation needs its block.
                None => self.switch(Side::Text, plan),
            }
            new_index = self.current_index();
            if is("content_block_stop") {
                self.shift += self.text.take().map_or(0, |block| block.written - 1);
            }
        }
        if new_index != index {
            plan.editor.replace(index_value, New::literal(new_index));
        }
    }

    /// Sends the last of a text block's text, and makes sure that it has been started.
    pub fn release(&mut self, turn: &Turn, plan: &mut Plan) {
        self.send(turn, plan);
        if self.is_holding() {
            self.switch(Side::Text, plan);
        }
    }

    fn send(&mut self, turn: &Turn, plan: &mut Plan) {
        for (side, text, kind, key) in [
            (Side::Thinking, &turn.leaked, "thinking_delta", "thinking"),
            (Side::Text, &turn.content, "text_delta", "text"),
        ] {
            if !text.is_empty() && self.text.is_some() {
                self.switch(side, plan);
                let delta = New::object([("type", New::text(kind)), (key, New::text(text))]);
                self.push("content_block_delta", Some(("delta", delta)), plan);
            }
        }
    }

    fn switch(&mut self, side: Side, plan: &mut Plan) {
        let Some(open) = self.text.as_ref().map(|block| block.open).filter(|&open| open != Some(side)) else {
            return;
        };
        if open.is_some() {
            self.push("content_block_stop", None, plan);
        }
        let Some(block) = &mut self.text else { return };
        (block.open, block.written) = (Some(side), block.written + 1);
        // A thinking block gets no signature: only the provider can make one.
        let empty = |kind| New::object([("type", New::text(kind)), (kind, New::text(""))]);
        let start = match side {
            Side::Thinking => empty("thinking"),
            Side::Text => block.start.clone().map_or_else(|| empty("text"), New::Raw),
        };
        self.push("content_block_start", Some(("content_block", start)), plan);
    }

    fn current_index(&self) -> i64 {
        self.text.as_ref().map_or(0, |block| block.index + self.shift + block.written - 1)
    }

    fn push(&self, kind: &str, body: Option<(&str, New)>, plan: &mut Plan) {
        let head = [("type", New::text(kind)), ("index", New::literal(self.current_index()))];
        plan.before.push((kind.into(), New::object(head.into_iter().chain(body))));
    }
}
