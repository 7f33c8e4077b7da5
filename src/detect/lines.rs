//! What a line looks like: prose, or one of the kinds of structure that plans are made of.

use std::ops::Range;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum LineShape {
    Blank,
    Prose,
    /// `Setting: the harbour`. Dialogue looks the same, so this is structure only beside more of it.
    Field,
    /// `HYPOTHESIS: …`
    CapitalField,
    Heading,
    BracketedNote,
    Bullet,
    Diamond,
    Border,
    Checkbox,
    Directive,
    Code,
}

impl LineShape {
    pub fn is_structure(self) -> bool {
        !matches!(self, Self::Blank | Self::Prose | Self::Field)
    }
}

#[derive(Clone, Debug)]
pub(super) struct Line<'t> {
    /// Without the line break.
    pub text: &'t str,
    pub range: Range<usize>,
}

/// The lines of `text[range]`.
pub(super) fn lines(text: &str, range: Range<usize>) -> impl Iterator<Item = Line<'_>> + Clone {
    let (mut start, end) = (range.start, range.end);
    std::iter::from_fn(move || {
        let rest = text.get(start..end).filter(|rest| !rest.is_empty())?;
        let len = memchr::memchr(b'\n', rest.as_bytes()).unwrap_or(rest.len());
        let text = rest[..len].strip_suffix('\r').unwrap_or(&rest[..len]);
        let line = Line { text, range: start..start + text.len() };
        start += len + 1;
        Some(line)
    })
}

/// The lines of `text[range]` that are not in fenced code, whether or not the fence is closed.
pub(super) fn unfenced(text: &str, range: Range<usize>) -> impl Iterator<Item = Line<'_>> + Clone {
    let mut fenced = false;
    lines(text, range).filter(move |line| {
        let is_fence = is_fence(line.text);
        fenced ^= is_fence;
        !fenced && !is_fence
    })
}

pub(super) fn is_fence(line: &str) -> bool {
    let line = line.trim_ascii_start();
    line.starts_with("~~~") || line.starts_with("```") && !line.trim_start_matches('`').contains('`')
}

pub(super) const BULLETS: [char; 10] = ['-', '*', '•', '●', '○', '▪', '▫', '◦', '⦿', '⦾'];
pub(super) const CHECKBOXES: [&str; 7] = ["[✓]", "[✗]", "[X]", "[x]", "[ ]", "☑", "☐"];

pub(super) fn shape(line: &str) -> LineShape {
    let text = line.trim();
    let label =
        text.split_once(':').map(|(label, _)| label.trim_matches('*')).filter(|label| is_label(label));
    match () {
        () if text.is_empty() => LineShape::Blank,
        () if is_border(text) => LineShape::Border,
        () if text.starts_with(['♢', '◆']) => LineShape::Diamond,
        () if CHECKBOXES.iter().any(|mark| text.starts_with(mark)) => LineShape::Checkbox,
        () if text.strip_prefix(BULLETS).is_some_and(|rest| rest.starts_with(' ')) => LineShape::Bullet,
        () if is_heading(text) => LineShape::Heading,
        () if is_bracketed(text) => LineShape::BracketedNote,
        () if text.starts_with(">>") || text.starts_with("=>") => LineShape::Directive,
        () if looks_like_code(line) => LineShape::Code,
        () => match label {
            Some(label) if label.len() > 2 && !label.contains(char::is_lowercase) => LineShape::CapitalField,
            Some(label) if label.contains('_') => LineShape::CapitalField,
            Some(_) => LineShape::Field,
            None => LineShape::Prose,
        },
    }
}

fn is_label(label: &str) -> bool {
    label.len() <= 32
        && label.starts_with(|c: char| c.is_ascii_uppercase())
        && label.bytes().all(|b| b.is_ascii_alphanumeric() || b" _-".contains(&b))
        && label.split(' ').count() <= 3
}

/// A rule or a row of a box. The lines of a file tree end in names, and are neither.
pub(super) fn is_border(line: &str) -> bool {
    let line = line.trim();
    let is_drawing = |c: char| matches!(c, '\u{2500}'..='\u{257f}');
    line.starts_with(is_drawing) && line.ends_with(is_drawing) && line.chars().nth(2).is_some()
}

pub(super) fn is_heading(line: &str) -> bool {
    let title = line.trim_start_matches('#');
    (1..=6).contains(&(line.len() - title.len())) && title.starts_with(' ')
}

pub(super) fn is_bracketed(line: &str) -> bool {
    let inside = line.strip_prefix('[').and_then(|rest| rest.strip_suffix(']'));
    inside.is_some_and(|inside| inside.starts_with(char::is_alphabetic) && !inside.contains(['[', ']']))
}

pub(super) fn looks_like_code(line: &str) -> bool {
    let text = line.trim_ascii();
    match text.as_bytes() {
        [b'/', b'/' | b'*', ..] | [.., b'{'] | [b'}'] => return true,
        [b'a'..=b'z' | b'_', ..] => {}
        _ => return false,
    }
    let name_len = text.bytes().take_while(|&b| b.is_ascii_alphanumeric() || b == b'_' || b == b'.').count();
    let (name, rest) = text.split_at(name_len);
    let punctuated = rest.ends_with([':', ';', ')', '}']) || rest.contains(" = ");
    match name {
        "def" | "function" | "var" | "const" | "let" | "if" | "elif" | "else" | "for" | "while" => punctuated,
        "return" => punctuated || line.starts_with([' ', '\t']),
        _ if name.len() < 2 => false,
        _ => rest.starts_with(" = ") || rest.starts_with('(') && punctuated,
    }
}

/// Whether the text stops inside a sentence, as one that was cut off does.
pub(super) fn ends_mid_sentence(text: &str) -> bool {
    text.trim_end().ends_with(|c: char| c.is_alphanumeric() || ",:;([{-+=/\\，、：（".contains(c))
}
