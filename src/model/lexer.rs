//! Splits text into tokens, and finds each one's row.
//!
//! Letters are told by fixed ranges, since the standard library's Unicode tables change between releases.

use super::math::mix;
use super::tokens::{Gap, ModelToken, Script, TokenShape, mark_row};
use super::vocabulary::{
    FIRST_WORD_ROW, NUMBER_ROW, PICTURE_ROW, UNKNOWN_WORD_ROWS, Vocabulary, WIDE_MARK_ROWS, eight, hash,
    is_unspaced,
};

/// No word of the vocabulary has more bytes than this.
const LONGEST_WORD: usize = 48;
pub(super) const LONGEST_UNSPACED: usize = 21;
/// A one in each of eight bytes.
const EACH: u64 = u64::MAX / 0xFF;
/// An unknown word takes the row of its longest known prefix, if that has this many bytes.
const LEAST_STEM_BYTES: usize = 3;

/// The tokens of a text, one at a time. The first counts as following a blank line.
pub(super) struct Lexer<'a> {
    text: &'a str,
    at: usize,
    vocabulary: Vocabulary<'a>,
}

/// A token, less its place.
struct Lexeme {
    length: usize,
    hash: u32,
    row: u16,
    shape: TokenShape,
    script: Script,
}

impl<'a> Lexer<'a> {
    pub(super) fn new(text: &'a str, vocabulary: Vocabulary<'a>) -> Self {
        Self { text, at: 0, vocabulary }
    }

    /// Skips whitespace. Gives the gap, whether it indents a line, and whether it holds a hard break.
    #[inline(always)]
    fn skip_gap(&mut self) -> Option<(Gap, bool, bool)> {
        // Most tokens follow one space or none, which takes no branch to tell apart.
        let spaced = *self.text.as_bytes().get(self.at)? == b' ';
        if self.at > 0 && self.text.as_bytes().get(self.at + usize::from(spaced))?.is_ascii_graphic() {
            self.at += usize::from(spaced);
            return Some((if spaced { Gap::Space } else { Gap::None }, false, false));
        }
        let (mut breaks, mut spaces, mut hard_break) = (if self.at == 0 { 2 } else { 0 }, 0_usize, false);
        loop {
            let mut length = 1;
            match *self.text.as_bytes().get(self.at)? {
                b'!'..=b'~' => break,
                b' ' | b'\t' => spaces += 1,
                b'\n' => {
                    hard_break |= breaks == 0 && spaces >= 2;
                    (breaks, spaces) = (2.min(breaks + 1), 0);
                }
                // Carriage returns among them, so that CRLF reads as LF.
                0..=0x7F => {}
                _ => match self.text[self.at..].chars().next() {
                    Some(space) if space.is_whitespace() => (length, spaces) = (space.len_utf8(), spaces + 1),
                    _ => break,
                },
            }
            self.at += length;
        }
        let gap = match (breaks, spaces) {
            (0, 0) => Gap::None,
            (0, _) => Gap::Space,
            (1, _) => Gap::Line,
            _ => Gap::Blank,
        };
        Some((gap, breaks > 0 && spaces >= 2, hard_break))
    }

    /// Reads a word. An ASCII capital after small letters starts the next, as in `doneThe`.
    #[inline(always)]
    fn word(&self, rest: &str, shape: TokenShape) -> Lexeme {
        let bytes = rest.as_bytes();
        let length = ascii_run(bytes, ascii_run(bytes, 0, b'A', b'Z'), b'a', b'z');
        if bytes.get(length).is_some_and(|byte| !byte.is_ascii())
            && rest[length..].starts_with(is_wide_letter)
        {
            return self.wide_word(rest, length, shape);
        }
        let hash = hash(bytes, length);
        let row = self.vocabulary.row(hash).unwrap_or_else(|| self.stem_row(bytes, length, hash));
        Lexeme { length, hash, row, shape, script: Script::Ascii }
    }

