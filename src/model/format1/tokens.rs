//! What a text is made of: hashed words, numbers, CJK characters and marks.

use super::math::hash_bytes;

/// What kind of thing a token is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum TokenShape {
    Lower,
    Capital,
    Number,
    Han,
    /// Kana, Hangul and the other scripts that are read a character at a time.
    Syllable,
    /// Ends a sentence.
    Stop,
    /// A comma, or another mark that no answer starts with.
    Pause,
    Colon,
    /// A closing bracket or closing quote.
    Close,
    /// Opens as well as closes: `"`, `*`, a backtick, `$`.
    Paired,
    /// An emoji or a like symbol.
    Picture,
    Mark,
}

impl TokenShape {
    /// Its place in a set of shapes.
    pub(super) const fn bit(self) -> u16 {
        1 << self as u16
    }

    pub(super) fn is_word(self) -> bool {
        matches!(self, Self::Lower | Self::Capital)
    }

    pub(super) fn is_cjk(self) -> bool {
        matches!(self, Self::Han | Self::Syllable)
    }
}

/// The whitespace before a token.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Gap {
    None,
    Space,
    Line,
    Blank,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct ModelToken {
    /// Of the token's first eight bytes, with ASCII letters in lower case.
    pub hash: u32,
    pub start: u32,
    pub shape: TokenShape,
    pub gap: Gap,
    /// What it means in any language: its group of cue words, or which mark it is. Zero for other words.
    pub sense: u8,
    /// [`INDENTED`] and [`AFTER_HARD_BREAK`].
    pub spacing: u8,
}

/// The token opens an indented line.
pub(super) const INDENTED: u8 = 1;
/// The line before the token ends in spaces, which is Markdown's hard break.
pub(super) const AFTER_HARD_BREAK: u8 = 2;

/// The sense of every number. Lower senses are cue groups, and higher ones are marks.
pub(super) const NUMBER: u8 = 64;

impl ModelToken {
    /// The token as the word weights know it: one number is as good as another.
    pub(super) fn word(self) -> u32 {
        self.hash * u32::from(self.sense != NUMBER)
    }

    /// The word with its capital, if it has one.
    pub(super) fn spelling(self) -> u32 {
        self.word().wrapping_add(self.shape as u32)
    }

    /// The kind of a word, or the mark itself: what is left when the topic is taken away.
    pub(super) fn outline(self) -> u32 {
        if self.sense < NUMBER { self.shape as u32 } else { self.sense.into() }
    }

    pub(super) fn is_cue(self) -> bool {
        (1..NUMBER).contains(&self.sense)
    }

    pub(super) fn opens_line(self) -> bool {
        self.gap >= Gap::Line
    }

    /// Whether the token is this ASCII mark or run of marks, or its full-width twin.
    #[inline(always)]
    pub(super) fn is(self, marks: &str) -> bool {
        self.hash == hash_bytes(marks.as_bytes())
    }
}
