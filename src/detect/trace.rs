//! The record of a decision, written by the same run that makes it.

use std::ops::Range;

use crate::Strategy;

/// Notes past this many are counted instead, so that hostile input cannot fill memory.
const MAX_NOTES: usize = 400;

/// How a split was decided. The wording is for people and may change.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Explanation {
    /// Each marker in the text, and what was made of it.
    pub markers: Vec<Note>,
    /// Each strategy that was tried, in order.
    pub steps: Vec<Step>,
    /// What would change the result.
    pub advice: Vec<String>,
}

/// One strategy's attempt.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Step {
    /// The strategy.
    pub strategy: Strategy,
    /// Whether it found reasoning.
    pub passed: bool,
    /// Why, in one sentence.
    pub reason: String,
    /// The evidence.
    pub notes: Vec<Note>,
}

/// One piece of evidence.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Note {
    /// The bytes of the text that it is about, if any.
    pub span: Option<Range<usize>>,
    /// What was seen there.
    pub text: String,
}

/// Collects an explanation, or nothing. Texts are closures, so a run that is not explained pays nothing.
pub(crate) struct Trace(Option<Box<Recording>>);

#[derive(Default)]
struct Recording {
    explanation: Explanation,
    /// Evidence for the step under way.
    notes: Vec<Note>,
    omitted: usize,
}

impl Trace {
    pub fn off() -> Self {
        Self(None)
    }

    pub fn on() -> Self {
        Self(Some(Box::default()))
    }

    pub fn is_on(&self) -> bool {
        self.0.is_some()
    }

    pub fn marker(&mut self, span: Range<usize>, text: impl FnOnce() -> String) {
        let Some(recording) = &mut self.0 else { return };
        if recording.explanation.markers.len() < MAX_NOTES {
            recording.explanation.markers.push(Note { span: Some(span), text: text() });
        } else {
            recording.omitted += 1;
        }
    }

    pub fn note(&mut self, span: Option<Range<usize>>, text: impl FnOnce() -> String) {
        if let Some(recording) = self.0.as_mut().filter(|recording| recording.notes.len() < MAX_NOTES) {
            recording.notes.push(Note { span, text: text() });
        }
    }

    /// Ends a step, which takes the notes made since the last one.
    pub fn step(&mut self, strategy: Strategy, passed: bool, reason: impl FnOnce() -> String) {
        let Some(recording) = &mut self.0 else { return };
        // The marker strategies share one pass, and only a missing closer leaves notes.
        let notes = match strategy < Strategy::MissingSuffix {
            true => Vec::new(),
            false => std::mem::take(&mut recording.notes),
        };
        recording.explanation.steps.push(Step { strategy, passed, reason: reason(), notes });
    }

    /// Overturns a step that had passed.
    pub fn refuse(&mut self, strategy: Strategy, reason: impl FnOnce() -> String) {
        let Some(recording) = &mut self.0 else { return };
        if let Some(step) = recording.explanation.steps.iter_mut().find(|step| step.strategy == strategy) {
            step.passed = false;
            step.reason = format!("{}, but {}", step.reason, reason());
        }
    }

    pub fn advise(&mut self, advice: impl FnOnce() -> String) {
        let Some(recording) = &mut self.0 else { return };
        let advice = advice();
        if !recording.explanation.advice.contains(&advice) {
            recording.explanation.advice.push(advice);
        }
    }

    pub fn finish(self) -> Option<Explanation> {
        let Recording { mut explanation, omitted, .. } = *self.0?;
        explanation.markers.sort_by_key(|note| note.span.as_ref().map(|span| span.start));
        if omitted > 0 {
            explanation.markers.push(Note { span: None, text: format!("and {omitted} more") });
        }
        Some(explanation)
    }
}
