//! The stream classifier: a state machine with no I/O that takes only blocks that lead a message.

mod answer;
mod block;
mod lead;
mod window;

use std::sync::Arc;

use crate::rules::{DialectId, Rules};
use crate::split::BLOCK_SEPARATOR;
use crate::{Splitter, Unclosed};
use answer::{Answer, Plain};
use block::Block;
use window::Window;

/// Something about a stream that its reader should know.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Notice {
    /// A block grew past the limit with no closer, and was given as content.
    PendingLimit,
    /// A closer came with no opener, so the prompt may have opened the block.
    CloserWithoutOpener,
}

/// What is due after one delta. Either text may be empty; the reasoning comes first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Due<'a> {
    /// More reasoning.
    pub reasoning: &'a str,
    /// More of the answer.
    pub content: &'a str,
    /// A warning.
    pub notice: Option<Notice>,
}

/// Splits one message as it arrives. However the text is cut, the joined output is the same.
///
/// ```
/// use unthink::{Splitter, StreamClassifier};
///
/// let mut stream = StreamClassifier::new(&Splitter::default());
/// assert_eq!(stream.feed("<think>Add").reasoning, "");
/// assert_eq!(stream.feed(" them.</th").reasoning, "");
/// let due = stream.feed("ink>4");
/// assert_eq!((due.reasoning, due.content), ("Add them.", "4"));
/// assert_eq!(stream.finish().content, "");
/// ```
#[derive(Clone, Debug)]
pub struct StreamClassifier {
    state: State,
    machine: Machine,
}

#[derive(Clone, Debug)]
enum State {
    /// Only whitespace and what may grow into a marker have been seen since the start or the last block.
    Undecided,
    Reasoning(Block),
    /// An answer wrapper or a header has been seen, but none of the answer.
    BeforeAnswer(Answer),
    /// The answer after a block. Only a tail that may be a closing marker is held.
    Answer(Answer),
    /// There was no block. Nothing is held.
    Plain(Plain),
}

impl State {
    fn name(&self) -> &'static str {
        match self {
            Self::Undecided | Self::BeforeAnswer(_) => "undecided",
            Self::Reasoning(_) => "reasoning",
            Self::Answer(_) | Self::Plain(_) => "content",
        }
    }
}

