//! Finds the closer that ends a block.

use std::ops::Range;

use smallvec::SmallVec;

use super::frontier::Until;
use super::input::Input;
use super::verbatim::Verbatim;
use crate::rules::{DialectId, MarkerId, Token};

/// Remembers its searches, so that many openers do not each search the rest of the text.
#[derive(Default)]
pub(super) struct Closers {
    last_found: SmallVec<[(DialectId, Option<Token>); 2]>,
    /// Dialects with no closer of their own left in the text.
    never_closed: SmallVec<[DialectId; 2]>,
    verbatim: Verbatim,
}

impl Closers {
    /// The closer of a block whose body starts at `from`: the dialect's own, or else one of its group's.
    pub fn of(&mut self, input: Input, id: DialectId, from: usize) -> Option<Token> {
        if let Some(index) = self.last_found.iter().position(|(dialect, _)| *dialect == id) {
            let (_, closer) = self.last_found[index];
            if closer.is_none_or(|closer| closer.start >= from) {
                return closer;
            }
            self.last_found.remove(index);
        }
        let closer = self.own(input, id, from).or_else(|| {
            input.is_complete().then(|| first(input, from, &input.rules.dialects[id].other_closers))?
        });
        self.last_found.push((id, closer));
        closer
    }

    fn own(&mut self, input: Input, id: DialectId, from: usize) -> Option<Token> {
        if self.never_closed.contains(&id) {
            return None;
        }
        let dialect = &input.rules.dialects[id];
        let closer = match dialect.openers.iter().all(|opener| input.rules.opening_words.contains(opener)) {
            true => first_in_words(input, from, &dialect.closers),
            false => self.past_tool_calls(input, from, &dialect.closers),
        };
        if closer.is_none() {
            self.never_closed.push(id);
        }
        closer
    }

    /// The first closer, less those in the middle of a line of a tool call that the block ran into.
    pub fn past_tool_calls(&mut self, input: Input, from: usize, closers: &[MarkerId]) -> Option<Token> {
        let mut closer = first(input, from, closers)?;
        let is_call = |token: &Token| input.rules.roles[token.marker].tool_call;
        if !input.tokens_from(from).iter().take_while(|token| token.start < closer.start).any(is_call) {
            return Some(closer);
        }
        while !input.text[..closer.start].ends_with('\n')
            && let Some(call) = self.verbatim.around(input, from, closer.start)
        {
            if !call.is_closed {
                input.wait(closer.start, Until::MoreText);
                return input.is_complete().then_some(closer);
            }
            closer = first(input, call.range.end, closers)?;
        }
        Some(closer)
    }
}

/// A closer of any dialect in `body`, before any tool call, that no opener there awaits.
pub(super) fn foreign(input: Input, body: Range<usize>) -> Option<Token> {
    let rules = input.rules;
    let mut awaited = SmallVec::<[DialectId; 2]>::new();
    for &token in input.tokens_from(body.start).iter().take_while(|token| token.end <= body.end) {
        let role = &rules.roles[token.marker];
        if let Some(id) = role.opens.filter(|id| !awaited.contains(id)) {
            awaited.push(id);
        }
        let is_free =
            role.closes.is_some_and(|id| !awaited.contains(&id)) && !rules.markers[token.marker].is_words();
        if (is_free || role.tool_call) && input.acts(body.start, token) {
            return is_free.then_some(token);
        }
    }
    None
}

/// The first of `closers` that is no mention, or failing that the last one.
fn first(input: Input, from: usize, closers: &[MarkerId]) -> Option<Token> {
    let mut last = None;
    for &token in input.tokens_from(from).iter().filter(|token| closers.contains(&token.marker)) {
        if input.acts(from, token) {
            return Some(token);
        }
        last = Some(token);
    }
    last.filter(|_| input.is_complete())
}

/// Searches the text itself, for the dialects whose words the scan leaves out.
fn first_in_words(input: Input, from: usize, closers: &[MarkerId]) -> Option<Token> {
    let text = input.text.as_bytes();
    let firsts = closers.iter().filter_map(|&marker| {
        let starts = memchr::memmem::find_iter(&text[from..], input.rules.markers[marker].head());
        let mut tokens = starts
            .filter_map(|at| input.rules.longest_at([marker], text, from + at, input.is_complete()).ok()?);
        tokens.find(|&token| input.acts(from, token))
    });
    firsts.min_by_key(|token| token.start)
}
