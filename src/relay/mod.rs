//! What a gateway does with the bodies that pass through it.

mod bodies;
mod body;
pub(crate) mod moves;
mod restore;

use std::borrow::Cow;
use std::sync::Arc;

use crate::apis::{Destination, anthropic, ollama};
use crate::records::error::RecordError;
use crate::records::message::Message;
use crate::records::options::RecordOptions;
use crate::streams::{Relaying, StreamInput, StreamOptions};
use crate::{Prefill, Unclosed};
use bodies::BodyCleaner;
use moves::Moves;
use restore::restore;

/// Mends the replies that pass from one server to its clients, and the history that they send back.
///
/// A reply that ends of its own accord always has an answer: if it was all reasoning, the answer is searched
/// for there. A relay does no I/O, and can be shared between threads.
///
/// ```
/// use unthink::Splitter;
/// use unthink::formats::{RecordOptions, Relay};
///
/// let relay = Relay::new(&RecordOptions::new(&Splitter::default()), None)?;
/// let response = br#"{"choices":[{"message":{"content":"<think>Add.</think>4"}}]}"#;
/// assert_eq!(
///     *relay.response(response, |_| {}),
///     *br#"{"choices":[{"message":{"content":"4","reasoning_content":"Add."}}]}"#,
/// );
///
/// // The server gets back what it wrote.
/// let request = br#"{"messages":[{"role":"assistant","content":"4","reasoning_content":"Add."}]}"#;
/// assert_eq!(
///     *relay.request("/v1/chat/completions", request),
///     *br#"{"messages":[{"role":"assistant","content":"<think>Add.</think>4"}]}"#,
/// );
/// # Ok::<(), unthink::formats::RecordError>(())
/// ```
#[derive(Clone, Debug)]
pub struct Relay {
    destination: Destination,
    replies: BodyCleaner,
    history: Option<History>,
    moves: Arc<Moves>,
}

#[derive(Clone, Debug)]
struct History {
    destination: Destination,
    turns: BodyCleaner,
    /// Ollama's turns look like those of chat completions, but have another key for reasoning.
    ollama_turns: BodyCleaner,
}

impl Relay {
    /// A relay that cleans replies as `replies` says; by default reasoning goes to its own place.
    ///
    /// `history` is where the reasoning of earlier turns goes. With `None` they stay as they are, except that
    /// what this relay moved is put back. [`Destination::Nowhere`] spares the turns after the user's last
    /// message and those that call a tool. A turn with signed or encrypted reasoning is always spared.
    ///
    /// # Errors
    ///
    /// If reasoning is to be written inline in a dialect that is not known.
    pub fn new(replies: &RecordOptions, history: Option<Destination>) -> Result<Self, RecordError> {
        let history = history.map(|destination| {
            // The prompt opened only the block of the reply to come.
            let mut options = replies.clone().keep_last(destination == Destination::Nowhere);
            options.splitter = options.splitter.prefill(Prefill::Never);
            let for_ollama = match &destination {
                Destination::OwnPlace => Destination::Key(ollama::REASONING_KEY.to_owned()),
                other => other.clone(),
            };
            let (turns, ollama_turns) =
                (BodyCleaner::new(&options, &destination)?, BodyCleaner::new(&options, &for_ollama)?);
            Ok(History { destination, turns, ollama_turns })
        });
        let destination = replies.destination.clone().unwrap_or_default();
        Ok(Self {
            replies: BodyCleaner::new(replies, &destination)?,
            destination,
            history: history.transpose()?,
            moves: Arc::default(),
        })
    }

    /// The body to send on in place of a request to `path`. Anything but JSON with earlier turns is unchanged.
    pub fn request<'b>(&self, path: &str, body: &'b [u8]) -> Cow<'b, [u8]> {
        let mut body = Cow::Borrowed(body);
        if let Some(history) = &self.history {
            let cleaned = match history.destination {
                // Its turns have no key for reasoning, and only the server can sign a block.
                Destination::OwnPlace | Destination::Key(_) if anthropic::owns_path(path) => None,
                _ if ollama::owns_path(path) => history.ollama_turns.request(&body),
                _ => history.turns.request(&body),
            };
            body = cleaned.map_or(body, Cow::Owned);
        }
        let restores =
            self.history.as_ref().is_none_or(|history| history.destination == Destination::Nowhere);
        if restores && !self.moves.is_empty() {
            let inlines = matches!(self.destination, Destination::Inline(_));
            let inliner = inlines.then(|| self.replies.options.splitter.clone().prefill(Prefill::Never));
            body = restore(path, &body, &self.moves, inliner.as_ref()).map_or(body, Cow::Owned);
        }
        body
    }

    /// The body to send on in place of a whole response. Anything but an API's reply is unchanged, and
    /// `report` is then not called.
    pub fn response<'b>(&self, body: &'b [u8], mut report: impl FnMut(&Message)) -> Cow<'b, [u8]> {
        self.replies.response(body, &self.moves, &mut report).map_or(body.into(), Cow::Owned)
    }

    /// The options of a [`Stream`](crate::formats::Stream) that rewrites a streamed response.
    ///
    /// Reasoning flows as it arrives, unless an unclosed block is to be content. Events of no known API pass.
    pub fn stream_options(&self) -> StreamOptions {
        let RecordOptions { splitter, min_confidence, min_probability, max_record, .. } =
            &self.replies.options;
        let (min_confidence, min_probability) = (*min_confidence, *min_probability);
        StreamOptions::new(splitter)
            .clean(self.destination.clone())
            .eager(splitter.unclosed != Some(Unclosed::Content))
            .input(StreamInput::Json)
            .max_event(*max_record)
            .relaying(Relaying { moves: Arc::clone(&self.moves), min_confidence, min_probability })
    }
}
