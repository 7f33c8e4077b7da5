//! The strategies that read markers. One walk over the tokens serves all four.

use std::ops::Range;

use smallvec::SmallVec;

use super::blocks::{Blocks, OpenBlock};
use super::closers::Closers;
use super::frontier::Until;
use super::input::{Finding, Input, Prefill};
use super::layout::{Cut, skip_space};
use super::mentions::{self, Context, Mention};
use super::pairs::Pair;
use super::repeats::repeated_prefix;
use super::situation::Scope;
use super::trace::Trace;
use super::verbatim::Verbatim;
use super::{answer, channels, voice};
use crate::rules::{DialectId, Header, NAMED_PAIR, Strategy, Token};
use crate::split::Boundary;

/// How many times over a text may be searched for the ends of unclosed blocks. It keeps time linear.
const SEARCH_PASSES: usize = 8;

#[allow(clippy::large_enum_variant, reason = "a box would cost every tagged text an allocation")]
pub(super) enum Outcome<'a> {
    Found(Finding<'a>),
    /// There are markers, but an option says to leave them, so no guess may override it.
    Refused {
        is_unclosed: bool,
    },
    Absent,
}

pub(super) fn find<'a>(input: Input<'a, '_>, trace: &mut Trace) -> Outcome<'a> {
    let mut walk = Walk {
        input,
        blocks: Blocks::new(input),
        turn_end: answer::turn_end(input),
        skip_to: 0,
        leading_dialect: None,
        last_dialect: None,
        closers: Closers::default(),
        verbatim: Verbatim::default(),
        opened_in_answer: SmallVec::new(),
        strays: SmallVec::new(),
        opener_seen: false,
        search_budget: input.text.len().saturating_mul(SEARCH_PASSES),
        inquiries: 0,
    };
    walk.start(trace);
    for &token in input.tokens.iter().take_while(|token| !input.waits_before(token.start)) {
        if token.start >= walk.blocks.end.max(walk.skip_to) {
            walk.token(token, trace);
        }
    }

    let Walk { mut blocks, leading_dialect, strays, turn_end, .. } = walk;
    answer::unwrap(&mut blocks, leading_dialect, &strays, turn_end, trace);
    blocks.report(trace);
    if !blocks.is_empty() {
        Outcome::Found(blocks.finding)
    } else if blocks.any_refused() {
        Outcome::Refused { is_unclosed: blocks.finding.is_unclosed }
    } else {
        Outcome::Absent
    }
}

pub(super) struct Walk<'a, 't> {
    pub input: Input<'a, 't>,
    pub blocks: Blocks<'a, 't>,
    /// Where the message ends, less any end-of-turn tokens.
    pub turn_end: usize,
    /// Tokens before this offset have been judged.
    pub skip_to: usize,
    /// The dialect of the last block before the answer, which may wrap the answer.
    leading_dialect: Option<DialectId>,
    pub last_dialect: Option<DialectId>,
    pub closers: Closers,
    pub verbatim: Verbatim,
    /// Dialects whose opener stayed in the answer; their closers stay with it.
    pub opened_in_answer: SmallVec<[DialectId; 2]>,
    pub strays: SmallVec<[Token; 2]>,
    pub opener_seen: bool,
    /// Bytes that may still be searched for the ends of unclosed blocks.
    pub search_budget: usize,
    /// How many closers have had all the text before them read.
    pub inquiries: u8,
}

