//! Tells a marker from a mention of one, by the text around it.

use std::ops::Range;

use super::mention_words::{
    CJK_FOLLOW_WORDS, CJK_LEAD_WORDS, CJK_TAG_WORDS, CONNECTIVES, DESCRIPTIONS, LABELS, LEAD_WORDS,
    PLACEHOLDER_WORDS, PREDICATES, QUOTES, TAG_WORDS,
};
use crate::rules::{NeedMore, Rules, Token};

/// How far to either side inline code is looked for. It bounds the work for each marker.
pub(crate) const CONTEXT: usize = 2048;

/// How many repeats of an opener, one straight after another, count as part of it.
pub(crate) const MAX_REPEATS: usize = 8;

/// Why a marker is plain text.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Mention {
    Fenced,
    Indented,
    InlineCode,
    Quoted,
    CalledATag,
    InSentence,
    Placeholder,
}

impl Mention {
    pub fn reason(self) -> &'static str {
        match self {
            Self::Fenced => "it is in fenced code or in JSON",
            Self::Indented => "it is in indented code",
            Self::InlineCode => "it is in inline code",
            Self::Quoted => "it is in quotes",
            Self::CalledATag => "the sentence calls it a tag",
            Self::InSentence => "it is part of a sentence",
            Self::Placeholder => "the pair holds only a placeholder or a connective",
        }
    }
}

/// A marker and the text on either side of it on its line.
pub(crate) struct Context<'t> {
    before: &'t str,
    after: &'t str,
    /// The line goes on in text that has not arrived.
    open_ended: bool,
}

impl<'t> Context<'t> {
    /// Looks back no further than `floor`, where the block or the answer began.
    pub fn new(text: &'t str, floor: usize, marker: Range<usize>, complete: bool) -> Self {
        let mut from = floor.max(marker.start.saturating_sub(CONTEXT)).min(marker.start);
        while !text.is_char_boundary(from) {
            from += 1;
        }
        let mut to = text.len().min(marker.end + CONTEXT);
        while !text.is_char_boundary(to) {
            to -= 1;
        }
        let (before, after) = (&text[from..marker.start], &text[marker.end..to]);
        let line_start = memchr::memrchr(b'\n', before.as_bytes()).map_or(0, |at| at + 1);
        let line_end = memchr::memchr(b'\n', after.as_bytes());
        Self {
            before: &before[line_start..],
            after: &after[..line_end.unwrap_or(after.len())],
            open_ended: !complete && line_end.is_none() && text.len() < marker.end + CONTEXT,
        }
    }

    pub fn starts_line(&self) -> bool {
        self.before.trim_start().is_empty()
    }

    /// Whether only emphasis marks stand before the marker, and they do not just set it off.
    pub fn starts_emphasised_line(&self) -> bool {
        self.before.trim_start_matches(['*', '_']).is_empty() && self.after.starts_with(char::is_alphabetic)
    }

    /// Whether a closer or a tool call inside a block is only mentioned.
    ///
    /// The stream classifier asks too, so this waits for more text rather than guess.
    pub fn in_block(&self, rules: &Rules, token: Token) -> Result<Option<Mention>, NeedMore> {
        if self.before.is_empty() {
            return Ok(None);
        }
        let role = &rules.roles[token.marker];
        if role.tool_call && self.follows_word() {
            return Ok(Some(Mention::InSentence));
        }
        if let Some(mention) = self.code_or_quotes()? {
            return Ok(Some(mention));
        }
        if self.follows_word() && self.tag_word_after()? {
            return Ok(Some(Mention::CalledATag));
        }
        let openers = role.closes.iter().flat_map(|&dialect| &rules.dialects[dialect].openers);
        let mut between = openers.filter_map(|&opener| self.before.rsplit_once(&rules.markers[opener].text));
        Ok(between.any(|(_, body)| is_placeholder(body, true)).then_some(Mention::Placeholder))
    }

    /// Whether an opener or a header in the answer is only mentioned.
    pub fn as_opener(&self) -> Option<Mention> {
        let opening_quote = |(open, _): &(char, char)| self.after_opening_quote(*open);
        self.code_or_quotes().unwrap_or(None).or_else(|| match () {
            () if self.before.starts_with("    ") && self.starts_line() => Some(Mention::Indented),
            () if QUOTES.iter().any(opening_quote) || self.in_spaced_quotes() => Some(Mention::Quoted),
            () if self.called_a_tag() => Some(Mention::CalledATag),
            () if self.after_lead_word() || self.is_listed() => Some(Mention::InSentence),
            () => None,
        })
    }

