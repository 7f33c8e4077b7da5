//! Open WebUI's way of storing reasoning: a `<summary>` line, then an HTML-escaped block quote.

use super::channel::literal_at;
use super::marker::Match;

const MAX_SUMMARY: usize = 1024;

pub(crate) const ENTITIES: [(&str, char); 6] =
    [("&amp;", '&'), ("&lt;", '<'), ("&gt;", '>'), ("&quot;", '"'), ("&#x27;", '\''), ("&#39;", '\'')];

/// Matches the summary that follows an opener.
pub(crate) fn summary_at(text: &[u8], at: usize, complete: bool) -> Match {
    let limit = at + MAX_SUMMARY;
    let window = &text[..text.len().min(limit)];
    let complete = complete || window.len() == limit;
    let start = window.len() - window[at..].trim_ascii_start().len();
    match literal_at(window, start, "<summary>", complete) {
        Match::Full(inside) => match memchr::memmem::find(&window[inside..], b"</summary>") {
            Some(len) => Match::Full(inside + len + "</summary>".len()),
            None => Match::cut_short(complete),
        },
        other => other,
    }
}

/// The text of a quoted body.
pub(crate) fn unquote(body: &str) -> String {
    // Older versions do not escape, and there `&lt;` is what the model wrote.
    let escaped = body.starts_with("&gt;") || !body.contains('<');
    let mut text = String::with_capacity(body.len());
    for line in body.split_inclusive('\n') {
        let mut rest = match line.strip_prefix("&gt;").or_else(|| line.strip_prefix('>')) {
            Some(rest) => rest.strip_prefix(' ').unwrap_or(rest),
            None => line,
        };
        while let Some(at) = rest.find('&').filter(|_| escaped) {
            text.push_str(&rest[..at]);
            let entity = ENTITIES.iter().find(|(name, _)| rest[at..].starts_with(name));
            let &(name, character) = entity.unwrap_or(&("&", '&'));
            text.push(character);
            rest = &rest[at + name.len()..];
        }
        text.push_str(rest);
    }
    text.trim().to_owned()
}