impl<'a> Walk<'a, '_> {
    /// Handles what only the very start of a text can be.
    fn start(&mut self, trace: &mut Trace) {
        let (input @ Input { rules, text, situation, .. }, first) = (self.input, self.blocks.resume);
        let leading = input.tokens.first().filter(|token| token.start == first);
        let role = leading.map(|token| rules.roles[token.marker]);
        if role.is_some_and(|role| role.opens.is_some() && !role.starts_header) {
            return;
        }
        if matches!(input.header_at(first), Header::Found { .. }) {
            return self.channels(first, trace);
        }
        if let Some(opener) =
            input.settle_at(first, rules.opening_word_at(text.as_bytes(), first, input.is_complete()))
        {
            self.token(opener, trace);
        }
        if !self.blocks.is_empty() || first == text.len() || input.waits_before(first + 1) {
            return;
        }
        if situation.reasoning_is_apart() {
            self.repeat_of_apart(first, trace);
        } else if !self.named_pair(first, trace)
            && (matches!(situation.scope, Scope::Trapped | Scope::InBlock)
                || situation.scope == Scope::Message && input.options.prefill == Prefill::Always)
        {
            self.prefilled(trace);
        }
    }

    /// Takes a pair that no dialect lists, if its name says that it holds reasoning.
    fn named_pair(&mut self, start: usize, trace: &mut Trace) -> bool {
        let input @ Input { rules, text, .. } = self.input;
        let Some(opener) = input.settle_at(start, rules.named_opener_at(text, start, input.is_complete()))
        else {
            return false;
        };
        let mut from = opener.end;
        while let Ok(closer) = opener.next_closer(text, from, input.is_complete()) {
            from = closer.end;
            let context = Context::new(rules, text, opener.end, closer.clone(), input.is_complete());
            if input.settle_at(start, context.named_in_block()).is_some() {
                continue;
            }
            if Pair::new(input, 0, start..opener.end, closer.clone()).leading_mention().is_some() {
                return false;
            }
            if voice::is_in_character(input, start..closer.end, opener.end..closer.start) {
                trace.marker(start..opener.end, || {
                    format!("is plain text: {}", Mention::InCharacter.reason())
                });
                self.skip_to = closer.end;
                return false;
            }
            if !self.blocks.closed(start..opener.end, closer.clone(), false) {
                return false;
            }
            trace.marker(start..opener.end, || format!("opens a block (dialect {NAMED_PAIR})"));
            trace.marker(closer, || "closes the block".into());
            (self.blocks.finding.dialect, self.leading_dialect) = (Some(NAMED_PAIR), rules.usual_dialect);
            return true;
        }
        input.wait(start, Until::MoreText);
        false
    }

    /// Takes a start that only repeats the reasoning that is apart, and a closer after it.
    fn repeat_of_apart(&mut self, first: usize, trace: &mut Trace) {
        let input @ Input { rules, text, situation, .. } = self.input;
        let repeat = repeated_prefix(text, situation.apart, rules, situation.cut_off, input.is_complete());
        let Some(len) = input.settle_at(first, repeat) else { return };
        let next = input.tokens_from(len).first().filter(|token| token.start == skip_space(text, len));
        match next.and_then(|token| Some((token, rules.roles[token.marker].closes?))) {
            Some((closer, id)) if self.blocks.closed(0..0, closer.range(), false) => {
                trace.marker(closer.range(), || "closes a repeat of the reasoning that is apart".into());
                self.took(id, true);
            }
            None if self.blocks.admit(Strategy::MissingPrefix, Boundary::Marker) => {
                self.blocks.cut(Cut::block(text, 0..len, 0..len));
            }
            _ => {}
        }
    }

    fn prefilled(&mut self, trace: &mut Trace) {
        let rules = self.input.rules;
        let closers: Vec<_> = rules.with_role(|role| role.closes.is_some() || role.ends_message).collect();
        // What was stored as reasoning may well have no closer, so one that is only mentioned is none.
        let is_trapped = self.input.situation.scope == Scope::Trapped;
        let closer = self.closers.past_tool_calls(self.input, 0, &closers);
        match closer.filter(|&closer| !is_trapped || self.input.acts(0, closer)) {
            Some(closer) if self.blocks.closed(0..0, closer.range(), false) => {
                self.trace_inside(0..closer.start, trace);
                trace.marker(closer.range(), || "closes the block that the prompt opened".into());
                match rules.roles[closer.marker].closes {
                    Some(dialect) => self.took(dialect, true),
                    None => self.channels(closer.end, trace),
                }
            }
            Some(_) => {}
            None => {
                let dialect = rules.usual_dialect.map(|id| &rules.dialects[id]);
                let closers = dialect.map_or(&[][..], |dialect| &dialect.closers);
                let block = OpenBlock { opener: 0..0, limit: self.turn_end, closers, dialect };
                if self.blocks.unclosed(block, trace) {
                    self.leading_dialect = rules.usual_dialect;
                }
            }
        }
    }

    fn token(&mut self, token: Token, trace: &mut Trace) {
        let role = self.input.rules.roles[token.marker];
        if let Some(dialect) = role.opens {
            self.opener(token, dialect, trace);
            self.opener_seen = true;
        } else if let Some(dialect) = role.closes {
            self.lone_closer(token, dialect, trace);
        } else if role.starts_header || role.ends_message {
            match self.in_code(token).or_else(|| self.named_header(token)) {
                Some(mention) => ignore(trace, token, mention.reason()),
                None if channels::start_at(self.input, token) => self.channels(token.start, trace),
                None => ignore(trace, token, "no message header goes with it"),
            }
        }
    }

    fn named_header(&self, token: Token) -> Option<Mention> {
        self.input.await_line(token.start, token.end);
        let context = self.context(token);
        let in_sentence = || context.channel_token_in_sentence(token) == Ok(true);
        context.as_opener().or_else(|| in_sentence().then_some(Mention::InSentence))
    }

    fn channels(&mut self, from: usize, trace: &mut Trace) {
        channels::read(&mut self.blocks, from, self.turn_end, trace);
        self.skip_to = self.input.text.len();
    }

    /// The token's line, as far as it has come.
    pub fn context(&self, token: Token) -> Context<'a> {
        Context::new(self.input.rules, self.input.text, self.blocks.end, token.range(), true)
    }

    /// The same, for a question that may have to wait for more.
    pub fn unfinished_context(&self, token: Token) -> Context<'a> {
        Context::new(
            self.input.rules,
            self.input.text,
            self.blocks.end,
            token.range(),
            self.input.is_complete(),
        )
    }

    pub fn in_code(&mut self, token: Token) -> Option<Mention> {
        let fences = &mut self.blocks.surroundings.fences;
        if fences.is_fenced(token.start) || fences.is_in_json_string(token.start) {
            return Some(Mention::Fenced);
        }
        let is_closed = self.verbatim(token)?;
        if !is_closed {
            self.input.wait(token.start, Until::MoreText);
        }
        Some(Mention::Verbatim)
    }

    /// Whether the tool call or HTML code around `token` is closed, if there is any.
    fn verbatim(&mut self, token: Token) -> Option<bool> {
        let is_first_marker = self.input.tokens.first() == Some(&token);
        if is_first_marker && !self.input.rules.may_have_verbatim(&self.input.text[..token.start]) {
            return None;
        }
        self.verbatim.around(self.input, self.blocks.end, token.start).map(|stretch| stretch.is_closed)
    }

    pub fn took(&mut self, id: DialectId, leads: bool) {
        self.last_dialect = Some(id);
        if leads {
            self.leading_dialect = Some(id);
        }
        self.blocks.finding.dialect.get_or_insert(&self.input.rules.dialects[id].name);
    }

    pub fn trace_inside(&self, body: Range<usize>, trace: &mut Trace) {
        if !trace.is_on() {
            return;
        }
        for &token in self.input.tokens_from(body.start).iter().take_while(|token| token.end <= body.end) {
            let mention = mentions::in_whole_block(self.input.rules, self.input.text, body.start, token);
            ignore(trace, token, mention.map_or("it is inside the block", Mention::reason));
        }
    }
}

pub(super) fn ignore(trace: &mut Trace, token: Token, reason: &str) {
    trace.marker(token.range(), || format!("is plain text: {reason}"));
}
