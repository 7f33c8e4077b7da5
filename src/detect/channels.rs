//! Channel formats such as Harmony, in which a reply is a run of messages with headers.

use std::ops::Range;

use super::blocks::{Blocks, OpenBlock};
use super::frontier::Until;
use super::input::Input;
use super::layout::{Cut, skip_space};
use super::trace::Trace;
use crate::rules::{Channel, Header, Strategy, Token};
use crate::split::Boundary;

/// Whether a run of messages starts at this token, in the middle of a text.
pub(super) fn start_at(input: Input, token: Token) -> bool {
    let header_at = |at| {
        let header = input.header_at(at);
        if header == Header::Partial {
            input.wait(token.start, Until::MoreText);
        }
        header
    };
    if input.rules.roles[token.marker].ends_message {
        return matches!(header_at(skip_space(input.text, token.end)), Header::Found { .. });
    }
    !input.text[..token.start].ends_with(' ')
        && matches!(header_at(token.start), Header::Found { channel, .. } if channel != Channel::Other)
}

/// Reads messages from `at` to the end of the text.
pub(super) fn read(blocks: &mut Blocks, mut at: usize, turn_end: usize, trace: &mut Trace) {
    let input @ Input { rules, text, .. } = blocks.input;
    if blocks.is_empty() && at > blocks.resume {
        at = prefilled_message(blocks, at, trace);
    }
    loop {
        let start = skip_space(text, at);
        if start >= turn_end || input.waits_before(start) {
            input.wait(start, Until::MoreText);
            return;
        }
        let (channel, header) = match input.header_at(start) {
            Header::Found { format, channel, end } => {
                if channel != Channel::Other {
                    blocks.finding.dialect.get_or_insert(rules.channel_name(format));
                }
                (channel, start..end)
            }
            _ => (Channel::Content, start..start),
        };
        at = match channel {
            Channel::Reasoning => reasoning(blocks, header, turn_end, trace),
            Channel::Content => content(blocks, header, trace),
            Channel::Other => {
                trace.marker(header.clone(), || "starts a tool call, which stays in the answer whole".into());
                message_end(blocks, header.end, false).map_or(text.len(), |end| end.end)
            }
        };
    }
}

/// Takes the text before the first header as a message whose own header was in the prompt.
fn prefilled_message(blocks: &mut Blocks, at: usize, trace: &mut Trace) -> usize {
    let Input { rules, text, .. } = blocks.input;
    let ender = blocks.input.tokens_from(at).first().filter(|token| rules.roles[token.marker].ends_message);
    let closer = ender.map_or(at..at, Token::range);
    let Header::Found { format, channel, .. } = blocks.input.header_at(skip_space(text, closer.end)) else {
        return at;
    };
    // Before another party's turn or more reasoning, the text may as well be an answer.
    if channel == Channel::Content && blocks.closed(0..0, closer.clone(), false) {
        blocks.finding.dialect = Some(rules.channel_name(format));
        trace.marker(closer.clone(), || "ends reasoning whose header was in the prompt".into());
    }
    closer.end
}

fn reasoning(blocks: &mut Blocks, header: Range<usize>, turn_end: usize, trace: &mut Trace) -> usize {
    trace.marker(header.clone(), || "starts a reasoning message".into());
    match message_end(blocks, header.end, false) {
        Some(end) => {
            trace_end(&end, trace);
            blocks.closed(header, end.clone(), false);
            end.end
        }
        None => {
            let closers: Vec<_> = blocks.input.rules.with_role(|role| role.ends_message).collect();
            let block = OpenBlock { opener: header, limit: turn_end, closers: &closers, dialect: None };
            blocks.unclosed(block, trace);
            turn_end
        }
    }
}

fn content(blocks: &mut Blocks, header: Range<usize>, trace: &mut Trace) -> usize {
    let boundary = if blocks.is_empty() { Boundary::Marker } else { Boundary::Closer };
    let unwrap = match header.is_empty() {
        true => !blocks.is_empty(),
        false => blocks.admit(Strategy::PerfectMatch, boundary),
    };
    if unwrap && !header.is_empty() {
        trace.marker(header.clone(), || "starts a message for the user".into());
        blocks.cut(Cut::terminator(header.clone()));
    }
    let Some(end) = message_end(blocks, header.end, true) else { return blocks.input.text.len() };
    if unwrap && !end.is_empty() {
        trace_end(&end, trace);
        blocks.cut(Cut::terminator(end.clone()));
    }
    end.end
}

fn trace_end(end: &Range<usize>, trace: &mut Trace) {
    if !end.is_empty() {
        trace.marker(end.clone(), || "ends the message".into());
    }
}

/// The token that ends the message, or an empty range where the next header comes without one.
fn message_end(blocks: &mut Blocks, body: usize, heed_fences: bool) -> Option<Range<usize>> {
    let input = blocks.input;
    input.tokens_from(body).iter().find_map(|&token| {
        let role = &input.rules.roles[token.marker];
        let starts_header =
            || role.starts_header && matches!(input.header_at(token.start), Header::Found { .. });
        let end = if role.ends_message { token.end } else { starts_header().then_some(token.start)? };
        // A special token ends a message even if that leaves a fence open.
        let fences = &mut blocks.surroundings.fences;
        let is_fenced = heed_fences && fences.is_fenced(token.start);
        if is_fenced {
            input.wait(token.start, Until::Marker);
        }
        ((!is_fenced || !fences.is_closed_after(token.end)) && input.acts(body, token))
            .then_some(token.start..end)
    })
}
