//! Reasoning that is both apart and in the text counts once. Whichever copy comes second is held while it
//! agrees with the first, and given after all if it turns out to say something else.

use std::borrow::Cow;

use crate::detect::repeats::{Comparison, Overlap, is_repeat, repeated_prefix};
use crate::rules::Rules;
use crate::split::BLOCK_SEPARATOR;

/// How many bytes of reasoning are remembered, and how many of a copy are held.
const MAX_COMPARED: usize = 1 << 20;
/// How much whitespace after a copy is waited through.
const MAX_SPACE: usize = 256;

/// Text that may be a copy.
#[derive(Default)]
struct Candidate {
    held: String,
    comparison: Comparison,
    is_settled: bool,
}

impl Candidate {
    fn compare(&mut self, more: &str, original: &str) -> Overlap {
        self.held.push_str(more);
        if self.held.len() > MAX_COMPARED {
            Overlap::Differs
        } else {
            self.comparison.advance(&self.held, original)
        }
    }

    /// Gives what is held after `copy_len` bytes and the whitespace that follows them.
    fn settle(&mut self, copy_len: usize) -> Cow<'static, str> {
        self.is_settled = true;
        let held = std::mem::take(&mut self.held);
        if copy_len == 0 { held.into() } else { held[copy_len..].trim_start().to_owned().into() }
    }
}

/// Whether more of a text may come.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Continuation {
    Continues,
    Ends,
    IsCutOff,
}

#[derive(Default)]
pub(super) struct Duplicates {
    /// The reasoning that came apart, and that which came out of the text.
    apart: String,
    leaked: String,
    /// The start of the text, a block in the text, and reasoning that came apart after such a block.
    text: Candidate,
    block: Candidate,
    late: Candidate,
    /// The text and the reasoning have grown side by side, which no answer does.
    in_step: bool,
    /// The last text came in the same event as some reasoning.
    with_reasoning: bool,
    /// The block has said the rest of the reasoning before that came apart.
    pub block_is_ahead: bool,
}

impl Duplicates {
    pub fn is_holding(&self) -> bool {
        !self.text.held.is_empty()
    }

    /// Another run of text follows.
    pub fn restart_text(&mut self) {
        (self.text, self.block, self.in_step) = Default::default();
    }

    pub fn note_apart(&mut self, reasoning: &str) {
        self.in_step |= self.text.comparison.has_matched() && !reasoning.trim().is_empty();
        remember(&mut self.apart, reasoning);
    }

    /// What is due of the text. `with_reasoning` says that the same event brought reasoning.
    #[inline]
    pub fn text<'t>(
        &mut self,
        more: &'t str,
        with_reasoning: bool,
        flow: Continuation,
        rules: &Rules,
    ) -> Cow<'t, str> {
        self.with_reasoning = with_reasoning;
        if self.text.is_settled || self.apart.is_empty() || more.is_empty() && self.text.held.is_empty() {
            self.text.is_settled = self.text.is_settled || !more.trim_start().is_empty();
            return more.into();
        }
        self.compare_text(more, with_reasoning, flow, rules)
    }

    fn compare_text(
        &mut self,
        more: &str,
        with_reasoning: bool,
        flow: Continuation,
        rules: &Rules,
    ) -> Cow<'static, str> {
        let (overlap, ends) = (self.text.compare(more, &self.apart), flow != Continuation::Continues);
        let held = &self.text.held;
        let copy_len = match overlap {
            Overlap::Differs => 0,
            Overlap::Partial if !ends => return "".into(),
            Overlap::Partial if self.in_step && flow == Continuation::IsCutOff => held.len(),
            Overlap::Partial => 0,
            Overlap::Whole(end) => match held.split_at(end) {
                (_, rest) if is_gap(rest) && !ends => {
                    self.in_step |= with_reasoning && !more.trim().is_empty();
                    return "".into();
                }
                (_, rest) if rest.trim_start().is_empty() => {
                    if flow == Continuation::IsCutOff {
                        end
                    } else {
                        0
                    }
                }
                // The reasoning may only be a little behind.
                _ if with_reasoning && !ends => return "".into(),
                _ if self.in_step => end,
                (copy, rest) => match is_repeat(copy, rest, rules, ends || rest.len() > MAX_SPACE) {
                    Ok(repeats) => {
                        if repeats {
                            end
                        } else {
                            0
                        }
                    }
                    Err(_) => return "".into(),
                },
            },
        };
        self.text.settle(copy_len)
    }

    /// What is due of the reasoning that came out of the text.
    #[inline]
    pub fn leaked<'t>(&mut self, more: &'t str, in_block: bool) -> Cow<'t, str> {
        if self.block.is_settled || self.apart.is_empty() || more.is_empty() && self.block.held.is_empty() {
            self.block.is_settled |= !more.is_empty();
            remember(&mut self.leaked, more);
            return more.into();
        }
        self.compare_block(more, in_block)
    }

    fn compare_block(&mut self, more: &str, in_block: bool) -> Cow<'static, str> {
        let copy_len = match self.block.compare(more, &self.apart) {
            Overlap::Differs => 0,
            _ if in_block => return "".into(),
            Overlap::Partial => 0,
            Overlap::Whole(end) if self.with_reasoning && end < self.block.held.len() => {
                let held = self.block.settle(0);
                let space = &self.apart[self.apart.trim_end().len()..];
                let rest = held[end..].strip_prefix(space).unwrap_or(held[end..].trim_start());
                (self.leaked, self.block_is_ahead) = (rest.to_owned(), true);
                return self.leaked.clone().into();
            }
            Overlap::Whole(end) => {
                let rest = &self.block.held[end..];
                if rest.is_empty() || rest.starts_with(BLOCK_SEPARATOR) { end } else { 0 }
            }
        };
        self.block.settle(copy_len)
    }

    /// What is left of a block that was never closed, and so is content.
    pub fn unclosed<'t>(&self, content: &'t str, rules: &Rules) -> &'t str {
        let repeat = repeated_prefix(content, &self.apart, rules, false, true).ok().flatten();
        repeat.map_or(content, |len| content[len..].trim_start())
    }

    /// `None` if reasoning that came apart cannot be a copy of a block before it. Otherwise what is due of it.
    pub fn late(&mut self, more: &str, in_block: bool, ends: bool) -> Option<Cow<'static, str>> {
        if self.late.is_settled || self.leaked.is_empty() || !self.apart.is_empty() && !self.block_is_ahead {
            return None;
        }
        Some(match self.late.compare(more, &self.leaked) {
            Overlap::Whole(end) if is_gap(&self.late.held[end..]) && ends => self.late.settle(end),
            Overlap::Whole(end) if (in_block || is_gap(&self.late.held[end..])) && !ends => "".into(),
            Overlap::Partial if !ends => "".into(),
            _ => self.late.settle(0),
        })
    }
}

fn is_gap(text: &str) -> bool {
    text.len() < MAX_SPACE && text.trim_start().is_empty()
}

fn remember(known: &mut String, more: &str) {
    if !more.is_empty() && known.len() <= MAX_COMPARED {
        known.push_str(if known.is_empty() { more.trim_start() } else { more });
    }
}
