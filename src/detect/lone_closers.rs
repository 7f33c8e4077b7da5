//! What a closer is that no opener awaits: the end of reasoning, a stray marker, or text.

use super::frontier::Until;
use super::input::Input;
use super::layout::{Cut, skip_space};
use super::mentions::{Context, Mention};
use super::situation::Purpose;
use super::speakers::{self, Speaker};
use super::trace::Trace;
use super::walk::{Walk, ignore};
use super::{learned, sentence, surroundings, voice};
use crate::rules::{DialectId, Strategy, Token};
use crate::split::Boundary;

/// How many closers of one text are asked what comes before them. It keeps time linear.
pub(super) const MAX_INQUIRIES: u8 = 16;

impl Walk<'_, '_> {
    pub(super) fn lone_closer(&mut self, token: Token, id: DialectId, trace: &mut Trace) {
        let Input { rules, situation, .. } = self.input;
        let last = self.last_dialect.map(|last| &rules.dialects[last]);
        if token.start == self.blocks.resume && last.is_some_and(|last| last.closes_with(token.marker)) {
            trace.marker(token.range(), || "repeats the closer; removed".into());
            return self.blocks.cut(Cut::marker(token.range()));
        }
        if self.opened_in_answer.contains(&id) {
            return ignore(trace, token, "its opener is in the answer");
        }
        if rules.markers[token.marker].is_words() && !rules.dialects[id].has_no_opener() {
            return ignore(trace, token, "it is ordinary words with no opener");
        }
        let start = match self.start_of_reasoning(token) {
            Ok(start) => start,
            Err(mention) => return ignore(trace, token, mention.reason()),
        };

        let is_first = self.blocks.is_empty() && !situation.reasoning_is_apart();
        if is_first || self.ends_more_reasoning(token) {
            if !self.blocks.closed(start..start, token.range(), false) {
                return ignore(trace, token, "missing_prefix is turned off");
            }
            let name = &rules.dialects[id].name;
            trace.marker(token.range(), || format!("closes a block that has no opener (dialect {name})"));
            self.took(id, true);
        } else if situation.reasoning_is_apart() || self.is_surely_stray(token) {
            self.remove_stray(token, id, trace);
        } else {
            self.strays.push(token);
        }
    }

    /// Where the reasoning would start that `closer` ends, unless what comes before it is no model's reasoning.
    fn start_of_reasoning(&mut self, closer: Token) -> Result<usize, Mention> {
        let (input, start) = (self.input, self.blocks.end);
        let context = self.context(closer);
        let before = &input.text[self.blocks.resume.min(closer.start)..closer.start];
        let first_line = voice::head(before, 256).lines().next().unwrap_or("");
        let opens_as_record =
            surroundings::is_log_line(first_line) || speakers::label(first_line, input.rules).is_some();
        let reasons = std::cell::LazyCell::new(|| learned::reads_as_reasoning(input, start..closer.start));
        let leads = self.blocks.is_empty();

        if let Some(mention) = self.in_code(closer) {
            // Reasoning drafts code and calls, and leaves them open.
            let is_placed = context.before.is_empty() || sentence::is_ended(context.before);
            let may_end_draft = leads && !self.opener_seen && is_placed;
            return if may_end_draft && self.ends_draft(closer) { Ok(start) } else { Err(mention) };
        }
        self.await_sequel(closer, &context);
        if surroundings::is_value(context.before, context.after)
            && !sentence::is_ended(context.before.trim_end_matches('?'))
        {
            return Err(Mention::InValue);
        }
        if let Some(mention) = context.as_lone_closer() {
            return Err(mention);
        }
        let ends_text = skip_space(input.text, closer.end) >= self.turn_end;
        if input.settle_at(closer.start, self.unfinished_context(closer).precedes_real_closer(closer))
            || context.may_be_a_word(ends_text) && !(leads && *reasons)
        {
            return Err(Mention::InSentence);
        }
        if before.is_empty() || leads && !opens_as_record && *reasons {
            return Ok(start);
        }

        let around = self.blocks.surroundings.around(input.rules.words(), closer.start, context.before);
        let around = around.or(self.blocks.surroundings.is_file().then_some(Mention::InFile));
        if !leads || self.inquiries == MAX_INQUIRIES {
            return around.or(leads.then_some(Mention::InLog)).map_or(Ok(start), Err);
        }
        self.inquiries += 1;
        let speaker = speakers::last_speaker(&input.text[..closer.start], input.rules);
        let names_task = || voice::names_request(input, start..closer.start);
        match (around, speaker) {
            (Some(Mention::InLog), _) => Err(Mention::InLog),
            (_, Some(Speaker::Model(turn))) if opens_as_record || !voice::plans(input, start..turn) => {
                Ok(turn)
            }
            (_, Some(Speaker::Other)) if !voice::plans(input, start..closer.start) => Err(Mention::InTurn),
            (Some(mention), _) if !names_task() => Err(mention),
            _ => Ok(start),
        }
    }

