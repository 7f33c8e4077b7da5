//! Turns an offset in bytes into a front end's offset, line and column.

use super::front_end::FrontEnd;

/// Counting starts again at each block, so that many offsets into a long text take little time.
const BLOCK: usize = 256;

/// Each counts from 0.
#[derive(Clone, Copy, Default)]
pub struct Position {
    pub offset: usize,
    pub line: usize,
    pub column: usize,
}

impl Position {
    fn after(mut self, bytes: &[u8], front_end: FrontEnd) -> Self {
        for &byte in bytes {
            let units = match byte {
                0x80..0xc0 => 0,
                0xf0.. if front_end == FrontEnd::JavaScript => 2,
                _ => 1,
            };
            self.offset += if front_end == FrontEnd::CommandLine { 1 } else { units };
            self.line += usize::from(byte == b'\n');
            self.column = if byte == b'\n' { 0 } else { self.column + units };
        }
        self
    }
}

pub struct Positions<'t> {
    text: &'t [u8],
    front_end: FrontEnd,
    block_starts: Vec<Position>,
}

impl<'t> Positions<'t> {
    pub fn new(text: &'t str, front_end: FrontEnd) -> Self {
        let mut block_starts = vec![Position::default()];
        for (index, block) in text.as_bytes().chunks(BLOCK).enumerate() {
            block_starts.push(block_starts[index].after(block, front_end));
        }
        Self { text: text.as_bytes(), front_end, block_starts }
    }

    pub fn at(&self, byte: usize) -> Position {
        let block = byte / BLOCK;
        self.block_starts[block].after(&self.text[block * BLOCK..byte], self.front_end)
    }
}
