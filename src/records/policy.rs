//! What cleaning may act on. It acts on no guess, and leaves no reply without an answer.

use super::error::{RecordError, RecordErrorKind};
use super::message::{Message, TextKind};
use super::options::RecordOptions;
use super::read::abridge;
use super::turns;
use super::verdict::Verdict;
use crate::apis::Destination;
use crate::apis::repeats::repeated_prefix;
use crate::detect::{Scope, Situation};
use crate::rules::Spelling;
use crate::{Boundary, SpanKind, Split, Splitter, Strategy, Unclosed};

const DEFAULT_MIN_CONFIDENCE: u8 = 80;

/// A [`Destination`], ready for use.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Action {
    Move { renames: bool },
    Drop,
    Inline { dialect: String, spelling: Spelling },
}

impl Action {
    pub fn new(destination: &Destination, splitter: &Splitter) -> Result<Self, RecordError> {
        let unknown = |name: &String| {
            let names = splitter.rules.spelling_names().map(str::to_owned).collect();
            RecordError { line: 0, kind: RecordErrorKind::UnknownDialect(name.clone(), names) }
        };
        Ok(match destination {
            Destination::OwnPlace => Self::Move { renames: false },
            Destination::Key(_) => Self::Move { renames: true },
            Destination::Nowhere => Self::Drop,
            Destination::Inline(name) => Self::Inline {
                spelling: splitter.rules.spelling(name).ok_or_else(|| unknown(name))?,
                dialect: name.clone(),
            },
        })
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Policy<'o> {
    pub action: &'o Action,
    pub options: &'o RecordOptions,
}

impl Policy<'_> {
    fn threshold(self) -> u8 {
        self.options.min_confidence.unwrap_or(DEFAULT_MIN_CONFIDENCE)
    }

    /// No split below this is acted on.
    fn least_confidence(self) -> u8 {
        if self.options.min_probability.is_some() { 0 } else { self.threshold() }
    }

    /// The caller has said that a reply may be all reasoning.
    pub fn takes_all(self) -> bool {
        self.options.splitter.unclosed == Some(Unclosed::Reasoning)
    }

    /// Why the message must be left alone, if it must.
    pub fn objection(self, message: &Message) -> Option<Verdict> {
        let is_split = message.split.strategy() != Strategy::None;
        let inlines = matches!(self.action, Action::Inline { .. });
        let empties = !inlines && (is_split || *self.action == Action::Drop) && !message.has_answer();
        // A block before the answer shields it from a second run, and so does reasoning that stays apart.
        let is_exposed = match self.action {
            Action::Inline { .. } => is_split && !has_block(message),
            Action::Drop => is_split || !message.apart.is_empty(),
            Action::Move { .. } => is_split,
        };
        let doubt = is_split.then(|| self.doubt(&message.split, message.is_endless())).flatten();
        match doubt {
            Some(
                Verdict::Weak(confidence) | Verdict::Guessed(confidence) | Verdict::InferredEnd(confidence),
            ) if message.kind == TextKind::Trapped => Some(Verdict::Trapped(confidence)),
            Some(doubt) => Some(doubt),
            None if empties && !self.takes_all() => Some(Verdict::NoAnswer),
            None if is_split && self.would_pass_for_a_repeat(message) => Some(Verdict::Ambiguous),
            None if abridge::is_plain_answer(
                message,
                &self.options.splitter.rules,
                self.least_confidence(),
            ) =>
            {
                None
            }
            None => (is_exposed && self.would_cut(message)).then_some(Verdict::Ambiguous),
        }
    }

