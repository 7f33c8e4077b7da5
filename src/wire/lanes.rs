//! One classifier for each choice of a stream.

use std::collections::BTreeMap;

use super::Sink;
use super::decoder::Decoder;
use crate::providers::events::Item;
use crate::split::BLOCK_SEPARATOR;
use crate::{Due, StreamClassifier};

/// No API allows more, and each costs memory.
pub(super) const MAX_CHOICES: usize = 1024;
/// The part number of reasoning that came out of the text.
const LEAKED: u64 = u64::MAX;

/// What one event did to a choice's text.
#[derive(Default)]
pub(super) struct Turn {
    pub leaked: String,
    pub content: String,
    /// Some of it had been held, and came out because the text ended.
    pub released: bool,
}

struct Lane {
    classifier: StreamClassifier,
    text: Decoder,
    native: Decoder,
    output: Output,
    /// The protocol promised to announce this choice's end, and has not.
    unfinished: bool,
    finished: bool,
}

struct Output {
    choice: usize,
    /// Where the last reasoning came from.
    part: Option<u64>,
    /// Kept only when the stream is written back.
    turn: Option<Turn>,
}

impl Output {
    fn give(&mut self, reasoning: &str, part: u64, content: &str, sink: &mut impl Sink) {
        let joined;
        let reasoning = if !reasoning.is_empty() && self.part.replace(part).is_some_and(|last| last != part) {
            joined = [BLOCK_SEPARATOR, reasoning].concat();
            &joined
        } else {
            reasoning
        };
        if let Some(turn) = self.turn.as_mut().filter(|_| part == LEAKED) {
            turn.leaked.push_str(reasoning);
            turn.content.push_str(content);
        }
        if !reasoning.is_empty() || !content.is_empty() {
            sink.due(self.choice, reasoning, content);
        }
    }

    fn give_due(&mut self, due: Due, sink: &mut impl Sink) {
        self.give(due.reasoning, LEAKED, due.content, sink);
        due.notice.into_iter().for_each(|notice| sink.notice(notice));
    }
}

pub(super) struct Lanes {
    template: StreamClassifier,
    lanes: BTreeMap<usize, Lane>,
    keep_turns: bool,
    explain: bool,
    /// Some marker has been taken out of some choice.
    pub marked: bool,
    /// Bytes that are not UTF-8 were met, and have not been reported.
    pub lossy: bool,
}

impl Lanes {
    pub fn new(template: StreamClassifier, keep_turns: bool, explain: bool) -> Self {
        let template = template.logged(explain);
        Self { template, lanes: BTreeMap::new(), keep_turns, explain, marked: false, lossy: false }
    }

    pub fn template(&self) -> &StreamClassifier {
        &self.template
    }

    fn lane(&mut self, choice: usize) -> &mut Lane {
        self.lanes.entry(choice).or_insert_with(|| Lane {
            classifier: self.template.clone(),
            text: Decoder::default(),
            native: Decoder::default(),
            output: Output { choice, part: None, turn: self.keep_turns.then(Turn::default) },
            unfinished: false,
            finished: false,
        })
    }

    pub fn apply(&mut self, choice: usize, item: Item, line: u64, sink: &mut impl Sink) {
        if let Item::Text { text, .. } = item {
            return self.feed(choice, text.inner(), true, line, sink);
        }
        let lane = self.lane(choice);
        match item {
            Item::Reasoning { text, part } if !text.inner().is_empty() => {
                lane.classifier.forget_prefill();
                let (text, lossy) = lane.native.decode(text.inner(), true, false);
                lane.output.give(&text, part, "", sink);
                self.lossy |= lossy;
            }
            // What is held can no longer become an opener, and must not delay the call.
            Item::ToolCall if lane.classifier.is_undecided() => self.end_text(choice, line, sink),
            Item::TextEnds => self.end_text(choice, line, sink),
            Item::Unfinished => lane.unfinished = !lane.finished,
            Item::Finished => {
                (lane.unfinished, lane.finished) = (false, true);
                self.end_text(choice, line, sink);
            }
            _ => {}
        }
    }

    pub fn feed(&mut self, choice: usize, raw: &[u8], escaped: bool, line: u64, sink: &mut impl Sink) {
        let explain = self.explain;
        let lane = self.lane(choice);
        let was_holding = explain && !lane.classifier.held().is_empty();
        let (text, lossy) = lane.text.decode(raw, escaped, false);
        lane.output.give_due(lane.classifier.feed(&text), sink);
        let marked = lane.classifier.changes_text() == Some(true);
        if explain {
            lane.explain(was_holding, line, sink);
        }
        self.marked |= marked;
        self.lossy |= lossy;
    }

    fn end_text(&mut self, choice: usize, line: u64, sink: &mut impl Sink) {
        let lane = self.lane(choice);
        let (native, native_lossy) = lane.native.decode(b"", true, true);
        lane.output.give(&native, lane.output.part.unwrap_or(0), "", sink);
        let (text, lossy) = lane.text.decode(b"", false, true);
        lane.output.give_due(lane.classifier.feed(&text), sink);

        let had_text = lane.classifier.changes_text().is_some();
        let held = lane.classifier.held().len();
        let due = lane.classifier.finish();
        let given = due.content.len();
        let released = !text.is_empty() || given > 0 || !due.reasoning.is_empty();
        lane.output.give_due(due, sink);
        if let Some(turn) = &mut lane.output.turn {
            turn.released |= released;
        }
        if had_text {
            // Whatever text comes next is another run, and the prompt did not open its block.
            lane.classifier.forget_prefill();
            lane.output.part = lane.output.part.map(|_| LEAKED - 1);
        }
        if had_text || held > 0 {
            lane.explain(false, line, sink);
        }
        lane.classifier.take_log();
        self.marked |= given < held;
        self.lossy |= lossy || native_lossy;
    }

    /// Ends every choice's text. Says whether one of them had been promised an end that never came.
    pub fn end_all(&mut self, line: u64, sink: &mut impl Sink) -> bool {
        let mut cut_short = false;
        for choice in self.choices() {
            self.end_text(choice, line, sink);
            cut_short |= std::mem::take(&mut self.lane(choice).unfinished);
        }
        cut_short
    }

    pub fn choices(&self) -> Vec<usize> {
        self.lanes.keys().copied().collect()
    }

    /// Whether any text has gone in that has not come out.
    pub fn is_holding(&self) -> bool {
        self.lanes.values().any(|lane| {
            !lane.classifier.held().is_empty() || lane.text.is_holding() || lane.classifier.is_in_block()
        })
    }

    pub fn take_turn(&mut self, choice: usize) -> Turn {
        self.lanes
            .get_mut(&choice)
            .and_then(|lane| lane.output.turn.as_mut())
            .map(std::mem::take)
            .unwrap_or_default()
    }
}

impl Lane {
    fn explain(&mut self, was_holding: bool, line: u64, sink: &mut impl Sink) {
        let choice = self.output.choice;
        let place =
            if choice == 0 { format!("line {line}") } else { format!("line {line}, choice {choice}") };
        let changes = self.classifier.take_log();
        for change in &changes {
            sink.log(&format!("{place}: {change}"));
        }
        let held = self.classifier.held();
        if !held.is_empty() && (!was_holding || !changes.is_empty() || !self.classifier.is_in_block()) {
            let start: String = held.chars().take(40).collect();
            let more = if start.len() < held.len() { "…" } else { "" };
            sink.log(&format!(
                "{place}: {}, holding {} bytes: {start:?}{more}",
                self.classifier.state_name(),
                held.len()
            ));
        }
    }
}
