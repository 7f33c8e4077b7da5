//! Hands what each event says to the choices of its choices.

use std::collections::BTreeMap;

use super::choice::{Choice, Occasion, Said, TextEnd};
use super::lookahead::is_cut_off;
use super::options::StreamOptions;
use super::output::{StreamNotice, StreamOutput};
use crate::StreamClassifier;
use crate::apis::errors::is_withheld;
use crate::apis::events::{EventItem, EventItems, Writing, has_item};
use crate::apis::parts::{Stop, has_attachment, is_own_accord};
use crate::apis::{Destination, Protocol};
use crate::json::Value;

/// No API allows more, and each costs memory.
pub(super) const MAX_CHOICES: usize = 1024;

/// Why all of a stream's text is ended at once.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Ending {
    /// The stream says that it is done.
    Announced,
    /// There are no more bytes.
    Input,
    Failure,
}

pub(super) struct Choices {
    options: StreamOptions,
    choices: BTreeMap<usize, Choice>,
    /// Later events say that the run which is about to end was cut off.
    pub cut_off: bool,
    /// Whether the current run of reasoning is signed, once later events have said.
    pub sealed: Option<bool>,
    /// Something has been taken out of some choice's text.
    pub marked: bool,
    /// The first line with bytes that are not UTF-8.
    pub lossy: Option<u64>,
    /// The input is the text alone, so reasoning has no place of its own.
    is_raw: bool,
}

impl Choices {
    pub fn new(options: &StreamOptions) -> Self {
        let (options, choices) = (options.clone(), BTreeMap::new());
        Self { options, choices, cut_off: false, sealed: None, marked: false, lossy: None, is_raw: false }
    }

    /// A classifier that has seen nothing.
    pub fn classifier(&self) -> StreamClassifier {
        self.options.classifier(false)
    }

    fn with_lane(
        &mut self,
        choice: usize,
        line: u64,
        out: &mut StreamOutput,
        work: impl FnOnce(&mut Choice, &StreamOptions, &mut Occasion),
    ) {
        let options = &self.options;
        let lane = self.choices.entry(choice).or_insert_with(|| Choice::new(choice, options));
        work(lane, options, &mut Occasion { rules: &options.splitter.rules, line, out });
        self.marked |= lane.marked;
        self.lossy = self.lossy.or(lane.lossy);
    }

    pub fn feed_raw(&mut self, bytes: &[u8], line: u64, out: &mut StreamOutput) {
        self.is_raw = true;
        self.with_lane(0, line, out, |lane, _, occasion| lane.feed(bytes, false, false, occasion));
    }

    pub fn feed_string(&mut self, string: Value, line: u64, out: &mut StreamOutput) {
        self.with_lane(0, line, out, |lane, _, occasion| lane.feed(string.inner(), true, false, occasion));
    }

    pub fn apply(&mut self, protocol: Protocol, items: &EventItems, line: u64, out: &mut StreamOutput) {
        let is_removable = matches!(protocol.0.writing, Writing::Deltas(_));
        for items in items.chunk_by(|(a, _), (b, _)| a == b) {
            let (cut_off, mut sealed) = (self.cut_off, self.sealed);
            self.with_lane(items[0].0, line, out, |lane, options, occasion| {
                if let Some(said) = &mut lane.voice.said {
                    said.sealed = sealed.unwrap_or(false) || is_sealed(items);
                }
                let mut with_reasoning = false;
                for &(choice, item) in items {
                    if let Some(retained) = &mut lane.voice.retained {
                        retained.take_item(item);
                    }
                    match item {
                        EventItem::Delta(object) if !lane.voice.has_answered && lane.voice.has_reasoned() => {
                            lane.voice.has_answered = has_attachment(object);
                        }
                        EventItem::WholeText(_) if lane.has_text => {}
                        EventItem::Text(text) | EventItem::WholeText(text) if !text.inner().is_empty() => {
                            lane.feed(text.inner(), true, with_reasoning, occasion);
                        }
                        EventItem::Reasoning { text, part } if !text.inner().is_empty() => {
                            lane.reason(text.inner(), part, is_removable, occasion);
                            with_reasoning = true;
                        }
                        EventItem::ReasoningBegins => lane.voice.begin_part(),
                        EventItem::Refusal(words) => {
                            occasion.out.due(choice, "", &words.text());
                            lane.voice.has_answered = true;
                        }
                        EventItem::ToolCall => call_tool(lane, is_removable, options, occasion),
                        EventItem::RunEnds => {
                            lane.end_run(cut_off, occasion);
                            lane.voice.mark(TextEnd::Run);
                            (lane.has_called, sealed) = (false, None);
                        }
                        EventItem::Stops(reason) => {
                            let drops = options.destination == Some(Destination::Nowhere);
                            let withheld = reason.filter(|&reason| is_withheld(reason));
                            let stop = match reason.map(Stop::of) {
                                Some(Stop::Natural) if !reason.is_some_and(is_own_accord) => {
                                    Some(Stop::Error)
                                }
                                stop => stop,
                            };
                            end_reply(lane, stop.unwrap_or(Stop::Natural), drops, options, occasion);
                            withheld.inspect(|why| {
                                occasion.out.notice(StreamNotice::Withheld(why.text().into()))
                            });
                        }
                        EventItem::Unfinished => lane.unfinished = !lane.finished,
                        EventItem::Finished => (lane.unfinished, lane.finished) = (false, true),
                        _ => {}
                    }
                }
            });
            self.sealed = sealed;
        }
    }

