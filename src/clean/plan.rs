//! What is to be done with one reply.

use super::verdict::Verdict;
use crate::{Explanation, Span, SpanKind, Split, Strategy};

pub(crate) struct Plan<'a> {
    /// Which spans are reasoning, and which the answer.
    pub split: Split<'a>,
    pub explanation: Option<Box<Explanation>>,
    /// They are spans of the field for reasoning, in which the answer was found.
    pub is_trapped: bool,
    /// All that was found is in the reply's own place for reasoning.
    pub at_home: bool,
    /// The text is already as cleaning would leave it.
    pub stays_whole: bool,
    /// `None` if the policy only splits. Anything but [`Verdict::Changed`] leaves the reply alone.
    pub verdict: Option<Verdict>,
    /// A live reply is cleaned although a second cleaning would cut what is left.
    pub leaves_doubt: bool,
}

impl<'a> Plan<'a> {
    pub fn new(split: Split<'a>, explanation: Option<Explanation>) -> Self {
        let (is_trapped, at_home, stays_whole, verdict, leaves_doubt) = Default::default();
        let explanation = explanation.map(Box::new);
        Self { split, explanation, is_trapped, at_home, stays_whole, verdict, leaves_doubt }
    }

    pub fn is_split(&self) -> bool {
        self.split.strategy != Strategy::None
    }

    pub fn is_applied(&self) -> bool {
        self.verdict == Some(Verdict::Changed)
    }

    /// Whether carrying it out changes the reply's text.
    pub fn edits_text(&self) -> bool {
        self.is_applied() && !self.stays_whole
    }

    pub fn reasoning_spans(&self) -> impl DoubleEndedIterator<Item = &Span> {
        self.split.spans.iter().filter(|span| span.kind.is_reasoning())
    }

    /// Whether any text is left once the reasoning is gone.
    pub fn has_text(&self) -> bool {
        let is_visible = |span: &Span| !self.split.text[span.range.clone()].trim_start().is_empty();
        self.split.spans.iter().rev().any(|span| span.kind == SpanKind::Content && is_visible(span))
    }
}
