//! Undoes a body's `Content-Encoding`, a piece at a time and within a limit.

use std::borrow::Cow;
use std::io::{self, Write};

use brotli_decompressor::DecompressorWriter;
use flate2::write::{MultiGzDecoder, ZlibDecoder};
use hyper::header::{CONTENT_ENCODING, HeaderMap};

pub enum Decompressor {
    Identity,
    Compressed(Box<dyn Decompress>),
}

pub trait Decompress: Write + Send {
    fn output(&mut self) -> &mut Bounded;
}

impl Decompress for MultiGzDecoder<Bounded> {
    fn output(&mut self) -> &mut Bounded {
        self.get_mut()
    }
}

impl Decompress for ZlibDecoder<Bounded> {
    fn output(&mut self) -> &mut Bounded {
        self.get_mut()
    }
}

impl Decompress for DecompressorWriter<Bounded> {
    fn output(&mut self) -> &mut Bounded {
        self.get_mut()
    }
}

impl Decompress for zstd::stream::write::Decoder<'static, Bounded> {
    fn output(&mut self) -> &mut Bounded {
        self.get_mut()
    }
}

impl Decompressor {
    /// `None` for a coding that is not known. No piece may grow past `limit`.
    pub fn of(headers: &HeaderMap, limit: usize) -> Option<Self> {
        let output = Bounded { bytes: Vec::new(), limit };
        let codings: Vec<_> = headers
            .get_all(CONTENT_ENCODING)
            .iter()
            .map(|name| name.as_bytes().to_ascii_lowercase())
            .collect();
        Some(Self::Compressed(match &*codings.join(&b',') {
            b"" | b"identity" => return Some(Self::Identity),
            b"gzip" | b"x-gzip" => Box::new(MultiGzDecoder::new(output)),
            b"deflate" => Box::new(ZlibDecoder::new(output)),
            b"br" => Box::new(DecompressorWriter::new(output, 8 << 10)),
            b"zstd" => Box::new(zstd::stream::write::Decoder::new(output).ok()?),
            _ => return None,
        }))
    }

    /// How much to decode at once for a client that may be slow to take it.
    pub fn piece_len(&self) -> usize {
        if matches!(self, Self::Identity) { usize::MAX } else { 512 }
    }

    pub fn decode<'p>(&mut self, piece: &'p [u8]) -> io::Result<Cow<'p, [u8]>> {
        let Self::Compressed(decoder) = self else { return Ok(piece.into()) };
        decoder.write_all(piece)?;
        decoder.flush()?;
        Ok(std::mem::take(&mut decoder.output().bytes).into())
    }
}

pub struct Bounded {
    bytes: Vec<u8>,
    limit: usize,
}

impl Write for Bounded {
    fn write(&mut self, more: &[u8]) -> io::Result<usize> {
        if self.bytes.len() + more.len() > self.limit {
            return Err(io::Error::other("it grows past --max-record"));
        }
        self.bytes.write(more)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
