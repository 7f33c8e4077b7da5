//! Splits each reply with all that its record tells of it, and cleans it if that was asked for.

use std::ops::Range;

use super::abridge::{self, LeadingBlock};
use super::apart::{self, Apart, COMPARED, holds_block};
use super::cell::{self, CellHome, CleanedCell};
use super::keys;
use crate::apis::layout::{Facts, Home, Layout};
use crate::apis::repeats::repeated_prefix;
use crate::detect::{Scope, Situation};
use crate::json::{Value, string};
use crate::records::message::{Message, Origin, TextKind};
use crate::records::options::RecordOptions;
use crate::records::policy::{Action, Policy};
use crate::records::rewrite::Cleaner;
use crate::records::rewrite::details;
use crate::records::text::{DecodedText, RawBytes, TextDecoder};
use crate::records::turns;
use crate::records::verdict::Verdict;
use crate::split::BLOCK_SEPARATOR;
use crate::{Split, Strategy};

pub(crate) type Visit<'v> = &'v mut dyn FnMut(&Message);

pub(crate) struct Examiner {
    pub options: RecordOptions,
    pub action: Option<Action>,
    pub cleaner: Cleaner,
    decoder: TextDecoder,
}

/// One reply, or plain text, and where it is.
#[derive(Clone, Copy)]
struct Subject<'s, 'd> {
    options: &'s RecordOptions,
    policy: Option<Policy<'s>>,
    source: RawBytes<'s>,
    origin: Origin<'d>,
    reply: Option<&'s Layout<'d>>,
    place: Option<Value<'d>>,
    facts: Facts,
}

impl Examiner {
    pub fn new(options: RecordOptions, action: Option<Action>) -> Self {
        Self { options, action, cleaner: Cleaner::default(), decoder: TextDecoder::default() }
    }

    pub fn text(&mut self, source: RawBytes, origin: Origin, visit: Visit) {
        let options = &self.options;
        let policy = self.action.as_ref().map(|action| Policy { action, options });
        let facts = Facts { is_flat: true, ..Facts::default() };
        let subject = Subject { options, policy, source, origin, reply: None, place: None, facts };
        let whole = 0..source.bytes.len();
        subject.read(std::iter::once(whole), Vec::new(), &mut self.decoder, &mut self.cleaner, visit);
    }

    pub fn reply<'d>(&mut self, source: RawBytes, reply: &mut Layout<'d>, origin: Origin<'d>, visit: Visit) {
        let options = &self.options;
        if reply.facts.is_flat && !reply.apart.is_empty() {
            let drops = self.action == Some(Action::Drop);
            keys::disown_bare_keys(reply, options.reasoning_key.as_deref(), drops, &options.splitter);
        }
        if let Some(key) = &options.reasoning_key {
            keys::use_key(reply, key);
        }
        if reply.facts.is_copy && self.action.is_none() {
            return;
        }
        let policy = self.action.as_ref().map(|action| Policy { action, options });
        let (place, facts) = (Some(reply.place()), reply.facts);
        let subject = Subject { options, policy, source, origin, reply: Some(reply), place, facts };
        let apart = apart::pieces(reply, source, &mut self.decoder);
        if !(apart.is_empty() && subject.read_abridged(&mut self.decoder, &mut self.cleaner, visit)) {
            let strings = reply.texts.iter().map(|text| text.inner_range());
            subject.read(strings, apart, &mut self.decoder, &mut self.cleaner, visit);
        }
        self.cleaner.finish(reply, self.moves() && self.options.fill);
    }

    /// Reads `text`, which is not escaped, in place of the one string of `reply`.
    pub fn cell<'d>(
        &mut self,
        text: &str,
        reply: &Layout<'d>,
        home: CellHome,
        origin: Origin<'d>,
        visit: Visit,
    ) -> CleanedCell {
        let (options, moves) = (&self.options, self.moves());
        let policy = self.action.as_ref().map(|action| Policy { action, options });
        let source = RawBytes { bytes: text.as_bytes(), escaped: false, valid_utf8: true };
        let (place, facts) = (Some(reply.place()), reply.facts);
        let subject = Subject { options, policy, source, origin, reply: None, place, facts };
        let mut moved = String::new();
        let whole = std::iter::once(0..text.len());
        subject.read(whole, Vec::new(), &mut self.decoder, &mut self.cleaner, &mut |message| {
            if moves && message.verdict == Some(Verdict::Changed) && message.has_new_reasoning() {
                moved.push_str(if moved.is_empty() { "" } else { BLOCK_SEPARATOR });
                moved.push_str(&message.leaked());
            }
            visit(message);
        });
        let is_stored = !moved.is_empty() || moves && options.fill && home.is_vacant;
        CleanedCell {
            text: cell::spliced(text, &self.cleaner.editor.take_splices()),
            reasoning: is_stored.then_some((home.key, moved)),
        }
    }

    fn moves(&self) -> bool {
        matches!(self.action, Some(Action::Move { .. }))
    }
}

