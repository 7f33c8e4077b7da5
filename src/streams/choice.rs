//! One choice of a stream: its classifier, and what it has said.

use super::decoder::Decoder;
use super::duplicates::{Continuation, Duplicates};
use super::options::StreamOptions;
use super::output::{StreamNotice, StreamOutput};
use super::retained::Retained;
use crate::rules::Rules;
use crate::split::BLOCK_SEPARATOR;
use crate::{Due, Notice, StreamClassifier, Unclosed};

/// What a choice has said since it was last asked.
#[derive(Default)]
pub(super) struct Said {
    /// Reasoning that came out of the text.
    pub leaked: String,
    /// The same, and the reasoning that came apart.
    pub all_reasoning: String,
    pub content: String,
    /// Some of it had been held, and came out because the text ended.
    pub released: bool,
    /// The reasoning that came apart repeated what had come out of the text.
    pub repeats: bool,
    pub sealed: bool,
    pub ending: Option<TextEnd>,
}

#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(super) enum TextEnd {
    /// More text may follow.
    Run,
    /// A tool is called, or the reply is over.
    Reply,
}

/// Where a piece of reasoning came from. Pieces from different places are parted by a blank line.
#[derive(Clone, Copy, PartialEq)]
enum ReasoningOrigin {
    Apart(u64),
    Text,
    /// Something that has ended.
    Earlier,
}

/// What a lane needs to handle one event.
pub(super) struct Occasion<'o> {
    pub rules: &'o Rules,
    pub line: u64,
    pub out: &'o mut StreamOutput,
}

pub(super) struct Choice {
    pub classifier: StreamClassifier,
    text: Decoder,
    apart: Decoder,
    pub voice: Voice,
    explain: bool,
    /// Some text has come in the current run.
    pub has_text: bool,
    /// A tool has been called in the current run.
    pub has_called: bool,
    /// The protocol promised to announce this choice's end, and has not.
    pub unfinished: bool,
    pub finished: bool,
    /// Something has been taken out of the text.
    pub marked: bool,
    /// The first line with bytes that are not UTF-8.
    pub lossy: Option<u64>,
}

/// The way out of a lane.
pub(super) struct Voice {
    choice: usize,
    duplicates: Duplicates,
    origin: Option<ReasoningOrigin>,
    /// How many more bytes of text have come in than have gone out as content.
    withheld: usize,
    /// Kept only when the stream is written back.
    pub said: Option<Said>,
    /// Kept only when the stream is relayed.
    pub retained: Option<Retained>,
    /// There has been text or a tool call.
    pub has_answered: bool,
}

impl Voice {
    fn give(&mut self, reasoning: &str, origin: ReasoningOrigin, content: &str, out: &mut StreamOutput) {
        if reasoning.is_empty() && content.is_empty() {
            return;
        }
        let joined;
        let reasoning =
            if !reasoning.is_empty() && self.origin.replace(origin).is_some_and(|last| last != origin) {
                joined = [BLOCK_SEPARATOR, reasoning].concat();
                &joined
            } else {
                reasoning
            };
        if let Some(said) = &mut self.said {
            let is_leaked = origin == ReasoningOrigin::Text || said.repeats;
            said.leaked.push_str(if is_leaked { reasoning } else { "" });
            said.all_reasoning.push_str(if is_leaked || !said.sealed { reasoning } else { "" });
            said.content.push_str(content);
        }
        if let Some(retained) = &mut self.retained {
            retained.take_due(reasoning, origin == ReasoningOrigin::Text, content);
        }
        self.has_answered = self.has_answered || !content.trim_start().is_empty();
        self.withheld = self.withheld.saturating_sub(content.len());
        out.due(self.choice, reasoning, content);
    }

