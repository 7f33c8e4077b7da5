//! Tells a block from a sentence that names an opener and then its closer.

use std::ops::Range;

use super::input::Input;
use super::mentions::{self, Context, Mention};
use super::{sentence, surroundings};
use crate::rules::{WordList, is_unspaced};

pub(super) struct Pair<'a> {
    input: Input<'a, 'a>,
    /// Where the answer last resumed.
    floor: usize,
    opener: Range<usize>,
    closer: Range<usize>,
    body: &'a str,
}

impl<'a> Pair<'a> {
    pub fn new(input: Input<'a, 'a>, floor: usize, opener: Range<usize>, closer: Range<usize>) -> Self {
        Self { input, floor, body: &input.text[opener.end..closer.start], opener, closer }
    }

    pub fn is_one_line(&self) -> bool {
        self.body.len() < mentions::CONTEXT && !self.body.contains('\n')
    }

    /// Whether a pair that opens the answer is only mentioned. It takes both markers to doubt that.
    pub fn leading_mention(&self) -> Option<Mention> {
        let (rules, body) = (self.input.rules, self.body);
        let after = &self.input.text[self.closer.end..];
        // Nearly every real block ends like this, and needs no word looked up.
        if body.ends_with('\n')
            || after.is_empty() && !body.ends_with(' ') && self.input.is_complete()
            || after.starts_with(char::is_uppercase)
        {
            return None;
        }
        let is_short = body.len() <= 64 && self.is_one_line();
        let is_set_off = body.ends_with(' ') || body.starts_with(is_unspaced);
        if is_short && is_set_off && rules.words().has(WordList::Connectives, body.trim()) {
            return Some(Mention::Placeholder);
        }
        let goes_on = after.starts_with(|c| c == ' ' || is_unspaced(c));
        let may_go_on = goes_on || after.is_empty();
        if is_short && may_go_on && (body.is_empty() || mentions::is_placeholder(rules, body, true)) {
            self.await_line();
            let rest = Context::new(rules, self.input.text, self.closer.start, self.closer.clone(), true);
            if rest.called_a_tag() {
                return Some(Mention::Placeholder);
            }
        }
        let is_named = body.starts_with(|c| c == ' ' || is_unspaced(c))
            && !sentence::is_ended(body)
            && self.at_opener().called_a_tag();
        if !is_named && !sentence::opens_with_mark(body) {
            return None;
        }
        self.await_line();
        self.at_closer().as_lone_closer()
    }

    /// Whether a pair further on is only mentioned, though its opener alone would pass.
    pub fn later_mention(&self) -> Option<Mention> {
        let opener = self.at_opener();
        if !surroundings::is_prose(self.input.rules.words(), self.body) {
            return Some(Mention::NotProse);
        }
        if !self.is_one_line() {
            return opener.within_sentence().then_some(Mention::InSentence);
        }
        if mentions::is_placeholder(self.input.rules, self.body, opener.follows_space()) {
            return Some(Mention::Placeholder);
        }
        let closer = self.at_closer();
        let runs_on = opener.within_sentence() && closer.within_sentence() && self.body.trim().contains(' ');
        let is_named = closer.called_a_tag() || runs_on || self.is_in_one_sentence(&opener, &closer);
        is_named.then_some(Mention::InSentence)
    }

    /// Whether a sentence leads into the opener and is still going at the closer.
    fn is_in_one_sentence(&self, opener: &Context, closer: &Context) -> bool {
        let (lead_in, inside) = (opener.before.trim_end_matches(' '), self.body.trim_matches(' '));
        if !sentence::is_open(lead_in) || sentence::is_ended(inside) || inside.starts_with(char::is_uppercase)
        {
            return false;
        }
        let are_words = opener.follows_space() && closer.follows_space();
        let is_unspaced =
            lead_in.ends_with(|c| is_unspaced(c) || c == '，' || c == '、') && !inside.is_empty();
        are_words || is_unspaced || closer.mark_after() && inside.contains(' ')
    }

    fn await_line(&self) {
        self.input.await_line(self.opener.start, self.closer.end);
    }

    fn at_opener(&self) -> Context<'a> {
        Context::new(self.input.rules, self.input.text, self.floor, self.opener.clone(), true)
    }

    fn at_closer(&self) -> Context<'a> {
        Context::new(self.input.rules, self.input.text, self.opener.end, self.closer.clone(), true)
    }
}
