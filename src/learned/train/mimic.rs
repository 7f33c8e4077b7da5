//! Makes mock Chinese out of English messages.
//!
//! In most logs Chinese is common in answers and rare in reasoning, so a model would learn that
//! Chinese *is* the answer. A mock message keeps its cue words, marks, layout and repeats, and has
//! meaningless Chinese for all else. That teaches the shape of Chinese reasoning without any topic.

use super::super::cues::{chinese_words, cue};
use super::super::lexer::Lexer;
use super::super::math::{hash_bytes, mix};
use super::super::tokens::{Gap, Shape, Token};
use super::messages::Message;
use super::random::Random;

/// The share of English messages that get a mock, and what a mock weighs beside its original.
const SHARE: f32 = 0.7;
const WEIGHT: f32 = 0.6;

/// The most pairs of characters to draw on, and the fewest that are worth it.
const MOST_FILLERS: usize = 1 << 16;
const LEAST_FILLERS: usize = 1 << 10;

/// Words that Chinese does without.
const DROPPED: [&str; 10] = ["the", "a", "an", "to", "s", "m", "ll", "ve", "re", "it"];

/// The mock of one message.
pub(super) struct Mock<'a> {
    original: Message<'a>,
    reasoning: String,
    content: String,
}

impl Mock<'_> {
    pub(super) fn message(&self) -> Message<'_> {
        Message {
            reasoning: &self.reasoning,
            content: &self.content,
            weight: self.original.weight * WEIGHT,
            mock: true,
            ..self.original
        }
    }
}

/// Mocks of some of the English messages. There are none unless the messages hold Chinese too.
pub(super) fn mocks<'a>(messages: &[Message<'a>]) -> Vec<Mock<'a>> {
    let mut random = Random(6);
    let fillers = fillers(messages, &mut random);
    if fillers.len() < LEAST_FILLERS {
        return Vec::new();
    }
    let english = |text: &str| text.bytes().filter(|byte| !byte.is_ascii()).count() * 20 <= text.len();
    let mut mocks = Vec::new();
    for &original in messages {
        if english(original.reasoning) && english(original.content) && random.fraction() < SHARE {
            let salt = random.next() as u32;
            let [reasoning, content] =
                [original.reasoning, original.content].map(|text| mock(text, &fillers, salt));
            if reasoning.is_empty() == original.reasoning.is_empty() && !content.is_empty() {
                mocks.push(Mock { original, reasoning, content });
            }
        }
    }
    mocks
}

/// Pairs of Chinese characters from the messages, none of them a cue.
fn fillers<'a>(messages: &[Message<'a>], random: &mut Random) -> Vec<&'a str> {
    let mut fillers = Vec::new();
    for message in messages.iter().filter(|message| !message.content.is_ascii()) {
        let tokens: Vec<Token> = Lexer::new(message.content).take(200).collect();
        if tokens.iter().any(|token| token.shape == Shape::Syllable) {
            continue;
        }
        let plain = |token: &Token| token.shape == Shape::Han && token.sense == 0 && token.gap == Gap::None;
        for pair in tokens.chunks_exact(2).filter(|pair| pair.iter().all(plain)) {
            fillers.extend(message.content.get(pair[0].start as usize..pair[1].start as usize + 3));
        }
    }
    random.pick(fillers.into_iter(), MOST_FILLERS)
}

/// The same `salt` gives the same Chinese for the same word.
fn mock(text: &str, fillers: &[&str], salt: u32) -> String {
    let mut out = String::with_capacity(text.len());
    let mut rest = text;
    while let Some(next) = rest.chars().next() {
        let letters = rest.bytes().take_while(u8::is_ascii_alphabetic).count();
        let (piece, after) = rest.split_at(letters.max(next.len_utf8()));
        let in_chinese = out.chars().next_back().is_some_and(|last| !last.is_ascii());
        let ends_clause = after.chars().next().is_none_or(|next| next.is_whitespace() || next == '*');
        match piece {
            " " | "'" | "’" if in_chinese => {}
            "." if ends_clause && !is_list_number(&out) => out.push('。'),
            "," if ends_clause => out.push('，'),
            ":" if ends_clause => out.push('：'),
            "?" => out.push('？'),
            "!" => out.push('！'),
            _ if letters == 0 || out.ends_with('\\') => out.push_str(piece),
            word => out.push_str(translate(word, fillers, salt)),
        }
        rest = after;
    }
    out.trim().to_owned()
}

fn is_list_number(out: &str) -> bool {
    let before = out.trim_end_matches(|last: char| last.is_ascii_digit());
    before.len() < out.len()
        && before.trim_end_matches(' ').chars().next_back().is_none_or(|last| last == '\n')
}

fn translate<'a>(word: &'a str, fillers: &[&'a str], salt: u32) -> &'a str {
    let hash = hash_bytes(word.to_ascii_lowercase().as_bytes());
    let draw = (mix(mix(hash, salt), 0) >> 8) as usize;
    let choices = chinese_words(cue(hash));
    if let Some(cue_word) = choices.clone().nth(draw % choices.count().max(1)) {
        cue_word
    } else if DROPPED.iter().any(|dropped| dropped.eq_ignore_ascii_case(word)) {
        ""
    } else if word.len() == 1
        || (word.starts_with(|first: char| first.is_ascii_uppercase()) && draw.is_multiple_of(4))
    {
        // Symbols and some names stay in Latin letters.
        word
    } else {
        let filler = fillers[draw % fillers.len()];
        if word.len() <= 3 { &filler[..3] } else { filler }
    }
}
