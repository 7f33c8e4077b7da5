//! The strategies that read markers. One walk over the tokens serves all four.

use std::ops::Range;

use smallvec::SmallVec;

use super::blocks::{Blocks, OpenBlock};
use super::closers::{self, Closers};
use super::input::{Finding, Input, Prefill, Unclosed};
use super::layout::{Cut, skip_space};
use super::mentions::{self, Context, Mention};
use super::pairs::Pair;
use super::situation::Scope;
use super::trace::Trace;
use super::verbatim::Verbatim;
use super::{answer, channels, learned};
use crate::rules::{DialectId, Header, Match, NAMED_PAIR, Strategy, Token, quoted};
use crate::split::Boundary;

/// How many times over a text may be searched for the ends of unclosed blocks. It keeps time linear.
const SEARCH_PASSES: usize = 8;

#[allow(clippy::large_enum_variant, reason = "a box would cost every tagged text an allocation")]
pub(super) enum Outcome<'a> {
    Found(Finding<'a>),
    /// There are markers, but an option says to leave them, so no guess may override it.
    Refused,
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
    };
    walk.start(trace);
    for &token in input.tokens {
        if token.start >= walk.blocks.end.max(walk.skip_to) {
            walk.token(token, trace);
        }
    }

    let Walk { mut blocks, leading_dialect, strays, turn_end, .. } = walk;
    answer::unwrap(&mut blocks, leading_dialect, &strays, turn_end, trace);
    blocks.report(trace);
    match blocks.is_empty() {
        false => Outcome::Found(blocks.finding),
        true if blocks.any_refused() => Outcome::Refused,
        true => Outcome::Absent,
    }
}

struct Walk<'a, 't> {
    input: Input<'a, 't>,
    blocks: Blocks<'a, 't>,
    /// Where the message ends, less any end-of-turn tokens.
    turn_end: usize,
    /// Tokens before this offset have been judged.
    skip_to: usize,
    /// The dialect of the last block before the answer, which may wrap the answer.
    leading_dialect: Option<DialectId>,
    last_dialect: Option<DialectId>,
    closers: Closers,
    verbatim: Verbatim,
    /// Dialects whose opener stayed in the answer; their closers stay with it.
    opened_in_answer: SmallVec<[DialectId; 2]>,
    strays: SmallVec<[Token; 2]>,
    opener_seen: bool,
    /// Bytes that may still be searched for the ends of unclosed blocks.
    search_budget: usize,
}

