//! Splits text into tokens. Most of the model's time goes here, so it reads eight bytes at once.

use super::cues::cue;
use super::math::hash_packed;
use super::tokens::{AFTER_HARD_BREAK, Gap, INDENTED, ModelToken, NUMBER, TokenShape};

/// A one in each of eight bytes.
const EACH: u64 = u64::MAX / 0xFF;
/// A Han character this soon after kana, in bytes, is Japanese.
const JAPANESE_REACH: usize = 60;

/// All the tokens of a text.
pub(super) fn tokenize(text: &str) -> Vec<ModelToken> {
    let mut tokens = Vec::with_capacity(text.len() / 3 + 1);
    for token in Lexer::new(text) {
        tokens.push(token);
    }
    tokens
}

/// The tokens of a text, one at a time. The first counts as following a blank line.
pub(super) struct Lexer<'a> {
    text: &'a str,
    at: usize,
    japanese_until: usize,
}

/// A token, less its place.
struct Piece {
    length: usize,
    hash: u32,
    shape: TokenShape,
    sense: u8,
}

impl<'a> Lexer<'a> {
    pub(super) fn new(text: &'a str) -> Self {
        Self { text, at: 0, japanese_until: 0 }
    }

    /// The length in bytes of the token that a text starts with.
    pub(super) fn first_length(text: &'a str) -> usize {
        let mut lexer = Self::new(text);
        lexer.next();
        lexer.at
    }

    #[inline(always)]
    fn eight(&self, at: usize) -> u64 {
        crate::model::vocabulary::eight(self.text.as_bytes(), at)
    }

    #[inline(always)]
    fn char(&self, at: usize) -> Option<char> {
        self.text.get(at..)?.chars().next()
    }

    /// Skips any whitespace, and returns it as a gap and spacing.
    fn skip_gap(&mut self, mut spaces: usize) -> Option<(Gap, u8)> {
        let mut breaks = if self.at == spaces { 2 } else { 0 };
        let mut spacing = 0;
        loop {
            let next = self.char(self.at)?;
            match next {
                '\n' => {
                    if breaks == 0 && spaces >= 2 {
                        spacing = AFTER_HARD_BREAK;
                    }
                    breaks = 2.min(breaks + 1);
                    spaces = 0;
                }
                _ if next.is_whitespace() && next != '\r' => spaces += 1,
                // Carriage returns among them, so that CRLF reads as LF.
                '\0'..' ' => {}
                _ => break,
            }
            self.at += next.len_utf8();
        }
        if breaks > 0 && spaces >= 2 {
            spacing |= INDENTED;
        }
        let gap = match (breaks, spaces) {
            (0, 0) => Gap::None,
            (0, _) => Gap::Space,
            (1, _) => Gap::Line,
            _ => Gap::Blank,
        };
        Some((gap, spacing))
    }

    /// Reads a word. A capital after small letters starts the next, as in `doneThe`.
    #[inline(always)]
    fn word(&self, bytes: u64, shape: TokenShape) -> Piece {
        let capitals = within(bytes, b'A', b'Z');
        let leading = packed(capitals, run(capitals));
        let mut length = run(leading | within(bytes, b'a', b'z'));
        if length == 8 || (bytes >> (8 * length)) & 0x80 != 0 {
            length = self.word_end(self.at + length) - self.at;
        }
        // A capital's marker bit, moved two places down, is the bit that makes it small.
        let hash = hash_packed(packed(bytes | leading >> 2, length));
        Piece { length, hash, shape, sense: cue(hash) }
    }

    /// Where a long or accented word ends.
    fn word_end(&self, mut at: usize) -> usize {
        while let Some(letter) = self.char(at) {
            let shouting = || {
                letter.is_ascii_uppercase()
                    && self.text[..at].ends_with(|last: char| last.is_ascii_uppercase())
            };
            let goes_on = if letter.is_ascii() {
                letter.is_ascii_lowercase() || shouting()
            } else {
                wide_shape(letter).is_word()
            };
            if !goes_on {
                break;
            }
            at += letter.len_utf8();
        }
        at
    }

