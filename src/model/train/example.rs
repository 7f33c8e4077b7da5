//! What training is given.

/// A message to learn from.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Example {
    /// The reasoning, without its markers. Empty for an ordinary answer.
    pub reasoning: String,
    /// The answer. An example with none is skipped.
    pub content: String,
    /// Where it came from. Messages of one source are held back together.
    pub source: String,
}
