//! Cuts delimited text into pieces of whole rows.

use std::io::{self, Read};

use csv::ByteRecord;

use super::cells::{is_blank, trimmed};
use super::layout::Layout;
use crate::cli::storage::ByteStream;
use crate::cli::tables::content::{Content, Contents, Line, Lines};

const PIECE_BYTES: usize = 1 << 18;
/// More than the reader takes in beyond the row that it is at.
const READ_AHEAD: usize = 1 << 17;

/// Keeps what the reader takes, since that tells only where its rows are.
struct Recorded {
    source: ByteStream,
    bytes: Vec<u8>,
    max_record: usize,
}

impl Read for Recorded {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.bytes.len() > self.max_record.saturating_add(PIECE_BYTES + READ_AHEAD) {
            let limit = self.max_record;
            let cause =
                format!("a row is larger than --max-record ({limit} bytes), or a quote is never closed");
            return Err(io::Error::other(cause));
        }
        let len = self.source.read(buffer)?;
        self.bytes.extend_from_slice(&buffer[..len]);
        Ok(len)
    }
}

struct RowCutter {
    layout: Layout,
    reader: csv::Reader<Recorded>,
    cells: ByteRecord,
    /// How many bytes have been given out, and on which line they end.
    given: u64,
    line: u64,
    ended: bool,
}

/// The pieces after the header. `source` is at the start of the file.
pub fn contents(layout: &Layout, mut source: ByteStream) -> io::Result<Contents> {
    io::copy(&mut source.by_ref().take(layout.preamble.len() as u64), &mut io::sink())?;
    let mut cutter = RowCutter {
        reader: layout.style.reader(Recorded { source, bytes: Vec::new(), max_record: layout.max_record }),
        line: 1 + layout.line_breaks(&layout.preamble),
        layout: layout.clone(),
        cells: ByteRecord::new(),
        given: 0,
        ended: false,
    };
    Ok(Box::new(std::iter::from_fn(move || (!cutter.ended).then(|| cutter.next()))))
}

impl RowCutter {
    fn next(&mut self) -> io::Result<(Content, usize)> {
        let (mut lines, mut end, mut counted) = (Vec::<Line>::new(), 0, 0);
        // A lone cell is judged by whether it is last, so it waits for what follows it.
        let waits = |lines: &[Line]| {
            self.layout.fields.len() > 1
                && matches!(lines, [.., a, b] if a.cells.len() > 1 && b.cells.len() == 1)
        };
        while !self.ended && (end < PIECE_BYTES || waits(&lines)) {
            self.ended =
                !self.reader.read_byte_record(&mut self.cells).map_err(|error| match error.into_kind() {
                    csv::ErrorKind::Io(error) => error,
                    other => io::Error::other(format!("{other:?}")),
                })?;
            let bytes = &self.reader.get_ref().bytes;
            if self.ended {
                end = bytes.len();
                break;
            }
            let range = trimmed(bytes, end..(self.reader.position().byte() - self.given) as usize);
            self.line +=
                self.layout.line_breaks(&bytes[std::mem::replace(&mut counted, range.start)..range.start]);
            end = range.end;
            let is_row = !is_blank(&self.cells) && !self.layout.is_header(&self.cells);
            let mut cells = ByteRecord::with_capacity(self.cells.as_slice().len(), self.cells.len());
            cells.extend(&self.cells);
            lines.push(Line { range, cells, line: self.line, is_row, is_last: false });
        }
        if let Some(last) = lines.iter_mut().rfind(|line| line.is_row) {
            last.is_last = self.ended;
        }
        let recorded = &mut self.reader.get_mut().bytes;
        let rest = recorded.split_off(end);
        let bytes = std::mem::replace(recorded, rest);
        self.line += self.layout.line_breaks(&bytes[counted..]);
        self.given += end as u64;
        let rows = lines.iter().filter(|line| line.is_row).count();
        Ok((Content::Lines(Lines { bytes, lines }), rows))
    }
}
