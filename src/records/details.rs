//! Open WebUI's own place for reasoning: a `<details>` block in the text itself.

use super::Examined;
use crate::json::string;
use crate::rules::quoted::ENTITIES;
use crate::{SpanKind, Split, Splitter, Strategy};

/// Without a duration, some versions title the block "Thinking..." for good.
const OPENER: &str =
    "<details type=\"reasoning\" done=\"true\" duration=\"0\">\n<summary>Thought</summary>\n";
const CLOSER: &str = "\n</details>\n";
const QUOTE: &[u8] = b"&gt; ";

/// Whether all that the split found is such blocks.
pub(super) fn is_all_details(split: &Split, splitter: &Splitter) -> bool {
    let dialect = splitter.rules.dialects.iter().find(|dialect| Some(&*dialect.name) == split.dialect());
    split.strategy() == Strategy::PerfectMatch
        && dialect.is_some_and(|dialect| dialect.quoted)
        && split.spans().iter().all(|span| span.kind != SpanKind::Reasoning)
}

/// Fills `strings` with the text in which each leaked block has become a details block, where it stood.
pub(super) fn rewrite(examined: &Examined, strings: &mut [Vec<u8>]) {
    let (split, mut cursor) = (&examined.split, examined.text.cursor());
    let spans = split.spans();
    let kept = spans.iter().filter(|span| span.kind == SpanKind::QuotedReasoning).take(64);
    let kept: Vec<_> = kept.map(|span| split.text_of(span)).collect();

    for (position, span) in spans.iter().enumerate() {
        let range = span.range.clone();
        if span.kind == SpanKind::Content {
            cursor.for_each_raw(range, |index, raw| strings[index].extend_from_slice(raw));
            continue;
        }
        let is_repeat = span.kind == SpanKind::Reasoning && kept.contains(&split.text_of(span));
        if !span.kind.is_reasoning() || is_repeat {
            continue;
        }

        let mut block = Vec::new();
        let mut target = None;
        let mut copy = |range, out: &mut Vec<u8>| {
            cursor.for_each_raw(range, |index, raw| {
                target.get_or_insert(index);
                out.extend_from_slice(raw);
            });
        };
        if span.kind == SpanKind::QuotedReasoning {
            let is_marker = |other: &&crate::Span| other.kind == SpanKind::Marker;
            let start =
                spans[..position].iter().rfind(is_marker).map_or(range.start, |opener| opener.range.start);
            let closer = spans[position..].iter().take(3).find(is_marker);
            copy(start..closer.map_or(range.end, |closer| closer.range.end), &mut block);
            string::encode_into(if closer.is_some() { "\n" } else { CLOSER }, &mut block);
        } else {
            let mut body = Vec::new();
            copy(range, &mut body);
            string::encode_into(OPENER, &mut block);
            quote(&body, &mut block);
            string::encode_into(CLOSER, &mut block);
        }
        let out = &mut strings[target.unwrap_or(0)];
        if !out.is_empty() && !out.ends_with(br"\n") {
            out.extend_from_slice(br"\n");
        }
        out.append(&mut block);
    }
}

/// Quotes and HTML-escapes a JSON string's inside, keeping the spelling of all else.
fn quote(mut raw: &[u8], out: &mut Vec<u8>) {
    out.extend_from_slice(QUOTE);
    while let Some(&byte) = raw.first() {
        let (character, len) = if byte == b'\\' { string::unescape(raw) } else { (char::from(byte), 1) };
        let entity = ENTITIES.iter().find(|(_, escaped)| *escaped == character);
        out.extend_from_slice(entity.map_or(&raw[..len], |(name, _)| name.as_bytes()));
        if character == '\n' {
            out.extend_from_slice(QUOTE);
        }
        raw = &raw[len..];
    }
}
