//! What may come before a stream's body: a byte order mark, and the HTTP headers that `curl -i` prints.

use super::sse;
use crate::apis::errors::error_in;
use crate::json::Tape;

const BYTE_ORDER_MARK: &[u8] = b"\xef\xbb\xbf";
const STATUS_LINE: &[u8] = b"HTTP/";
/// Servers allow far less, so a text that goes on for longer has no headers.
const MAX_HEAD: usize = 128 << 10;
/// How many characters of an error page are shown.
const MAX_WORDS: usize = 300;

#[derive(Clone, Copy, Default)]
pub(super) struct Head {
    pub len: usize,
    pub body: Body,
}

/// What the headers say of the body.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Body {
    #[default]
    Unknown,
    Events,
    Json,
    Error(u16),
}

/// Reads any number of blocks of headers, as after `100 Continue`, a redirect or a proxy. The last one counts.
#[derive(Default)]
pub(super) struct HeadReader {
    /// The blocks that are complete.
    head: Head,
    /// What the current block has said.
    block: Option<Body>,
    line_start: usize,
    searched: usize,
}

impl HeadReader {
    /// `bytes` is all of the input so far. `None` asks for more.
    pub fn advance(&mut self, bytes: &[u8], complete: bool) -> Option<Head> {
        if self.line_start == 0 && bytes.starts_with(BYTE_ORDER_MARK) {
            (self.head.len, self.line_start) = (BYTE_ORDER_MARK.len(), BYTE_ORDER_MARK.len());
        } else if self.line_start == 0 && BYTE_ORDER_MARK.starts_with(bytes) && !complete {
            return None;
        }
        let window = &bytes[..bytes.len().min(MAX_HEAD)];
        loop {
            let rest = &window[self.line_start..];
            if self.block.is_none() && !rest.iter().zip(STATUS_LINE).all(|(found, wanted)| found == wanted) {
                return Some(self.head);
            }
            let from = self.searched.max(self.line_start);
            let Some(end) = memchr::memchr(b'\n', &window[from..]).map(|at| from + at + 1) else {
                self.searched = window.len();
                let is_over = complete || window.len() == MAX_HEAD;
                // An error may have no body, and so not even the blank line.
                let error = self.block.filter(|body| matches!(body, Body::Error(_)));
                return is_over.then(|| error.map_or(self.head, |body| Head { len: self.line_start, body }));
            };
            let line = window[self.line_start..end].trim_ascii_end();
            self.block = match self.block {
                Some(body) if line.is_empty() => {
                    self.head = Head { len: end, body };
                    None
                }
                Some(body) => match read_header(line, body) {
                    None => return Some(self.head),
                    body => body,
                },
                None => match read_status(line) {
                    None => return Some(self.head),
                    body => body,
                },
            };
            self.line_start = end;
        }
    }
}

fn read_status(line: &[u8]) -> Option<Body> {
    let mut words = std::str::from_utf8(line.strip_prefix(STATUS_LINE)?).ok()?.split(' ');
    words.next().filter(|version| matches!(*version, "1.0" | "1.1" | "2" | "2.0" | "3"))?;
    match words.next()?.parse().ok()? {
        100..300 => Some(Body::Unknown),
        status @ 300..600 => Some(Body::Error(status)),
        _ => None,
    }
}

fn read_header(line: &[u8], body: Body) -> Option<Body> {
    let (name, value) = sse::field(line);
    if name.len() == line.len() || name.contains(&b' ') {
        return None;
    }
    let has = |word: &[u8]| memchr::memmem::find(&value.to_ascii_lowercase(), word).is_some();
    Some(match body {
        Body::Unknown if !name.eq_ignore_ascii_case(b"content-type") => body,
        Body::Unknown if has(b"text/event-stream") => Body::Events,
        Body::Unknown if has(b"json") => Body::Json,
        _ => body,
    })
}

/// What the body of an error says: the provider's own words, or else how it starts.
pub(super) fn error_words(body: &[u8]) -> String {
    let body = body.trim_ascii();
    let mut tape = Tape::default();
    match tape.parse(body.strip_prefix(b"data:").unwrap_or(body)) {
        Ok(document) => {
            // Gemini wraps it in an array.
            let root = document.root();
            let error = root.children().next().filter(|first| first.key().is_none()).unwrap_or(root);
            error_in(error, b"error").unwrap_or_default().chars().take(MAX_WORDS * 4).collect()
        }
        Err(_) => {
            let text = String::from_utf8_lossy(&body[..body.len().min(MAX_WORDS * 4)]);
            text.split_whitespace().collect::<Vec<_>>().join(" ").chars().take(MAX_WORDS).collect()
        }
    }
}