    fn give_due(&mut self, due: Due, in_block: bool, occasion: &mut Occasion) {
        let content = match due.notice {
            Some(Notice::Unclosed) => self.duplicates.unclosed(due.content, occasion.rules),
            _ => due.content,
        };
        let was_ahead = self.duplicates.block_is_ahead;
        let reasoning = self.duplicates.leaked(due.reasoning, in_block);
        if self.duplicates.block_is_ahead && !was_ahead {
            self.origin = Some(ReasoningOrigin::Text);
        }
        self.give(&reasoning, ReasoningOrigin::Text, content, occasion.out);
        due.notice.into_iter().for_each(|notice| occasion.out.notice(StreamNotice::Split(notice)));
    }

    /// Gives reasoning that came apart, if it was held in case it only repeated a block.
    fn give_late(&mut self, text: &str, in_block: bool, ends: bool, out: &mut StreamOutput) -> bool {
        let Some(due) = self.duplicates.late(text, in_block, ends) else { return false };
        self.said.iter_mut().for_each(|said| said.repeats = true);
        self.give(&due, ReasoningOrigin::Apart(0), "", out);
        true
    }

    pub fn begin_part(&mut self) {
        self.origin = self.origin.map(|_| ReasoningOrigin::Earlier);
    }

    pub fn has_reasoned(&self) -> bool {
        self.origin.is_some()
    }

    pub fn mark(&mut self, ending: TextEnd) {
        if let Some(said) = self.said.as_mut().filter(|said| said.ending < Some(ending)) {
            said.ending = Some(ending);
        }
    }

    /// Another reply may follow on this choice.
    pub fn end_reply(&mut self) {
        (self.duplicates, self.has_answered) = (Duplicates::default(), true);
        self.mark(TextEnd::Reply);
    }
}

impl Choice {
    pub fn new(choice: usize, options: &StreamOptions) -> Self {
        Self {
            classifier: options.classifier(false),
            text: Decoder::default(),
            apart: Decoder::default(),
            voice: Voice {
                choice,
                duplicates: Duplicates::default(),
                origin: None,
                withheld: 0,
                said: options.destination.as_ref().map(|_| Said::default()),
                retained: options.relaying.as_ref().map(|_| Retained::default()),
                has_answered: false,
            },
            explain: options.explain,
            has_text: false,
            has_called: false,
            unfinished: false,
            finished: false,
            marked: false,
            lossy: None,
        }
    }

    /// Takes reasoning that came apart. `is_removable` says that its event could go on without it.
    pub fn reason(&mut self, escaped: &[u8], part: u64, is_removable: bool, occasion: &mut Occasion) {
        let (text, lossy) = self.apart.decode(escaped, true, false);
        self.lossy = self.lossy.or(lossy.and(Some(occasion.line)));
        let out = &mut *occasion.out;
        if !(is_removable && self.voice.give_late(&text, self.classifier.is_in_block(), false, out)) {
            self.classifier.reasoning_is_apart();
            self.voice.duplicates.note_apart(&text);
            self.voice.give(&text, ReasoningOrigin::Apart(part), "", out);
        }
    }

    /// Takes text. `with_reasoning` says that the same event brought reasoning.
    pub fn feed(&mut self, raw: &[u8], escaped: bool, with_reasoning: bool, occasion: &mut Occasion) {
        let was_holding = self.explain && !self.classifier.held().is_empty();
        let (text, lossy) = self.text.decode(raw, escaped, false);
        self.voice.withheld += text.len();
        if let Some(retained) = &mut self.voice.retained {
            retained.take_text(&text);
        }
        let text = self.voice.duplicates.text(&text, with_reasoning, Continuation::Continues, occasion.rules);
        self.classifier.feed(&text);
        self.voice.give_due(self.classifier.due(), self.classifier.is_in_block(), occasion);
        self.has_text = true;
        self.lossy = self.lossy.or(lossy.map(|lines| occasion.line + lines));
        self.marked =
            self.marked || self.voice.duplicates.found || self.classifier.changes_text() == Some(true);
        if self.explain {
            self.log(was_holding, occasion);
        }
    }

