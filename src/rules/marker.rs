//! One marker, and how it matches text that may still be arriving.

/// How far a tag's attributes may run. It bounds what a stream holds for one marker.
const MAX_ATTRIBUTES: usize = 256;

/// The text so far ends where the answer depends on what comes next.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct NeedMore;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Match {
    No,
    /// More text could complete the marker.
    Partial,
    /// The marker ends at this offset.
    Full(usize),
}

impl Match {
    /// The outcome when the text runs out before the marker does.
    pub fn cut_short(complete: bool) -> Self {
        if complete { Self::No } else { Self::Partial }
    }
}

#[derive(Debug)]
pub(crate) struct Marker {
    /// As written in the rules, less the line breaks that anchor it.
    pub text: String,
    /// The offset of the byte that the scan looks for. The fewer kinds of them, the faster it is.
    pub anchor: usize,
    pub(super) is_words: bool,
    form: Form,
}

#[derive(Debug)]
enum Form {
    /// `<name>` or `</name>`: any letter case, attributes, and spaces before `>`.
    Tag {
        head_len: usize,
        any_suffix: bool,
        attribute: Option<String>,
    },
    Literal {
        starts_line: bool,
        ends_line: bool,
    },
}

impl Marker {
    pub fn new(source: &str) -> Self {
        let form = tag_form(source).unwrap_or(Form::Literal {
            starts_line: source.starts_with('\n'),
            ends_line: source.ends_with('\n'),
        });
        let text = source.trim_matches('\n').to_owned();
        let is_bracketed = text.starts_with(['<', '[']) || text.ends_with('<');
        let is_words = text.trim_start_matches('.').starts_with(char::is_alphanumeric);
        Self { is_words, anchor: text.find('<').filter(|_| !is_bracketed).unwrap_or(0), text, form }
    }

    /// The bytes that every match starts with, letter case aside.
    pub fn head(&self) -> &[u8] {
        match self.form {
            Form::Tag { head_len, .. } => &self.text.as_bytes()[..head_len],
            Form::Literal { .. } => self.text.as_bytes(),
        }
    }

    pub fn is_tag(&self) -> bool {
        matches!(self.form, Form::Tag { .. })
    }

    /// Whether an ordinary sentence could hold this marker by chance.
    pub fn is_words(&self) -> bool {
        self.is_words
    }

    /// How many bytes of the head `text` starts with.
    pub fn shared_prefix(&self, text: &[u8]) -> usize {
        let any_case = self.is_tag();
        let same = |(a, b): &(&u8, &u8)| a == b || any_case && a.eq_ignore_ascii_case(b);
        self.head().iter().zip(text).take_while(same).count()
    }

    /// How many bytes of a match, short of its end, `text` starts with.
    pub fn stub_len(&self, text: &[u8]) -> usize {
        let len = self.shared_prefix(text);
        let has_suffix = len == self.head().len() && matches!(self.form, Form::Tag { any_suffix: true, .. });
        len + text[len..].iter().take_while(|byte| has_suffix && byte.is_ascii_alphanumeric()).count()
    }

    /// Matches at `at`. `complete` says that no more text will come.
    #[inline]
    pub fn match_at(&self, text: &[u8], at: usize, complete: bool) -> Match {
        if text.get(at).is_some_and(|first| *first != self.text.as_bytes()[0]) {
            return Match::No;
        }
        let after = at + self.shared_prefix(&text[at..]);
        if after - at < self.head().len() && after < text.len() {
            return Match::No;
        }
        if let Form::Literal { starts_line: true, .. } = self.form
            && at > 0
            && text[at - 1] != b'\n'
        {
            return Match::No;
        }
        if after - at < self.head().len() {
            return Match::cut_short(complete);
        }
        match &self.form {
            Form::Tag { any_suffix, attribute, .. } => {
                tag_end(text, after, *any_suffix, attribute.as_deref(), complete)
            }
            Form::Literal { ends_line: false, .. } => Match::Full(after),
            Form::Literal { ends_line: true, .. } => match &text[after..] {
                [b'\n', ..] | [b'\r', b'\n', ..] => Match::Full(after),
                [] | [b'\r'] if complete => Match::Full(after),
                [] | [b'\r'] => Match::Partial,
                _ => Match::No,
            },
        }
    }
}

fn tag_form(source: &str) -> Option<Form> {
    let inside = source.strip_prefix('<')?.strip_suffix('>').filter(|inside| !inside.contains('>'))?;
    let (spelled, attribute) = match inside.split_once(' ') {
        Some((name, attribute)) if attribute.contains('=') => (name, Some(attribute.to_owned())),
        _ => (inside, None),
    };
    let head = spelled.strip_suffix('*').unwrap_or(spelled);
    let name = head.strip_prefix('/').unwrap_or(head);
    let is_name = name.starts_with(|c: char| c.is_ascii_alphabetic())
        && !name.ends_with('|')
        && name.bytes().all(|b| b.is_ascii_alphanumeric() || b"_-:.|".contains(&b));
    let any_suffix = head.len() < spelled.len();
    is_name.then_some(Form::Tag { head_len: 1 + head.len(), any_suffix, attribute })
}

/// Matches what follows a tag's name, through the `>`.
fn tag_end(text: &[u8], from: usize, any_suffix: bool, required: Option<&str>, complete: bool) -> Match {
    if text.get(from) == Some(&b'>') && required.is_none() {
        return Match::Full(from + 1);
    }
    let window = &text[from..text.len().min(from + MAX_ATTRIBUTES)];
    if !any_suffix && !matches!(window.first(), None | Some(b'>' | b' ' | b'\t')) {
        return Match::No;
    }
    let Some(len) = window.iter().position(|b| matches!(b, b'>' | b'<' | b'\n')) else {
        return Match::cut_short(complete || window.len() == MAX_ATTRIBUTES);
    };
    let suffix_len = window[..len].iter().take_while(|b| !b.is_ascii_whitespace()).count();
    let attributes = window[suffix_len..len].trim_ascii();
    let fits = match required {
        Some(required) => attributes.windows(required.len()).any(|found| {
            let quote = |b: u8| if b == b'\'' { b'"' } else { b.to_ascii_lowercase() };
            found.iter().map(|&b| quote(b)).eq(required.bytes().map(quote))
        }),
        // Without the `=`, `<think about it>` would be a tag.
        None => attributes.is_empty() || attributes.contains(&b'=') && !attributes.ends_with(b"/"),
    };
    if window[len] == b'>' && fits { Match::Full(from + len + 1) } else { Match::No }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tags_tolerate_case_attributes_and_spaces() {
        let think = Marker::new("<think>");
        for text in ["<think>", "<THINK >", "<think effort=\"low\">"] {
            assert_eq!(think.match_at(text.as_bytes(), 0, true), Match::Full(text.len()), "{text}");
        }
        for text in ["<thinker>", "<think about it>", "<think a=\"b\"/>", "<think"] {
            assert_eq!(think.match_at(text.as_bytes(), 0, true), Match::No, "{text}");
        }
        assert_eq!(think.match_at(b"<think e", 0, false), Match::Partial);
    }

    #[test]
    fn line_breaks_anchor_a_literal() {
        let done = Marker::new("\ndone\n");
        assert_eq!(done.match_at(b"a\ndone\r\n", 2, false), Match::Full(6));
        assert_eq!(done.match_at(b"a\ndone", 2, false), Match::Partial);
        assert_eq!(done.match_at(b"a done\n", 2, true), Match::No);
        assert_eq!(done.match_at(b"done.", 0, true), Match::No);
    }
}
