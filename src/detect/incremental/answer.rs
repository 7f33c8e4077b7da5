//! The answer, with a block before it or without.

use super::machine::{Exit, Machine, Notice};
use super::window::Watch;
use crate::detect::mentions;
use crate::rules::{MarkerId, Rules};

/// An answer in a message that has markers.
#[derive(Clone, Debug)]
pub(super) struct Answer {
    watch: Watch,
    /// The wrapper's closer. Whitespace before it goes with it, so trailing whitespace has to wait.
    closer: Option<MarkerId>,
    /// This is a tool call, which keeps the token that ends it.
    whole: bool,
    /// What is held is closing markers, which go if the stream ends after them.
    closing: bool,
}

impl Answer {
    pub fn wrapped(rules: &Rules, closer: Option<MarkerId>) -> Self {
        let watch = Watch::new(rules, rules.with_role(|role| role.ends_turn).chain(closer));
        Self { watch, closer, whole: false, closing: false }
    }

    /// One message of a channel format.
    pub fn message(rules: &Rules, whole: bool) -> Self {
        let markers = rules.with_role(|role| role.ends_turn || role.ends_message || role.starts_header);
        // Watching for a header in words would hold back the end of every word that starts like one.
        let markers = markers.filter(|&marker| !rules.markers[marker].is_words());
        Self { watch: Watch::new(rules, markers), closer: None, whole, closing: false }
    }

    pub fn advance(&mut self, machine: &mut Machine, complete: bool) -> Option<Exit> {
        while self.past_closing_markers(machine, complete) {
            let token = machine.window.next_marker(&machine.rules, &self.watch, complete);
            machine.give_content(machine.window.solid);
            let wraps = token.map_or(self.closer.is_some(), |token| Some(token.marker) == self.closer);
            // An indentation is no answer until something follows it.
            if machine.seen.content && !wraps {
                machine.give_content(machine.window.scan);
            }
            let Some(token) = token else { break };

            let role = machine.rules.roles[token.marker];
            if wraps || role.ends_turn {
                let is_named = !wraps && mentions::follows_word(&machine.window.text[..token.start]);
                self.closing = machine.seen.marker && !is_named;
            } else if machine.window.acts(&machine.rules, token, complete).ok()? {
                match role.ends_message {
                    true if self.whole => machine.give_content(token.end),
                    true => machine.cut(token.end),
                    false => {}
                }
                return Some(Exit::Undecided("the message ends"));
            }
            machine.window.examine_to(token.end);
        }
        if complete && !self.closing || machine.window.holds_more_than(machine.options.max_pending) {
            self.closing = false;
            machine.give_content(machine.window.text.len());
        }
        None
    }

    /// Reads on through held closing markers. Says whether more of the answer follows them.
    fn past_closing_markers(&mut self, machine: &mut Machine, complete: bool) -> bool {
        while self.closing {
            if !machine.window.skip_space() {
                return false;
            }
            let ends_turn = machine.rules.with_role(|role| role.ends_turn);
            match machine.window.marker_here(&machine.rules, ends_turn, complete) {
                Err(_) => return false,
                Ok(Some(token)) => machine.window.examine_to(token.end),
                Ok(None) => self.closing = false,
            }
        }
        true
    }
}

/// A message with no block. Every delta passes straight through.
#[derive(Clone, Debug, Default)]
pub(super) struct Plain {
    /// Looks out for a closer with no opener, until there has been one of either.
    watch: Option<Watch>,
    /// How many of the bytes already given out may be the start of one.
    unsettled: usize,
}

impl Plain {
    pub fn watchful(machine: &Machine) -> Self {
        let rules = &machine.rules;
        let markers = rules.with_role(|role| role.opens.is_some() || role.closes.is_some());
        let watch = Watch::new(rules, markers.filter(|&marker| !rules.markers[marker].is_words()));
        Self { watch: (!machine.options.reasoning_is_apart).then_some(watch), unsettled: 0 }
    }

    pub fn advance(&mut self, machine: &mut Machine, complete: bool) -> Option<Exit> {
        let (rules, window) = (&machine.rules, &mut machine.window);
        window.scan = window.start.saturating_sub(self.unsettled);
        while let Some(token) =
            self.watch.as_ref().and_then(|watch| window.next_marker(rules, watch, complete))
        {
            window.examine_to(token.end);
            let is_closer = rules.roles[token.marker].opens.is_none();
            if !is_closer {
                self.watch = None;
            } else if !window.text[..token.start].ends_with(['`', '"'])
                && window.context(rules, token.range(), true).as_lone_closer().is_none()
            {
                machine.out.notice = Some(Notice::CloserWithoutOpener);
                self.watch = None;
            }
        }
        let end = window.text.len();
        self.unsettled = if self.watch.is_some() { end - window.scan } else { 0 };
        machine.give_content(end);
        None
    }
}
