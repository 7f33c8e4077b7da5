//! The unit of work in a table: some of its rows, read and perhaps written anew.

use std::io;

use arrow_array::RecordBatch;
use unthink::formats::{Fault, RecordReader, Report};

use super::columns::{self, Growth};
use super::rows::{Findings, Rows};
use super::{Container, Table, Target, delimited, guarded, parquet};

pub struct Piece {
    /// The number of its first row, from 1.
    pub(super) first: u64,
    pub(super) content: Content,
}

pub(super) enum Content {
    Lines(delimited::Lines),
    Batch(RecordBatch),
    /// It has yet to be decoded, which the worker does.
    RowGroup(usize),
}

impl Piece {
    /// Whether it is worth starting threads for at once.
    pub fn is_large(&self) -> bool {
        matches!(self.content, Content::RowGroup(_))
    }
}

/// Rows that are ready to be written.
pub(super) enum Encoded {
    Text(Vec<u8>),
    Batch(RecordBatch),
    RowGroup(parquet::RowGroup),
}

/// The layouts in which a piece's rows are to be written.
#[derive(Clone, Copy, Default)]
pub(super) struct Targets<'t> {
    pub kept: Option<&'t Target>,
    pub rejected: Option<&'t Target>,
}

#[derive(Default)]
pub(super) struct Written {
    /// An error says that the rows do not fit their target.
    pub kept: Option<io::Result<Encoded>>,
    pub rejected: Option<Encoded>,
}

pub struct PieceOutcome {
    pub findings: Findings,
    pub(super) growth: Growth,
    pub(super) written: Written,
}

impl PieceOutcome {
    pub fn has_rejected_rows(&self) -> bool {
        self.written.rejected.is_some()
    }
}

impl Table {
    /// Reads a piece's rows, and encodes those that are to be written.
    pub fn process(
        &self,
        piece: &Piece,
        reader: &mut RecordReader,
        reject: &[Fault],
        tell: &mut dyn FnMut(Report),
    ) -> io::Result<PieceOutcome> {
        let targets = Targets { kept: self.plan.as_ref(), rejected: self.unchanged.as_ref() };
        self.process_for(targets, piece, reader, reject, tell)
    }

    pub(super) fn process_for(
        &self,
        targets: Targets,
        Piece { first, content }: &Piece,
        reader: &mut RecordReader,
        reject: &[Fault],
        tell: &mut dyn FnMut(Report),
    ) -> io::Result<PieceOutcome> {
        let mut rows = Rows::new(reader, tell, &self.names, self.growth());
        (rows.reject, rows.reply_column) = (reject, self.reply_column);
        let written = guarded(|| match (content, &self.container) {
            (Content::Lines(lines), Container::Delimited(layout)) => {
                Ok(delimited::clean(layout, lines, *first, &mut rows, targets))
            }
            (Content::RowGroup(index), Container::Parquet(layout)) => {
                parquet::clean(layout, *index, *first, &mut rows, targets)
            }
            (Content::Batch(batch), Container::Parquet(layout)) => {
                columns::read(self.fields(), &layout.spread(batch), batch.num_rows(), *first, &mut rows);
                Ok(Written::default())
            }
            (Content::Batch(batch), _) => columns::clean(batch, *first, &mut rows, targets),
            _ => Err(io::Error::other("the piece is of another table")),
        })?;
        Ok(PieceOutcome { findings: rows.findings, growth: rows.growth, written })
    }
}
