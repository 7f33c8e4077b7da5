//! Some rows of a table, as they were read.

use std::io;
use std::ops::Range;

use arrow_array::RecordBatch;
use csv::ByteRecord;

/// Each with the number of its rows.
pub type Contents = Box<dyn Iterator<Item = io::Result<(Content, usize)>> + Send>;

pub enum Content {
    Lines(Lines),
    Batch(RecordBatch),
    /// It has yet to be decoded, which the worker does.
    RowGroup(usize),
}

/// It starts with the line break before its first line, and the last piece ends with the file.
pub struct Lines {
    pub bytes: Vec<u8>,
    pub lines: Vec<Line>,
}

#[derive(Clone)]
pub struct Line {
    /// Without its line break.
    pub range: Range<usize>,
    pub cells: ByteRecord,
    /// Where it starts in the file, from 1.
    pub line: u64,
    /// It is neither empty nor the header over again.
    pub is_row: bool,
    pub is_last: bool,
}

impl Lines {
    pub fn head(&self, rows: usize) -> Self {
        let lines: Vec<_> = self.lines.iter().filter(|line| line.is_row).take(rows).cloned().collect();
        Self { bytes: self.bytes[..lines.last().map_or(0, |last| last.range.end)].to_vec(), lines }
    }
}