    /// Reads a Han character, or a cue word of two. Each has three bytes.
    #[inline(always)]
    fn han(&self, bytes: u64) -> Piece {
        let hash = hash_packed(packed(bytes, 3));
        // Japanese shares these characters, but says nothing about Chinese reasoning.
        if self.at < self.japanese_until {
            return Piece { length: 3, hash: !hash, shape: TokenShape::Syllable, sense: 0 };
        }
        let pair = hash_packed(packed(bytes, 6));
        // The second test guards against a hash that matches by chance.
        if cue(pair) != 0 && self.text.is_char_boundary(self.at + 6) {
            Piece { length: 6, hash: pair, shape: TokenShape::Han, sense: cue(pair) }
        } else {
            Piece { length: 3, hash, shape: TokenShape::Han, sense: cue(hash) }
        }
    }

    /// Reads a [`TokenShape::Syllable`], which has three bytes too.
    #[inline(always)]
    fn syllable(&mut self, bytes: u64) -> Piece {
        self.japanese_until = self.at + JAPANESE_REACH;
        Piece { length: 3, hash: hash_packed(packed(bytes, 3)), shape: TokenShape::Syllable, sense: 0 }
    }

    /// Reads a character that is not ASCII, or the word that it starts.
    #[inline(always)]
    fn wide(&mut self, bytes: u64) -> Option<Piece> {
        // The first two bytes of UTF-8 are enough to know the commonest.
        match (bytes as u16).swap_bytes() {
            0xE390..=0xE9BF => return Some(self.han(bytes)),
            0xE381..=0xE383 => return Some(self.syllable(bytes)),
            _ => {}
        }
        let first = self.char(self.at)?;
        let (length, shape) = (first.len_utf8(), wide_shape(first));
        let hash = hash_packed(packed(bytes, length));
        Some(match shape {
            TokenShape::Syllable => self.syllable(bytes),
            TokenShape::Lower | TokenShape::Capital => self.word(bytes, shape),
            TokenShape::Picture => Piece { length, hash, shape, sense: u8::MAX },
            _ => match ascii_twin(first) {
                Some(twin) => Piece { length, ..marks(twin.into()) },
                None => Piece { length, hash, shape, sense: WIDE_MARKS + (hash >> 26) as u8 },
            },
        })
    }
}

impl Iterator for Lexer<'_> {
    type Item = ModelToken;

    #[inline(always)]
    fn next(&mut self) -> Option<ModelToken> {
        let text = self.text.as_bytes();
        let at_start = self.at == 0;
        let spaced = *text.get(self.at)? == b' ';
        self.at += usize::from(spaced);
        // Only control codes, the space and characters with these first bytes can be whitespace.
        let unusual = match *text.get(self.at)? {
            0..=b' ' | 0xC2 | 0xE1 | 0xE2 => true,
            0xE3 => text.get(self.at + 1) == Some(&0x80),
            _ => at_start,
        };
        let (gap, spacing) = if unusual {
            self.skip_gap(usize::from(spaced))?
        } else {
            (if spaced { Gap::Space } else { Gap::None }, 0)
        };
        let start = u32::try_from(self.at).ok()?;
        let bytes = self.eight(self.at);
        let first = bytes as u8;
        let Piece { length, hash, shape, sense } = if first.is_ascii_alphabetic() {
            self.word(bytes, if first < b'a' { TokenShape::Capital } else { TokenShape::Lower })
        } else if first.is_ascii_digit() {
            let length = run(within(bytes, b'0', b'9'));
            Piece {
                length,
                hash: hash_packed(packed(bytes, length)),
                shape: TokenShape::Number,
                sense: NUMBER,
            }
        } else if first.is_ascii() {
            marks(bytes)
        } else {
            self.wide(bytes)?
        };
        self.at += length;
        Some(ModelToken { hash, start, shape, gap, sense, spacing })
    }
}

