//! How a stream is read, and whether it is written back.

use super::retained::Relaying;
use crate::apis::{Destination, Protocol};
use crate::json::FieldPath;
use crate::{Prefill, Splitter, StreamClassifier};

/// What a stream's bytes are, when that should not be told from the first of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum StreamInput {
    /// The text itself.
    Text,
    /// Each line is one piece of the text.
    Lines,
    /// Events in JSON: server-sent events, one a line, or the elements of an array.
    Json,
}

/// The options of a [`Stream`](super::Stream). One value serves any number of streams.
#[derive(Clone, Debug)]
#[must_use]
pub struct StreamOptions {
    pub(super) splitter: Splitter,
    eager: bool,
    max_pending: usize,
    max_lead: usize,
    pub(super) max_event: usize,
    pub(super) input: Option<StreamInput>,
    pub(super) protocol: Option<Protocol>,
    pub(super) fields: Vec<FieldPath>,
    pub(super) destination: Option<Destination>,
    pub(super) explain: bool,
    expects_closer: bool,
    pub(super) relaying: Option<Relaying>,
}

impl Default for StreamOptions {
    /// Splits with the built-in rules, and writes nothing back.
    fn default() -> Self {
        Self::new(&Splitter::default())
    }
}

impl StreamOptions {
    /// Splits with this splitter's dialects and its `prefilled` and `unclosed` settings.
    pub fn new(splitter: &Splitter) -> Self {
        Self {
            splitter: splitter.clone(),
            eager: false,
            max_pending: StreamClassifier::DEFAULT_MAX_PENDING,
            max_lead: StreamClassifier::DEFAULT_MAX_LEAD,
            max_event: 64 << 20,
            input: None,
            protocol: None,
            fields: Vec::new(),
            destination: None,
            explain: false,
            expects_closer: false,
            relaying: None,
        }
    }

    /// Writes the stream back in its own protocol, with the reasoning at `destination`.
    ///
    /// In a protocol that has blocks or parts for reasoning, [`Destination::Key`] means that place.
    pub fn clean(self, destination: Destination) -> Self {
        Self { destination: Some(destination), ..self }
    }

    /// See [`StreamClassifier::eager`].
    pub fn eager(self, eager: bool) -> Self {
        Self { eager, ..self }
    }

    /// See [`StreamClassifier::max_pending`].
    pub fn max_pending(self, characters: usize) -> Self {
        Self { max_pending: characters, ..self }
    }

    /// See [`StreamClassifier::max_lead`].
    pub fn max_lead(self, characters: usize) -> Self {
        Self { max_lead: characters, ..self }
    }

    /// A larger event stops the stream with an error. The default is 64 MiB.
    pub fn max_event(self, bytes: usize) -> Self {
        Self { max_event: bytes, ..self }
    }

    /// Says what the bytes are.
    pub fn input(self, input: StreamInput) -> Self {
        Self { input: Some(input), ..self }
    }

    /// Reads every event in this protocol. By default each event tells its own.
    pub fn protocol(self, protocol: Protocol) -> Self {
        Self { protocol: Some(protocol), ..self }
    }

    /// Adds a path at which events have their text, for a protocol that is not known.
    pub fn field(mut self, path: FieldPath) -> Self {
        self.fields.push(path);
        self
    }

    /// Gives a [`StreamItem::Log`](super::StreamItem::Log) for each change of state.
    pub fn explain(self, explain: bool) -> Self {
        Self { explain, ..self }
    }

    /// Holds a text that has no opener from its first word, as this model has sent a lone closer before.
    ///
    /// It is reasoning if a closer comes, and otherwise content.
    pub fn expect_closer(self, expects_closer: bool) -> Self {
        Self { expects_closer, ..self }
    }

    pub(crate) fn relaying(self, relaying: Relaying) -> Self {
        Self { relaying: Some(relaying), ..self }
    }

    /// `prefilled` says that the text starts inside a block, whatever the splitter says.
    pub(super) fn classifier(&self, prefilled: bool) -> StreamClassifier {
        let splitter =
            if prefilled { self.splitter.clone().prefill(Prefill::Always) } else { self.splitter.clone() };
        let classifier = StreamClassifier::new(&splitter).eager(self.eager).logged(self.explain);
        classifier.expect_closer(self.expects_closer).max_pending(self.max_pending).max_lead(self.max_lead)
    }
}