    /// Reads a word that has other letters after its first `ascii` bytes.
    fn wide_word(&self, rest: &str, ascii: usize, shape: TokenShape) -> Lexeme {
        let (mut lowered, mut length) = ([0; LONGEST_WORD + 8], 0);
        for letter in rest.chars() {
            if length >= ascii && !letter.is_ascii_lowercase() && !is_wide_letter(letter) {
                break;
            }
            if length < LONGEST_WORD {
                lower(letter).encode_utf8(&mut lowered[length..]);
            }
            length += letter.len_utf8();
        }
        let kept = length.min(LONGEST_WORD);
        let hash = hash(&lowered, kept);
        let row = self.vocabulary.row(hash).unwrap_or_else(|| self.stem_row(&lowered, kept, hash));
        Lexeme { length, hash, row, shape, script: Script::Spaced }
    }

    /// The row of the longest word that an unknown one starts with.
    fn stem_row(&self, word: &[u8], length: usize, whole: u32) -> u16 {
        let ends = (LEAST_STEM_BYTES..length.min(LONGEST_WORD)).rev().filter(|&end| word[end] & 0xC0 != 0x80);
        ends.filter_map(|end| self.vocabulary.row(hash(word, end))).next().unwrap_or(unknown_row(whole))
    }

    /// Reads the longest known word of a script with no spaces, or else one character.
    fn unspaced_word(&self, rest: &str) -> Lexeme {
        let first = hash(rest.as_bytes(), 3);
        let mut longest = (3, first, unknown_row(first));
        for length in (3..=rest.len().min(LONGEST_UNSPACED)).step_by(3) {
            let hash = hash(rest.as_bytes(), length);
            match self.vocabulary.row(hash) {
                Some(row @ 1..) if rest.is_char_boundary(length) => longest = (length, hash, row),
                Some(_) => {}
                None => break,
            }
        }
        let (length, hash, row) = longest;
        Lexeme { length, hash, row, shape: TokenShape::Uncased, script: Script::Unspaced }
    }

    fn wide(&self, rest: &str, first: char) -> Lexeme {
        if is_unspaced(first) {
            return self.unspaced_word(rest);
        }
        let (length, shape, hash) =
            (first.len_utf8(), wide_shape(first), hash(rest.as_bytes(), first.len_utf8()));
        let script = if matches!(first, '\u{3000}'..='\u{303F}' | '\u{FF00}'..='\u{FF65}') {
            Script::Unspaced
        } else {
            Script::Common
        };
        let row = match (shape, ascii_twin(first)) {
            _ if shape.is_word() => return self.wide_word(rest, 0, shape),
            (TokenShape::Picture, _) => PICTURE_ROW,
            (_, Some((twin, run))) => mark_row(twin, run),
            _ => WIDE_MARK_ROWS + (hash >> 16) as u16 % (UNKNOWN_WORD_ROWS - WIDE_MARK_ROWS),
        };
        Lexeme { length, hash, row, shape, script }
    }
}

impl Iterator for Lexer<'_> {
    type Item = ModelToken;

    #[inline(always)]
    fn next(&mut self) -> Option<ModelToken> {
        let (gap, indented, after_hard_break) = self.skip_gap()?;
        let start = u32::try_from(self.at).ok()?;
        let rest = &self.text[self.at..];
        let Lexeme { length, hash, row, shape, script } = match rest.chars().next()? {
            letter if letter.is_ascii_alphabetic() => {
                self.word(rest, if letter < 'a' { TokenShape::Capital } else { TokenShape::Lower })
            }
            '0'..='9' => number(rest),
            mark if mark.is_ascii() => marks(rest, mark as u8),
            first => self.wide(rest, first),
        };
        self.at += length;
        let length = length.try_into().unwrap_or(u8::MAX);
        Some(ModelToken { hash, start, row, length, shape, script, gap, indented, after_hard_break })
    }
}

