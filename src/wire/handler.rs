//! What is done with each event of a stream.

use super::events::{Event, Events};
use super::lanes::{Lanes, MAX_CHOICES};
use super::rewrite::{Plan, Rewriter};
use super::{Framing, Settings, Sink};
use crate::StreamClassifier;
use crate::json::{FieldPath, Kind, Tape, Value};
use crate::providers::errors::error_in;
use crate::providers::events::{Items, Protocol};

pub(super) struct Handler {
    fields: Vec<FieldPath>,
    lanes: Lanes,
    rewriter: Option<Rewriter>,
    pub explain: bool,
    protocol: Option<Protocol>,
    /// The line and keys of the first event, until some event has been understood.
    pub unread: Option<(u64, String)>,
    understood: bool,
    reported_encoding: bool,
    /// Nothing more can be done with this stream.
    pub stopped: bool,
}

impl Handler {
    pub fn new(settings: &Settings) -> Self {
        let classifier = StreamClassifier::new(&settings.splitter)
            .eager(settings.eager)
            .max_pending(settings.max_pending.unwrap_or(StreamClassifier::DEFAULT_MAX_PENDING))
            .max_lead(settings.max_lead.unwrap_or(StreamClassifier::DEFAULT_MAX_LEAD));
        Self {
            fields: settings.fields.clone(),
            lanes: Lanes::new(classifier, settings.rewrite.is_some(), settings.explain),
            rewriter: settings.rewrite.clone().map(Rewriter::new),
            explain: settings.explain,
            protocol: None,
            unread: None,
            understood: false,
            reported_encoding: false,
            stopped: false,
        }
    }

    pub fn event(&mut self, events: &Events, event: Event, tape: &mut Tape, sink: &mut impl Sink) {
        match events.framing {
            Framing::Text => self.text(event.raw, event.line, sink),
            Framing::Lines => {
                let line = event.raw.strip_suffix(b"\n").unwrap_or(event.raw);
                self.text(line.strip_suffix(b"\r").unwrap_or(line), event.line, sink);
            }
            _ => self.json(events, event, tape, sink),
        }
        self.report_encoding(event.line, sink);
    }

    fn text(&mut self, bytes: &[u8], line: u64, sink: &mut impl Sink) {
        self.lanes.feed(0, bytes, false, line, sink);
        if self.rewriter.is_some() {
            sink.raw(self.lanes.take_turn(0).content.as_bytes());
        }
    }

    fn json(&mut self, events: &Events, event: Event, tape: &mut Tape, sink: &mut impl Sink) {
        let data = event.data.trim_ascii();
        if data.is_empty() && !event.stub || matches!(event.name, b"ping" | b"keepalive" | b"keep-alive") {
            return self.write(events, event, None, Plan::default(), sink);
        }
        let parsed = tape.parse(event.data);
        let root = parsed.as_ref().ok().map(|document| document.root());
        let mut plan = root.map(|root| self.read(root, event, sink)).unwrap_or_default();

        let is_done = data == b"[DONE]";
        let provider_error = match root {
            Some(root) if root.is(Kind::Object) || event.name == b"error" => error_in(root, event.name),
            None if event.name == b"error" => Some(String::from_utf8_lossy(data).into_owned()),
            _ => None,
        };
        if is_done || provider_error.is_some() || root.is_none() && event.unterminated {
            self.release(event.line, &mut plan, sink);
        }
        if !self.stopped {
            self.write(events, event, root, plan, sink);
        }
        let cause = match (&parsed, provider_error) {
            (_, Some(words)) => {
                (self.understood, self.unread) = (true, None);
                format!("the provider reports an error: {words}")
            }
            (Err(_), _) if is_done => return,
            (Err(_), _) if event.unterminated => "the stream ends in the middle of an event".to_owned(),
            (Err(error), _) => {
                format!("an event is not JSON: {} (for raw text, use --from text)", error.cause)
            }
            (Ok(_), _) => return,
        };
        sink.error(event.line, &cause);
    }

    fn read(&mut self, root: Value, event: Event, sink: &mut impl Sink) -> Plan {
        let protocol = if self.fields.is_empty() { Protocol::of(root) } else { Some(Protocol::Plain) };
        let mut items = Items::new();
        if let Some(protocol) = protocol {
            protocol.read(root, &self.fields, &mut items);
        }
        if !self.understood {
            self.understood = protocol.is_some() && (self.fields.is_empty() || !items.is_empty());
            self.unread = self
                .unread
                .take()
                .or_else(|| Some((event.line, root.key_list())))
                .filter(|_| !self.understood);
        }
        let Some(protocol) = protocol else { return Plan::default() };
        if self.protocol.replace(protocol) != Some(protocol) && self.explain {
            sink.log(&format!("line {}: the protocol is {}", event.line, protocol.name()));
        }
        if self.rewriter.is_some() && protocol.reasoning_key().is_none() {
            self.stopped = true;
            let cause = format!(
                "--clean cannot write {} streams back; without it, --stream reads them",
                protocol.name()
            );
            sink.error(event.line, &cause);
            return Plan::default();
        }
        if items.iter().any(|&(choice, _)| choice >= MAX_CHOICES) {
            sink.error(event.line, &format!("a choice's index is over {}", MAX_CHOICES - 1));
            items.retain(|&mut (choice, _)| choice < MAX_CHOICES);
        }

        for &(choice, item) in &items {
            self.lanes.apply(choice, item, event.line, sink);
        }
        let planned = self
            .rewriter
            .as_mut()
            .map(|rewriter| rewriter.plan(protocol, root, event.name, &items, &mut self.lanes));
        planned.unwrap_or_default()
    }

    /// Gives out all held text. Says whether a promised finishing event never came.
    fn release(&mut self, line: u64, plan: &mut Plan, sink: &mut impl Sink) -> bool {
        let cut_short = self.lanes.end_all(line, sink);
        if let Some(rewriter) = &mut self.rewriter {
            rewriter.plan_release(&mut self.lanes, plan);
        }
        cut_short
    }

    /// Gives out all that is held. Says whether a promised finishing event never came.
    pub fn end(&mut self, events: &Events, sink: &mut impl Sink) -> bool {
        let mut plan = Plan::default();
        let cut_short = if matches!(events.framing, Framing::Text | Framing::Lines) {
            self.lanes.end_all(events.line, sink);
            self.text(b"", events.line, sink);
            false
        } else {
            self.release(events.line, &mut plan, sink)
        };
        let nothing =
            Event { raw: b"", data: b"", name: b"", line: events.line, unterminated: false, stub: false };
        self.write(events, nothing, None, plan, sink);
        self.report_encoding(events.line, sink);
        cut_short
    }

    fn write(
        &mut self,
        events: &Events,
        event: Event,
        root: Option<Value>,
        plan: Plan,
        sink: &mut impl Sink,
    ) {
        if let Some(rewriter) = &mut self.rewriter {
            rewriter.write(events, event, root, plan, &self.lanes, sink);
        }
    }

    fn report_encoding(&mut self, line: u64, sink: &mut impl Sink) {
        if self.lanes.lossy && !std::mem::replace(&mut self.reported_encoding, true) {
            sink.error(line, "bytes that are not UTF-8 became U+FFFD");
        }
    }
}
