//! What is to be done with each record.

use std::sync::Arc;

use crate::Splitter;
use crate::apis::Destination;
use crate::json::FieldPath;

/// How records are read, and whether they are cleaned.
#[derive(Clone, Debug)]
pub struct RecordOptions {
    pub(crate) splitter: Splitter,
    pub(crate) fields: Arc<Vec<FieldPath>>,
    pub(crate) reasoning_key: Option<String>,
    pub(crate) destination: Option<Destination>,
    pub(crate) min_confidence: Option<u8>,
    pub(crate) min_probability: Option<f64>,
    pub(crate) keep_last: bool,
    pub(crate) fill: bool,
    pub(crate) joins_turns: bool,
    pub(crate) explain: bool,
    pub(crate) max_record: usize,
}

impl RecordOptions {
    /// Reads every known shape with this splitter, and changes nothing.
    pub fn new(splitter: &Splitter) -> Self {
        Self {
            splitter: splitter.clone(),
            fields: Arc::default(),
            reasoning_key: None,
            destination: None,
            min_confidence: None,
            min_probability: None,
            keep_last: false,
            fill: false,
            joins_turns: false,
            explain: false,
            max_record: 256 << 20,
        }
    }

    /// Takes reasoning out of the visible text, and puts it here.
    #[must_use]
    pub fn clean(self, destination: Destination) -> Self {
        let key = if let Destination::Key(key) = &destination { Some(key.clone()) } else { None };
        Self { reasoning_key: key.or(self.reasoning_key), destination: Some(destination), ..self }
    }

    /// Names a string, a message or a list of messages, in place of the known shapes. Each call adds one.
    #[must_use]
    pub fn field(mut self, path: FieldPath) -> Self {
        Arc::make_mut(&mut self.fields).push(path);
        self
    }

    /// Also reads reasoning that is kept under this key, beside the text.
    #[must_use]
    pub fn reasoning_key(self, key: impl Into<String>) -> Self {
        Self { reasoning_key: Some(key.into()), ..self }
    }

    /// Cleaning leaves alone what is found with less confidence. The default is 80.
    ///
    /// Giving a value also lets reasoning be dropped when no marker shows where it ends. It takes the
    /// place of the splitter's own minimum, so that what is left alone is still reported.
    #[must_use]
    pub fn min_confidence(mut self, min_confidence: u8) -> Self {
        self.splitter.min_confidence = min_confidence.min(Splitter::DEFAULT_MIN_CONFIDENCE);
        Self { min_confidence: Some(min_confidence), ..self }
    }

    /// Cleaning acts on a guess whose [probability](crate::Split::probability) is at least this, and on
    /// no other unless [`min_confidence`](Self::min_confidence) is given and admits it.
    #[must_use]
    pub fn min_probability(self, min_probability: f64) -> Self {
        Self { min_probability: Some(min_probability), ..self }
    }

    /// Cleans only the turns before the user's last message.
    #[must_use]
    pub fn keep_last(self, keep_last: bool) -> Self {
        Self { keep_last, ..self }
    }

    /// When reasoning is moved, gives every reply its key for reasoning, empty if there is none.
    ///
    /// Loaders that take a data set's columns from its first rows need that.
    #[must_use]
    pub fn fill(self, fill: bool) -> Self {
        Self { fill, ..self }
    }

    /// Reports a text that holds several of the model's turns as one message, whose answer is the whole
    /// conversation less the reasoning. Cleaning still goes turn by turn.
    #[must_use]
    pub fn join_turns(self, joins_turns: bool) -> Self {
        Self { joins_turns, ..self }
    }

    /// Records how each message's split was decided.
    #[must_use]
    pub fn explain(self, explain: bool) -> Self {
        Self { explain, ..self }
    }

    /// A larger record is refused. The default is 256 MiB.
    #[must_use]
    pub fn max_record(self, bytes: usize) -> Self {
        Self { max_record: bytes, ..self }
    }
}
