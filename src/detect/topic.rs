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
    block: impl Iterator<Item = Line<'t>> + Clone,
    manner: Manner,
    after: &str,
) -> Result<&'t str, &'static str> {
    static INTENT: LazyLock<Regex> = LazyLock::new(|| {
        regex(
            r"(?i-u:\b(?:the user (?:[a-z]+(?:s|ed)|just|said)|(?:I|we)(?:'ll| should| need| will| must| can)|need to|let me)\b)|我",
        )
    });
    static READER: LazyLock<Regex> = LazyLock::new(|| regex(r#"(?i-u:\byour?\b)"#));
    static NARRATION: LazyLock<Regex> =
        LazyLock::new(|| regex(r"(?-u)\bI (?:[a-z]+[a-df-z]ed|was|had|went|ran|saw|should have)\b"));
    static REMARK: LazyLock<Regex> = LazyLock::new(|| {
        regex(concat!(
            r"^(?:(?:This|That|These|The above) (?:function|code|script|class|method|snippet|list|checklist|plan|report",
            r"|experiment|should|covers|runs|returns)|You can (?:paste|copy|use|run|call)|Let me know|Feel free)",
        ))
    });

    let words = match manner {
        Manner::Code => reply_identifier(block.clone()),
        Manner::Notes { has_code: true } => {
            reply_identifier(block.clone()).or_else(|| reply_word(block.clone()))
        }
        _ => reply_word(block.clone()),
    };
    let words =
        words.ok_or("safeguard: the block does not speak of the reply (the user, the scene, the tone)")?;
    // A draft of the reply may stand in quotes.
    let unquoted = || block.clone().flat_map(|line| line.text.split(['"', '“', '”']).step_by(2));
    let count = |pattern: &Regex| unquoted().map(|text| pattern.find_iter(text).count()).sum::<usize>();
    match manner {
        _ if REMARK.is_match(after.trim_start()) => {
            Err("safeguard: what follows remarks on the block, so both are the answer")
        }
        Manner::Talk { .. } if count(&READER) > 0 => Err("safeguard: the block speaks to the reader"),
        Manner::Talk { .. } if count(&NARRATION) > 1 => Err("safeguard: the block tells a story"),
        Manner::Talk { is_sure: false } if count(&INTENT) == 0 => {
            Err("safeguard: the block says nothing of what the user wants or what to write")
        }
        _ => Ok(words),
    }
}

/// The first word that speaks of the reply.
fn reply_word<'t>(mut block: impl Iterator<Item = Line<'t>>) -> Option<&'t str> {
    static ABOUT_THE_REPLY: LazyLock<Regex> = LazyLock::new(|| {
        regex(concat!(
            r"(?i-u:\b(?:user|response|reply|the (?:prompt|reader)|scene|characters?|tone|narrat(?:ion|ive)|role-?play|persona)\b",
            r"|\{\{char\}\})|用户|回复|角色|语气|ユーザー",
        ))
    });
    /// After `user` or `response`, these make it a thing in a program or a study.
    const COMPOUNDS: &[&str] = &[
        "of",
        "interface",
        "table",
        "account",
        "accounts",
        "name",
        "id",
        "data",
        "model",
        "profile",
        "login",
        "guide",
        "experience",
        "session",
        "auth",
        "authentication",
        "time",
        "times",
        "body",
        "code",
        "header",
        "rate",
        "=",
    ];

    block.find_map(|line| {
        let mut words = ABOUT_THE_REPLY.find_iter(line.text);
        let next_word = |end: usize| line.text[end..].split([' ', ',', '.']).nth(1).unwrap_or("");
        Some(words.find(|word| !COMPOUNDS.contains(&next_word(word.end())))?.as_str())
    })
}

/// The first identifier that speaks of the reply, such as `plan_reply`.
pub(super) fn reply_identifier<'t>(block: impl Iterator<Item = Line<'t>>) -> Option<&'t str> {
    /// Everyday code seldom has these.
    const REPLY_NOUNS: &[&str] = &["reply", "scene", "tone", "narration", "narrative", "persona"];
    /// It often has these, so they count only beside a planning verb.
    const EVERYDAY_NOUNS: &[&str] = &["response", "answer", "character", "user", "story"];
    const PLANNING_VERBS: &[&str] = &["plan", "analyze", "analyse", "craft", "draft", "think"];

    let is_in_name = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_';
    let identifiers = block.flat_map(|line| line.text.as_bytes().split(move |byte| !is_in_name(byte)));
    let mut telling = identifiers.filter(|identifier| {
        let (mut noun, mut everyday, mut verb) = (false, false, false);
        let parts = identifier.chunk_by(|a, b| a.is_ascii_alphabetic() && b.is_ascii_lowercase());
        for part in parts.filter(|part| part.len() >= 4) {
            let is = |words: &[&str]| words.iter().any(|word| part.eq_ignore_ascii_case(word.as_bytes()));
            (noun, everyday, verb) =
                (noun || is(REPLY_NOUNS), everyday || is(EVERYDAY_NOUNS), verb || is(PLANNING_VERBS));
        }
        noun || everyday && verb
    });
    std::str::from_utf8(telling.next()?).ok()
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
