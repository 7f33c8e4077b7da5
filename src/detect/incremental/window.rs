//! The text that a classifier holds, with a little of what came before it.

use std::ops::Range;

use crate::detect::layout::skip_space;
use crate::detect::mentions::{CONTEXT, Context};
use crate::rules::{Header, MarkerId, NeedMore, Rules, Token};

/// Offsets only move forward, so each byte is examined a bounded number of times.
#[derive(Clone, Debug, Default)]
pub(super) struct Window {
    pub text: String,
    /// Where the current block or answer began.
    floor: usize,
    /// The first byte that has not been given out.
    pub start: usize,
    /// The end of the last visible character that has been examined.
    pub solid: usize,
    /// The first byte that has not been examined.
    pub scan: usize,
    /// The held characters that have been counted, and the bytes that they span.
    counted: (usize, usize),
}

/// The markers that a state looks out for.
#[derive(Clone, Debug)]
pub(super) struct Watch {
    markers: Vec<MarkerId>,
    first_bytes: Box<[bool; 256]>,
}

impl Watch {
    pub fn new(rules: &Rules, markers: impl IntoIterator<Item = MarkerId>) -> Self {
        let markers: Vec<_> = markers.into_iter().collect();
        let mut first_bytes = Box::new([false; 256]);
        for &marker in &markers {
            first_bytes[usize::from(rules.markers[marker].head()[0])] = true;
        }
        Self { markers, first_bytes }
    }
}

impl Window {
    pub fn push(&mut self, delta: &str) {
        let mut spent = self.start.saturating_sub(CONTEXT + 4);
        if spent > CONTEXT && spent > self.text.len() / 2 {
            while !self.text.is_char_boundary(spent) {
                spent -= 1;
            }
            self.text.drain(..spent);
            for offset in [&mut self.floor, &mut self.start, &mut self.solid, &mut self.scan] {
                *offset = offset.saturating_sub(spent);
            }
        }
        self.text.push_str(delta);
    }

    pub fn held(&self) -> &str {
        &self.text[self.start..]
    }

    pub fn holds_more_than(&mut self, characters: usize) -> bool {
        if self.held().len() <= characters {
            return false;
        }
        let (count, bytes) = self.counted;
        self.counted = (count + self.held()[bytes..].chars().count(), self.held().len());
        self.counted.0 > characters
    }

    /// Gives out the held text up to `end`.
    pub fn take(&mut self, end: usize) -> &str {
        let start = self.start;
        if end > start {
            (self.start, self.counted) = (end, (0, 0));
            (self.solid, self.scan) = (self.solid.max(end), self.scan.max(end));
        }
        &self.text[start..self.start]
    }

    /// Drops the held text up to `at`, and starts examining afresh from there.
    pub fn restart(&mut self, at: usize) {
        (self.floor, self.start, self.solid, self.scan, self.counted) = (at, at, at, at, (0, 0));
    }

    /// Goes back to examine all that is held once more.
    pub fn rewind(&mut self) {
        (self.solid, self.scan) = (self.start, self.start);
    }

    /// Skips whitespace, and says whether anything follows it.
    pub fn skip_space(&mut self) -> bool {
        self.scan = skip_space(&self.text, self.scan);
        self.scan < self.text.len()
    }

    pub fn examine_to(&mut self, end: usize) {
        let visible = self.text[self.scan..end].trim_end().len();
        if visible > 0 {
            self.solid = self.scan + visible;
        }
        self.scan = end;
    }

    /// Examines text up to the next watched marker, or up to what may become one.
    pub fn next_marker(&mut self, rules: &Rules, watch: &Watch, complete: bool) -> Option<Token> {
        let bytes = self.text.as_bytes();
        let starts = (self.scan..bytes.len()).filter(|&at| watch.first_bytes[usize::from(bytes[at])]);
        let mut matches =
            starts.map(|at| (at, rules.longest_at(watch.markers.iter().copied(), bytes, at, complete)));
        let (stop, found) = matches.find(|(_, found)| *found != Ok(None)).unwrap_or((bytes.len(), Ok(None)));
        self.examine_to(stop);
        found.ok()?
    }

    /// The longest of `markers` at the first unexamined byte.
    pub fn marker_here(
        &self,
        rules: &Rules,
        markers: impl IntoIterator<Item = MarkerId>,
        complete: bool,
    ) -> Result<Option<Token>, NeedMore> {
        rules.longest_at(markers, self.text.as_bytes(), self.scan, complete)
    }

    pub fn context<'w>(&'w self, rules: &'w Rules, marker: Range<usize>, complete: bool) -> Context<'w> {
        Context::new(rules, &self.text, self.floor, marker, complete)
    }

    /// Whether a closer that no opener awaits is a marker and not a mention of one.
    pub fn is_stray(&self, rules: &Rules, closer: Token, complete: bool) -> Result<bool, NeedMore> {
        /// How much of the line after the closer is awaited at most.
        const LOOKAHEAD: usize = 48;

        let context = |end: usize| {
            Context::new(rules, &self.text[..closer.end + end], self.floor, closer.range(), true)
        };
        let after = &self.text[closer.end..];
        let starts_sentence = after.starts_with(|c: char| c.is_ascii_uppercase() || c.is_ascii_digit());
        let lookahead = if starts_sentence && !context(0).has_backtick_before() { 1 } else { LOOKAHEAD };
        let mut ends = after.char_indices().map(|(at, c)| (at + c.len_utf8(), c));
        let end = ends.find(|&(end, c)| c == '\n' || end >= lookahead).map(|(end, _)| end);
        let context = context(end.or(complete.then_some(after.len())).ok_or(NeedMore)?);
        Ok(context.as_lone_closer().is_none() && !context.may_be_a_word(end.is_none()))
    }

    /// Whether a marker inside a block or message acts, by the same rules as in a whole text.
    pub fn acts(&self, rules: &Rules, token: Token, complete: bool) -> Result<bool, NeedMore> {
        if self.context(rules, token.range(), complete).in_block(token)?.is_some() {
            return Ok(false);
        }
        if !rules.roles[token.marker].starts_header {
            return Ok(true);
        }
        match rules.header_at(self.text.as_bytes(), token.start, complete) {
            Header::Partial => Err(NeedMore),
            header => Ok(header != Header::No),
        }
    }
}