/// Sets the top bit of each byte that is in an ASCII range, and no other bit.
#[inline(always)]
fn within(bytes: u64, low: u8, high: u8) -> u64 {
    let seven = bytes & (EACH * 0x7F);
    let from_low = seven + EACH * u64::from(0x80 - low);
    let past_high = seven + EACH * u64::from(0x7F - high);
    from_low & !past_high & !bytes & (EACH * 0x80)
}

/// How many of the first bytes have their top bit set.
#[inline(always)]
fn run(marked: u64) -> usize {
    (!marked & (EACH * 0x80)).trailing_zeros() as usize / 8
}

/// The first `length` bytes.
#[inline(always)]
fn packed(bytes: u64, length: usize) -> u64 {
    bytes & ((1_u128 << (8 * length.min(8))) - 1) as u64
}

/// The ASCII marks have three senses each, from [`NUMBER`] up to here.
const WIDE_MARKS: u8 = NUMBER + 1 + 3 * 33;

/// The shape of each ASCII mark, and the first of its senses.
static ASCII_MARKS: [(TokenShape, u8); 128] = {
    let mut table = [(TokenShape::Mark, NUMBER + 1); 128];
    let (mut mark, mut sense) = (0_u8, NUMBER + 4);
    while mark < 128 {
        if mark.is_ascii_punctuation() {
            table[mark as usize] = (ascii_shape(mark), sense);
            sense += 3;
        }
        mark += 1;
    }
    table
};

/// Reads a run of one ASCII mark. More than three count as three.
#[inline(always)]
fn marks(bytes: u64) -> Piece {
    let mark = bytes & 0x7F;
    let length = (bytes ^ (EACH * mark)).trailing_zeros() as usize / 8;
    let counted = length.clamp(1, 3);
    let (shape, sense) = ASCII_MARKS[mark as usize];
    Piece { length, hash: hash_packed(packed(bytes, counted)), shape, sense: sense + counted as u8 - 1 }
}

/// Marks that mean the same share their weights.
fn ascii_twin(mark: char) -> Option<u8> {
    match mark {
        '’' => Some(b'\''),
        '。' => Some(b'.'),
        '，' => Some(b','),
        '：' => Some(b':'),
        '；' => Some(b';'),
        '？' => Some(b'?'),
        '！' => Some(b'!'),
        '（' => Some(b'('),
        '）' => Some(b')'),
        _ => None,
    }
}

const fn ascii_shape(mark: u8) -> TokenShape {
    match mark {
        b'.' | b'!' | b'?' => TokenShape::Stop,
        b',' | b';' => TokenShape::Pause,
        b':' => TokenShape::Colon,
        b')' | b']' | b'}' | b'>' | b'%' => TokenShape::Close,
        b'"' | b'*' | b'`' | b'$' => TokenShape::Paired,
        _ => TokenShape::Mark,
    }
}

/// Goes by fixed ranges, since the standard library's Unicode tables change between releases.
fn wide_shape(c: char) -> TokenShape {
    match c {
        '\u{3400}'..='\u{9FFF}' => TokenShape::Han,
        '。' | '！' | '？' | '…' | '।' | '؟' => TokenShape::Stop,
        '，' | '、' | '；' => TokenShape::Pause,
        '：' => TokenShape::Colon,
        '”' | '」' | '』' | '）' | '】' | '》' | '»' => TokenShape::Close,
        '×' | '÷' | '\u{1680}' => TokenShape::Mark,
        'À'..='Þ' | 'Α'..='Ω' | 'Ѐ'..='Я' => TokenShape::Capital,
        '\u{0E00}'..='\u{0EFF}' | '\u{3040}'..='\u{30FF}' | '\u{AC00}'..='\u{D7AF}' => TokenShape::Syllable,
        'ß'..='\u{1FFF}' => TokenShape::Lower,
        '\u{2600}'..='\u{27BF}' | '\u{FE0F}' | '\u{1F000}'..='\u{1FAFF}' => TokenShape::Picture,
        _ => TokenShape::Mark,
    }
}
