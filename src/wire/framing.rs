//! Tells how a stream is framed from its first bytes, waiting for no more than it needs.

use super::sse;
use crate::json::{Extent, Progress, Tape};
use crate::providers::errors::error_in;
use crate::providers::events::{Protocol, starts_like_event};
use crate::rules::{Match, Rules};

/// How long a first line may grow before it is known not to be an SSE field or the start of an opener.
const GLANCE: usize = 256;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Framing {
    /// The bytes as they come.
    Text,
    /// Each line is one delta.
    Lines,
    JsonLines,
    /// JSON values that span lines, perhaps as the elements of one array.
    JsonValues,
    Sse,
}

impl Framing {
    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Text => "raw text",
            Self::Lines => "one delta a line",
            Self::JsonLines => "JSON lines",
            Self::JsonValues => "JSON values",
            Self::Sse => "server-sent events",
        }
    }
}

/// Whether `bytes` is surely a recording of server-sent events.
pub fn is_event_stream(bytes: &[u8]) -> bool {
    let lines = bytes.split(|&byte| byte == b'\n' || byte == b'\r').filter(|line| !line.is_empty());
    let mut fields =
        lines.map(sse::field).skip_while(|(name, _)| matches!(*name, b"" | b"event" | b"id" | b"retry"));
    matches!(fields.next(), Some((b"data", [b'{', b'"', ..])))
}

#[derive(Default)]
pub(super) struct Sniffer {
    extent: Extent,
    value: Option<Progress>,
}

impl Sniffer {
    /// `bytes` is all of the input so far. `None` asks for more.
    ///
    /// `is_json` says that the user has promised JSON, so that no shape of it means raw text.
    pub fn sniff(&mut self, bytes: &[u8], complete: bool, rules: &Rules, is_json: bool) -> Option<Framing> {
        let text = if is_json { Framing::JsonLines } else { Framing::Text };
        let wait = complete.then_some(text);
        let start = bytes.iter().take(GLANCE).position(|byte| !byte.is_ascii_whitespace());
        let Some(start) = start else { return if bytes.len() < GLANCE { wait } else { Some(text) } };
        let rest = &bytes[start..];

        let value = match rest {
            [b'{' | b'"', ..] => Some(rest),
            [b'[', inside @ ..] => match inside[..inside.len().min(GLANCE)].trim_ascii_start() {
                [] if inside.len() < GLANCE => return wait,
                [b'{', ..] => Some(inside.trim_ascii_start()),
                _ => None,
            },
            _ => None,
        };
        if let Some(value) = value {
            return self.json(value, value.len() < rest.len(), complete, is_json);
        }

        if opens_events(&rest[..rest.len().min(GLANCE)], complete || rest.len() >= GLANCE)? {
            return Some(Framing::Sse);
        }
        let line_end = memchr::memchr2(b'\n', b'\r', &rest[..rest.len().min(GLANCE)]);
        let line = &rest[..line_end.unwrap_or(rest.len().min(GLANCE))];
        let mut openers =
            rules.with_role(|role| role.opens.is_some() || role.starts_header).map(|m| &rules.markers[m]);
        // A bracket alone on its line starts a JSON answer.
        let begins_opener = (line != b"[" || line_end.is_none())
            && rules.token_at(line, 0).is_none()
            && openers.any(|opener| {
                !opener.is_words()
                    && line.len() <= opener.head().len()
                    && opener.match_at(line, 0, false) == Match::Partial
            });
        match () {
            () if !begins_opener || is_json => Some(text),
            () if line_end.is_some() => Some(Framing::Lines),
            () => wait,
        }
    }

    fn json(&mut self, bytes: &[u8], in_array: bool, complete: bool, is_json: bool) -> Option<Framing> {
        let progress = self.value.unwrap_or_else(|| self.extent.advance(bytes));
        self.value = Some(progress).filter(|&progress| progress != Progress::NeedMore);
        let opens_key = bytes[0] == b'"'
            || matches!(bytes[1..bytes.len().min(GLANCE)].trim_ascii_start(), [] | [b'"' | b'}', ..]);
        let end = match progress {
            _ if !opens_key && !is_json => return Some(Framing::Text),
            Progress::Complete(end) => end,
            Progress::NeedMore if !complete => return None,
            // An event that was cut off is an error to report; a story's opening quote is not.
            _ if is_json || starts_like_event(&bytes[..self.extent.at]) => {
                return Some(Framing::JsonLines);
            }
            _ => return Some(Framing::Text),
        };

        let mut tape = Tape::default();
        let known = is_json
            || tape.parse(&bytes[..end]).is_ok_and(|document| {
                Protocol::of(document.root()).is_some() || error_in(document.root(), b"").is_some()
            });
        let spans_lines = in_array || bytes[..end].contains(&b'\n');
        match bytes[end..].iter().take(GLANCE).find(|byte| !b" \t\r".contains(byte)) {
            _ if !known => Some(Framing::Text),
            _ if spans_lines => Some(Framing::JsonValues),
            None if !complete && bytes.len() < end + GLANCE => None,
            None | Some(b'\n') => Some(Framing::JsonLines),
            Some(b'{') if bytes[0] == b'{' => Some(Framing::JsonValues),
            Some(_) => Some(if is_json { Framing::JsonLines } else { Framing::Text }),
        }
    }
}

/// Whether the first lines are those of server-sent events. A text may start with `id:` or `data:` too.
///
/// `all` says that no more bytes will be shown.
fn opens_events(bytes: &[u8], all: bool) -> Option<bool> {
    const FIELDS: [&[u8]; 4] = [b"data", b"event", b"id", b"retry"];

    let mut lines = bytes.split_inclusive(|&byte| byte == b'\n' || byte == b'\r');
    let (mut in_comment, mut after_return) = (false, false);
    for whole in &mut lines {
        let line = whole.strip_suffix(b"\n").or(whole.strip_suffix(b"\r")).unwrap_or(whole);
        let is_ended = line.len() < whole.len();
        if std::mem::replace(&mut after_return, whole.ends_with(b"\r")) && whole == b"\n" {
            continue;
        }
        let (name, value) = sse::field(line);
        match (name, value) {
            // A keep-alive must be passed on before any data has come.
            _ if line.is_empty() && in_comment => return Some(true),
            (b"data", [first, ..]) => return Some(matches!(first, b'{' | b'"' | b'[')),
            (b"", [first, ..]) if !first.is_ascii_alphanumeric() => return Some(false),
            (b"", _) => in_comment = !line.is_empty(),
            _ if FIELDS.contains(&name) && name.len() < line.len() => {}
            _ if !is_ended && FIELDS.iter().any(|field| field.starts_with(line)) => {}
            _ => return Some(false),
        }
    }
    // Only fields and comments so far.
    all.then_some(bytes.len() >= GLANCE)
}
