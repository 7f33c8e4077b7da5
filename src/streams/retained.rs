//! What a relay keeps of one reply until it ends: enough to find an answer that is trapped in the
//! reasoning, and to tell how the server wrote it.

use std::sync::Arc;

use super::output::StreamOutput;
use crate::apis::Destination;
use crate::apis::events::EventItem;
use crate::detect::Scope;
use crate::relay::moves::{Form, Moves};
use crate::{Split, Splitter, Strategy};

/// How many bytes are kept of the text, and of each kind of reasoning. It is about a million tokens.
const MAX_KEPT: usize = 4 << 20;
/// How much of the answer is kept after a block. All that matters of it is a wrapper's end.
const MAX_ANSWER: usize = 64 << 10;

/// What a stream needs of the relay that it belongs to.
#[derive(Clone, Debug)]
pub(crate) struct Relaying {
    pub moves: Arc<Moves>,
    pub min_confidence: Option<u8>,
    pub min_probability: Option<f64>,
}

impl Relaying {
    fn admits(&self, split: &Split) -> bool {
        let is_likely = split.probability().zip(self.min_probability).map(|(own, least)| own >= least);
        let is_confident = self.min_confidence.map(|least| split.confidence() >= least);
        is_likely.into_iter().chain(is_confident).reduce(|a, b| a || b).unwrap_or(true)
    }
}

#[derive(Default)]
pub(super) struct Retained {
    /// The text as it came, from its start.
    text: String,
    answer_len: usize,
    /// The reasoning that came out of the text, and that which came apart.
    leaked: String,
    apart: String,
    /// Where the latter was.
    form: Option<Form>,
    /// The latter is signed or encrypted.
    is_sealed: bool,
    /// It is a vendor's summary, in which no answer can be trapped.
    is_summarised: bool,
    /// The answer was found in the reasoning.
    was_trapped: bool,
}

impl Retained {
    /// Notes what an item of an event says of the reasoning that is apart.
    #[inline]
    pub fn take_item(&mut self, item: EventItem) {
        match item {
            EventItem::Sealed | EventItem::Store { sealed: true, .. } => self.is_sealed = true,
            EventItem::Store { holder, .. } if self.form.is_none() => self.form = Some(Form::apart(holder)),
            EventItem::Summarised => self.is_summarised = true,
            _ => {}
        }
    }

    #[inline]
    pub fn take_text(&mut self, text: &str) {
        let is_plain = self.answer_len > 0 && self.leaked.is_empty();
        if !is_plain && self.answer_len < MAX_ANSWER && self.text.len() < MAX_KEPT {
            self.text.push_str(text);
        }
    }

    #[inline]
    pub fn take_due(&mut self, reasoning: &str, is_leaked: bool, content: &str) {
        self.answer_len += content.len();
        let kept = if is_leaked { &mut self.leaked } else { &mut self.apart };
        kept.push_str(reasoning);
        if kept.len() > MAX_KEPT {
            // An answer would be at the end.
            let half = (MAX_KEPT / 2..).find(|&at| kept.is_char_boundary(at)).unwrap_or(0);
            kept.drain(..half);
        }
    }

    /// The answer of a reply that has ended of its own accord with nothing but reasoning.
    pub fn trapped_answer(&mut self, splitter: &Splitter, relaying: &Relaying) -> Option<String> {
        let may_be_apart = self.leaked.is_empty() && !self.is_sealed && !self.is_summarised;
        let reasoning = if may_be_apart { &self.apart } else { &self.leaked }.trim();
        if reasoning.is_empty() {
            return None;
        }
        // The whole text gives what the same reply would if it were not streamed.
        let whole = (!may_be_apart && self.text.len() < MAX_KEPT).then_some((&*self.text, Scope::Message));
        let splits = whole.into_iter().chain([(reasoning, Scope::Trapped)]);
        let found = splits
            .map(|(text, scope)| splitter.split_in(text, scope.into(), false).0)
            .find(|split| !split.content().trim().is_empty())
            .filter(|split| relaying.admits(split));
        let answer = found.map_or(reasoning.into(), |split| split.content()).into_owned();
        self.was_trapped = true;
        Some(answer)
    }

    /// Reports any leak, and notes how the reasoning is to be put back.
    pub fn finish(
        self,
        choice: usize,
        splitter: &Splitter,
        (relaying, destination): (&Relaying, &Destination),
        out: &mut StreamOutput,
    ) {
        let split = splitter.split_at_markers(&self.text);
        if !self.leaked.is_empty() && split.strategy() != Strategy::None {
            out.leak(choice, split.strategy(), split.dialect());
        }
        let has_own_place = !self.apart.is_empty() && !self.is_sealed;
        match destination {
            Destination::Nowhere => {}
            Destination::OwnPlace if has_own_place => relaying.moves.forget(&self.apart),
            _ if has_own_place => {
                relaying.moves.note(&(self.apart + &self.leaked), self.form.unwrap_or(Form::Apart(None)))
            }
            _ => {
                let form = Form::of(&split, &splitter.rules).map(|form| match form {
                    Form::Text(spelling) if self.was_trapped => Form::Trapped(spelling),
                    form => form,
                });
                form.into_iter().for_each(|form| relaying.moves.note(&self.leaked, form));
            }
        }
    }
}
