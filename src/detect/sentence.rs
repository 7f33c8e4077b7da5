//! Signs of where a sentence stands that hold in any language: punctuation, spacing and letter case.

use crate::rules::is_unspaced;

const ENDS: [char; 10] = ['.', '!', '?', '。', '！', '？', '।', '؟', '۔', '։'];
const PAUSES: [char; 11] = [',', ';', ':', ')', '，', '、', '；', '：', '）', '،', '؛'];

pub(super) const QUOTES: [(char, char); 12] = [
    ('"', '"'),
    ('\'', '\''),
    ('“', '”'),
    ('‘', '’'),
    ('「', '」'),
    ('『', '』'),
    ('«', '»'),
    ('„', '“'),
    ('„', '”'),
    ('»', '«'),
    ('”', '”'),
    ('《', '》'),
];

pub(super) fn is_ended(text: &str) -> bool {
    text.ends_with(ENDS)
}

/// Whether `text` stops at a word or a comma, and so inside a sentence.
pub(super) fn is_open(text: &str) -> bool {
    text.ends_with(|c| is_letter(c) || ",，、،(（".contains(c))
}

/// Whether `text` opens with a mark that ends or divides a sentence, as no reasoning or answer does.
pub(super) fn opens_with_mark(text: &str) -> bool {
    let mut characters = text.chars();
    let Some(mark) = characters.next().filter(|mark| ENDS.contains(mark) || PAUSES.contains(mark)) else {
        return false;
    };
    // `...`, `.NET`, `:)` and `![a]` may open one.
    characters.next().is_none_or(|next| next.is_whitespace() || !mark.is_ascii() && next != mark)
}

/// Whether `text` opens with a letter that does not show a new sentence to start.
pub(super) fn opens_without_capital(text: &str) -> bool {
    text.starts_with(|c: char| c.is_alphabetic() && !c.is_uppercase())
}

/// Whether `text` opens with an ending that is joined to a name, as in `</think>-Tag` or `</think>'ten`.
pub(super) fn opens_with_suffix(text: &str) -> bool {
    text.strip_prefix(['-', '\'', '’']).is_some_and(|rest| rest.starts_with(char::is_alphabetic))
}

/// Whether `text` opens with a Japanese particle, which needs a noun before it: `は終了`, but not `はい`.
pub(super) fn opens_with_particle(text: &str) -> bool {
    let is_kanji_or_katakana = |c| matches!(c, '\u{30a1}'..='\u{30fa}' | '\u{4e00}'..='\u{9fff}');
    text.strip_prefix(['は', 'が', 'を', 'の', 'に', 'で', 'と'])
        .is_some_and(|rest| rest.starts_with(is_kanji_or_katakana))
}

/// A letter, or a mark that the scripts of India and Thailand put on one.
pub(super) fn is_letter(c: char) -> bool {
    c.is_alphabetic() || is_unspaced(c) || matches!(c, '\u{0900}'..='\u{0dff}') && !ENDS.contains(&c)
}
