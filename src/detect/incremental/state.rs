//! The states of a stream classifier.

use super::answer::{Answer, Plain};
use super::block::Block;
use super::machine::Exit;
use super::named::NamedBlock;

#[derive(Clone, Debug)]
pub(super) enum State {
    /// Only whitespace and what may grow into a marker have been seen since the start or the last block.
    Undecided,
    Reasoning(Block),
    /// After a tag that no dialect lists, which counts only if its closer comes.
    Named(NamedBlock),
    /// An answer wrapper or a header has been seen, but none of the answer.
    BeforeAnswer(Answer),
    /// The answer after a block. Only a tail that may be a closing marker is held.
    Answer(Answer),
    /// There was no block. Nothing is held.
    Plain(Plain),
}

impl State {
    pub fn after(exit: Exit) -> (Self, &'static str) {
        match exit {
            Exit::Undecided(reason) => (Self::Undecided, reason),
            Exit::Plain(reason) => (Self::Plain(Plain::default()), reason),
        }
    }

    pub fn name(&self) -> &'static str {
        match self {
            Self::Undecided | Self::BeforeAnswer(_) => "undecided",
            Self::Reasoning(_) | Self::Named(_) => "reasoning",
            Self::Answer(_) | Self::Plain(_) => "content",
        }
    }
}

/// The next state and why, or `None` to wait for more text.
pub(super) type NextState = Option<(State, &'static str)>;
