//! Inside a block of reasoning.

use super::answer::Plain;
use super::window::Watch;
use super::{Machine, Notice, State, Transition};
use crate::Unclosed;
use crate::detect::mentions::MAX_REPEATS;
use crate::rules::{DialectId, MarkerId, Token, quoted};

#[derive(Clone, Debug)]
pub(super) struct Block {
    dialect: Option<DialectId>,
    closers: Vec<MarkerId>,
    watch: Watch,
    eager: bool,
    /// How many more repeats of the opener may be skipped.
    repeats: usize,
    /// An opener of ordinary words and the space before it. It is content unless the closer comes.
    tentative: Option<String>,
    /// Some of this block has been given out.
    started: bool,
}

impl Block {
    pub fn opened(machine: &Machine, id: DialectId) -> Self {
        let dialect = &machine.rules.dialects[id];
        // A quoted body is decoded as a whole.
        let eager = machine.options.eager && !dialect.quoted;
        Self { repeats: MAX_REPEATS, ..Self::new(machine, Some(id), dialect.closers.clone(), eager) }
    }

    pub fn tentative(machine: &mut Machine, id: DialectId, body: usize) -> Self {
        let opener = machine.window.take(body).to_owned();
        machine.window.restart(body);
        let closers = machine.rules.dialects[id].closers.clone();
        Self { tentative: Some(opener), ..Self::new(machine, Some(id), closers, false) }
    }

    pub fn message(machine: &Machine) -> Self {
        let closers = machine.rules.with_role(|role| role.ends_message || role.starts_header);
        Self::new(machine, None, closers.collect(), machine.options.eager)
    }

    pub fn prefilled(machine: &Machine) -> Self {
        let closers = machine.rules.with_role(|role| role.closes.is_some() || role.ends_message);
        Self::new(machine, None, closers.collect(), machine.options.eager)
    }

    fn new(machine: &Machine, dialect: Option<DialectId>, closers: Vec<MarkerId>, eager: bool) -> Self {
        // While a block is held, its closer may yet show that a tool call in it was only talk.
        let tool_calls = machine.rules.with_role(move |role| eager && role.tool_call);
        let watch = Watch::new(&machine.rules, closers.iter().copied().chain(tool_calls));
        Self { dialect, closers, watch, eager, repeats: 0, tentative: None, started: false }
    }

    pub fn advance(&mut self, machine: &mut Machine, complete: bool) -> Transition {
        if self.skip_repeats(machine, complete) {
            while let Some(token) = machine.window.next_marker(&machine.rules, &self.watch, complete) {
                match machine.window.acts(&machine.rules, token, complete) {
                    Ok(true) => return Some(self.close(machine, token)),
                    Ok(false) => machine.window.examine_to(token.end),
                    Err(_) => break,
                }
            }
        }

        if self.eager {
            self.give(machine);
            return None;
        }
        if complete {
            return self.end_unclosed(machine);
        }
        if !machine.window.holds_more_than(machine.options.max_pending) {
            return None;
        }
        machine.out.notice = Some(Notice::PendingLimit);
        Some((self.give_up(machine), "more than --max-pending characters came with no closer"))
    }

    /// Says whether the start of the body is settled.
    fn skip_repeats(&mut self, machine: &mut Machine, complete: bool) -> bool {
        while let Some(id) = self.dialect.filter(|_| self.repeats > 0) {
            if !machine.window.skip_space() {
                return complete;
            }
            let openers = machine.rules.dialects[id].openers.iter().copied();
            let openers = openers.filter(|opener| !self.closers.contains(opener));
            match machine.window.marker_here(&machine.rules, openers, complete) {
                Err(_) => return false,
                Ok(None) => self.repeats = 0,
                Ok(Some(token)) => {
                    machine.cut(token.end);
                    self.repeats -= 1;
                }
            }
        }
        true
    }

    fn close(&mut self, machine: &mut Machine, token: Token) -> (State, &'static str) {
        self.give(machine);
        let role = machine.rules.roles[token.marker];
        machine.seen.dialect = self.dialect.or(role.closes);
        machine.seen.channels |= role.ends_message && self.dialect.is_none();
        let (end, reason) = match () {
            () if role.tool_call && !self.closers.contains(&token.marker) => {
                (machine.window.solid, "a tool call")
            }
            () if role.starts_header => (token.start, "the next header"),
            () => (token.end, "the closer"),
        };
        machine.cut(end);
        (State::Undecided, reason)
    }

    /// Gives out what has been examined, less the whitespace at the block's two ends.
    fn give(&mut self, machine: &mut Machine) {
        let text = machine.window.take(machine.window.solid);
        let unquoted;
        let text = match self.dialect {
            Some(id) if machine.rules.dialects[id].quoted => {
                unquoted = quoted::unquote(text.trim());
                &unquoted
            }
            _ if self.started => text,
            _ => text.trim_start(),
        };
        if !text.is_empty() {
            machine.out.push_reasoning(text, !self.started, &mut machine.seen);
            self.started = true;
        }
    }

    fn end_unclosed(&mut self, machine: &mut Machine) -> Transition {
        let chosen = machine.options.unclosed;
        let is_reasoning = machine.options.eager
            || chosen.map_or(machine.seen.cut_off, |unclosed| unclosed == Unclosed::Reasoning);
        if !is_reasoning || self.tentative.is_some() {
            if chosen.is_none() && self.tentative.is_none() && !machine.window.held().trim().is_empty() {
                machine.out.notice = Some(Notice::Unclosed);
            }
            return Some((self.give_up(machine), "the stream ended with no closer, so the block is content"));
        }
        machine.window.restart(machine.window.start);
        let block = Self::new(machine, self.dialect, self.closers.clone(), true);
        Some((State::Reasoning(block), "the stream ended with no closer, and the block counts as reasoning"))
    }

    fn give_up(&mut self, machine: &mut Machine) -> State {
        if let Some(opener) = self.tentative.take() {
            machine.out.content.push_str(&opener);
            machine.seen.content = true;
        }
        State::Plain(Plain::default())
    }
}
