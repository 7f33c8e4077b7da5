//! The unit of work: some whole records of one input.

use std::io::{self, Read};

use unthink::formats::{Format, Frame};

use super::sources::Source;
use crate::cli::storage::Storage;
#[cfg(feature = "tables")]
use crate::cli::tables::{Piece, Table};

/// Most runs read one short reply, and should not pay for a large buffer.
const FIRST_READ_SIZE: usize = 1 << 14;
/// Small enough that a batch and its output stay in a core's cache.
const READ_SIZE: usize = 1 << 17;

/// An input that is being read.
pub struct OpenInput {
    pub source: Source,
    pub storage: Storage,
    /// `None` if the input was refused or skipped, or is a table.
    pub format: Option<Format>,
    /// It was found in a directory and is of no known shape. It is only searched for what is left unread.
    pub is_foreign: bool,
    #[cfg(feature = "tables")]
    pub table: Option<std::sync::Arc<Table>>,
}

impl OpenInput {
    pub(super) fn new(source: &Source, storage: Storage, format: Option<Format>, is_foreign: bool) -> Self {
        Self {
            source: source.clone(),
            storage,
            format,
            is_foreign,
            #[cfg(feature = "tables")]
            table: None,
        }
    }
}

pub enum InputEnd {
    Complete,
    /// A file in a directory that holds nothing known.
    Skipped,
    Failed(io::Error),
}

/// Part of one input. Its bytes are whole records and what lies between them.
#[derive(Default)]
pub struct Batch {
    /// Longer than what has been read, so that it need not be zeroed for each read.
    pub(super) buffer: Vec<u8>,
    pub(super) len: usize,
    read_size: usize,
    pub frames: Vec<Frame>,
    /// What a table has in place of bytes and frames.
    #[cfg(feature = "tables")]
    pub piece: Option<Piece>,
    /// Set on an input's last batch.
    pub ending: Option<InputEnd>,
}

impl Batch {
    pub fn bytes(&self) -> &[u8] {
        &self.buffer[..self.len]
    }

    /// Whether it is so much work that threads should share it with the next.
    pub fn is_large(&self) -> bool {
        #[cfg(feature = "tables")]
        return self.piece.as_ref().is_some_and(Piece::is_large);
        #[cfg(not(feature = "tables"))]
        false
    }

    pub(super) fn reset(&mut self, start: &[u8]) {
        if self.buffer.len() > READ_SIZE * 32 {
            self.buffer = Vec::new();
        }
        (self.len, self.ending) = (0, None);
        self.frames.clear();
        #[cfg(feature = "tables")]
        self.piece.take();
        self.room(start.len())[..start.len()].copy_from_slice(start);
        self.len = start.len();
    }

    fn room(&mut self, wanted: usize) -> &mut [u8] {
        let end = self.len + wanted;
        if self.buffer.capacity() < end {
            // Doubling could take twice the memory that --max-record allows.
            self.buffer.reserve_exact(end + end / 4 - self.buffer.len());
        }
        if self.buffer.len() < end {
            self.buffer.resize(end, 0);
        }
        &mut self.buffer[self.len..end]
    }

    /// Reads once, and says whether the input has ended.
    pub(super) fn read(&mut self, reader: &mut dyn Read) -> io::Result<bool> {
        let size = self.read_size.max(FIRST_READ_SIZE);
        let len = reader.read(self.room(size))?;
        self.len += len;
        if len * 2 >= size {
            self.read_size = READ_SIZE.min(size * 4);
        }
        Ok(len == 0)
    }
}