    /// Ends every choice's text. Says whether one of them had been promised an end that never came.
    pub fn end_all(&mut self, ending: Ending, line: u64, out: &mut StreamOutput) -> bool {
        let drops = match &self.options.destination {
            Some(Destination::Inline(_)) | None => false,
            Some(destination) => self.is_raw || *destination == Destination::Nowhere,
        };
        let mut cut_short = false;
        for choice in self.choices() {
            self.with_lane(choice, line, out, |lane, options, occasion| {
                let has_failed = ending == Ending::Failure || ending == Ending::Input && lane.unfinished;
                end_reply(
                    lane,
                    if has_failed { Stop::Error } else { Stop::Natural },
                    drops,
                    options,
                    occasion,
                );
                cut_short |= std::mem::take(&mut lane.unfinished);
            });
        }
        cut_short
    }

    /// Whether what becomes of a run that `item` ends depends on why it ended.
    pub fn may_be_cut_off(&self, choice: usize, item: EventItem) -> bool {
        let lane = self.choices.get(&choice);
        match item {
            EventItem::WholeText(_) => lane.is_none_or(|lane| !lane.has_text),
            _ => lane.is_some_and(Choice::is_open),
        }
    }

    pub fn choices(&self) -> Vec<usize> {
        self.choices.keys().copied().collect()
    }

    /// Whether any text has gone in that has not come out.
    pub fn is_holding(&self) -> bool {
        self.choices.values().any(Choice::is_holding)
    }

    pub fn take_said(&mut self, choice: usize) -> Said {
        let said = self.choices.get_mut(&choice).and_then(|lane| lane.voice.said.as_mut());
        said.map(std::mem::take).unwrap_or_default()
    }
}

/// Whether an event has its reasoning only where it may not be edited.
fn is_sealed(items: &[(usize, EventItem)]) -> bool {
    has_item(items, |item| matches!(item, EventItem::Sealed))
        || has_item(items, |item| matches!(item, EventItem::Store { sealed: true, .. }))
            && !has_item(items, |item| matches!(item, EventItem::Store { sealed: false, .. }))
}

/// What is held must not come after the call. `text_goes_on` says that the protocol has one text for a reply.
fn call_tool(lane: &mut Choice, text_goes_on: bool, options: &StreamOptions, occasion: &mut Occasion) {
    let in_block = lane.classifier.is_in_block();
    if lane.has_text
        && (lane.is_open() || lane.classifier.is_undecided() || !lane.classifier.held().is_empty())
    {
        lane.end_run(true, occasion);
    }
    if in_block && text_goes_on {
        // The rest of the block and its closer may still come.
        lane.classifier = options.classifier(true);
    }
    (lane.has_called, lane.voice.has_answered) = (text_goes_on, true);
    lane.voice.mark(TextEnd::Reply);
}

fn end_reply(lane: &mut Choice, stop: Stop, drops: bool, options: &StreamOptions, occasion: &mut Occasion) {
    lane.end_run(is_cut_off(Some(stop)) || lane.has_called, occasion);
    lane.end_relayed(stop == Stop::Natural, options, occasion.out);
    if drops && lane.voice.has_reasoned() && !lane.voice.has_answered {
        occasion.out.notice(StreamNotice::NoAnswer);
    }
    lane.has_called = false;
    lane.voice.end_reply();
}
