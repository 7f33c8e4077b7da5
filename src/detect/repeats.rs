//! Some servers keep the reasoning apart and send it in the text as well.

use crate::rules::{NeedMore, Rules};

/// Shorter reasoning, such as `Paris.`, is too often how the answer starts. Chosen by judgment: about four words.
const MIN_REPEAT: usize = 20;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Overlap {
    Differs,
    /// The text is how the original starts.
    Partial,
    /// The text has all of the original before this offset.
    Whole(usize),
}

/// Compares a text with an original, whitespace aside. Both may grow between calls.
#[derive(Default)]
pub(crate) struct Comparison {
    in_text: usize,
    in_original: usize,
}

impl Comparison {
    #[cfg(feature = "formats")]
    pub fn has_matched(&self) -> bool {
        self.in_original > 0
    }

    pub fn advance(&mut self, text: &str, original: &str) -> Overlap {
        loop {
            match (original.as_bytes().get(self.in_original), text.as_bytes().get(self.in_text)) {
                (Some(space), _) if space.is_ascii_whitespace() => self.in_original += 1,
                (None, _) => return Overlap::Whole(self.in_text),
                (_, None) => return Overlap::Partial,
                (_, Some(space)) if space.is_ascii_whitespace() => self.in_text += 1,
                (wanted, found) if wanted != found => return Overlap::Differs,
                _ => (self.in_text, self.in_original) = (self.in_text + 1, self.in_original + 1),
            }
        }
    }
}

/// Whether `copy` repeats the reasoning, or is the start of an answer that goes on with `rest`.
pub(crate) fn is_repeat(copy: &str, rest: &str, rules: &Rules, complete: bool) -> Result<bool, NeedMore> {
    let closers = rules.with_role(|role| role.closes.is_some());
    if rules.longest_at(closers, rest.trim_start().as_bytes(), 0, complete)?.is_some() {
        return Ok(true);
    }
    let space = &rest[..rest.len() - rest.trim_start().len()];
    let is_glued = !copy.ends_with(char::is_alphanumeric) && rest.starts_with(char::is_alphanumeric);
    Ok(copy.len() >= MIN_REPEAT && (space.contains('\n') || is_glued))
}

/// How many bytes at the start of `text` only repeat `reasoning`.
///
/// A text that has nothing else is the answer, unless the reply was `cut_off` before it had one.
pub(crate) fn repeated_prefix(
    text: &str,
    reasoning: &str,
    rules: &Rules,
    cut_off: bool,
    complete: bool,
) -> Result<Option<usize>, NeedMore> {
    let (copy, rest) = match Comparison::default().advance(text, reasoning) {
        Overlap::Differs | Overlap::Whole(0) => return Ok(None),
        Overlap::Partial if complete => {
            return Ok((cut_off && text.len() >= MIN_REPEAT).then_some(text.len()));
        }
        Overlap::Partial => return Err(NeedMore),
        Overlap::Whole(end) => text.split_at(end),
    };
    let repeats = match rest.trim_start() {
        "" if complete => cut_off,
        "" => return Err(NeedMore),
        _ => is_repeat(copy, rest, rules, complete)?,
    };
    Ok(repeats.then_some(copy.len()))
}