    /// Whether a closer that no opener awaits is only mentioned.
    pub fn as_lone_closer(&self) -> Option<Mention> {
        self.code_or_quotes().unwrap_or(None).or_else(|| {
            let after_sentence = self.before.ends_with(['.', '!', '?', '。', '！', '？']);
            let cjk_follows = self.before.trim_end().ends_with(is_cjk)
                && CJK_FOLLOW_WORDS.iter().any(|word| self.after.trim_start().starts_with(word));
            match () {
                () if after_sentence => None,
                () if self.in_spaced_quotes() => Some(Mention::Quoted),
                () if self.called_a_tag() => Some(Mention::CalledATag),
                () if self.after_lead_word() || self.is_listed() || self.within_sentence() || cjk_follows => {
                    Some(Mention::InSentence)
                }
                () => None,
            }
        })
    }

    /// Whether the sentence runs on through the marker, as it does through a word.
    pub fn within_sentence(&self) -> bool {
        let before = self.before.strip_suffix([' ', '(']).unwrap_or("");
        let leads_in = before.ends_with(|c: char| c.is_alphanumeric() || ",:-*> ".contains(c));
        let runs_on = match self.after.strip_prefix(' ') {
            Some(rest) => rest.starts_with(|c: char| {
                c.is_lowercase() || is_cjk(c) && before.ends_with(is_cjk) || "(-—|".contains(c)
            }),
            None => self.after.starts_with(['.', ',', ';', ':', ')', '?', '!']),
        };
        let emphasised = self.before.ends_with("**") && self.after.starts_with("**") && {
            !self.before.trim_end_matches('*').ends_with(|c: char| !c.is_whitespace())
        };
        leads_in && !before.trim().is_empty() && runs_on || emphasised
    }

    pub fn called_a_tag(&self) -> bool {
        let before = self.before.trim_end_matches([' ', ':', '：']);
        let cjk_after = CJK_TAG_WORDS.iter().any(|word| self.after.trim_start().starts_with(word));
        self.tag_word_after().unwrap_or(false)
            || self.is_subject()
            || self.is_described()
            || CJK_TAG_WORDS.iter().any(|word| before.ends_with(word))
            || cjk_after
    }

    /// `</think> closes the block`.
    fn is_subject(&self) -> bool {
        let next =
            self.after.strip_prefix(' ').and_then(|rest| rest.split(|c: char| !c.is_alphabetic()).next());
        (self.before.is_empty() || self.follows_space())
            && next.is_some_and(|word| PREDICATES.contains(&word))
    }

    /// `The closing tag is </think>`, or `end: </think>`.
    fn is_described(&self) -> bool {
        let Some(before) = self.before.strip_suffix(' ') else { return false };
        let (word, rest) = match before.strip_suffix(':') {
            Some(labelled) if is_one_of(last_word(labelled).trim_matches('*'), LABELS) => return true,
            labelled => split_last_word(labelled.unwrap_or(before)),
        };
        let word = if is_one_of(word, &["is", "are", "was"]) { last_word(rest) } else { word };
        is_one_of(word, TAG_WORDS) || is_one_of(word, DESCRIPTIONS)
    }

    /// The marker is an item of a list, or a cell of a table.
    fn is_listed(&self) -> bool {
        let before = self.before.trim_ascii();
        let is_item =
            matches!(before.trim_start_matches(|c: char| c.is_ascii_digit()), "-" | "*" | "•" | ".");
        (is_item || before.starts_with('|') && before.ends_with('|'))
            && self.follows_space()
            && !self.after.starts_with(char::is_alphanumeric)
    }

    fn in_spaced_quotes(&self) -> bool {
        self.before.trim_end().ends_with('«') && self.after.trim_start().starts_with('»')
    }

    pub fn follows_space(&self) -> bool {
        self.before.ends_with(' ')
    }

    fn follows_word(&self) -> bool {
        self.before.strip_suffix(' ').is_some_and(|rest| rest.ends_with(char::is_alphabetic))
    }

    fn after_lead_word(&self) -> bool {
        let before = self.before.trim_end_matches([' ', ',']);
        let word = last_word(before);
        // "Option A </think>" ends a thought; "a </think>" does not.
        let is_letter = word == "A" && word.len() < before.trim_start().len();
        self.follows_space() && is_one_of(word, LEAD_WORDS) && !is_letter
            || CJK_LEAD_WORDS.iter().any(|word| before.ends_with(word))
    }

    fn tag_word_after(&self) -> Result<bool, NeedMore> {
        let Some(rest) = self.after.strip_prefix([' ', '-']) else {
            return if self.after.is_empty() { self.or_wait(false) } else { Ok(false) };
        };
        match rest.find(|c: char| !c.is_alphabetic()) {
            Some(len) => Ok(TAG_WORDS.contains(&&rest[..len])),
            None if TAG_WORDS.iter().any(|word| word.starts_with(rest)) => {
                self.or_wait(TAG_WORDS.contains(&rest))
            }
            None => Ok(false),
        }
    }

