//! `--stats`: what someone checks before training on a data set, or grading it.

use std::collections::BTreeMap;

use unthink::formats::{Fault, Message};

use super::counts::merge;
use super::lengths::Lengths;

/// How many places are kept for each fault.
const PLACES: usize = 5;

/// Its size does not depend on how many messages there are.
#[derive(Default)]
pub struct Stats {
    pub reasoning_bytes: u64,
    pub content_bytes: u64,
    pub(super) strategies: BTreeMap<String, u64>,
    pub(super) dialects: BTreeMap<String, u64>,
    /// Messages in which no marker shows where the reasoning ends.
    pub(super) guesses: u64,
    /// Failed requests, and rows that lack their text.
    pub(super) errors: u64,
    pub(super) faults: BTreeMap<Fault, Cases>,
    pub(super) reasoning: Lengths,
    pub(super) content: Lengths,
}

#[derive(Default)]
pub(super) struct Cases {
    pub(super) count: u64,
    pub(super) first: Vec<Location>,
}

#[derive(Clone)]
pub(super) struct Location {
    pub(super) file: String,
    pub(super) line: u64,
    pub(super) path: String,
}

impl Stats {
    pub fn count(&mut self, message: &Message, file: &str) {
        *self.strategies.entry(message.strategy_name().to_owned()).or_default() += 1;
        if let Some(dialect) = message.dialect() {
            *self.dialects.entry(dialect.to_owned()).or_default() += 1;
        }
        self.guesses += u64::from(message.is_guess() || message.probability().is_some());
        self.errors += u64::from(message.error().is_some());

        let (reasoning, content) = (message.reasoning(), message.content());
        self.reasoning_bytes += reasoning.len() as u64;
        self.content_bytes += content.len() as u64;
        for (lengths, text) in [(&mut self.reasoning, reasoning), (&mut self.content, content)] {
            if !text.is_empty() {
                lengths.count(text.chars().count() as u64);
            }
        }

        for fault in message.faults() {
            let cases = self.faults.entry(fault).or_default();
            cases.count += 1;
            if cases.first.len() < PLACES {
                let mut path = String::new();
                message.write_path(&mut path);
                cases.first.push(Location { file: file.to_owned(), line: message.line(), path });
            }
        }
    }

    /// `other` is of what comes later in the input.
    pub fn add(&mut self, other: &Self) {
        self.reasoning_bytes += other.reasoning_bytes;
        self.content_bytes += other.content_bytes;
        self.guesses += other.guesses;
        self.errors += other.errors;
        merge(&mut self.strategies, &other.strategies);
        merge(&mut self.dialects, &other.dialects);
        self.reasoning.add(&other.reasoning);
        self.content.add(&other.content);
        for (&fault, more) in &other.faults {
            let cases = self.faults.entry(fault).or_default();
            cases.count += more.count;
            cases.first.extend(more.first.iter().take(PLACES - cases.first.len()).cloned());
        }
    }
}
