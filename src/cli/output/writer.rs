//! Writes text in the encoding and the compression that its file should have.

use std::fs::{File, OpenOptions};
use std::io::{self, Write};
use std::path::Path;

use super::atomic::{self, Replacement};
use super::writeback::Writeback;
use crate::cli::encoding::{Encoding, Utf16Encoder};
use crate::cli::storage::Compression;

enum Backend {
    Stdout(io::Stdout),
    File(File),
    Gzip(Box<flate2::write::GzEncoder<File>>),
    Zstd(zstd::Encoder<'static, File>),
}

/// Encodes, compresses and writes.
pub struct EncodingWriter {
    backend: Backend,
    utf16: Option<Utf16Encoder>,
    writeback: Option<Writeback>,
}

impl EncodingWriter {
    pub fn stdout() -> Self {
        Self { backend: Backend::Stdout(io::stdout()), utf16: None, writeback: None }
    }

    /// Writes beside `path` if that can be replaced, and compresses as its name says.
    pub fn create(path: &Path) -> io::Result<(Option<Replacement>, Self)> {
        let (replacement, file) = if atomic::is_replaceable(path) {
            Replacement::create(path).map(|(replacement, file)| (Some(replacement), file))?
        } else {
            (None, OpenOptions::new().append(true).open(path)?)
        };
        Ok((replacement, Self::new(file, Compression::of_name(path))?))
    }

    /// For a file that is likely to be large, and that will be [synced](Self::sync).
    pub fn syncing(file: File, compression: Option<Compression>) -> io::Result<Self> {
        Ok(Self { writeback: Some(Writeback::new(&file)?), ..Self::new(file, compression)? })
    }

    pub fn new(file: File, compression: Option<Compression>) -> io::Result<Self> {
        let backend = match compression {
            None => Backend::File(file),
            Some(Compression::Gzip) => {
                Backend::Gzip(Box::new(flate2::write::GzEncoder::new(file, Default::default())))
            }
            Some(Compression::Zstd) => {
                let mut encoder = zstd::Encoder::new(file, zstd::DEFAULT_COMPRESSION_LEVEL)?;
                encoder.include_checksum(true)?;
                Backend::Zstd(encoder)
            }
        };
        Ok(Self { backend, utf16: None, writeback: None })
    }

    /// Call it before writing anything.
    pub fn set_encoding(&mut self, encoding: Encoding) -> io::Result<()> {
        self.utf16 = encoding.utf16.map(Utf16Encoder::new);
        self.write_all(if encoding.has_bom { "\u{feff}".as_bytes() } else { b"" })
    }

    /// Writes the last bytes, and returns the file if there is one.
    pub fn finish(self) -> io::Result<Option<File>> {
        match self.backend {
            Backend::Stdout(_) => Ok(None),
            Backend::File(file) => Ok(Some(file)),
            Backend::Gzip(encoder) => encoder.finish().map(Some),
            Backend::Zstd(encoder) => encoder.finish().map(Some),
        }
    }

    pub fn sync(mut self) -> io::Result<()> {
        self.writeback.as_mut().map_or(Ok(()), Writeback::wait)?;
        self.finish()?.map_or(Ok(()), |file| file.sync_all())
    }
}

impl Write for EncodingWriter {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let encoded = self.utf16.as_mut().map(|encoder| encoder.encode(bytes));
        let encoded = encoded.as_deref().unwrap_or(bytes);
        match &mut self.backend {
            Backend::Stdout(stdout) => stdout.write_all(encoded).and_then(|()| stdout.flush()),
            Backend::File(file) => file.write_all(encoded),
            Backend::Gzip(encoder) => encoder.write_all(encoded),
            Backend::Zstd(encoder) => encoder.write_all(encoded),
        }?;
        self.writeback.as_mut().map_or(Ok(()), |writeback| writeback.wrote(encoded.len()))?;
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
