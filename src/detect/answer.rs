//! The markers around an answer: its wrapper, end-of-turn tokens, and a closer that trails it.

use super::blocks::Blocks;
use super::input::Input;
use super::layout::Cut;
use super::mentions;
use super::trace::Trace;
use crate::rules::{DialectId, Strategy, Token};
use crate::split::Boundary;

/// Where the message ends, less any end-of-turn tokens.
pub(super) fn turn_end(input: Input) -> usize {
    let mut end = input.text.len();
    for token in input.tokens.iter().rev() {
        if !input.rules.roles[token.marker].ends_turn
            || !ends_at(input.text, token, end)
            || mentions::follows_word(&input.text[..token.start])
        {
            break;
        }
        end = token.start;
    }
    end
}

fn ends_at(text: &str, token: &Token, end: usize) -> bool {
    token.end <= end && text[token.end..end].trim_start().is_empty()
}

/// Cuts those markers out, once the blocks are known. `strays` are closers that closed nothing.
pub(super) fn unwrap(
    blocks: &mut Blocks,
    leading_dialect: Option<DialectId>,
    mut strays: &[Token],
    turn_end: usize,
    trace: &mut Trace,
) {
    let Input { rules, text, .. } = blocks.input;
    let start = blocks.answer_start();
    let first = blocks.input.tokens_from(start).first().filter(|token| token.start == start);
    let special = first.and_then(|token| rules.roles[token.marker].opens_answer);
    if blocks.is_empty() {
        match special {
            Some(dialect) if blocks.admit(Strategy::PerfectMatch, Boundary::Marker) => {
                blocks.finding.dialect = Some(&rules.dialects[dialect].name);
            }
            _ => return,
        }
    }

    let mut end = turn_end;
    while let [earlier @ .., last] = strays
        && ends_at(text, last, end)
    {
        trace.marker(last.range(), || "is a closer that ends the text; removed".into());
        blocks.finding.cuts.push(Cut::marker(last.range()));
        (end, strays) = (last.start, earlier);
    }
    for stray in strays {
        trace.marker(stray.range(), || "is a second closer; it stays in the answer".into());
        blocks.finding.stray_closer = true;
    }
    for token in blocks.input.tokens_from(turn_end.max(blocks.end)) {
        trace.marker(token.range(), || "ends the turn; removed".into());
        blocks.finding.cuts.push(Cut::terminator(token.range()));
    }

    if let Some(dialect) = special.or(leading_dialect) {
        let [opener, closer] = wrapper(blocks, dialect, first, end);
        // A closer with no opener of its own pairs with the end of the block, and goes with that.
        let cut = if opener.is_some() { Cut::wrapper } else { Cut::marker };
        for marker in opener.into_iter().chain(closer) {
            trace.marker(marker.range(), || "wraps the answer; removed".into());
            blocks.finding.cuts.push(cut(marker.range()));
        }
    }
    blocks.finding.cuts.sort_by_key(|cut| cut.range.start);
}

/// The opener and the closer of the wrapper around an answer that starts with `first` and stops at `end`.
fn wrapper(blocks: &Blocks, dialect: DialectId, first: Option<&Token>, end: usize) -> [Option<Token>; 2] {
    let Input { rules, text, .. } = blocks.input;
    let wrappers = &rules.dialects[dialect].wrappers;
    let opened =
        wrappers.iter().find(|wrapper| first.is_some_and(|token| wrapper.open == Some(token.marker)));
    let Some(wrapper) = opened.or_else(|| wrappers.iter().find(|wrapper| wrapper.open.is_none())) else {
        return [None; 2];
    };
    let opener = opened.and(first).copied();
    let inside = blocks.input.tokens_from(opener.map_or(blocks.answer_start(), |opener| opener.end));
    let last_closer = inside.iter().rfind(|token| token.marker == wrapper.close);
    let closer = last_closer.filter(|token| token.start >= blocks.end && ends_at(text, token, end)).copied();

    // A tag such as `<answer>` may be XML that the prompt asked for, unless it holds the whole answer.
    let reopened = inside.iter().any(|token| Some(token.marker) == wrapper.open);
    if rules.markers[wrapper.close].is_tag() && (reopened || last_closer.is_some() && closer.is_none()) {
        return [None; 2];
    }
    [opener, closer]
}