    /// Gives all that is held. Any text after this is another run.
    pub fn end_run(&mut self, cut_off: bool, occasion: &mut Occasion) {
        let said_len = |voice: &Voice| voice.said.as_ref().map(|said| said.leaked.len() + said.content.len());
        let said_before = said_len(&self.voice);
        let (apart, apart_lossy) = self.apart.decode(b"", true, true);
        self.voice.give(&apart, self.voice.origin.unwrap_or(ReasoningOrigin::Apart(0)), "", occasion.out);
        let (text, lossy) = self.text.decode(b"", false, true);
        self.voice.withheld += text.len();
        let flow = if cut_off { Continuation::IsCutOff } else { Continuation::Ends };
        self.classifier.feed(&self.voice.duplicates.text(&text, false, flow, occasion.rules));
        self.voice.give_due(self.classifier.due(), self.classifier.is_in_block(), occasion);
        self.lossy = self.lossy.or(lossy.or(apart_lossy).and(Some(occasion.line)));

        let changes_text = self.classifier.changes_text();
        let was_holding = !self.classifier.held().is_empty();
        let due = if cut_off { self.classifier.finish_cut_off() } else { self.classifier.finish() };
        self.voice.give_due(due, false, occasion);
        self.marked |= std::mem::take(&mut self.voice.withheld) > 0;
        if std::mem::take(&mut self.has_text) {
            self.voice.give_late("", false, true, occasion.out);
            self.voice.duplicates.restart_text();
        }

        let released = said_len(&self.voice) != said_before;
        self.voice.said.iter_mut().for_each(|said| said.released |= released);
        if changes_text.is_some() {
            // The prompt did not open the next run's block.
            self.classifier.forget_prefill();
            self.voice.begin_part();
        }
        if self.explain && (changes_text.is_some() || was_holding) {
            self.log(false, occasion);
        }
        self.classifier.take_log();
    }

    /// Ends a relayed reply. If the model `has_finished` of its own accord, it must have an answer.
    pub fn end_relayed(&mut self, has_finished: bool, options: &StreamOptions, out: &mut StreamOutput) {
        let Some(relay) = options.relaying.as_ref().zip(options.destination.as_ref()) else { return };
        let Some(mut retained) = self.voice.retained.take() else { return };
        let splitter = &options.splitter;
        if has_finished
            && !self.voice.has_answered
            && splitter.unclosed != Some(Unclosed::Reasoning)
            && let Some(answer) = retained.trapped_answer(splitter, relay.0)
        {
            self.voice.give("", ReasoningOrigin::Text, &answer, out);
            self.voice.said.iter_mut().for_each(|said| said.released = true);
            self.marked = true;
        }
        retained.finish(self.voice.choice, splitter, relay, out);
    }

    /// Whether any text has gone in that has not come out.
    pub fn is_holding(&self) -> bool {
        !self.classifier.held().is_empty() || self.text.is_holding() || self.is_open()
    }

    /// Whether it matters to the text so far that the reply was cut off.
    pub fn is_open(&self) -> bool {
        self.classifier.is_in_block() || self.voice.duplicates.is_holding()
    }

    fn log(&mut self, was_holding: bool, occasion: &mut Occasion) {
        let place = match (occasion.line, self.voice.choice) {
            (line, 0) => format!("line {line}"),
            (line, choice) => format!("line {line}, choice {choice}"),
        };
        let changes = self.classifier.take_log();
        for change in &changes {
            occasion.out.log(format!("{place}: {change}"));
        }
        let held = self.classifier.held();
        if !held.is_empty() && (!was_holding || !changes.is_empty() || !self.classifier.is_in_block()) {
            let start: String = held.chars().take(40).collect();
            let more = if start.len() < held.len() { "…" } else { "" };
            let state = self.classifier.state_name();
            occasion.out.log(format!("{place}: {state}, holding {} bytes: {start:?}{more}", held.len()));
        }
    }
}
