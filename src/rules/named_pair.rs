//! Tags that no dialect lists, such as `<inner_thoughts>` or `[[Start of reasoning]]`, read by their names.

use super::marker::NeedMore;

/// The longest tag, in bytes. It bounds what a stream holds to tell.
const MAX_TAG: usize = 96;
const MAX_BRACKETS: usize = 3;
const MAX_SPACES: usize = 2;
const BRACKETS: [(char, char); 11] = [
    ('<', '>'),
    ('[', ']'),
    ('{', '}'),
    ('(', ')'),
    ('◁', '▷'),
    ('【', '】'),
    ('〈', '〉'),
    ('《', '》'),
    ('⟨', '⟩'),
    ('|', '|'),
    ('｜', '｜'),
];
const STARTING: [&str; 2] = ["start", "begin"];
const ENDING: [&str; 2] = ["end", "stop"];

#[derive(Clone, Debug)]
pub(crate) struct NamedTag {
    pub end: usize,
    /// The opening brackets.
    brackets: String,
    /// The words of the name in lower case, less those that say which end of a block it is.
    words: Vec<String>,
    is_closer: bool,
}

impl NamedTag {
    pub fn may_start_with(first: char) -> bool {
        !matches!(first, '|' | '｜') && mirror(first).is_some()
    }

    pub fn at(text: &str, at: usize, complete: bool) -> Result<Option<Self>, NeedMore> {
        if !text[at..].starts_with(Self::may_start_with) {
            return Ok(None);
        }
        let window = &text[at..];
        let window = &window
            [..(0..=MAX_TAG.min(window.len())).rfind(|&len| window.is_char_boundary(len)).unwrap_or(0)];
        let runs_out = || if complete || text.len() - at > MAX_TAG { Ok(None) } else { Err(NeedMore) };

        let inside = window.trim_start_matches(|c| c == '/' || mirror(c).is_some());
        let opening = &window[..window.len() - inside.len()];
        let brackets = opening.replace('/', "");
        let mut rest = inside.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || " _-:.".contains(c));
        let mut name = &inside[..inside.len() - rest.len()];
        if brackets.chars().count() > MAX_BRACKETS || name.matches(' ').count() > MAX_SPACES {
            return Ok(None);
        }
        if brackets == "<"
            && rest.starts_with('=')
            && let Some((before_attributes, _)) = name.split_once(' ')
        {
            (name, rest) = (before_attributes, rest.trim_start_matches(|c| !"<>\n".contains(c)));
        }

        let closing: String = brackets.chars().rev().filter_map(mirror).collect();
        let Some(after) = rest.strip_prefix(&closing) else {
            return if closing.starts_with(rest) { runs_out() } else { Ok(None) };
        };
        let mut words = words_of(name);
        let is_closer = opening.contains('/') || words.iter().any(|word| ENDING.contains(&&**word));
        words.retain(|word| word != "of" && !STARTING.contains(&&**word) && !ENDING.contains(&&**word));
        Ok(Some(Self { end: at + window.len() - after.len(), brackets, words, is_closer }))
    }

    /// Whether the name says reasoning and nothing else, as `<ThoughtBubble>` does not.
    pub(super) fn opens(&self, reasoning_words: &[String], is_qualifier: impl Fn(&str) -> bool) -> bool {
        let says_reasoning =
            |word: &String| reasoning_words.iter().any(|known| known.eq_ignore_ascii_case(word));
        // An id such as `6f2a` falls apart into numbers and a few letters.
        let has_number = self.words.iter().any(|word| word.starts_with(|c: char| c.is_ascii_digit()));
        let is_of_id =
            |word: &str| has_number && (word.len() <= 2 || word.bytes().all(|b| b.is_ascii_hexdigit()));
        !self.is_closer
            && self.words.iter().any(says_reasoning)
            && self.words.iter().all(|word| says_reasoning(word) || is_of_id(word) || is_qualifier(word))
    }

    /// The next closer of this opener from `from` on, or else how far the text is known to have none.
    pub fn next_closer(
        &self,
        text: &str,
        from: usize,
        complete: bool,
    ) -> Result<std::ops::Range<usize>, usize> {
        let bracket = self.brackets.chars().next().unwrap_or_default();
        for (found, _) in text[from..].match_indices(bracket) {
            let start = from + found;
            match Self::at(text, start, complete) {
                Err(NeedMore) => return Err(start),
                Ok(Some(tag))
                    if tag.is_closer && (&tag.brackets, &tag.words) == (&self.brackets, &self.words) =>
                {
                    return Ok(start..tag.end);
                }
                Ok(_) => {}
            }
        }
        Err(text.len())
    }
}

fn mirror(bracket: char) -> Option<char> {
    BRACKETS.iter().find(|(open, _)| *open == bracket).map(|&(_, close)| close)
}

/// The words of `inner_thoughts`, `InnerThoughts` or `INNER THOUGHTS`.
fn words_of(name: &str) -> Vec<String> {
    let same_word = |a: &u8, b: &u8| {
        a.is_ascii_alphabetic() && b.is_ascii_lowercase()
            || a.is_ascii_uppercase() && b.is_ascii_uppercase()
            || a.is_ascii_digit() && b.is_ascii_digit()
    };
    let words = name.as_bytes().chunk_by(same_word).filter(|word| word[0].is_ascii_alphanumeric());
    words.map(|word| String::from_utf8_lossy(word).to_ascii_lowercase()).collect()
}
