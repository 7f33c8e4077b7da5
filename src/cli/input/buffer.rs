//! The bytes that have been read, in memory that is used again and again.

use std::io::{self, Read};

/// Most runs read one short reply, and should not pay for a large buffer.
const FIRST_READ_SIZE: usize = 1 << 14;
/// Small enough that a batch and its output stay in a core's cache.
const READ_SIZE: usize = 1 << 17;

#[derive(Default)]
pub struct ReadBuffer {
    /// Longer than what has been read, so that it need not be zeroed for each read.
    buffer: Vec<u8>,
    len: usize,
    read_size: usize,
}

impl ReadBuffer {
    pub fn bytes(&self) -> &[u8] {
        &self.buffer[..self.len]
    }

    pub fn truncate(&mut self, len: usize) {
        self.len = self.len.min(len);
    }

    /// Leaves only `start` in it.
    pub fn reset(&mut self, start: &[u8]) {
        if self.buffer.len() > READ_SIZE * 32 {
            self.buffer = Vec::new();
        }
        self.len = 0;
        self.room(start.len()).copy_from_slice(start);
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
    pub fn read(&mut self, reader: &mut dyn Read) -> io::Result<bool> {
        let size = self.read_size.max(FIRST_READ_SIZE);
        let len = reader.read(self.room(size))?;
        self.len += len;
        if len * 2 >= size {
            self.read_size = READ_SIZE.min(size * 4);
        }
        Ok(len == 0)
    }
}