impl<'s, 'd: 's> Subject<'s, 'd> {
    /// Reads a reply that is one leading block and an answer, without decoding most of either.
    fn read_abridged(self, decoder: &mut TextDecoder, cleaner: &mut Cleaner, visit: Visit) -> bool {
        let Some(Layout { texts, home, .. }) = self.reply else { return false };
        let needs_text = self.options.explain
            || matches!(home, Home::Details)
            || self.policy.is_some_and(|policy| matches!(policy.action, Action::Inline { .. }));
        let [string] = texts[..] else { return false };
        let (splitter, may_abridge) = (&self.options.splitter, !needs_text && self.is_copyable());
        let Some(block) = may_abridge.then(|| LeadingBlock::of(&splitter.rules, string)).flatten() else {
            return false;
        };
        if let Some((bounds, split)) = block.outline(splitter) {
            let text = decoder.outline(self.source, abridge::OUTLINE, &bounds);
            self.finish(self.assemble(text, Vec::new(), TextKind::Abridged, split), cleaner, visit);
            return true;
        }
        let Some(gap) = block.gap() else { return false };
        let text = decoder.decode_around(self.source, string.inner_range(), gap);
        let message = self.message(text, Vec::new(), TextKind::Abridged);
        let holds = abridge::holds(&message.split, text.first_piece_len());
        if holds {
            self.finish(message, cleaner, visit);
        }
        holds
    }

    fn read(
        self,
        strings: impl ExactSizeIterator<Item = Range<usize>>,
        apart: Vec<Apart<'s>>,
        decoder: &mut TextDecoder,
        cleaner: &mut Cleaner,
        visit: Visit,
    ) {
        let may_hold_turns = self.facts.is_flat && strings.len() == 1;
        let text = decoder.decode(self.source, strings);
        match may_hold_turns.then(|| turns::find(text.decoded, &self.options.splitter.rules)).flatten() {
            Some(turns) => self.read_turns(text, &turns, apart, cleaner, visit),
            None => {
                let message = self.message(text, apart, TextKind::Whole);
                if message.has_answer() || !self.read_trapped(&message, cleaner, visit) {
                    self.finish(message, cleaner, visit);
                }
            }
        }
    }

    /// Each of the model's turns in a template or a transcript is one message.
    fn read_turns(
        self,
        text: DecodedText,
        turns: &[turns::ModelTurn],
        mut apart: Vec<Apart<'s>>,
        cleaner: &mut Cleaner,
        visit: Visit,
    ) {
        if turns.is_empty() {
            let mut whole = self.assemble(text, apart, TextKind::Turn, Split::none(text.decoded));
            whole.facts.answers_elsewhere = true;
            return self.finish(whole, cleaner, visit);
        }
        if self.options.joins_turns && self.policy.is_none() && turns.len() > 1 {
            let split = turns::split_each(text.decoded, turns, &self.options.splitter);
            let explanation = self.options.explain.then(|| self.options.splitter.explain(text.decoded).1);
            return visit(&Message { explanation, ..self.assemble(text, apart, TextKind::Whole, split) });
        }
        // The row's one key for reasoning cannot say which turn each part of it belongs to.
        let shares_key = turns.len() > 1 && !apart.is_empty();
        let inlining = self.policy.filter(|policy| matches!(policy.action, Action::Inline { .. }));
        let rules = &self.options.splitter.rules;
        let breaks_turns =
            |piece: &Apart| turns::would_change(text.decoded, turns[0].range.start, &piece.text, rules);
        let is_homeless = inlining.is_some() && (shares_key || apart.iter().take(COMPARED).any(breaks_turns));
        // A text that starts with an opener is one reply, so the tags in all its later turns would be the model's.
        let hides_turns = text.decoded[..turns[0].range.start].trim_start().is_empty()
            && inlining.is_some_and(|policy| policy.has_block_marker(&text.decoded[turns[0].range.end..]));
        let (mut cursor, mut decoder) = (text.cursor(), TextDecoder::default());
        // With its opener gone, this turn's answer would be part of a block that the turn before it keeps.
        let mut would_join_block = false;
        for (index, turn) in turns.iter().enumerate() {
            let is_last = index + 1 == turns.len();
            let facts = Facts {
                is_earlier: turn.is_earlier || self.facts.is_earlier,
                hit_token_limit: is_last && self.facts.hit_token_limit,
                ..self.facts
            };
            let subject = Subject { facts, ..self };
            let text = decoder.decode(self.source, std::iter::once(cursor.raw_range(turn.range.clone())));
            let own = if is_last { std::mem::take(&mut apart) } else { Vec::new() };
            let mut message = subject.message(text, own, TextKind::Turn);
            // A prompt ends with the model's turn open, and perhaps its block.
            let is_open = is_last && !message.has_answer();
            // A template that turns reasoning off writes the closer itself.
            let moves = self.policy.is_some_and(|policy| *policy.action == Action::Move { renames: false });
            let is_lone_closer = message.strategy() == Strategy::MissingPrefix;
            let is_the_templates = (is_open || is_lone_closer) && message.reasoning().is_empty()
                // The row's reasoning may be what an earlier cleaning moved out of another turn.
                || moves && is_lone_closer && subject.message(text, Vec::new(), TextKind::Turn).reasoning().is_empty();
            let holds_turns_apart = index == 0 && hides_turns || would_join_block;
            let is_in_doubt = || {
                holds_turns_apart && subject.would_clean(&message)
                    || is_last && shares_key && subject.is_cut_by_key(&message)
            };
            message.verdict = self.policy.map(|policy| match () {
                () if is_the_templates => Verdict::Unchanged,
                () if is_homeless => Verdict::NoPlace,
                () if is_in_doubt() => Verdict::Ambiguous,
                () => cleaner.clean(&message, self.reply, policy),
            });
            would_join_block = turn.ends_at_opener
                && inlining.is_none()
                && message.strategy() != Strategy::None
                && message.verdict != Some(Verdict::Changed)
                && self.policy.is_some_and(|policy| policy.has_block_marker(text.decoded));
            visit(&message);
        }
    }

    fn would_clean(self, turn: &Message) -> bool {
        self.policy.is_some_and(|policy| {
            turn.strategy() != Strategy::None
                && (turn.facts.is_earlier || !self.options.keep_last)
                && policy.objection(turn).is_none()
        })
    }

    /// Whether cleaning would cut `turn` only because of the row's reasoning, which may be another turn's.
    fn is_cut_by_key(self, turn: &Message) -> bool {
        self.would_clean(turn) && {
            let alone = self.message(turn.text, Vec::new(), TextKind::Turn);
            !self.would_clean(&alone) || alone.content() != turn.content()
        }
    }

    /// Looks for the answer of a reply that was stored whole as reasoning, and says whether it was there.
    fn read_trapped(self, stored: &Message, cleaner: &mut Cleaner, visit: Visit) -> bool {
        if self.facts.hit_token_limit || self.facts.is_summarised || !stored.is_native() {
            return false;
        }
        let mut unquoted = Vec::new();
        let (source, string, earlier) = match stored.apart.split_last() {
            Some((last, earlier)) if !stored.at_home && !last.sealed => {
                (self.source, last.string.clone(), earlier)
            }
            None => {
                string::encode_into(&stored.split.reasoning(), &mut unquoted);
                (RawBytes { bytes: &unquoted, escaped: true, valid_utf8: true }, 0..unquoted.len(), &[][..])
            }
            Some(_) => return false,
        };
        let mut decoder = TextDecoder::default();
        let message = self.message(
            decoder.decode(source, std::iter::once(string)),
            earlier.to_vec(),
            TextKind::Trapped,
        );
        let is_overruled =
            self.policy.is_some_and(|policy| policy.takes_all() && policy.objection(&message).is_some());
        let is_found = message.has_answer() && message.reasoning_spans().next().is_some() && !is_overruled;
        if is_found {
            self.finish(message, cleaner, visit);
        }
        is_found
    }

    fn finish(self, mut message: Message, cleaner: &mut Cleaner, visit: Visit) {
        message.verdict = self.policy.map(|policy| cleaner.clean(&message, self.reply, policy));
        visit(&message);
    }

    #[inline]
    fn message<'a>(self, text: DecodedText<'a>, mut apart: Vec<Apart<'a>>, kind: TextKind) -> Message<'a>
    where
        's: 'a,
    {
        let splitter = &self.options.splitter;
        let cut_off = self.facts.is_cut_off();
        let scope = match () {
            () if kind == TextKind::Trapped => Scope::Trapped,
            () if apart.is_empty() => Scope::Message,
            () => {
                let all = apart.iter().map(|piece| &*piece.text).collect::<Vec<_>>().join(BLOCK_SEPARATOR);
                repeated_prefix(text.decoded, &all, &splitter.rules, cut_off)
                    .map_or(Scope::Answer, Scope::Repeating)
            }
        };
        let (split, explanation) =
            splitter.split_in(text.decoded, Situation { scope, cut_off }, self.options.explain);
        if !apart.is_empty() && apart.len() <= COMPARED && split.strategy() != Strategy::None {
            // What is both apart and part of a longer block counts once.
            let leaked = split.reasoning();
            apart.retain(|piece| holds_block(&piece.text, &leaked) || !holds_block(&leaked, &piece.text));
        }
        let at_home = self.reply.is_some_and(|reply| matches!(reply.home, Home::Details))
            && details::is_all_details(&split, splitter);
        Message { explanation, at_home, ..self.assemble(text, apart, kind, split) }
    }

    #[inline]
    fn assemble<'a>(
        self,
        text: DecodedText<'a>,
        apart: Vec<Apart<'a>>,
        kind: TextKind,
        split: Split<'a>,
    ) -> Message<'a>
    where
        's: 'a,
    {
        Message {
            split,
            explanation: None,
            text,
            record: self.source,
            apart,
            origin: self.origin,
            place: self.place,
            facts: self.facts,
            kind,
            at_home: false,
            copyable: self.is_copyable(),
            error: self.reply.and_then(|reply| reply.error.as_deref()),
            verdict: None,
        }
    }

    fn is_copyable(self) -> bool {
        self.reply.is_some_and(|reply| {
            let mut strings = reply.texts.iter().chain(reply.apart.iter().map(|piece| &piece.text));
            self.source.valid_utf8 && !strings.any(|string| string.escapes().lone_surrogate)
        })
    }
}