impl<'a> Walk<'a, '_> {
    /// Handles what only the very start of a text can be.
    fn start(&mut self, trace: &mut Trace) {
        let Input { rules, text, .. } = self.input;
        let first = self.blocks.resume;
        let leading = self.input.tokens.first().filter(|token| token.start == first);
        if leading
            .map(|token| rules.roles[token.marker])
            .is_some_and(|role| role.opens.is_some() && !role.starts_header)
        {
            return;
        }
        if matches!(rules.header_at(text.as_bytes(), first, true), Header::Found { .. }) {
            return self.channels(first, trace);
        }
        if let Some(opener) = rules.opening_word_at(text.as_bytes(), first) {
            self.token(opener, trace);
        }
        if !self.blocks.is_empty() || first == text.len() || self.named_pair(first, trace) {
            return;
        }
        match self.input.situation.scope {
            Scope::Message if self.input.options.prefill == Prefill::Always => self.prefilled(trace),
            Scope::Trapped => self.prefilled(trace),
            Scope::Repeating(len) if len > first && text.is_char_boundary(len) => self.repeated(len, trace),
            _ => {}
        }
    }

    /// Takes a pair that no dialect lists, if its name says that it holds reasoning.
    fn named_pair(&mut self, start: usize, trace: &mut Trace) -> bool {
        let Input { rules, text, .. } = self.input;
        let Ok(Some(opener)) = rules.named_opener_at(text, start, true) else { return false };
        let mut from = opener.end;
        while let Ok(closer) = opener.next_closer(text, from, true) {
            from = closer.end;
            if Context::new(rules, text, opener.end, closer.clone(), true).named_in_block() != Ok(None) {
                continue;
            }
            let pair = Pair::new(self.input, 0, start..opener.end, closer.clone());
            if pair.leading_mention().is_some()
                || !self.blocks.closed(start..opener.end, closer.clone(), false)
            {
                return false;
            }
            trace.marker(start..opener.end, || format!("opens a block (dialect {NAMED_PAIR})"));
            trace.marker(closer, || "closes the block".into());
            (self.blocks.finding.dialect, self.leading_dialect) = (Some(NAMED_PAIR), rules.usual_dialect);
            return true;
        }
        false
    }

    /// Takes the first `len` bytes, which repeat the reasoning that is apart, and a closer after them.
    fn repeated(&mut self, len: usize, trace: &mut Trace) {
        let Input { rules, text, .. } = self.input;
        let next = self.input.tokens_from(len).first().filter(|token| token.start == skip_space(text, len));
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
        match closer.filter(|&closer| !is_trapped || closers::acts(self.input, 0, closer)) {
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
                if self
                    .blocks
                    .unclosed(OpenBlock { opener: 0..0, limit: self.turn_end, closers, dialect }, trace)
                {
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
            let in_sentence = |context: &Context| context.channel_token_in_sentence(token) == Ok(true);
            match self.mention(token, |context| {
                context.as_opener().or(in_sentence(context).then_some(Mention::InSentence))
            }) {
                Some(mention) => ignore(trace, token, mention.reason()),
                None if channels::start_at(self.input, token) => self.channels(token.start, trace),
                None => ignore(trace, token, "no message header goes with it"),
            }
        }
    }

    fn channels(&mut self, from: usize, trace: &mut Trace) {
        channels::read(&mut self.blocks, from, self.turn_end, trace);
        self.skip_to = self.input.text.len();
    }

    fn opener(&mut self, token: Token, id: DialectId, trace: &mut Trace) {
        let Input { rules, text, .. } = self.input;
        let dialect = &rules.dialects[id];
        let leads = token.start == self.blocks.answer_start();
        let mention = if leads {
            None
        } else {
            self.mention(token, |context| context.as_opener().or_else(|| context.as_example()))
        };
        let misplaced = dialect.leading && !(leads && self.last_dialect.is_none_or(|last| last == id));
        if misplaced || matches!(mention, Some(Mention::Indented | Mention::BlockQuote | Mention::Announced))
        {
            if !self.opened_in_answer.contains(&id) {
                self.opened_in_answer.push(id);
            }
            let reason = mention.map_or("this dialect counts only when it opens the text", Mention::reason);
            return ignore(trace, token, reason);
        }
        if matches!(mention, Some(Mention::Fenced | Mention::Verbatim | Mention::InlineCode)) {
            return ignore(trace, token, mention.map_or("", Mention::reason));
        }

        let opener = token.start..self.opener_end(token, id);
        let floor = self.blocks.end;
        let Some(closer) = self.closers.of(self.input, id, opener.end) else {
            let context = Context::new(rules, text, floor, token.range(), true);
            let is_named = !context.after.is_empty() && context.called_a_tag();
            let refusal = match mention.or(is_named.then_some(Mention::CalledATag)) {
                Some(mention) => mention.reason(),
                None if rules.markers[token.marker].is_words() => {
                    "it is ordinary words, and its closer never comes"
                }
                None if leads && self.is_first_word(token, &context) => Mention::InSentence.reason(),
                None if !context.starts_line() && !context.starts_emphasised_line() => {
                    "it is never closed and does not start a line"
                }
                None if self.search_budget == 0 => "the text has too many unclosed blocks",
                None => return self.unclosed(opener, id, trace),
            };
            return ignore(trace, token, refusal);
        };

        let pair = Pair::new(self.input, floor, opener.clone(), closer.range());
        let mention = if leads { pair.leading_mention() } else { mention.or_else(|| pair.later_mention()) };
        if let Some(mention) = mention {
            ignore(trace, token, mention.reason());
            if pair.is_one_line() {
                ignore(trace, closer, "its opener is only mentioned");
                self.skip_to = closer.end;
            }
        } else if self.blocks.closed(opener.clone(), closer.range(), dialect.quoted) {
            trace.marker(token.range(), || format!("opens a block (dialect {})", dialect.name));
            self.trace_inside(opener.end..closer.start, trace);
            trace.marker(closer.range(), || "closes the block".into());
            self.took(id, leads);
        } else {
            ignore(trace, token, "perfect_match is turned off");
            self.skip_to = closer.end;
        }
    }

    /// Whether an opener that is never closed is the first word of a sentence about it.
    fn is_first_word(&self, opener: Token, context: &Context) -> bool {
        let Input { rules, text, situation, options, .. } = self.input;
        let may_end_block = |token: &Token| {
            let role = &rules.roles[token.marker];
            role.opens.is_none() && token.start < self.turn_end
        };
        let is_in_doubt = || {
            options.unclosed != Some(Unclosed::Reasoning)
                && situation.guesses_boundary()
                && !self.input.tokens_from(opener.end).iter().any(may_end_block)
                && !text[opener.end..].contains("</")
                && !learned::reads_as_reasoning(self.input, opener.end..text.len())
        };
        context.mark_after() && context.after.contains(char::is_alphabetic)
            || self.blocks.is_empty() && context.may_open_a_sentence() && is_in_doubt()
    }

    /// The end of an opener, with its summary line and any repeats of it.
    fn opener_end(&self, token: Token, id: DialectId) -> usize {
        let Input { rules, text, .. } = self.input;
        let dialect = &rules.dialects[id];
        if dialect.quoted
            && let Match::Full(end) = quoted::summary_at(text.as_bytes(), token.end, true)
        {
            return end;
        }
        let mut end = token.end;
        for next in self.input.tokens_from(end).iter().take(mentions::MAX_REPEATS) {
            let repeats = dialect.openers.contains(&next.marker) && !dialect.closers.contains(&next.marker);
            if !repeats || next.start != skip_space(text, end) {
                break;
            }
            end = next.end;
        }
        end
    }

    fn unclosed(&mut self, opener: Range<usize>, id: DialectId, trace: &mut Trace) {
        let Input { rules, text, .. } = self.input;
        let dialect = &rules.dialects[id];
        let leads = opener.start == self.blocks.answer_start();
        let reopens =
            |token: &&Token| dialect.openers.contains(&token.marker) && text[..token.start].ends_with('\n');
        let next_opener = self.input.tokens_from(opener.end).iter().find(reopens);
        let limit = next_opener.map_or(self.turn_end, |token| token.start);
        self.search_budget = self.search_budget.saturating_sub(limit.saturating_sub(opener.end));

        trace.marker(opener.clone(), || {
            format!("opens a block that is never closed (dialect {})", dialect.name)
        });
        let block = OpenBlock { opener, limit, closers: &dialect.closers, dialect: Some(dialect) };
        if self.blocks.unclosed(block, trace) {
            self.took(id, leads);
        } else {
            self.skip_to = limit;
        }
    }

    fn lone_closer(&mut self, token: Token, id: DialectId, trace: &mut Trace) {
        let rules = self.input.rules;
        if !self.blocks.is_empty() && token.start == self.blocks.resume {
            let dialect = self.last_dialect.map(|last| &rules.dialects[last]);
            if dialect.is_some_and(|dialect| dialect.closes_with(token.marker)) {
                trace.marker(token.range(), || "repeats the closer; removed".into());
                return self.blocks.cut(Cut::marker(token.range()));
            }
        }

        let text = self.input.text;
        let ends_a_draft =
            !self.opener_seen && self.blocks.is_empty() && text[..token.start].ends_with('\n') && {
                self.blocks.fences.around(token.start).is_some_and(|fence| fence.doubtful)
                    || self.verbatim(token).is_some_and(|is_closed| !is_closed)
            };
        let mention = match ends_a_draft {
            true => None,
            false => self.mention(token, Context::as_lone_closer).or_else(|| self.as_last_word(token)),
        };
        match mention {
            Some(mention) => ignore(trace, token, mention.reason()),
            None if self.opened_in_answer.contains(&id) => {
                ignore(trace, token, "its opener is in the answer")
            }
            None if rules.markers[token.marker].is_words() && !rules.dialects[id].has_no_opener() => {
                ignore(trace, token, "it is ordinary words with no opener")
            }
            None if self.input.situation.reasoning_is_apart() && !self.ends_more_reasoning(token) => {
                self.remove_stray(token, id, trace)
            }
            None if !self.blocks.is_empty() => self.strays.push(token),
            None if self.blocks.closed(0..0, token.range(), false) => {
                trace.marker(token.range(), || {
                    format!("closes a block that has no opener (dialect {})", rules.dialects[id].name)
                });
                self.took(id, true);
            }
            None => ignore(trace, token, "missing_prefix is turned off"),
        }
    }

    /// Whether a closer in a text whose reasoning is apart stands between more of it and the answer.
    fn ends_more_reasoning(&self, closer: Token) -> bool {
        self.blocks.is_empty()
            && skip_space(self.input.text, closer.end) < self.turn_end
            && learned::is_sure_of_reasoning_before(self.input, closer.range())
    }

    fn remove_stray(&mut self, closer: Token, id: DialectId, trace: &mut Trace) {
        if !self.blocks.admit(Strategy::MissingPrefix, Boundary::Closer) {
            return ignore(trace, closer, "missing_prefix is turned off");
        }
        trace.marker(closer.range(), || "closes nothing, since the reasoning is apart; removed".into());
        let leads = closer.start == self.blocks.answer_start();
        self.blocks.cut(Cut::marker(closer.range()));
        self.took(id, leads);
    }

    /// A closer that stands like a word of a sentence is one, unless reasoning comes before it.
    fn as_last_word(&self, closer: Token) -> Option<Mention> {
        let Input { rules, text, situation, .. } = self.input;
        let context = Context::new(rules, text, self.blocks.end, closer.range(), true);
        let follows_reasoning = || {
            self.blocks.is_empty()
                && situation.scope != Scope::Markers
                && learned::reads_as_reasoning(self.input, 0..closer.start)
        };
        let ends_text = skip_space(text, closer.end) >= self.turn_end;
        let is_word = context.precedes_real_closer(closer) == Ok(true)
            || context.may_be_a_word(ends_text) && !follows_reasoning();
        is_word.then_some(Mention::InSentence)
    }

    fn mention(&mut self, token: Token, judge: impl Fn(&Context<'a>) -> Option<Mention>) -> Option<Mention> {
        if self.blocks.fences.around(token.start).is_some() {
            return Some(Mention::Fenced);
        }
        if self.verbatim(token).is_some() {
            return Some(Mention::Verbatim);
        }
        judge(&Context::new(self.input.rules, self.input.text, self.blocks.end, token.range(), true))
    }

    /// Whether the tool call or HTML code around `token` is closed, if there is any.
    fn verbatim(&mut self, token: Token) -> Option<bool> {
        let is_first_marker = self.input.tokens.first() == Some(&token);
        if is_first_marker && !self.input.rules.may_have_verbatim(&self.input.text[..token.start]) {
            return None;
        }
        self.verbatim.around(self.input, self.blocks.end, token.start).map(|stretch| stretch.is_closed)
    }

    fn took(&mut self, id: DialectId, leads: bool) {
        self.last_dialect = Some(id);
        if leads {
            self.leading_dialect = Some(id);
        }
        self.blocks.finding.dialect.get_or_insert(&self.input.rules.dialects[id].name);
    }

    fn trace_inside(&self, body: Range<usize>, trace: &mut Trace) {
        if !trace.is_on() {
            return;
        }
        for &token in self.input.tokens_from(body.start).iter().take_while(|token| token.end <= body.end) {
            let mention = mentions::in_whole_block(self.input.rules, self.input.text, body.start, token);
            ignore(trace, token, mention.map_or("it is inside the block", Mention::reason));
        }
    }
}

fn ignore(trace: &mut Trace, token: Token, reason: &str) {
    trace.marker(token.range(), || format!("is plain text: {reason}"));
}
