//! What the states of a stream classifier share.

use std::sync::Arc;

use super::window::Window;
use crate::detect::Unclosed;
use crate::model::Model;
use crate::rules::{DialectId, Rules};
use crate::split::BLOCK_SEPARATOR;

/// Something about a stream that its reader should know.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Notice {
    /// A block grew past the limit with no closer, and was given as content.
    PendingLimit,
    /// A closer came with no opener, so the prompt may have opened the block.
    CloserWithoutOpener,
    /// The message ended inside a block, which was given as content since [`unclosed`](crate::Splitter::unclosed) was not set.
    Unclosed,
}

/// Where a block or an answer leaves the message, and why.
pub(super) enum Exit {
    /// Another marker may come.
    Undecided(&'static str),
    /// All the rest is content.
    Plain(&'static str),
}

/// What the states share.
#[derive(Clone, Debug)]
pub(super) struct Machine {
    pub rules: Arc<Rules>,
    pub options: ClassifierOptions,
    /// Tells from the opening whether the prompt may have opened a block, if that is left to it.
    pub prefill_model: Option<Model>,
    pub window: Window,
    pub seen: Seen,
    pub out: Output,
    /// Each change of state, when asked for.
    pub log: Option<Vec<String>>,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct ClassifierOptions {
    pub eager: bool,
    pub prefilled: bool,
    /// The prompt has probably opened a block, whatever the opening reads like.
    pub expects_closer: bool,
    pub reasoning_is_apart: bool,
    pub unclosed: Option<Unclosed>,
    pub max_pending: usize,
    pub max_lead: usize,
}

/// What the message has shown so far.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Seen {
    /// A marker has been taken out, so the output differs from the input.
    pub marker: bool,
    pub dialect: Option<DialectId>,
    pub channels: bool,
    pub reasoning: bool,
    pub content: bool,
    pub content_ends_in_space: bool,
    /// The last thing read was taken out, so the whitespace after it follows the rules for a cut.
    pub just_cut: bool,
    /// The provider says that the token limit or a tool call ended the message.
    pub cut_off: bool,
    pub unclosed_block: bool,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Output {
    pub reasoning: String,
    pub content: String,
    pub notice: Option<Notice>,
}

impl Machine {
    /// Gives the held text up to `end` as content.
    pub fn give_content(&mut self, end: usize) {
        let text = self.window.take(end);
        if !text.is_empty() {
            self.seen.content = true;
            self.seen.content_ends_in_space = text.ends_with(char::is_whitespace);
            self.seen.just_cut = false;
            self.out.content.push_str(text);
        }
    }

    /// Takes the held text up to `end` out of the message.
    pub fn cut(&mut self, end: usize) {
        self.window.restart(end);
        self.seen.marker = true;
        self.seen.just_cut = true;
    }
}

impl Output {
    pub fn push_reasoning(&mut self, text: &str, starts_block: bool, seen: &mut Seen) {
        if starts_block && seen.reasoning {
            self.reasoning.push_str(BLOCK_SEPARATOR);
        }
        seen.reasoning = true;
        self.reasoning.push_str(text);
    }
}
