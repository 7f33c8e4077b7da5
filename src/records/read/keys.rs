//! Which of a row's keys hold the model's reasoning.

use std::cell::LazyCell;
use std::collections::BTreeSet;

use super::apart::{COMPARED, holds_block};
use crate::apis::layout::{COLUMN_SUFFIX, Home, Layout, Removal};
use crate::json::{Editor, Kind, PathStep, Value};
use crate::records::shapes::TRANSLATED_REASONING;
use crate::{Splitter, Strategy};

/// What data sets write under `reasoning` or `thinking` to say how the model was run.
const SETTINGS: [&str; 17] = [
    "on", "off", "high", "medium", "low", "minimal", "xhigh", "max", "none", "auto", "default", "true",
    "false", "yes", "no", "enabled", "disabled",
];
/// Columns that show a row to have been graded.
const GRADES: [&str; 8] =
    ["score", "grade", "rating", "verdict", "judge", "judgment", "correct", "is_correct"];

/// How a grader speaks of a reply, and how a model speaks while it plans one. By judgment.
const GRADING_WORDS: [&str; 9] = [
    "grade",
    "judge",
    "score",
    "correct",
    "accurate",
    "the response",
    "the answer",
    "the model",
    "the assistant",
];
const PLANNING_WORDS: [&str; 8] =
    [" i ", " i'", " we ", " me ", "let's", "the user wants", "the user asks", "the user is"];

/// In a flat row, forgets a bare key that holds a setting or someone else's note.
pub(crate) fn disown_bare_keys(
    reply: &mut Layout,
    named_key: Option<&str>,
    drops: bool,
    splitter: &Splitter,
) {
    let (row, block) = (reply.owner, LazyCell::new(|| own_block(reply, splitter)));
    // A row may repeat a key any number of times, so what is asked of the whole row is asked once.
    let is_graded = LazyCell::new(|| GRADES.iter().any(|grade| row.has_key(grade)));
    let has_named_key = LazyCell::new(|| named_key.is_some_and(|named| row.has_key(named)));
    let says_otherwise =
        |note: &str| !block.is_empty() && !holds_block(note, &block) && !holds_block(&block, note);
    let is_foreign = |&(index, value): &(usize, Value)| {
        let Some(key) = value.key().filter(|key| key.is_one_of(&["reasoning", "thinking"])) else {
            return false;
        };
        // The caller named another key because this one is taken.
        let is_taken = |named: &str| !key.is_word(named) && (*has_named_key || *is_graded);
        // Servers repeat their reasoning under this key.
        let is_repeat = || {
            let mut others = reply.apart.iter().take(COMPARED).map(|piece| piece.text);
            others.any(|other| {
                other.raw() == value.raw() && other.key().is_some_and(|key| !key.is_word("reasoning"))
            })
        };
        let is_note = || {
            named_key.is_some_and(is_taken)
                || index < COMPARED && says_otherwise(&value.text()) && !is_repeat()
                || *is_graded && reads_as_grading(&value.text(), drops)
        };
        value.is_one_of(&SETTINGS) || key.is_word("reasoning") && is_note()
    };
    let texts = reply.apart.iter().map(|piece| piece.text);
    let foreign: BTreeSet<_> = texts.enumerate().filter(is_foreign).map(|(_, text)| text.id()).collect();
    reply.apart.retain(|piece| !foreign.contains(&piece.text.id()));
    reply
        .removals
        .retain(|removal| !matches!(removal, Removal::Remove(value) if foreign.contains(&value.id())));
    if let Home::Key { object, key, taken: Some(taken) } = &reply.home
        && foreign.contains(&taken.id())
    {
        let is_free = key != "reasoning" && !object.has_key("reasoning");
        reply.home = if is_free { Home::key(*object, "reasoning") } else { Home::Taken };
    }
}

/// Tells a grader's note where the text has no block to compare it with, as after a first cleaning.
///
/// What is dropped cannot be had back, so then any short note counts unless it plans.
fn reads_as_grading(note: &str, drops: bool) -> bool {
    const LONGEST_NOTE: usize = 1000;

    let note = format!(" {}", note.to_lowercase().replace('\n', " "));
    (drops && note.len() <= LONGEST_NOTE || GRADING_WORDS.iter().any(|word| note.contains(word)))
        && !PLANNING_WORDS.iter().any(|word| note.contains(word))
}

/// The reasoning that markers show in the text.
fn own_block(reply: &Layout, splitter: &Splitter) -> String {
    let text: String = reply.texts.iter().map(|text| text.text()).collect();
    let split = splitter.split_at_markers(&text);
    let is_stray_closer = split.strategy() == Strategy::MissingPrefix && split.content().trim().is_empty();
    if is_stray_closer { String::new() } else { split.reasoning().into_owned() }
}

/// Makes `key` the place for reasoning, and reads what is there already.
pub(crate) fn use_key(reply: &mut Layout, key: &str) {
    let (object, key) = match &mut reply.home {
        Home::Nowhere => return,
        // A translation is kept beside what it translates, and must not take its key.
        Home::Key { key: own, .. } if own == TRANSLATED_REASONING => return,
        // Swipes and strings in a list share one object, so each keeps its reasoning at a path of its own.
        Home::Path { object, path, note, .. } if note.is_some() || !reply.owner.is(Kind::Object) => {
            *note = None;
            if let Some(PathStep::Key(own)) = path.iter_mut().rfind(|step| matches!(step, PathStep::Key(_))) {
                *own = renamed(own, key).into();
            }
            if let Ok(Some(text)) = Editor::lookup(*object, path)
                && !reply.apart.iter().any(|piece| piece.text == text)
                && reply.add_apart(text, true)
            {
                reply.removals.push(Removal::Remove(text));
            }
            return;
        }
        Home::Key { object, key: own, .. } => (*object, renamed(own, key)),
        _ => (reply.owner, key.to_owned()),
    };
    if object.get(&key).is_some_and(|taken| reply.texts.contains(&taken)) {
        reply.home = Home::Taken;
        return;
    }
    reply.read_key(object, &key);
    reply.home = Home::key(object, key);
}

/// `chosen_reasoning` keeps its first word.
fn renamed(own: &str, key: &str) -> String {
    own.strip_suffix(COLUMN_SUFFIX).map_or_else(|| key.to_owned(), |column| format!("{column}_{key}"))
}
