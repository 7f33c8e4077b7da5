//! What a text is made of: words, numbers and marks.

use super::vocabulary::{ASCII_MARK_ROWS, FIRST_WORD_ROW};

/// What kind of thing a token is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum TokenShape {
    Lower,
    Capital,
    /// A word of a script that has no capitals.
    Uncased,
    Number,
    /// Ends a sentence.
    Stop,
    /// A comma, or another mark that no answer starts with.
    Pause,
    Colon,
    /// An opening bracket or opening quote.
    Open,
    Close,
    /// Opens as well as closes: `"`, `*`, a backtick, `$`.
    Paired,
    /// An emoji or a like symbol.
    Picture,
    Mark,
}

impl TokenShape {
    pub(super) const COUNT: usize = Self::Mark as usize + 1;

    pub(super) fn is_word(self) -> bool {
        matches!(self, Self::Lower | Self::Capital | Self::Uncased)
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

/// Enough of a token's writing system to notice a change of language.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Script {
    /// ASCII marks and digits, which every language uses.
    Common,
    Ascii,
    /// Any other word that is set off by spaces.
    Spaced,
    /// Chinese, Japanese and Thai, and full-width marks.
    Unspaced,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct ModelToken {
    /// Of the whole token, in lower case.
    pub hash: u32,
    pub start: u32,
    /// Its row in the table of embeddings.
    pub row: u16,
    /// In bytes, saturating.
    pub length: u8,
    pub shape: TokenShape,
    pub script: Script,
    pub gap: Gap,
    /// It opens an indented line.
    pub indented: bool,
    /// The line before it ends in spaces, which is Markdown's hard break.
    pub after_hard_break: bool,
}

/// Rows are ordered by how many sources use the word, so the first are function words.
pub(super) const FUNCTION_WORDS: u16 = 200;

impl ModelToken {
    pub(super) fn opens_line(self) -> bool {
        self.gap >= Gap::Line
    }

    /// Whether the token is this ASCII mark or run of marks, or its full-width twin.
    #[inline(always)]
    pub(super) fn is(self, marks: &str) -> bool {
        self.row == mark_row(marks.as_bytes()[0], marks.len())
    }

    #[inline(always)]
    pub(super) fn is_function_word(self) -> bool {
        (FIRST_WORD_ROW..FIRST_WORD_ROW + FUNCTION_WORDS).contains(&self.row)
    }
}

#[inline(always)]
pub(super) fn mark_row(mark: u8, run: usize) -> u16 {
    ASCII_MARK_ROWS + 3 * u16::from(mark) + run.min(3) as u16 - 1
}
