//! Open WebUI's own place for reasoning: a `<details>` block in the text itself.

use super::mirrors::escape_html;
use crate::SpanKind;
use crate::clean::edit::DETAILS;
use crate::json::string;
use crate::records::message::Message;

const OPENER: &str = DETAILS[0];
const CLOSER: &str = DETAILS[1];
const QUOTE: &[u8] = b"&gt; ";

/// Fills `strings` with the text in which each leaked block has become a details block, where it stood.
pub(crate) fn rewrite(message: &Message, strings: &mut [Vec<u8>]) {
    let (split, mut cursor) = (&message.plan.split, message.text.cursor());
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
        let is_marker = |other: &&crate::Span| other.kind == SpanKind::Marker;
        let start =
            spans[..position].iter().rfind(is_marker).map_or(range.start, |opener| opener.range.start);
        // Poe's block is a quote too, but not one that Open WebUI folds.
        if span.kind == SpanKind::QuotedReasoning && split.text[start..].starts_with('<') {
            let closer = spans[position..].iter().take(3).find(is_marker);
            copy(start..closer.map_or(range.end, |closer| closer.range.end), &mut block);
            string::encode_into(if closer.is_some() { "\n" } else { CLOSER }, &mut block);
        } else {
            let mut body = Vec::new();
            copy(range, &mut body);
            if span.kind == SpanKind::QuotedReasoning {
                body.clear();
                string::encode_into(&split.text_of(span), &mut body);
            }
            self::block(&body, &mut block);
        }
        let out = &mut strings[target.unwrap_or(0)];
        if !out.is_empty() && !out.ends_with(br"\n") {
            out.extend_from_slice(br"\n");
        }
        out.append(&mut block);
    }
}

/// The block that holds `reasoning`, which is escaped as in JSON.
pub(crate) fn block(reasoning: &[u8], out: &mut Vec<u8>) {
    string::encode_into(OPENER, out);
    out.extend_from_slice(QUOTE);
    escape_html(reasoning, out, |character, out| out.extend(QUOTE.iter().filter(|_| character == '\n')));
    string::encode_into(CLOSER, out);
}
