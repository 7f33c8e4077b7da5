//! What is known of a text from the record or stream that holds it.

/// How much of the cascade a text calls for.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(not(feature = "formats"), allow(dead_code))]
pub(crate) enum Scope {
    #[default]
    Message,
    /// The reasoning is already apart. Whole blocks are taken, but a stray closer is only removed.
    Answer,
    /// An [`Answer`](Self::Answer) that opens with so many bytes of the reasoning that is apart.
    Repeating(usize),
    /// A whole reply that was stored as reasoning. With no answer found in it, it stays reasoning.
    Trapped,
    /// Only whether there is a real block or closer matters, so nothing is guessed.
    Markers,
    /// What a cleaning left. No prompt left a block open, and only results at this confidence matter.
    Leftover(u8),
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Situation {
    pub scope: Scope,
    /// The provider says that the token limit or a tool call ended the text.
    pub cut_off: bool,
}

impl From<Scope> for Situation {
    fn from(scope: Scope) -> Self {
        Self { scope, cut_off: false }
    }
}

impl Situation {
    pub(super) fn reasoning_is_apart(self) -> bool {
        matches!(self.scope, Scope::Answer | Scope::Repeating(_))
    }

    /// Whether the end of an open block may be guessed where no marker shows it.
    pub(super) fn guesses_boundary(self) -> bool {
        !self.cut_off && self.scope != Scope::Markers
    }
}