    fn code_or_quotes(&self) -> Result<Option<Mention>, NeedMore> {
        if let Some(&(_, close)) = QUOTES.iter().find(|(open, _)| self.after_opening_quote(*open)) {
            if self.after.is_empty() {
                self.or_wait(false)?;
            }
            if self.after.starts_with(close) {
                return Ok(Some(Mention::Quoted));
            }
        }
        Ok(self.in_inline_code()?.then_some(Mention::InlineCode))
    }

    /// In `say "hi"</think>"Hi"` the quote before the marker closes something else.
    fn after_opening_quote(&self, quote: char) -> bool {
        let closing = |c: char| c.is_ascii_alphanumeric() || ".!?。".contains(c);
        self.before.strip_suffix(quote).is_some_and(|rest| !rest.ends_with(closing))
    }

    fn in_inline_code(&self) -> Result<bool, NeedMore> {
        // The end of a fence, which the answer may follow with another.
        if self.before.trim_ascii_start() == "```" {
            return Ok(false);
        }
        let mut open = None;
        for (_, len) in backtick_runs(self.before) {
            open = match open {
                None => Some(len),
                Some(awaited) => (awaited != len).then_some(awaited),
            };
        }
        // A stray backtick earlier on the line must not hide the plainest case.
        if self.before.ends_with("<code>") {
            return Ok(true);
        }
        let hugging = self.before.strip_suffix('`').is_some_and(|rest| rest.ends_with([' ', '(']));
        let Some(awaited) = open.or(hugging.then_some(1)) else { return Ok(false) };
        match backtick_runs(self.after).find(|&(_, len)| len == awaited) {
            Some((end, _)) if end < self.after.len() => Ok(true),
            found => self.or_wait(found.is_some()),
        }
    }

    fn or_wait(&self, answer: bool) -> Result<bool, NeedMore> {
        if self.open_ended { Err(NeedMore) } else { Ok(answer) }
    }
}

/// [`Context::in_block`] for a text that is all there.
pub(super) fn in_whole_block(rules: &Rules, text: &str, floor: usize, token: Token) -> Option<Mention> {
    Context::new(text, floor, token.range(), true).in_block(rules, token).unwrap_or(None)
}

/// Whether the text between a pair on one line stands in for reasoning instead of being some.
///
/// A single word such as `reasoning` does so only `in_sentence`.
pub(super) fn is_placeholder(body: &str, in_sentence: bool) -> bool {
    if body.len() > 64 || body.is_empty() {
        return false;
    }
    if !body.contains(' ') && [".*", ".+", "]*", "]+"].iter().any(|repeat| body.contains(repeat)) {
        return true;
    }
    let body = body.replace("\\n", " ").to_lowercase();
    let body = body.trim();
    let words: Vec<_> = body.split(|c: char| !c.is_alphanumeric()).filter(|w| !w.is_empty()).collect();
    let bracketed = [('{', '}'), ('[', ']'), ('<', '>')]
        .iter()
        .any(|&(open, close)| body.starts_with(open) && body.ends_with(close) && words.len() <= 4);
    match words[..] {
        [] => in_sentence || !body.is_empty(),
        [word] if is_connective(word) => true,
        [word] if word.is_ascii() && !in_sentence && word == body => false,
        _ => bracketed || words.iter().all(|word| PLACEHOLDER_WORDS.contains(word) || is_connective(word)),
    }
}

pub(super) fn is_connective(word: &str) -> bool {
    CONNECTIVES.contains(&word)
}

/// The end and length of each run of backticks.
fn backtick_runs(text: &str) -> impl Iterator<Item = (usize, usize)> {
    let mut from = 0;
    std::iter::from_fn(move || {
        let start = from + memchr::memchr(b'`', &text.as_bytes()[from..])?;
        from = start + text[start..].bytes().take_while(|&b| b == b'`').count();
        Some((from, from - start))
    })
}

fn last_word(text: &str) -> &str {
    /// No word that matters is longer, and a line may have no spaces at all.
    const LONGEST: usize = 12;
    let in_word = text.chars().rev().take(LONGEST).take_while(|&c| !c.is_whitespace() && c != '(');
    &text[text.len() - in_word.map(char::len_utf8).sum::<usize>()..]
}

fn split_last_word(text: &str) -> (&str, &str) {
    let word = last_word(text);
    (word, text[..text.len() - word.len()].trim_end())
}

fn is_one_of(word: &str, words: &[&str]) -> bool {
    words.iter().any(|known| known.eq_ignore_ascii_case(word))
}

fn is_cjk(c: char) -> bool {
    matches!(c, '\u{3040}'..='\u{30ff}' | '\u{4e00}'..='\u{9fff}' | '\u{ac00}'..='\u{d7af}')
}
