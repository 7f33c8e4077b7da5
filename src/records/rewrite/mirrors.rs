//! Keeps what a record derives from a reply's text in step with it.

use crate::apis::events::logprobs;
use crate::apis::layout::{Layout, Mirror};
use crate::json::{Editor, New, Value, string};
use crate::records::text::{RawBytes, TextDecoder};
use crate::rules::quoted::ENTITIES;

/// What became of a reply's text. All is spelled as in the record.
pub(crate) struct Rewritten<'r> {
    pub source: RawBytes<'r>,
    /// What now goes before the text.
    pub lead: &'r [u8],
    /// The new text of each of its strings.
    pub strings: &'r [Vec<u8>],
    /// Reasoning that was apart is no longer there.
    pub took_apart: bool,
    pub dropped: bool,
}

pub(crate) fn update(reply: &Layout, rewritten: &Rewritten, editor: &mut Editor) {
    let whole = || [rewritten.lead.to_vec(), rewritten.strings.concat()].concat();
    for &mirror in &reply.mirrors {
        let new = match mirror {
            Mirror::Same(_) => Some(whole()),
            Mirror::HtmlEscaped(_) => Some(html_escaped(&whole())),
            Mirror::RunTogether(copy) => run_together(copy, reply, rewritten),
            Mirror::Logprobs(list) => {
                if rewritten.dropped {
                    trim_logprobs(list, reply, rewritten, editor);
                }
                None
            }
        };
        if let Some(new) = new.filter(|new| new != mirror.value().inner()) {
            editor.replace(mirror.value(), New::escaped(&[&new]));
        }
    }
}

fn trim_logprobs(list: Value, reply: &Layout, rewritten: &Rewritten, editor: &mut Editor) {
    // A part's own list covers that part alone.
    let next = reply.texts.partition_point(|text| list.parent().is_some_and(|part| text.id() < part.id()));
    let is_own =
        reply.texts.len() > 1 && reply.texts.get(next).is_some_and(|text| text.parent() == list.parent());
    let own = is_own.then_some(next);
    let range = own.map_or(0..reply.texts.len(), |index| index..index + 1);
    let old: String = reply.texts[range.clone()].iter().map(|text| text.text()).collect();
    logprobs::trim(list, &old, &string::decode(&rewritten.strings[range].concat()), editor);
}

/// HTML-escapes the inside of a JSON string, keeping the spelling of all else. `after` is called after each character.
pub(crate) fn escape_html(mut raw: &[u8], out: &mut Vec<u8>, after: impl Fn(char, &mut Vec<u8>)) {
    while let Some(&byte) = raw.first() {
        let (character, len) = if byte == b'\\' { string::unescape(raw) } else { (char::from(byte), 1) };
        let entity = ENTITIES.iter().find(|(_, escaped)| *escaped == character);
        out.extend_from_slice(entity.map_or(&raw[..len], |(name, _)| name.as_bytes()));
        after(character, out);
        raw = &raw[len..];
    }
}

fn html_escaped(raw: &[u8]) -> Vec<u8> {
    let mut escaped = Vec::new();
    escape_html(raw, &mut escaped, |_, _| {});
    escaped
}

fn run_together(copy: Value, reply: &Layout, rewritten: &Rewritten) -> Option<Vec<u8>> {
    let mut decoder = TextDecoder::default();
    let text = decoder.decode(rewritten.source, std::iter::once(copy.inner_range()));

    // The parts are found first, from the end, so that a short thought is never cut out of the answer.
    let mut changes = Vec::new();
    let mut gaps = Vec::new();
    let mut end = text.decoded.len();
    for (old, new) in reply.texts.iter().zip(rewritten.strings).rev() {
        let part = old.text();
        let find = |part: &str| Some((text.decoded[..end].rfind(part)?, part.len()));
        let (start, len) = find(&part).or_else(|| find(part.trim()))?;
        if old.inner() != new {
            changes.push((start..start + len, &new[..]));
        }
        gaps.push(start + len..end);
        end = start;
    }
    gaps.push(0..end);

    let mut thoughts =
        reply.apart.iter().filter(|piece| rewritten.took_apart && !piece.may_repeat).peekable();
    for mut gap in gaps.into_iter().rev() {
        while let Some(thought) = thoughts.peek().map(|piece| piece.text.text())
            && let Some(at) = text.decoded[gap.clone()].find(&*thought)
        {
            changes.push((gap.start + at..gap.start + at + thought.len(), &[]));
            gap.start += at + thought.len();
            thoughts.next();
        }
    }
    changes.sort_by_key(|(range, _)| range.start);

    let (mut new, mut cursor, mut at) = (rewritten.lead.to_vec(), text.cursor(), 0);
    for (range, replacement) in changes {
        cursor.copy(at..range.start, &mut new);
        new.extend_from_slice(replacement);
        at = range.end;
    }
    cursor.copy(at..text.decoded.len(), &mut new);
    Some(new)
}
