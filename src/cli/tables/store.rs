//! A table's bytes, which several threads can read at any offset, and more than once.

use std::fs::File;
use std::io::{self, BufReader, Read, Seek, SeekFrom};
use std::path::Path;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

use bytes::Bytes;
use parquet::errors::ParquetError;
use parquet::file::reader::{ChunkReader, Length};

use crate::cli::os_error;
use crate::cli::storage::{ByteStream, Storage};

/// Each clone has a position of its own.
#[derive(Clone)]
pub struct Store {
    file: Arc<Mutex<File>>,
    len: u64,
    position: u64,
    progress: Option<Arc<AtomicU64>>,
}

impl Store {
    /// A pipe, or a file that has to be decoded, is copied to a temporary file that has no name.
    pub fn new(
        path: Option<&Path>,
        storage: &Storage,
        decoded: ByteStream,
        progress: Arc<AtomicU64>,
    ) -> io::Result<Self> {
        let is_direct =
            storage.metadata.is_some() && storage.compression.is_none() && storage.encoding.utf16.is_none();
        let (file, position, progress) = match path.filter(|_| is_direct) {
            Some(path) => {
                let bom = if storage.encoding.has_bom { '\u{feff}'.len_utf8() } else { 0 };
                (File::open(path)?, bom as u64, Some(progress))
            }
            None => {
                let mut file = spool()?;
                io::copy(&mut BufReader::with_capacity(1 << 17, decoded), &mut file)?;
                (file, 0, None)
            }
        };
        Ok(Self { len: file.metadata()?.len(), file: Arc::new(Mutex::new(file)), position, progress })
    }

    pub fn stream(&self) -> ByteStream {
        Box::new(self.clone())
    }

    fn read_at(&self, offset: u64, read: impl FnOnce(&mut File) -> io::Result<usize>) -> io::Result<usize> {
        let mut file = self.file.lock().unwrap_or_else(PoisonError::into_inner);
        file.seek(SeekFrom::Start(offset))?;
        let len = read(&mut file)?;
        if let Some(progress) = &self.progress {
            progress.fetch_add(len as u64, Ordering::Relaxed);
        }
        Ok(len)
    }
}

/// A temporary file that is gone when it is closed.
pub fn spool() -> io::Result<File> {
    tempfile::tempfile().map_err(|error| {
        let (folder, cause) = (std::env::temp_dir(), os_error::describe(&error));
        io::Error::other(format!("cannot make a temporary file in {}: {cause}", folder.display()))
    })
}

impl Read for Store {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let len = self.read_at(self.position, |file| file.read(buffer))?;
        self.position += len as u64;
        Ok(len)
    }
}

impl Seek for Store {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let position = match to {
            SeekFrom::Start(offset) => Some(offset),
            SeekFrom::End(offset) => self.len.checked_add_signed(offset),
            SeekFrom::Current(offset) => self.position.checked_add_signed(offset),
        };
        self.position = position.filter(|&at| at <= self.len).ok_or(io::ErrorKind::UnexpectedEof)?;
        Ok(self.position)
    }
}

impl Length for Store {
    fn len(&self) -> u64 {
        self.len
    }
}

impl ChunkReader for Store {
    type T = BufReader<Self>;

    fn get_read(&self, start: u64) -> Result<Self::T, ParquetError> {
        Ok(BufReader::new(Self { position: start, ..self.clone() }))
    }

    fn get_bytes(&self, start: u64, length: usize) -> Result<Bytes, ParquetError> {
        let too_short = || ParquetError::EOF(format!("{length} bytes are wanted at offset {start}"));
        if start.saturating_add(length as u64) > self.len {
            return Err(too_short());
        }
        let mut bytes = Vec::with_capacity(length);
        let read = self.read_at(start, |file| file.take(length as u64).read_to_end(&mut bytes))?;
        if read == length { Ok(bytes.into()) } else { Err(too_short()) }
    }
}
