//! The safeguard that asks what a block is about.
//!
//! Lab reports, to-do lists, source code and fiction use the phrases that reasoning does. Only
//! reasoning also speaks of the reply that is to be written.

use super::lines::Line;
use crate::rules::{Initials, WordList, Words};

/// How a block is written, which decides what counts as speaking of the reply.
#[derive(Clone, Copy)]
pub(super) enum Manner {
    Code,
    /// Its marker phrases stand on structured lines.
    Notes {
        has_code: bool,
    },
    /// They stand in prose. `is_sure` says that they would pass with no pattern's help.
    Talk {
        is_sure: bool,
    },
}

/// The words that show the block to be about the reply, or the safeguard that refuses it.
pub(super) fn about_the_reply<'t>(
    words: &Words,
    block: impl Iterator<Item = Line<'t>> + Clone,
    manner: Manner,
    after: &str,
) -> Result<&'t str, &'static str> {
    let found = match manner {
        Manner::Code => reply_identifier(words, block.clone()),
        Manner::Notes { has_code: true } => {
            reply_identifier(words, block.clone()).or_else(|| reply_word(words, block.clone()))
        }
        _ => reply_word(words, block.clone()),
    };
    let found =
        found.ok_or("safeguard: the block does not speak of the reply (the user, the scene, the tone)")?;
    // A draft of the reply may stand in quotes.
    let unquoted = || block.clone().flat_map(|line| line.text.split(['"', '“', '”']).step_by(2));
    let find = |list| unquoted().flat_map(move |text| words.find(list, text));
    // "I need" and "I proceed" only look like the past tense.
    let narrations = || find(WordList::Narrations).filter(|found| !found.as_str().ends_with("eed"));
    match manner {
        _ if is_remark(words, after.trim_start()) => {
            Err("safeguard: what follows remarks on the block, so both are the answer")
        }
        Manner::Talk { .. } if find(WordList::Addresses).next().is_some() => {
            Err("safeguard: the block speaks to the reader")
        }
        Manner::Talk { .. } if narrations().count() > 1 => Err("safeguard: the block tells a story"),
        Manner::Talk { is_sure: false } if find(WordList::Intents).next().is_none() => {
            Err("safeguard: the block says nothing of what the user wants or what to write")
        }
        _ => Ok(found),
    }
}

fn is_remark(words: &Words, text: &str) -> bool {
    let opens = |list, text: &str| words.of(list).any(|word| text.starts_with(word));
    let mut pointed_at =
        words.of(WordList::Pointers).filter_map(|word| text.strip_prefix(word)?.strip_prefix(' '));
    opens(WordList::SignOffs, text) || pointed_at.any(|rest| opens(WordList::Remarks, rest))
}

/// The first word that speaks of the reply.
fn reply_word<'t>(words: &Words, mut block: impl Iterator<Item = Line<'t>>) -> Option<&'t str> {
    block.find_map(|line| {
        let next_word = |end: usize| line.text[end..].split([' ', ',', '.']).nth(1).unwrap_or("");
        let mut found = words.find(WordList::ReplyWords, line.text);
        Some(found.find(|word| !words.has(WordList::Compounds, next_word(word.end())))?.as_str())
    })
}

/// The first identifier that speaks of the reply, such as `plan_reply`.
pub(super) fn reply_identifier<'t>(words: &Words, block: impl Iterator<Item = Line<'t>>) -> Option<&'t str> {
    let [nouns, everyday_nouns, verbs] =
        [WordList::ReplyIdentifiers, WordList::EverydayIdentifiers, WordList::PlanningVerbs]
            .map(|list| words.of(list));
    let initials = Initials::of(nouns.clone().chain(everyday_nouns.clone()).chain(verbs.clone()));
    let is_in_name = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_';
    let identifiers = block.flat_map(|line| line.text.as_bytes().split(move |byte| !is_in_name(byte)));
    let mut telling = identifiers.filter(|identifier| {
        let (mut noun, mut everyday, mut verb) = (false, false, false);
        let parts = identifier.chunk_by(|a, b| a.is_ascii_alphabetic() && b.is_ascii_lowercase());
        for part in parts.filter(|part| part.len() >= 4 && initials.admit(part)) {
            let is_part = |word: &str| part.eq_ignore_ascii_case(word.as_bytes());
            noun |= nouns.clone().any(is_part);
            everyday |= everyday_nouns.clone().any(is_part);
            verb |= verbs.clone().any(is_part);
        }
        noun || everyday && verb
    });
    std::str::from_utf8(telling.next()?).ok()
}

/// Whether the block speaks of the reply, or of planning it.
pub(super) fn is_planning<'t>(words: &Words, block: impl Iterator<Item = Line<'t>> + Clone) -> bool {
    block.clone().any(|line| words.find(WordList::Plans, line.text).next().is_some())
        || reply_word(words, block).is_some()
}
