//! UTF-16 to UTF-8 and back, without loss.
//!
//! General transcoders replace a lone surrogate, which would change a file that is only being copied.
//! Here it travels as the three bytes that it would have in UTF-8.

use std::io::{self, Read};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ByteOrder {
    Little,
    Big,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Encoding {
    pub utf16: Option<ByteOrder>,
    pub has_bom: bool,
}

pub struct Utf16Reader<R> {
    source: R,
    order: ByteOrder,
    /// Bytes of a character that is not yet whole.
    input: Vec<u8>,
    output: io::Cursor<Vec<u8>>,
}

impl<R: Read> Utf16Reader<R> {
    pub fn new(source: R, order: ByteOrder) -> Self {
        Self { source, order, input: Vec::new(), output: io::Cursor::default() }
    }

    /// Decodes one more read's worth. Says whether the input goes on.
    fn refill(&mut self) -> io::Result<bool> {
        let mut chunk = [0; 1 << 15];
        let len = self.source.read(&mut chunk)?;
        self.input.extend_from_slice(&chunk[..len]);
        if len == 0 && self.input.len() == 1 {
            return Err(io::Error::other("the UTF-16 text ends in the middle of a character"));
        }

        let unit = |pair: &[u8; 2]| match self.order {
            ByteOrder::Little => u16::from_le_bytes(*pair),
            ByteOrder::Big => u16::from_be_bytes(*pair),
        };
        let mut pairs = self.input.as_chunks().0;
        if let [earlier @ .., last] = pairs
            && len > 0
            && (0xd800..0xdc00).contains(&unit(last))
        {
            pairs = earlier;
        }
        let mut output = Vec::with_capacity(pairs.len());
        for decoded in char::decode_utf16(pairs.iter().map(unit)) {
            match decoded.map_err(|error| error.unpaired_surrogate()) {
                Ok(character) => output.extend_from_slice(character.encode_utf8(&mut [0; 4]).as_bytes()),
                Err(half) => output.extend([0xed, 0x80 | (half >> 6) as u8 & 0x3f, 0x80 | half as u8 & 0x3f]),
            }
        }
        let goes_on = len > 0 || !output.is_empty();
        self.input.drain(..pairs.len() * 2);
        self.output = io::Cursor::new(output);
        Ok(goes_on)
    }
}

impl<R: Read> Read for Utf16Reader<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            let len = self.output.read(buffer)?;
            if len > 0 || buffer.is_empty() || !self.refill()? {
                return Ok(len);
            }
        }
    }
}

/// Turns UTF-8 that may be cut anywhere back into UTF-16.
pub struct Utf16Encoder {
    order: ByteOrder,
    code: u32,
    missing: u32,
}

impl Utf16Encoder {
    pub fn new(order: ByteOrder) -> Self {
        Self { order, code: 0, missing: 0 }
    }

    pub fn encode(&mut self, bytes: &[u8]) -> Vec<u8> {
        let mut out = Vec::with_capacity(bytes.len() * 2);
        for &byte in bytes {
            let ones = byte.leading_ones();
            let bits = u32::from(byte) & 0x7f >> ones;
            (self.code, self.missing) = match ones {
                1 => (self.code << 6 | bits, self.missing.saturating_sub(1)),
                _ => (bits, ones.saturating_sub(1)),
            };
            if self.missing > 0 {
                continue;
            }
            let mut units = [self.code as u16, 0];
            let len =
                char::from_u32(self.code).map_or(1, |character| character.encode_utf16(&mut units).len());
            out.extend(units[..len].iter().flat_map(|unit| match self.order {
                ByteOrder::Little => unit.to_le_bytes(),
                ByteOrder::Big => unit.to_be_bytes(),
            }));
        }
        out
    }
}
