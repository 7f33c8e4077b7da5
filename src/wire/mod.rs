//! Live API streams: bytes, to events, to deltas, to what is due, and back to events.

mod blocks;
mod carrier;
mod decoder;
mod events;
mod framing;
mod handler;
mod lanes;
mod rewrite;
mod sse;

use std::sync::Arc;

use crate::json::{FieldPath, Tape};
use crate::rules::Rules;
use crate::{Notice, Splitter};
use events::Events;
pub use framing::Framing;
use framing::Sniffer;
pub(crate) use framing::is_event_stream;
use handler::Handler;
pub use rewrite::Rewrite;

/// Receives what comes of a stream, as soon as it is known.
pub trait Sink {
    fn due(&mut self, choice: usize, reasoning: &str, content: &str);
    /// Bytes of the rewritten stream.
    fn raw(&mut self, bytes: &[u8]);
    fn notice(&mut self, notice: Notice);
    fn error(&mut self, line: u64, cause: &str);
    fn log(&mut self, entry: &str);
}

#[derive(Clone, Debug)]
pub struct Settings {
    pub splitter: Splitter,
    pub eager: bool,
    pub max_pending: Option<usize>,
    pub max_lead: Option<usize>,
    /// `JsonLines` stands for any framing of JSON.
    pub framing: Option<Framing>,
    pub fields: Vec<FieldPath>,
    pub rewrite: Option<Rewrite>,
    pub explain: bool,
    pub max_event: usize,
}

/// Reads one stream. It does no I/O, and how the bytes are cut does not change the result.
pub struct Session {
    buffer: Vec<u8>,
    sniffer: Sniffer,
    rules: Arc<Rules>,
    is_json: bool,
    max_event: usize,
    events: Option<Events>,
    tape: Tape,
    handler: Handler,
}

impl Session {
    pub fn new(settings: &Settings) -> Self {
        Self {
            buffer: Vec::new(),
            sniffer: Sniffer::default(),
            rules: Arc::clone(&settings.splitter.rules),
            is_json: settings.framing.is_some() || !settings.fields.is_empty(),
            max_event: settings.max_event,
            events: settings.framing.filter(|&framing| framing != Framing::JsonLines).map(Events::new),
            tape: Tape::default(),
            handler: Handler::new(settings),
        }
    }

    /// Whether more input would be ignored.
    pub fn is_stopped(&self) -> bool {
        self.handler.stopped
    }

    pub fn feed(&mut self, bytes: &[u8], sink: &mut impl Sink) {
        if self.is_stopped() {
            return;
        }
        self.buffer.extend_from_slice(bytes);
        self.drain(false, sink);
        if self.buffer.len() > self.max_event {
            let events = self.events.get_or_insert_with(|| Events::new(Framing::JsonLines));
            self.handler.end(events, sink);
            self.handler.stopped = true;
            sink.error(
                events.line,
                &format!("an event is larger than --max-record ({} bytes)", self.max_event),
            );
        }
    }

    /// Ends the stream, and gives out all that is held.
    pub fn finish(mut self, sink: &mut impl Sink) {
        self.drain(true, sink);
        let Some(events) = self.events.as_ref().filter(|_| !self.handler.stopped) else { return };
        if self.handler.end(events, sink) {
            sink.error(
                events.line,
                "the stream ended before its finishing event; the connection may have been cut",
            );
        }
        if let Some((line, keys)) = self.handler.unread.take() {
            sink.error(
                line,
                &format!("no event holds text in a known place (keys: {keys}); name it with --field"),
            );
        }
    }

    fn drain(&mut self, complete: bool, sink: &mut impl Sink) {
        if self.events.is_none() {
            let Some(framing) = self.sniffer.sniff(&self.buffer, complete, &self.rules, self.is_json) else {
                return;
            };
            if self.handler.explain {
                sink.log(&format!("the input is {}", framing.name()));
            }
            self.events = Some(Events::new(framing));
        }
        let (Some(events), mut at) = (&mut self.events, 0) else { return };
        while !self.handler.stopped
            && let Some(len) = events.next(&self.buffer[at..], complete, |events, event| {
                self.handler.event(events, event, &mut self.tape, sink);
            })
        {
            at += len;
        }
        self.buffer.drain(..at);
    }
}
