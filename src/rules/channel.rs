//! The headers of channel formats, in which a reply is a run of messages.

use super::NeedMore;
use super::marker::Match;
use super::schema::{ChannelRow, Texts};

/// How far a header may run past its channel name before the body token is taken to be left out.
const MAX_HEADER: usize = 128;
const ROLE: &str = "assistant";
const RECIPIENT: &str = "to=";

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Channel {
    Reasoning,
    Content,
    /// A tool call or another party's message. It stays in the content whole.
    Other,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Header {
    No,
    Partial,
    Found { format: usize, channel: Channel, end: usize },
}

/// Reads the header at `at` in whichever format understands it best.
pub(super) fn header_at(formats: &[ChannelRow], text: &[u8], at: usize, complete: bool) -> Header {
    let mut best = Header::No;
    for (format, row) in formats.iter().enumerate() {
        let mut reader = Reader { text, at, complete };
        match reader.header(row) {
            Err(NeedMore) => return Header::Partial,
            Ok(None) => {}
            Ok(Some(channel)) => {
                best = Header::Found { format, channel, end: reader.at };
                if channel != Channel::Other {
                    break;
                }
            }
        }
    }
    best
}

struct Reader<'t> {
    text: &'t [u8],
    at: usize,
    complete: bool,
}

impl Reader<'_> {
    fn header(&mut self, row: &ChannelRow) -> Result<Option<Channel>, NeedMore> {
        let started = self.eat(&row.start.0)?;
        let after_start = self.at;
        self.eat(ROLE)?;
        for _ in 0..MAX_HEADER {
            if !self.eat(" ")? {
                break;
            }
        }

        let name_start = self.at;
        let channel = if self.eat_any(&row.reasoning)? {
            Channel::Reasoning
        } else if self.eat_any(&row.content)? {
            Channel::Content
        } else {
            self.at = after_start;
            return Ok(started.then_some(Channel::Other));
        };
        let name_end = self.at;
        let Some(body) = &row.body else { return Ok(Some(channel)) };

        let has_body = self.eat_through(&body.0, &row.modifiers)?;
        let extras = &self.text[name_end..self.at];
        let addressed = match has_body {
            true => memchr::memmem::find(extras, RECIPIENT.as_bytes()).is_some(),
            false => extras.trim_ascii_start().starts_with(RECIPIENT.as_bytes()),
        };
        let named_in_words = self.text[name_start].is_ascii_alphanumeric();
        // `to=user_lookup` calls a tool; it does not address the user.
        let longer_name = named_in_words && has_body && is_name_byte(extras[0]);
        if !has_body {
            self.at = name_end;
        }
        Ok(match () {
            () if named_in_words && !has_body && !started => None,
            () if addressed || longer_name => Some(Channel::Other),
            () => Some(channel),
        })
    }

    /// Reads a recipient and a content type, and says whether the body token follows them.
    fn eat_through(&mut self, body: &str, modifiers: &Texts) -> Result<bool, NeedMore> {
        let limit = self.at + MAX_HEADER;
        while self.at < limit {
            if self.eat(body)? {
                return Ok(true);
            }
            if !self.eat_any(modifiers)? {
                match self.text.get(self.at) {
                    Some(&byte) if byte == b' ' || is_name_byte(byte) => self.at += 1,
                    _ => break,
                }
            }
        }
        Ok(false)
    }

    fn eat_any(&mut self, words: &Texts) -> Result<bool, NeedMore> {
        for word in words.iter() {
            if self.eat(word)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn eat(&mut self, word: &str) -> Result<bool, NeedMore> {
        match literal_at(self.text, self.at, word, self.complete) {
            Match::Full(end) => self.at = end,
            Match::Partial => return Err(NeedMore),
            Match::No => return Ok(false),
        }
        Ok(true)
    }
}

#[inline]
pub(super) fn literal_at(text: &[u8], at: usize, word: &str, complete: bool) -> Match {
    if text.get(at).is_some_and(|first| Some(first) != word.as_bytes().first()) {
        Match::No
    } else if text[at..].starts_with(word.as_bytes()) {
        Match::Full(at + word.len())
    } else {
        Match::cut_short(complete || !word.as_bytes().starts_with(&text[at..]))
    }
}

fn is_name_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || b"_-.=/".contains(&byte)
}