/// Where the bytes from `at` leave an ASCII range. It reads eight at once, to spare a branch for each.
#[inline(always)]
fn ascii_run(bytes: &[u8], mut at: usize, low: u8, high: u8) -> usize {
    loop {
        let chunk = eight(bytes, at);
        let seven = chunk & (EACH * 0x7F);
        let inside =
            (seven + EACH * u64::from(0x80 - low)) & !(seven + EACH * u64::from(0x7F - high)) & !chunk;
        let run = (!inside & (EACH * 0x80)).trailing_zeros() as usize / 8;
        at += run;
        if run < 8 {
            return at;
        }
    }
}

fn unknown_row(hash: u32) -> u16 {
    UNKNOWN_WORD_ROWS + (hash >> 16) as u16 % (FIRST_WORD_ROW - UNKNOWN_WORD_ROWS)
}

fn number(rest: &str) -> Lexeme {
    let length = ascii_run(rest.as_bytes(), 0, b'0', b'9');
    let hash = hash(rest.as_bytes(), length);
    Lexeme { length, hash, row: NUMBER_ROW, shape: TokenShape::Number, script: Script::Common }
}

/// Reads a run of one ASCII mark.
fn marks(rest: &str, mark: u8) -> Lexeme {
    let length = ascii_run(rest.as_bytes(), 0, mark, mark);
    let shape = match mark {
        b'.' | b'!' | b'?' => TokenShape::Stop,
        b',' | b';' => TokenShape::Pause,
        b':' => TokenShape::Colon,
        b'(' | b'[' | b'{' => TokenShape::Open,
        b')' | b']' | b'}' => TokenShape::Close,
        b'"' | b'*' | b'`' | b'$' => TokenShape::Paired,
        _ => TokenShape::Mark,
    };
    let row = mark_row(mark, length);
    Lexeme { length, hash: mix(0, row.into()), row, shape, script: Script::Common }
}

/// Marks that mean the same share a row, which carries what is learned from one language to another.
fn ascii_twin(mark: char) -> Option<(u8, usize)> {
    let twin = match mark {
        '…' => return Some((b'.', 3)),
        '’' | '‘' => b'\'',
        '“' | '”' | '„' | '«' | '»' | '「' | '」' | '『' | '』' => b'"',
        '。' | '।' => b'.',
        '，' | '、' | '،' => b',',
        '？' | '؟' => b'?',
        '【' => b'[',
        '】' => b']',
        '\u{FF01}'..='\u{FF0F}' | '\u{FF1A}'..='\u{FF20}' => (u32::from(mark) - 0xFEE0) as u8,
        _ => return None,
    };
    Some((twin, 1))
}

fn is_wide_letter(letter: char) -> bool {
    !letter.is_ascii() && wide_shape(letter).is_word() && !is_unspaced(letter)
}

fn lower(letter: char) -> char {
    let step = match letter {
        'A'..='Z' | 'À'..='Þ' | 'Α'..='Ω' | 'А'..='Я' => 0x20,
        'Ѐ'..='Џ' => 0x50,
        _ => 0,
    };
    char::from_u32(u32::from(letter) + step).unwrap_or(letter)
}

fn wide_shape(c: char) -> TokenShape {
    match c {
        '।' | '؟' => TokenShape::Stop,
        '،' => TokenShape::Pause,
        '×' | '÷' | '\u{1680}' => TokenShape::Mark,
        'À'..='Þ' | 'Α'..='Ω' | 'Ѐ'..='Я' => TokenShape::Capital,
        'ß'..='\u{052F}' | '\u{1E00}'..='\u{1FFF}' => TokenShape::Lower,
        '\u{0530}'..='\u{1DFF}' | '\u{AC00}'..='\u{D7AF}' => TokenShape::Uncased,
        '。' | '！' | '？' | '…' => TokenShape::Stop,
        '，' | '、' | '；' => TokenShape::Pause,
        '：' => TokenShape::Colon,
        '“' | '「' | '『' | '（' | '【' | '《' | '«' => TokenShape::Open,
        '”' | '」' | '』' | '）' | '】' | '》' | '»' => TokenShape::Close,
        '\u{2600}'..='\u{27BF}' | '\u{FE0F}' | '\u{1F000}'..='\u{1FAFF}' => TokenShape::Picture,
        _ => TokenShape::Mark,
    }
}