/// The next state and why, or `None` to wait for more text.
type Transition = Option<(State, &'static str)>;

/// What the states share.
#[derive(Clone, Debug)]
struct Machine {
    rules: Arc<Rules>,
    options: Options,
    window: Window,
    seen: Seen,
    out: Output,
    /// Each change of state, when asked for.
    log: Option<Vec<String>>,
}

#[derive(Clone, Copy, Debug)]
struct Options {
    eager: bool,
    prefilled: bool,
    unclosed: Unclosed,
    max_pending: usize,
    max_lead: usize,
}

/// What the message has shown so far.
#[derive(Clone, Copy, Debug, Default)]
struct Seen {
    /// A marker has been taken out, so the output differs from the input.
    marker: bool,
    dialect: Option<DialectId>,
    channels: bool,
    reasoning: bool,
    content: bool,
    content_ends_in_space: bool,
    /// The last thing read was taken out, so the whitespace after it follows the rules for a cut.
    just_cut: bool,
}

#[derive(Clone, Debug, Default)]
struct Output {
    reasoning: String,
    content: String,
    notice: Option<Notice>,
}

impl StreamClassifier {
    pub(crate) const DEFAULT_MAX_PENDING: usize = 1_000_000;
    pub(crate) const DEFAULT_MAX_LEAD: usize = 8192;

    /// A classifier with the splitter's dialects and its `prefilled` and `unclosed` settings.
    pub fn new(splitter: &Splitter) -> Self {
        let options = Options {
            eager: false,
            prefilled: splitter.prefilled,
            unclosed: splitter.unclosed.unwrap_or(Unclosed::Content),
            max_pending: Self::DEFAULT_MAX_PENDING,
            max_lead: Self::DEFAULT_MAX_LEAD,
        };
        let (window, seen, out) = Default::default();
        let machine = Machine { rules: Arc::clone(&splitter.rules), options, window, seen, out, log: None };
        Self { state: State::Undecided, machine }
    }

    /// Gives reasoning as it arrives instead of when its closer proves it.
    ///
    /// An opener made of ordinary words still waits for its closer.
    #[must_use]
    pub fn eager(mut self, eager: bool) -> Self {
        self.machine.options.eager = eager;
        self
    }

    /// How many characters of an unclosed block are held before they are given as content.
    /// The default is 1,000,000.
    #[must_use]
    pub fn max_pending(mut self, characters: usize) -> Self {
        self.machine.options.max_pending = characters;
        self
    }

    /// How many characters are held while waiting for an opener. The default is 8,192.
    #[must_use]
    pub fn max_lead(mut self, characters: usize) -> Self {
        self.machine.options.max_lead = characters;
        self
    }

    /// Takes the next piece of text.
    pub fn feed(&mut self, delta: &str) -> Due<'_> {
        self.machine.window.push(delta);
        self.run(false);
        self.due()
    }

    /// Ends the message and gives all that is still held. The classifier is then ready for another.
    pub fn finish(&mut self) -> Due<'_> {
        self.run(true);
        self.state = State::Undecided;
        (self.machine.window, self.machine.seen) = Default::default();
        self.due()
    }

    fn run(&mut self, complete: bool) {
        let machine = &mut self.machine;
        machine.out.reasoning.clear();
        machine.out.content.clear();
        machine.out.notice = None;
        loop {
            let transition = match &mut self.state {
                State::Undecided => lead::undecided(machine, complete),
                State::BeforeAnswer(answer) => lead::before_answer(machine, answer, complete),
                State::Reasoning(block) => block.advance(machine, complete),
                State::Answer(answer) => answer.advance(machine, complete),
                State::Plain(plain) => plain.advance(machine, complete),
            };
            let Some((next, reason)) = transition else { return };
            if let Some(log) = &mut machine.log {
                log.push(format!("{} -> {}: {reason}", self.state.name(), next.name()));
            }
            self.state = next;
        }
    }

    fn due(&self) -> Due<'_> {
        let out = &self.machine.out;
        Due { reasoning: &out.reasoning, content: &out.content, notice: out.notice }
    }
}

/// What the wire protocols need beyond the public interface.
#[cfg(feature = "cli")]
impl StreamClassifier {
    pub(crate) fn logged(mut self, logged: bool) -> Self {
        self.machine.log = logged.then(Vec::new);
        self
    }

    pub(crate) fn take_log(&mut self) -> Vec<String> {
        self.machine.log.as_mut().map(std::mem::take).unwrap_or_default()
    }

    pub(crate) fn held(&self) -> &str {
        self.machine.window.held()
    }

    pub(crate) fn is_undecided(&self) -> bool {
        matches!(self.state, State::Undecided | State::BeforeAnswer(_))
    }

    pub(crate) fn is_in_block(&self) -> bool {
        matches!(self.state, State::Reasoning(_))
    }

    pub(crate) fn state_name(&self) -> &'static str {
        self.state.name()
    }

    /// The server has kept the reasoning apart itself, so the text does not start inside a block.
    pub(crate) fn forget_prefill(&mut self) {
        self.machine.options.prefilled = false;
    }

    /// Whether the output differs from the input, once that is known.
    pub(crate) fn changes_text(&self) -> Option<bool> {
        let Seen { marker, content, .. } = self.machine.seen;
        (marker || content).then_some(marker)
    }
}

impl Machine {
    /// Gives the held text up to `end` as content.
    fn give_content(&mut self, end: usize) {
        let text = self.window.take(end);
        if !text.is_empty() {
            self.seen.content = true;
            self.seen.content_ends_in_space = text.ends_with(char::is_whitespace);
            self.seen.just_cut = false;
            self.out.content.push_str(text);
        }
    }

    /// Takes the held text up to `end` out of the message.
    fn cut(&mut self, end: usize) {
        self.window.restart(end);
        self.seen.marker = true;
        self.seen.just_cut = true;
    }
}

impl Output {
    fn push_reasoning(&mut self, text: &str, starts_block: bool, seen: &mut Seen) {
        if starts_block && seen.reasoning {
            self.reasoning.push_str(BLOCK_SEPARATOR);
        }
        seen.reasoning = true;
        self.reasoning.push_str(text);
    }
}
