//! What a relay remembers of the reasoning that it moved, so that it can put it back.

use std::collections::HashMap;
use std::hash::{BuildHasher, Hasher, RandomState};
use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::rules::{Rules, Spelling};
use crate::{SpanKind, Split};

/// At least so many replies are remembered, and at most twice as many.
const GENERATION: usize = 32_768;
/// Markers and the space around them are shorter than this. What is longer is not kept.
const MAX_MARKERS: usize = 256;

/// How a server wrote its reasoning.
#[derive(Clone, Debug)]
pub(crate) enum Form {
    /// In the text, with these markers and spaces.
    Text(Spelling),
    /// The same, with no answer after it. One was found in the reasoning, and was sent both there and apart.
    Trapped(Spelling),
    /// Apart from the text: under this key, or else in a part of its own.
    Apart(Option<String>),
}

impl Form {
    /// How a text has its reasoning. One that is not a block and then an answer gets its dialect's spelling.
    pub fn spelling(split: &Split, rules: &Rules) -> Option<Spelling> {
        let usual =
            || split.dialect.and_then(|name| rules.spelling(name)).or_else(|| rules.spelling("think"));
        spelling_in(split).or_else(|| usual().cloned())
    }
}

fn spelling_in(split: &Split) -> Option<Spelling> {
    let of_kind = |wanted: SpanKind| {
        let mut spans = split.spans.iter().filter(move |span| span.kind == wanted);
        let first = spans.next()?;
        Some(first.range.start..spans.next_back().unwrap_or(first).range.end)
    };
    let (text, reasoning) = (split.text, of_kind(SpanKind::Reasoning)?);
    let answer = of_kind(SpanKind::Content).unwrap_or(text.len()..text.len());
    let [open, close, end] =
        [&text[..reasoning.start], text.get(reasoning.end..answer.start)?, &text[answer.end..]];
    let is_short = [open, close, end].iter().all(|markers| markers.len() <= MAX_MARKERS);
    is_short.then(|| Spelling { open: open.into(), close: close.into(), end: end.into() })
}

/// The forms of recent replies, by a keyed hash of their reasoning. It holds none of their text.
#[derive(Debug, Default)]
pub(crate) struct Moves {
    hasher: RandomState,
    /// The newer first. What is recalled moves up, so a conversation that goes on is not forgotten.
    generations: Mutex<[HashMap<u64, Form>; 2]>,
}

impl Moves {
    pub fn note(&self, reasoning: &str, form: Form) {
        if !reasoning.trim_start().is_empty() {
            self.insert(self.hash(reasoning), form);
        }
    }

    /// Says that the server has now written the same reasoning in the place where it stays.
    pub fn forget(&self, reasoning: &str) {
        if !self.is_empty() {
            let hash = self.hash(reasoning);
            self.generations().iter_mut().for_each(|generation| _ = generation.remove(&hash));
        }
    }

    pub fn recall(&self, reasoning: &str) -> Option<Form> {
        let hash = self.hash(reasoning);
        let form = self.generations().iter().find_map(|generation| generation.get(&hash)).cloned()?;
        self.insert(hash, form.clone());
        Some(form)
    }

    pub fn is_empty(&self) -> bool {
        self.generations().iter().all(HashMap::is_empty)
    }

    fn insert(&self, hash: u64, form: Form) {
        let [newer, older] = &mut *self.generations();
        if newer.len() >= GENERATION {
            *older = std::mem::take(newer);
        }
        newer.insert(hash, form);
    }

    /// Clients trim reasoning and join its pieces in their own ways, so whitespace does not count.
    fn hash(&self, reasoning: &str) -> u64 {
        let mut hasher = self.hasher.build_hasher();
        hasher.write(reasoning.split_whitespace().collect::<String>().as_bytes());
        hasher.finish()
    }

    fn generations(&self) -> MutexGuard<'_, [HashMap<u64, Form>; 2]> {
        self.generations.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_is_recent_or_in_use_is_remembered() {
        let moves = Moves::default();
        moves.note("in use", Form::Apart(None));
        moves.note("idle", Form::Apart(None));
        for number in 0..3 * GENERATION {
            moves.note(&number.to_string(), Form::Apart(None));
            assert!(number % 10_000 > 0 || moves.recall(" in\nuse ").is_some());
        }
        assert!(moves.recall("idle").is_none());
        assert!(moves.generations().iter().all(|generation| generation.len() <= GENERATION));
    }
}
