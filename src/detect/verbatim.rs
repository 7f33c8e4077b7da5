//! Tool calls and HTML code, inside which reasoning tags are text.

use std::ops::Range;

use super::input::Input;
use super::mentions::{self, Context};
use crate::rules::{Marker, Match};

#[derive(Clone, Debug)]
pub(super) struct Stretch {
    pub range: Range<usize>,
    /// A tool call with no end that is known runs to the end of the text.
    pub is_closed: bool,
}

/// Answers "is this offset in such a stretch?" for rising offsets, in linear time overall.
#[derive(Default)]
pub(super) struct Verbatim {
    /// In the order of their starts. Found on first use: most replies never ask.
    stretches: Option<Vec<Stretch>>,
    next: usize,
    /// Of those that have started, the one that ends last.
    current: Option<Stretch>,
}

impl Verbatim {
    /// The stretch around `at` that starts no earlier than `origin`. Both offsets rise from call to call.
    pub fn around(&mut self, input: Input, origin: usize, at: usize) -> Option<&Stretch> {
        let stretches = self.stretches.get_or_insert_with(|| find(input));
        self.current.take_if(|stretch| stretch.range.start < origin || stretch.range.end <= at);
        while let Some(stretch) = stretches.get(self.next).filter(|stretch| stretch.range.start < at) {
            self.next += 1;
            let reach = self.current.as_ref().map_or(at, |current| current.range.end);
            if stretch.range.start >= origin && stretch.range.end > reach {
                self.current = Some(stretch.clone());
            }
        }
        self.current.as_ref().filter(|stretch| stretch.range.start < at)
    }
}

fn find(input: Input) -> Vec<Stretch> {
    let Input { rules, text, .. } = input;
    let pairs = &rules.words().verbatim;
    let mut first_bytes = [false; 256];
    pairs.iter().flatten().for_each(|marker| first_bytes[usize::from(marker.head()[0])] = true);

    let mut stretches = Vec::new();
    // An opener that comes again before its closer was only named, or drafted, the first time.
    let mut open = vec![None; pairs.len()];
    let mut paired = Vec::new();
    for (at, _) in text.bytes().enumerate().filter(|&(_, byte)| first_bytes[usize::from(byte)]) {
        let end_of = |marker: &Marker| match marker.match_at(text.as_bytes(), at, true) {
            Match::Full(end) => Some(end),
            _ => None,
        };
        for ([opener, closer], start) in pairs.iter().zip(&mut open) {
            if let Some(end) = end_of(closer)
                && let Some(start) = start.take()
            {
                stretches.push(Stretch { range: start..end, is_closed: true });
                paired.push(start);
            } else if let Some(end) = end_of(opener) {
                let context = Context::new(rules, text, 0, at..end, true);
                match context.named_in_block() {
                    Ok(None) => paired.extend(start.replace(at)),
                    _ => *start = None,
                }
            }
        }
    }

    paired.sort_unstable();
    let mut closed_until = 0;
    stretches.sort_unstable_by_key(|stretch| stretch.range.start);
    let mut closed = stretches.iter().peekable();
    let mut open_ended = Vec::new();
    for &call in input.tokens.iter().filter(|token| rules.roles[token.marker].tool_call) {
        while let Some(stretch) = closed.next_if(|stretch| stretch.range.start < call.end) {
            closed_until = closed_until.max(stretch.range.end);
        }
        if call.start >= closed_until
            && paired.binary_search(&call.start).is_err()
            && mentions::in_whole_block(rules, text, 0, call).is_none()
        {
            open_ended.push(Stretch { range: call.start..text.len(), is_closed: false });
        }
    }
    stretches.append(&mut open_ended);
    stretches.sort_unstable_by_key(|stretch| stretch.range.start);
    stretches
}
