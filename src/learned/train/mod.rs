//! Trains a model from messages whose boundary is known.

mod accuracy;
mod backprop;
mod damage;
mod fit;
mod lessons;
mod logistic;
mod messages;
mod mimic;
mod random;

use std::fmt;

use super::file::Model;
pub use accuracy::{Accuracy, AccuracyRow};

/// The fewest messages with both reasoning and an answer that give a model worth having.
const LEAST_EXAMPLES: usize = 50;
/// One part in this many is held back.
const PARTS: usize = 5;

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

/// Why no model was trained.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum TrainError {
    /// Too few examples have both reasoning and an answer.
    TooFewExamples {
        /// How many have both.
        found: usize,
        /// How many must.
        needed: usize,
    },
}

impl fmt::Display for TrainError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self::TooFewExamples { found, needed } = self;
        write!(
            f,
            "too few examples: training needs at least {needed} messages with both reasoning and an answer, and found {found}"
        )
    }
}

impl std::error::Error for TrainError {}

/// Trains a model from scratch. The same examples in the same order give the same bytes.
///
/// The accuracy is that of a trial model, trained without about a fifth of the examples and
/// measured on those. The model that is returned learns from them all, or from a sample of 24 MiB
/// if there are more.
///
/// # Errors
///
/// If fewer than 50 examples have both reasoning and an answer.
pub fn train(examples: &[Example]) -> Result<(Model, Accuracy), TrainError> {
    let mut messages = messages::prepare(examples);
    let found = messages.iter().filter(|message| message.has_reasoning()).count();
    if found < LEAST_EXAMPLES {
        return Err(TrainError::TooFewExamples { found, needed: LEAST_EXAMPLES });
    }
    let by_source = messages::deal(&mut messages, PARTS);
    let (held_back, rest): (Vec<_>, Vec<_>) = messages.iter().partition(|message| message.fold == PARTS - 1);
    let accuracy = accuracy::measure(&fit::fit(rest), &held_back, by_source);
    Ok((fit::fit(messages), accuracy))
}
