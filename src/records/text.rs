//! A message's text as the cascade reads it, and the way back from its offsets to the record's bytes.

use std::ops::Range;

use crate::json::string;

/// One string's stretch of the decoded text.
#[derive(Clone, Debug)]
struct TextPiece {
    /// Which of the message's strings it is from.
    string: usize,
    decoded: Range<usize>,
    raw: Range<usize>,
}

/// The memory for decoding, kept from one message to the next.
#[derive(Default)]
pub(crate) struct TextDecoder {
    bytes: Vec<u8>,
    pieces: Vec<TextPiece>,
}

/// A record's bytes, and how text is spelled in them.
#[derive(Clone, Copy)]
pub(crate) struct RawBytes<'a> {
    pub bytes: &'a [u8],
    /// The text is inside JSON strings.
    pub escaped: bool,
    pub valid_utf8: bool,
}

impl TextDecoder {
    /// Decodes `strings` as one text.
    pub fn decode<'a>(
        &'a mut self,
        source: RawBytes<'a>,
        strings: impl Iterator<Item = Range<usize>>,
    ) -> DecodedText<'a> {
        self.clear();
        for (index, raw) in strings.enumerate() {
            // Plain text is one string, and needs no copy.
            if !source.escaped
                && let Ok(decoded) = simdutf8::basic::from_utf8(&source.bytes[raw.clone()])
            {
                self.pieces.push(TextPiece { string: index, decoded: 0..decoded.len(), raw });
                return DecodedText { decoded, source, pieces: &self.pieces };
            }
            self.push(source, index, raw);
        }
        self.text(source)
    }

    /// Decodes nothing. Each byte of `outline` stands for the bytes of one string between two of `bounds`.
    pub fn outline<'a>(
        &'a mut self,
        source: RawBytes<'a>,
        outline: &'static str,
        bounds: &[usize],
    ) -> DecodedText<'a> {
        self.clear();
        for (at, ends) in bounds.windows(2).enumerate() {
            self.pieces.push(TextPiece { string: 0, decoded: at..at + 1, raw: ends[0]..ends[1] });
        }
        DecodedText { decoded: outline, source, pieces: &self.pieces }
    }

    fn clear(&mut self) {
        self.bytes.clear();
        self.pieces.clear();
    }

    fn push(&mut self, source: RawBytes, string: usize, raw: Range<usize>) {
        let (start, bytes) = (self.bytes.len(), &source.bytes[raw.clone()]);
        match (source.escaped, source.valid_utf8) {
            (true, true) => string::decode_into(bytes, &mut self.bytes),
            (true, false) => self.bytes.extend_from_slice(string::decode(bytes).as_bytes()),
            (false, _) => self.bytes.extend_from_slice(String::from_utf8_lossy(bytes).as_bytes()),
        }
        self.pieces.push(TextPiece { string, decoded: start..self.bytes.len(), raw });
    }

    fn text<'a>(&'a self, source: RawBytes<'a>) -> DecodedText<'a> {
        let decoded = simdutf8::basic::from_utf8(&self.bytes).expect("every piece was decoded to UTF-8");
        DecodedText { decoded, source, pieces: &self.pieces }
    }
}

#[derive(Clone, Copy)]
pub(crate) struct DecodedText<'a> {
    pub decoded: &'a str,
    pub source: RawBytes<'a>,
    pieces: &'a [TextPiece],
}

impl<'a> DecodedText<'a> {
    /// Where each of its strings is in the record.
    pub fn raw_ranges(&self) -> impl Iterator<Item = Range<usize>> {
        let strings = self.pieces.chunk_by(|a, b| a.string == b.string);
        strings.map(|pieces| pieces[0].raw.start..pieces[pieces.len() - 1].raw.end)
    }

    pub fn cursor(&self) -> Cursor<'a> {
        Cursor { source: self.source, pieces: self.pieces, decoded: 0, raw: 0 }
    }
}

/// Maps rising offsets of the decoded text to the record's bytes.
pub(crate) struct Cursor<'a> {
    source: RawBytes<'a>,
    pieces: &'a [TextPiece],
    decoded: usize,
    raw: usize,
}

impl<'a> Cursor<'a> {
    /// Calls `found` with the original bytes of `range` in each string that it covers, and that string's index.
    pub fn for_each_raw(&mut self, range: Range<usize>, mut found: impl FnMut(usize, &'a [u8])) {
        while let Some((piece, rest)) = self.pieces.split_first() {
            if range.start < piece.decoded.end {
                let start = self.seek(piece, range.start.max(piece.decoded.start));
                let end = self.seek(piece, range.end.min(piece.decoded.end));
                found(piece.string, &self.source.bytes[start..end]);
            }
            if range.end <= piece.decoded.end {
                return;
            }
            self.pieces = rest;
        }
    }

    /// Where `range` is in the record, in a text that is one string.
    pub fn raw_range(&mut self, range: Range<usize>) -> Range<usize> {
        let mut offset = |target: usize| {
            let piece = self.pieces.iter().find(|piece| target <= piece.decoded.end);
            piece.map_or(0, |piece| self.seek(piece, target))
        };
        offset(range.start)..offset(range.end)
    }

    pub fn copy(&mut self, range: Range<usize>, out: &mut Vec<u8>) {
        self.for_each_raw(range, |_, raw| out.extend_from_slice(raw));
    }

    fn seek(&mut self, piece: &TextPiece, target: usize) -> usize {
        if target == piece.decoded.end {
            (self.decoded, self.raw) = (target, piece.raw.end);
        } else if self.decoded <= piece.decoded.start {
            (self.decoded, self.raw) = (piece.decoded.start, piece.raw.start);
        }
        while self.decoded < target {
            let rest = &self.source.bytes[self.raw..piece.raw.end];
            let (decoded, raw) = self.step(rest, target - self.decoded);
            (self.decoded, self.raw) = (self.decoded + decoded, self.raw + raw);
        }
        self.raw
    }

    /// The decoded and raw lengths of the next escape, bad sequence, or run of at most `wanted` plain bytes.
    fn step(&self, rest: &[u8], wanted: usize) -> (usize, usize) {
        if self.source.escaped && rest.starts_with(b"\\") {
            let (character, len) = string::unescape(rest);
            return (character.len_utf8(), len);
        }
        let mut plain = rest.len().min(wanted);
        if !self.source.valid_utf8 {
            // A character is at most four bytes, so this window never cuts one short.
            match rest[..rest.len().min(4)].utf8_chunks().next() {
                Some(chunk) if chunk.valid().is_empty() => {
                    return (char::REPLACEMENT_CHARACTER.len_utf8(), chunk.invalid().len());
                }
                chunk => plain = plain.min(chunk.map_or(0, |chunk| chunk.valid().len())),
            }
        }
        if self.source.escaped {
            plain = memchr::memchr(b'\\', &rest[..plain]).unwrap_or(plain);
        }
        (plain, plain)
    }
}
