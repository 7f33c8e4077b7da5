//! The safeguard that asks what a block is about.
//!
//! Lab reports, to-do lists, source code and fiction use the phrases that reasoning does. Only
//! reasoning also speaks of the reply that is to be written.

use std::sync::LazyLock;

use regex::Regex;

use super::lines::Line;

/// Compiled on first use, which an ordinary answer seldom reaches.
pub(super) fn regex(pattern: &str) -> Regex {
    Regex::new(pattern).expect("the built-in patterns are valid")
}

/// The first words that speak of the reply.
pub(super) fn reply_word<'t>(mut block: impl Iterator<Item = Line<'t>>) -> Option<&'t str> {
    static ABOUT_THE_REPLY: LazyLock<Regex> = LazyLock::new(|| {
        regex(concat!(
            r"(?i-u:\b(?:the (?:user|prompt|reader)|user(?:'s| asked| asks| wants| said)|(?:the|my|a) (?:response|reply)",
            r"|scene|characters?|tone|narrat(?:ion|ive)|role-?play|persona)\b|\{\{(?:user|char)\}\})",
            "|用户|回复|角色|语气|ユーザー",
        ))
    });
    block.find_map(|line| Some(ABOUT_THE_REPLY.find(line.text)?.as_str()))
}

/// The first identifier that speaks of the reply, such as `plan_reply`.
pub(super) fn reply_identifier<'t>(block: impl Iterator<Item = Line<'t>>) -> Option<&'t str> {
    /// Everyday code seldom has these.
    const REPLY_NOUNS: &[&str] = &["reply", "scene", "tone", "narration", "narrative", "persona"];
    /// It often has these, so they count only beside a planning verb.
    const EVERYDAY_NOUNS: &[&str] = &["response", "answer", "character", "user", "story"];
    const PLANNING_VERBS: &[&str] = &["plan", "analyze", "analyse", "craft", "draft", "think"];

    let identifiers =
        block.flat_map(|line| line.text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_'));
    identifiers.filter(|identifier| identifier.len() >= 4).find(|identifier| {
        let parts =
            || identifier.as_bytes().chunk_by(|a, b| a.is_ascii_alphabetic() && b.is_ascii_lowercase());
        let has = |words: &[&str]| {
            parts().any(|part| words.iter().any(|word| part.eq_ignore_ascii_case(word.as_bytes())))
        };
        has(REPLY_NOUNS) || has(EVERYDAY_NOUNS) && has(PLANNING_VERBS)
    })
}

/// Whether the block speaks of the reply, or of planning it.
pub(super) fn is_planning<'t>(block: impl Iterator<Item = Line<'t>> + Clone) -> bool {
    static PLANNING: LazyLock<Regex> = LazyLock::new(|| {
        regex(
            r"(?i-u)\b(?:plan|think|thought|analy|reason|note|draft|option|choice|goal|deci[ds]|consider|outline|beat|pacing)",
        )
    });
    block.clone().any(|line| PLANNING.is_match(line.text)) || reply_word(block).is_some()
}
