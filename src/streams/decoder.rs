//! Decodes deltas, which may be cut anywhere: inside a character, or between the halves of an escape pair.

use std::borrow::Cow;

use crate::json::string;

#[derive(Default)]
pub(super) struct Decoder {
    /// The first half of an escaped surrogate pair.
    escape: Vec<u8>,
    bytes: Vec<u8>,
    /// How many of `bytes` the last call gave out.
    spent: usize,
}

impl Decoder {
    /// The whole characters so far, and if some bytes were not UTF-8, how many lines of the input come before them.
    #[inline]
    pub fn decode<'t>(&'t mut self, raw: &'t [u8], escaped: bool, last: bool) -> (Cow<'t, str>, Option<u64>) {
        match std::str::from_utf8(raw) {
            Ok(text) if !(self.is_holding() || escaped && raw.contains(&b'\\')) => (text.into(), None),
            _ => self.decode_copy(raw, escaped, last),
        }
    }

    fn decode_copy(&mut self, raw: &[u8], escaped: bool, last: bool) -> (Cow<'_, str>, Option<u64>) {
        self.bytes.drain(..self.spent);
        if escaped || !self.escape.is_empty() {
            self.escape.extend_from_slice(raw);
            let whole = self.escape.len() - if last { 0 } else { string::open_surrogate_len(&self.escape) };
            string::decode_into(&self.escape[..whole], &mut self.bytes);
            self.escape.drain(..whole);
        } else {
            self.bytes.extend_from_slice(raw);
        }
        self.spent = self.bytes.len();
        let valid = match std::str::from_utf8(&self.bytes) {
            Ok(text) => return (text.into(), None),
            Err(error) => &self.bytes[..error.valid_up_to()],
        };
        let lines = if escaped { 0 } else { memchr::memchr_iter(b'\n', valid).count() as u64 };
        let tail = self.bytes.utf8_chunks().last().map_or(&[][..], |chunk| chunk.invalid());
        if !last && std::str::from_utf8(tail).is_err_and(|error| error.error_len().is_none()) {
            self.spent -= tail.len();
        }
        let text = String::from_utf8_lossy(&self.bytes[..self.spent]);
        let is_lossy = matches!(text, Cow::Owned(_));
        (text, is_lossy.then_some(lines))
    }

    pub fn is_holding(&self) -> bool {
        !self.escape.is_empty() || self.spent < self.bytes.len()
    }
}