    fn doubt(self, split: &Split, is_endless: bool) -> Option<Verdict> {
        let confidence = split.confidence();
        let is_marked = split.strategy() <= Strategy::MissingSuffix;
        let is_inferred = match split.boundary() {
            Some(Boundary::None) => !is_endless && !is_marked,
            boundary => boundary > Some(Boundary::Marker),
        };
        let is_likely =
            split.probability().zip(self.options.min_probability).map(|(own, least)| own >= least);
        let is_admitted =
            self.options.min_confidence.is_some_and(|least| confidence >= least) || is_likely == Some(true);
        let is_weak = !is_admitted
            && (confidence < self.threshold()
                || is_likely == Some(false) && (!is_endless || self.takes_all()));
        match () {
            () if is_weak && is_marked => Some(Verdict::Weak(confidence)),
            () if is_weak => Some(Verdict::Guessed(confidence)),
            () if is_endless && !self.takes_all() => Some(Verdict::Unclosed),
            () if split.stray_closer => Some(Verdict::Ambiguous),
            () if is_inferred && *self.action == Action::Drop && !is_admitted => {
                Some(Verdict::InferredEnd(confidence))
            }
            () => None,
        }
    }

    /// Once its reasoning is apart, an answer that starts by saying all of it again would lose that start.
    fn would_pass_for_a_repeat(self, message: &Message) -> bool {
        let (rules, cut_off) = (&self.options.splitter.rules, message.facts.is_cut_off());
        matches!(self.action, Action::Move { .. })
            && message.place.is_some()
            && message.may_open_alike()
            && repeated_prefix(&message.content(), &message.reasoning(), rules, cut_off).is_some()
    }

    /// Whether a second run would change the answer, which it must not.
    fn would_cut(self, message: &Message) -> bool {
        let content = message.content();
        self.applied_split(&content, message).is_some()
            || message.facts.is_flat && self.would_cut_turn(&content, message)
            || framed_answer(message).is_some_and(|kept| {
                self.applied_split(&kept, message).is_some_and(|split| !split.reasoning().is_empty())
            })
    }

    /// The split that cleaning would act on, if `text` were all that was left of `message`.
    fn applied_split<'t>(self, text: &'t str, message: &Message) -> Option<Split<'t>>
    where
        Self: 't,
    {
        let facts = message.facts;
        let situation =
            Situation { scope: Scope::Leftover(self.least_confidence()), cut_off: facts.is_cut_off() };
        let (split, _) = self.options.splitter.split_in(text, situation, false);
        let is_endless =
            split.boundary() == Some(Boundary::None) && split.dialect().is_some() && !facts.calls_tool;
        // Once reasoning is apart, a stray closer is removed and raises no doubt.
        let is_applied = || matches!(self.doubt(&split, is_endless), None | Some(Verdict::Ambiguous));
        (split.strategy() != Strategy::None && is_applied()).then_some(split)
    }

    /// With the block before it gone, an answer may read as a conversation, which is cut turn by turn.
    fn would_cut_turn(self, text: &str, message: &Message) -> bool {
        let turns = turns::find(text, &self.options.splitter.rules).unwrap_or_default();
        let mut turns = turns.into_iter().map(|turn| &text[turn.range]);
        turns.any(|turn| self.has_block_marker(turn) || self.applied_split(turn, message).is_some())
    }

    pub fn has_block_marker(self, text: &str) -> bool {
        let rules = &self.options.splitter.rules;
        let mut roles = rules.scan(text.as_bytes()).into_iter().map(|token| rules.roles[token.marker]);
        roles.any(|role| role.opens.is_some() || role.closes.is_some())
    }
}

/// A turn keeps the tokens around its answer. This is the answer with them, if it has any.
fn framed_answer(message: &Message) -> Option<String> {
    let spans = message.split.spans();
    let kept = spans.iter().filter(|span| span.frames_answer || span.kind == SpanKind::Content);
    (message.kind == TextKind::Turn && spans.iter().any(|span| span.frames_answer))
        .then(|| kept.map(|span| &message.text.decoded[span.range.clone()]).collect())
}

/// Whether there is reasoning or an empty block of it, and not only a wrapper around the answer.
pub(crate) fn has_block(message: &Message) -> bool {
    !message.apart.is_empty()
        || message.has_new_reasoning()
        || message.split.boundary() != Some(Boundary::Marker)
}
