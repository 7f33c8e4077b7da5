//! What the markers prove of a text that is still arriving.

use std::ops::Range;

use super::frontier::{Frontier, Until};
use super::input::{CascadeOptions, Finding, Input};
use super::situation::Situation;
use super::splitter::Splitter;
use super::trace::Trace;
use super::walk::{self, Outcome};
use crate::rules::{Strategy, Token};
use crate::split::{SpanKind, Split};

pub(crate) struct Proven<'a> {
    /// The split of as much of the text as is settled.
    pub split: Split<'a>,
    /// As much of a block that is still open as can be shown.
    pub open_block: Option<Range<usize>>,
    pub next: Next,
}

/// What more text is, as long as it has no marker.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Next {
    Answer,
    /// The same, but for whitespace at its end, which would go with a wrapper's closer.
    WrappedAnswer,
    Reasoning,
    /// It settles nothing.
    Held,
    /// The text has to be read again to tell.
    Unknown,
}

impl Splitter {
    /// `may_be_in_block` says that text before the first marker may be reasoning, or is `None` if that is not known yet.
    pub(crate) fn prove<'a>(
        &'a self,
        text: &'a str,
        situation: Situation,
        may_be_in_block: impl FnOnce() -> Option<bool>,
    ) -> Proven<'a> {
        run(&self.options(), text, situation, may_be_in_block)
    }

    /// Whether the learned model takes the opening of `text` for reasoning. `None` asks for more of it.
    pub(crate) fn opens_with_reasoning(&self, text: &str, complete: bool) -> Option<bool> {
        match text.trim_start() {
            _ if self.rules.is_disabled(Strategy::Learned.name()) => Some(false),
            text if complete => Some(self.model.opens_with_reasoning(text)),
            text => self.model.settled_opening(text),
        }
    }
}

fn run<'a>(
    options: &CascadeOptions<'a>,
    text: &'a str,
    situation: Situation,
    may_be_in_block: impl FnOnce() -> Option<bool>,
) -> Proven<'a> {
    let (rules, frontier) = (options.rules, Frontier::default());
    let tokens = rules.scan(text.as_bytes());
    let input = Input { options, rules, text, tokens: &tokens, situation, frontier: Some(&frontier) };
    let mut finding = match walk::find(input, &mut Trace::off()) {
        Outcome::Found(finding) if finding.confidence >= options.min_confidence => Some(finding),
        _ => None,
    };
    if let Some(start) = rules.unfinished_marker(text.as_bytes(), 0) {
        frontier.wait(start, Until::MoreText);
    }
    let is_wrapped = finding.as_ref().is_some_and(|finding| finding.is_wrapped);
    let end = settled_end(input, finding.as_mut());
    let split = match finding.filter(|finding| !finding.cuts.is_empty()) {
        Some(finding) => finding.into_split(&text[..end], situation),
        None => {
            let is_presumed =
                !matches!(frontier.first(), Some((_, Until::Closer(_))) if text[..end].trim().is_empty());
            match if is_presumed { may_be_in_block() } else { Some(false) } {
                None => frontier.wait(0, Until::MoreText),
                Some(true) => frontier.wait(0, Until::Marker),
                Some(false) => {}
            }
            let end = frontier.first().map_or(end, |(from, _)| from.min(end));
            Split::none(if text[..end].trim().is_empty() { "" } else { &text[..end] })
        }
    };

    let open_block = match frontier.first() {
        Some((_, Until::Closer(body))) => Some(body..shown_end(input, body)),
        _ => None,
    };
    let in_answer = || {
        let last = split.spans.iter().rfind(|span| !is_wrapped || span.kind != SpanKind::Whitespace);
        last.is_some_and(|span| span.kind == SpanKind::Content && !text[span.range.clone()].trim().is_empty())
    };
    let next = match (&open_block, frontier.first()) {
        _ if frontier.restless().is_some() => Next::Unknown,
        (Some(block), _) if block.end == text.len() => Next::Reasoning,
        (_, Some(_)) => Next::Held,
        _ if !in_answer() => Next::Unknown,
        _ if is_wrapped => Next::WrappedAnswer,
        _ => Next::Answer,
    };
    Proven { split, open_block, next }
}

/// Where the text is first in doubt. The cuts that reach past there are taken back.
fn settled_end(input: Input, finding: Option<&mut Finding>) -> usize {
    let mut end = input.frontier.and_then(Frontier::first).map_or(input.text.len(), |(from, _)| from);
    let Some(finding) = finding else { return end };
    while let Some(cut) = finding.cuts.last().filter(|cut| cut.range.end > end) {
        end = end.min(cut.range.start);
        finding.cuts.pop();
    }
    if finding.is_wrapped {
        end = input.text[..end].trim_end().len().max(finding.cuts.last().map_or(0, |cut| cut.range.end));
    }
    end
}

/// A tool call or another dialect's closer ends an open block if its own never comes, so what follows has to wait.
fn shown_end(input: Input, body: usize) -> usize {
    let may_end = |token: &&Token| input.rules.may_end_block(token.marker) && input.acts(body, **token);
    let marked = input.tokens_from(body).iter().find(may_end).map_or(input.text.len(), |token| token.start);
    let restless = input.frontier.and_then(Frontier::restless).unwrap_or(marked);
    marked.min(restless).max(body)
}
