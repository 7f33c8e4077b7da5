//! `--learn`: gathers labelled messages from the inputs and trains a model on them.

use std::io::Write;

use anyhow::Result;
use unthink::formats::Message;
use unthink::train::{self, Accuracy, Example};
use unthink::{Model, Strategy};

use crate::cli::args::options::Options;
use crate::cli::report::counts::percent;

/// Past this much text, examples are thinned out evenly.
const MAX_BYTES: usize = 128 << 20;

/// What a message teaches: where its reasoning ends, or that it is an ordinary answer.
pub fn example(message: &Message, file: &str) -> Option<Example> {
    let is_label = match message.strategy() {
        Strategy::None => true,
        Strategy::PerfectMatch | Strategy::MissingPrefix => !message.is_interleaved(),
        _ => false,
    };
    let content = message.content();
    if !is_label || content.trim().is_empty() {
        return None;
    }
    // Messages from one source resemble each other, so whole sources are what is held back.
    let source = message.column("source");
    let source = source.as_deref().and_then(|source| source.split(':').next()).unwrap_or(file);
    Some(Example {
        reasoning: message.reasoning().into_owned(),
        content: content.into_owned(),
        source: source.to_owned(),
    })
}

#[derive(Default)]
pub struct Examples {
    kept: Vec<Example>,
    bytes: usize,
    seen: u64,
    /// One example in two to this power is kept.
    halvings: u32,
}

impl Examples {
    pub fn extend(&mut self, examples: &mut Vec<Example>) {
        let size = |example: &Example| size_of::<Example>() + example.reasoning.len() + example.content.len();
        for example in examples.drain(..) {
            if self.seen.trailing_zeros() >= self.halvings {
                self.bytes += size(&example);
                self.kept.push(example);
            }
            self.seen += 1;
            if self.bytes > MAX_BYTES && self.kept.len() > 1 {
                self.kept = self.kept.drain(..).step_by(2).collect();
                self.bytes = self.kept.iter().map(size).sum();
                self.halvings += 1;
            }
        }
    }

    pub fn train(self, options: &Options) -> Result<Model> {
        let (model, accuracy) =
            if options.extend { train::extend(&self.kept) } else { train::train(&self.kept) }?;
        if !options.quiet {
            let reasoned = self.kept.iter().filter(|example| !example.reasoning.is_empty()).count();
            let answers = self.kept.len() - reasoned;
            let report = format!(
                "learned from {reasoned} messages with reasoning and {answers} without\n{}",
                table(&accuracy)
            );
            write!(std::io::stderr(), "unthink: {report}").ok();
        }
        Ok(model)
    }
}

fn table(accuracy: &Accuracy) -> String {
    let how =
        if accuracy.by_source { "from sources that were held back whole" } else { "that were held back" };
    let head = format!(
        "accuracy on {} messages {how}:\n{:16}{:>7}{:>10}{:>9}{:>19}\n",
        accuracy.held_back, "", "cases", "right %", "lost %", "built-in right %"
    );
    accuracy.rows.iter().fold(head, |table, row| {
        let [right, lost, builtin] =
            [row.right, row.lost, row.builtin_right].map(|part| percent(part as u64, row.cases as u64));
        format!("{table}{:16}{:7}{right:10.1}{lost:9.1}{builtin:19.1}\n", row.name, row.cases)
    })
}
