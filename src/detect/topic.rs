//! The safeguard that asks what a block is about.
//!
//! Lab reports, to-do lists, source code and fiction use the phrases that reasoning does. Only
//! reasoning also speaks of the reply that is to be written.

use super::lines::Line;

const ABOUT_THE_REPLY: &[&str] = &[
    "the user",
    "user's",
    "user asked",
    "user asks",
    "user wants",
    "user said",
    "{{user}}",
    "{{char}}",
    "scene",
    "character",
    "characters",
    "the response",
    "my response",
    "a response",
    "the reply",
    "my reply",
    "a reply",
    "tone",
    "narration",
    "narrative",
    "roleplay",
    "persona",
    "the prompt",
    "the reader",
];
const ABOUT_THE_REPLY_CJK: &[&str] = &["用户", "回复", "角色", "语气", "ユーザー"];

/// Parts of an identifier that everyday code seldom has.
const REPLY_NOUNS: &[&str] = &["reply", "scene", "tone", "narration", "narrative", "persona"];
/// Parts that it often has; they count beside a planning verb.
const EVERYDAY_NOUNS: &[&str] = &["response", "answer", "character", "user", "story"];
const PLANNING_VERBS: &[&str] = &["plan", "analyze", "analyse", "craft", "draft", "think"];

const PLANNING_STEMS: &[&str] = &[
    "plan", "think", "thought", "analy", "reason", "note", "draft", "option", "choice", "goal", "decid",
    "decision", "consider", "outline", "beat", "pacing",
];

/// The first word that speaks of the reply.
pub(super) fn reply_word<'t>(mut block: impl Iterator<Item = Line<'t>>) -> Option<&'static str> {
    block.find_map(|line| {
        let lower = line.text.to_lowercase();
        let cjk = || ABOUT_THE_REPLY_CJK.iter().find(|word| lower.contains(*word));
        ABOUT_THE_REPLY.iter().find(|word| has_word(&lower, word)).or_else(cjk).copied()
    })
}

/// The first identifier that speaks of the reply, such as `plan_reply`.
pub(super) fn reply_identifier<'t>(block: impl Iterator<Item = Line<'t>>) -> Option<&'t str> {
    let mut identifiers =
        block.flat_map(|line| line.text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_'));
    identifiers.find(|identifier| {
        let parts = identifier_parts(identifier);
        let has = |words: &[&str]| parts.split(' ').any(|part| words.contains(&part));
        has(REPLY_NOUNS) || has(EVERYDAY_NOUNS) && has(PLANNING_VERBS)
    })
}

/// Whether the block speaks of the reply, or of planning it.
pub(super) fn is_planning<'t>(block: impl Iterator<Item = Line<'t>> + Clone) -> bool {
    let plans = |line: Line| {
        let lower = line.text.to_lowercase();
        let mut words = lower.split(|c: char| !c.is_alphabetic());
        words.any(|word| PLANNING_STEMS.iter().any(|stem| word.starts_with(stem)))
    };
    block.clone().any(plans) || reply_word(block).is_some()
}

fn has_word(text: &str, word: &str) -> bool {
    let is_word = |c: char| c.is_alphanumeric() || c == '_';
    text.match_indices(word)
        .any(|(at, _)| !text[..at].ends_with(is_word) && !text[at + word.len()..].starts_with(is_word))
}

/// `planReply` and `plan_reply` both give `plan reply`.
fn identifier_parts(identifier: &str) -> String {
    let mut parts = String::new();
    let mut after_lowercase = false;
    for c in identifier.chars() {
        if c == '_' || c.is_ascii_uppercase() && after_lowercase {
            parts.push(' ');
        }
        if c != '_' {
            parts.push(c.to_ascii_lowercase());
        }
        after_lowercase = c.is_ascii_lowercase();
    }
    parts
}
