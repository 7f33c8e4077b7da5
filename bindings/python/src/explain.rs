//! An explanation as dicts and lists, with offsets in bytes.

use pyo3::prelude::*;
use unthink::formats::Message;
use unthink::{Note, Step};

#[derive(Default, IntoPyObject)]
pub struct Explanation {
    markers: Vec<Remark>,
    steps: Vec<Attempt>,
    spans: Vec<(&'static str, usize, usize)>,
    advice: Vec<String>,
}

#[derive(IntoPyObject)]
struct Attempt {
    strategy: &'static str,
    passed: bool,
    reason: String,
    notes: Vec<Remark>,
}

/// A note, and the span that it is about.
type Remark = (String, Option<(usize, usize)>);

impl Explanation {
    pub fn new(message: &Message) -> Self {
        let Some((_, spans, explanation)) = message.explanation() else { return Self::default() };
        let remark = |note: &Note| (note.text.clone(), note.span.as_ref().map(|span| (span.start, span.end)));
        let attempt = |step: &Step| Attempt {
            strategy: step.strategy.name(),
            passed: step.passed,
            reason: step.reason.clone(),
            notes: step.notes.iter().map(remark).collect(),
        };
        Self {
            markers: explanation.markers.iter().map(remark).collect(),
            steps: explanation.steps.iter().map(attempt).collect(),
            spans: spans.iter().map(|span| (span.kind.name(), span.range.start, span.range.end)).collect(),
            advice: explanation.remedies.iter().map(ToString::to_string).collect(),
        }
    }
}
