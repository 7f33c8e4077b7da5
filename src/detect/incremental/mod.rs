//! The stream classifier: a state machine with no I/O that takes only blocks that lead a message.

mod answer;
mod block;
mod lead;
mod machine;
mod named;
mod state;
mod strays;
mod window;

use std::sync::Arc;

use crate::detect::Prefill;
use crate::detect::splitter::Splitter;
use crate::rules::Strategy;
pub use machine::Notice;
use machine::{ClassifierOptions, Machine};
use state::State;
use strays::Strays;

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
    /// Set once the reasoning is known to come apart from the text.
    strays: Option<Box<Strays>>,
}

impl StreamClassifier {
    pub(crate) const DEFAULT_MAX_PENDING: usize = 1_000_000;
    pub(crate) const DEFAULT_MAX_LEAD: usize = 8192;

    /// A classifier with the splitter's dialects and its `prefilled` and `unclosed` settings.
    pub fn new(splitter: &Splitter) -> Self {
        let options = ClassifierOptions {
            eager: false,
            prefilled: splitter.prefill == Prefill::Always,
            expects_closer: false,
            reasoning_is_apart: false,
            unclosed: splitter.unclosed,
            max_pending: Self::DEFAULT_MAX_PENDING,
            max_lead: Self::DEFAULT_MAX_LEAD,
        };
        let (window, seen, out) = Default::default();
        let guesses =
            splitter.prefill == Prefill::Auto && !splitter.rules.is_disabled(Strategy::Learned.name());
        let prefill_model = guesses.then(|| splitter.model.clone());
        let machine = Machine {
            rules: Arc::clone(&splitter.rules),
            options,
            prefill_model,
            window,
            seen,
            out,
            log: None,
        };
        Self { state: State::Undecided, machine, strays: None }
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
        if let Some(strays) = &mut self.strays {
            **strays = Strays::new(&self.machine.rules);
        }
        self.due()
    }

    /// Ends a message that the token limit or a tool call cut off, as [`finish`](Self::finish) does.
    ///
    /// A block that is still open is reasoning, unless [`Splitter::unclosed`] was set to say otherwise.
    pub fn finish_cut_off(&mut self) -> Due<'_> {
        self.machine.seen.cut_off = true;
        self.finish()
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
                State::Reasoning(block) => block.advance(machine, complete).map(State::after),
                State::Named(block) => block.advance(machine, complete).map(State::after),
                State::Answer(answer) => answer.advance(machine, complete).map(State::after),
                State::Plain(plain) => plain.advance(machine, complete).map(State::after),
            };
            let Some((next, reason)) = transition else { break };
            if let Some(log) = &mut machine.log {
                log.push(format!("{} -> {}: {reason}", self.state.name(), next.name()));
            }
            self.state = next;
        }
        if let Some(strays) = &mut self.strays {
            strays.filter(&machine.rules, &mut machine.out.content, complete);
        }
    }

    /// What the last call made due.
    pub(crate) fn due(&self) -> Due<'_> {
        let out = &self.machine.out;
        Due { reasoning: &out.reasoning, content: &out.content, notice: out.notice }
    }
}

/// What the wire protocols need beyond the public interface.
#[cfg(feature = "formats")]
impl StreamClassifier {
    pub(crate) fn logged(mut self, logged: bool) -> Self {
        self.machine.log = logged.then(Vec::new);
        self
    }

    pub(crate) fn expect_closer(mut self, expects_closer: bool) -> Self {
        self.machine.options.expects_closer = expects_closer && !self.machine.options.prefilled;
        self
    }

    pub(crate) fn take_log(&mut self) -> Vec<String> {
        self.machine.log.as_mut().map(std::mem::take).unwrap_or_default()
    }

    pub(crate) fn held(&self) -> &str {
        let held = self.machine.window.held();
        self.strays.as_ref().filter(|_| held.is_empty()).map_or(held, |strays| strays.held())
    }

    pub(crate) fn is_undecided(&self) -> bool {
        matches!(self.state, State::Undecided | State::BeforeAnswer(_))
    }

    pub(crate) fn is_in_block(&self) -> bool {
        matches!(self.state, State::Reasoning(_) | State::Named(_))
    }

    pub(crate) fn state_name(&self) -> &'static str {
        self.state.name()
    }

    /// The server has kept the reasoning apart itself, so no block is open and a closer closes nothing.
    pub(crate) fn reasoning_is_apart(&mut self) {
        self.forget_prefill();
        self.machine.options.reasoning_is_apart = true;
        self.strays.get_or_insert_with(|| Box::new(Strays::new(&self.machine.rules)));
    }

    /// The text to come does not start inside a block.
    pub(crate) fn forget_prefill(&mut self) {
        self.machine.options.prefilled = false;
        self.machine.options.expects_closer = false;
        self.machine.prefill_model = None;
    }

    /// Whether any of the message has been told apart.
    pub(crate) fn has_begun(&self) -> bool {
        self.machine.seen.marker || self.machine.seen.content
    }
}

#[cfg(all(test, feature = "formats"))]
mod tests {
    use super::*;
    use crate::detect::Unclosed;

    fn content_when_apart(text: &str, size: usize) -> String {
        let mut stream = StreamClassifier::new(&Splitter::default().prefill(Prefill::Always));
        stream.reasoning_is_apart();
        let mut content = String::new();
        for delta in text.chars().collect::<Vec<_>>().chunks(size) {
            content += stream.feed(&String::from_iter(delta)).content;
        }
        content + stream.finish().content
    }

    #[test]
    fn a_stray_closer_is_removed_when_the_reasoning_is_apart() {
        let mentions = [
            "Strip `</think>` first.",
            "It ends with the </think> tag, é <b>or</b> </thi",
            "So:\n```\n</think>\n```\nDone.",
            "A <think>b.</think> C",
            "<tool_call>a.</think></tool_call>",
        ];
        let strays = [
            ("\n</think>\n\nHello.", "Hello."),
            ("It is 4.</think>", "It is 4."),
            ("It is [4]</think>", "It is [4]"),
            ("It is 4.\n</think>\n\nOr 5.[/THINK] Or 6.", "It is 4.\nOr 5. Or 6."),
        ];
        for (text, content) in mentions.map(|text| (text, text)).into_iter().chain(strays) {
            for size in [1, 3, 100] {
                assert_eq!(content_when_apart(text, size), content, "in pieces of {size}");
            }
        }
    }

    #[test]
    fn an_open_block_is_reasoning_only_if_the_message_was_cut_off() {
        let mut stream = StreamClassifier::new(&Splitter::default());
        stream.feed("<think>Add");
        assert_eq!(stream.finish_cut_off(), Due { reasoning: "Add", ..Due::default() });
        stream.feed("<think>Add");
        assert_eq!(stream.finish(), Due { reasoning: "", content: "Add", notice: Some(Notice::Unclosed) });

        let mut stream = StreamClassifier::new(&Splitter::default().unclosed(Unclosed::Content));
        stream.feed("<think>Add");
        assert_eq!(stream.finish_cut_off(), Due { content: "Add", ..Due::default() });
    }
}
