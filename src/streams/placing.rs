//! Decides what of a choice's reasoning is written, and whether apart or in the text.

use std::collections::BTreeMap;

use super::choice::{Said, TextEnd};
use crate::apis::Destination;
use crate::apis::events::StreamTurn;
use crate::rules::{Rules, Spelling};

#[derive(Clone)]
pub(super) enum Placing {
    Apart,
    Nowhere,
    Inline(Spelling, BTreeMap<usize, InlineBlock>),
}

/// How far the inline block of one choice has got.
#[derive(Clone, Default)]
pub(super) enum InlineBlock {
    #[default]
    None,
    /// With the whitespace that is written only if more reasoning follows.
    Open(String),
    /// The token that ends the answer is still to come.
    Closed,
}

impl Placing {
    /// `Err` is the name of a dialect that cannot be written.
    pub fn new(destination: &Destination, rules: &Rules) -> Result<Self, String> {
        Ok(match destination {
            Destination::OwnPlace | Destination::Key(_) => Self::Apart,
            Destination::Nowhere => Self::Nowhere,
            Destination::Inline(name) => Self::Inline(rules.spelling(name).ok_or(name)?, BTreeMap::new()),
        })
    }

    /// The same placing, for another text.
    pub fn afresh(&self) -> Self {
        match self {
            Self::Inline(spelling, _) => Self::Inline(spelling.clone(), BTreeMap::new()),
            other => other.clone(),
        }
    }

    pub fn turn(&mut self, choice: usize, said: Said) -> StreamTurn {
        let Said { released, repeats, sealed, .. } = said;
        let turn = StreamTurn { choice, released, repeats, sealed, ..StreamTurn::default() };
        match self {
            Self::Apart => StreamTurn {
                reasoning: said.leaked,
                all_reasoning: said.all_reasoning,
                text: said.content,
                ..turn
            },
            Self::Nowhere => StreamTurn { text: said.content, ..turn },
            Self::Inline(spelling, blocks) => {
                let text = blocks.entry(choice).or_default().write(&said, spelling);
                let released = released || said.ending.is_some() && text != said.content;
                StreamTurn { text, released, ..turn }
            }
        }
    }
}

impl InlineBlock {
    fn write(&mut self, said: &Said, spelling: &Spelling) -> String {
        let (mut text, mut reasoning, mut content) = (String::new(), &*said.all_reasoning, &*said.content);
        if !matches!(self, Self::Open(_)) && !reasoning.trim_start().is_empty() {
            text.push_str(&spelling.open);
            (*self, reasoning) = (Self::Open(String::new()), reasoning.trim_start());
        }
        if let Self::Open(space) = self {
            let solid = reasoning.trim_end();
            if !solid.is_empty() {
                text.extend([&*std::mem::take(space), solid]);
            }
            space.push_str(&reasoning[solid.len()..]);
            // The closer brings its own blank line.
            content = content.trim_start_matches(['\r', '\n']);
            if !content.is_empty() || said.ending == Some(TextEnd::Reply) {
                text.push_str(&spelling.close);
                *self = Self::Closed;
            }
        }
        text.push_str(content);
        if matches!(self, Self::Closed) && said.ending.is_some() {
            text.push_str(&spelling.end);
            *self = Self::None;
        }
        text
    }
}
