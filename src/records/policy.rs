//! What `--clean` may act on. It does not act on guesses.

use super::Examined;
use crate::splitter::Scope;
use crate::{Boundary, SpanKind, Split, Splitter, Strategy, Unclosed};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Mode {
    Move,
    Drop,
    Inline,
}

#[derive(Clone, Copy, Debug)]
pub struct Policy {
    pub mode: Mode,
    /// The threshold, if the user gave one. Giving one also lets `drop` trust a boundary that was inferred.
    pub min_confidence: Option<u8>,
}

/// What was done with a message, or why it was left alone.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verdict {
    Unchanged,
    Changed,
    /// Found with this confidence, which is below the threshold.
    Weak(u8),
    /// To be dropped, but no closer or marker shows where the reasoning ends. Holds the confidence.
    InferredEnd(u8),
    Unclosed,
    /// Another cut is as likely, or cleaning would expose more markers.
    Ambiguous,
    /// The record has no place to put the text.
    NoPlace,
}

impl Policy {
    pub const DEFAULT_MIN_CONFIDENCE: u8 = 80;

    fn threshold(self) -> u8 {
        self.min_confidence.unwrap_or(Self::DEFAULT_MIN_CONFIDENCE)
    }

    /// Why the message must be left alone, if it must.
    pub(super) fn objection(self, examined: &Examined, splitter: &Splitter) -> Option<Verdict> {
        if examined.split.strategy() == Strategy::None {
            // With its reasoning dropped, the next run would look at the answer as it does at any text.
            let exposed = self.mode == Mode::Drop && !examined.apart.is_empty();
            return (exposed && self.would_cut(examined.text(), splitter)).then_some(Verdict::Ambiguous);
        }
        self.doubt(&examined.split, splitter).or_else(|| {
            // A block before the answer shields it from a second run.
            let shielded = self.mode == Mode::Inline && examined.has_block();
            (!shielded && self.would_cut(&examined.split.content(), splitter)).then_some(Verdict::Ambiguous)
        })
    }

    fn doubt(self, split: &Split, splitter: &Splitter) -> Option<Verdict> {
        let has_content = split.spans().iter().any(|span| span.kind == SpanKind::Content);
        let endless = split.boundary() == Some(Boundary::None) && (split.dialect().is_some() || !has_content);
        let inferred = !endless && split.boundary() > Some(Boundary::Marker);
        match () {
            () if split.confidence() < self.threshold() => Some(Verdict::Weak(split.confidence())),
            () if endless && splitter.unclosed != Some(Unclosed::Reasoning) => Some(Verdict::Unclosed),
            () if split.stray_closer => Some(Verdict::Ambiguous),
            () if inferred && self.mode == Mode::Drop && self.min_confidence.is_none() => {
                Some(Verdict::InferredEnd(split.confidence()))
            }
            () => None,
        }
    }

    /// Whether a second run would change `content`, which it must not.
    fn would_cut(self, content: &str, splitter: &Splitter) -> bool {
        let (split, _) = splitter.split_in(content, Scope::Leftover(self.threshold()).into(), false);
        split.strategy() != Strategy::None && self.doubt(&split, splitter).is_none()
    }
}