    /// Whether a closer in code ends reasoning that left that code open. What the code holds may be on show, so
    /// only the text before it can tell.
    fn ends_draft(&mut self, closer: Token) -> bool {
        let (input, fences) = (self.input, &mut self.blocks.surroundings.fences);
        let (start, is_left_open) = match fences.fence_start(closer.start) {
            Some(start) => (start, !fences.is_closed_after(closer.end)),
            None => match self.verbatim.around(input, 0, closer.start) {
                Some(stretch) => (stretch.range.start, !stretch.is_closed),
                None => return false,
            },
        };
        let names_request = voice::names_request(input, 0..start);
        if !names_request && !voice::plans(input, 0..start) {
            return false;
        }
        // Whether the code is ever closed shows only at the end, and the token limit leaves that of answers open too.
        input.wait(0, Until::Marker);
        is_left_open && (!input.situation.cut_off || names_request || voice::is_reasoning(input, 0..start))
    }

    /// A closer is judged by the rest of its line, unless a new sentence starts there, and by whether the text goes on.
    fn await_sequel(&self, closer: Token, context: &Context) {
        let starts_sentence =
            context.after.starts_with(|c: char| c.is_ascii_uppercase() || c.is_ascii_digit());
        if !starts_sentence || context.has_backtick_before() {
            self.input.await_line(closer.start, closer.end);
        }
        if skip_space(self.input.text, closer.end) >= self.turn_end {
            self.input.wait(closer.start, Until::MoreText);
        }
    }

    /// Whether more reasoning stands between the last of it and `closer`, as after a thinking budget.
    fn ends_more_reasoning(&self, closer: Token) -> bool {
        self.strays.is_empty()
            && self.blocks.answer_start() == self.blocks.resume
            && skip_space(self.input.text, closer.end) < self.turn_end
            && voice::is_reasoning(self.input, self.blocks.end..closer.start)
    }

    /// Whether a second closer is to be cleaned away. In stored text, that takes a first block that is beyond
    /// doubt and an answer after it.
    fn is_surely_stray(&self, closer: Token) -> bool {
        let between = self.input.text[self.blocks.resume.min(closer.start)..closer.start].trim_end();
        match self.input.situation.purpose {
            Purpose::Show => false,
            Purpose::Clean => {
                self.blocks.finding.strategy == Strategy::PerfectMatch
                    && (voice::head(between, 256).contains(' ') || sentence::is_ended(between))
            }
            Purpose::Live => true,
        }
    }

    fn remove_stray(&mut self, closer: Token, id: DialectId, trace: &mut Trace) {
        if self.blocks.is_empty() && !self.blocks.admit(Strategy::MissingPrefix, Boundary::Closer) {
            return ignore(trace, closer, "missing_prefix is turned off");
        }
        trace.marker(closer.range(), || "closes nothing; removed".into());
        let leads = closer.start == self.blocks.answer_start();
        self.blocks.cut(Cut::marker(closer.range()));
        self.took(id, leads);
    }
}
