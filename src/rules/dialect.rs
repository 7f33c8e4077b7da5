//! Dialects and markers by number, and what each marker does.

use std::ops::Range;

use smallvec::SmallVec;

pub(crate) type MarkerId = usize;
pub(crate) type DialectId = usize;

/// What a marker does. One spelling may do several things.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Role {
    pub opens: Option<DialectId>,
    /// Set only for a closer that is evidence of a block without its opener.
    pub closes: Option<DialectId>,
    /// Set only for an answer wrapper that is evidence without a block before it.
    pub opens_answer: Option<DialectId>,
    pub tool_call: bool,
    pub ends_turn: bool,
    pub starts_header: bool,
    pub ends_message: bool,
}

#[derive(Debug)]
pub(crate) struct Dialect {
    pub name: String,
    pub openers: Vec<MarkerId>,
    pub closers: Vec<MarkerId>,
    /// The closers of the dialect's group, accepted when its own never comes.
    pub other_closers: Vec<MarkerId>,
    pub wrappers: Vec<Wrapper>,
    pub leading: bool,
    pub quoted: bool,
    pub whole_text_only: bool,
}

impl Dialect {
    /// Whether the dialect is only a closer, which then counts even if it is ordinary words.
    pub fn has_no_opener(&self) -> bool {
        self.openers.is_empty()
    }

    pub fn closes_with(&self, marker: MarkerId) -> bool {
        self.closers.contains(&marker) || self.other_closers.contains(&marker)
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Wrapper {
    pub open: Option<MarkerId>,
    pub close: MarkerId,
}

/// A marker found in a text.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Token {
    pub marker: MarkerId,
    pub start: usize,
    pub end: usize,
}

impl Token {
    pub fn range(&self) -> Range<usize> {
        self.start..self.end
    }
}

pub(crate) type Tokens = SmallVec<[Token; 8]>;
