//! Writes encoded rows as one table.

use std::io::{self, BufWriter, Write};
use std::sync::Arc;

use super::errors::guarded;
use super::piece::{Encoded, PieceOutcome};
use super::table::{Container, Table, Target};
use super::written::Out;
use super::{ipc, parquet};
use crate::cli::output::writer::EncodingWriter;

pub(super) enum Sink {
    Text(Out),
    Ipc(Box<ipc::Writer>),
    Parquet(Box<parquet::Writer>),
}

impl Sink {
    pub fn new(table: &Table, target: &Target, writer: EncodingWriter) -> io::Result<Self> {
        let mut out = BufWriter::with_capacity(1 << 18, writer);
        Ok(match (&table.container, &target.parquet) {
            (_, Some(target)) => Self::Parquet(Box::new(parquet::Writer::new(target, out)?)),
            (Container::Ipc(layout), _) => {
                Self::Ipc(Box::new(ipc::Writer::new(layout, &target.growth, out)?))
            }
            (Container::Delimited(layout), _) => {
                out.write_all(&layout.head(target.growth.fields()))?;
                Self::Text(out)
            }
            (Container::Parquet(_), None) => return Err(mismatch()),
        })
    }

    pub fn write(&mut self, rows: Encoded) -> io::Result<()> {
        guarded(|| match (self, rows) {
            (Self::Text(out), Encoded::Text(text)) => out.write_all(&text),
            (Self::Ipc(writer), Encoded::Batch(batch)) => writer.write(&batch),
            (Self::Parquet(writer), Encoded::RowGroup(group)) => writer.write(group),
            _ => Err(mismatch()),
        })
    }

    pub fn finish(self) -> io::Result<EncodingWriter> {
        let out = match self {
            Self::Text(out) => out,
            Self::Ipc(writer) => writer.finish()?,
            Self::Parquet(writer) => writer.finish()?,
        };
        out.into_inner().map_err(io::IntoInnerError::into_error)
    }
}

fn mismatch() -> io::Error {
    io::Error::other("the rows are of another kind of table")
}

/// The table of `--rejected-file`. It has the layout of the first input that gives it rows.
pub struct RejectedTable {
    first: Arc<Table>,
    sink: Sink,
}

impl RejectedTable {
    pub fn new(table: &Arc<Table>, writer: EncodingWriter) -> io::Result<Self> {
        let target = table.unchanged.as_ref().ok_or_else(mismatch)?;
        Ok(Self { sink: Sink::new(table, target, writer)?, first: Arc::clone(table) })
    }

    /// Whether the rows of `table` can follow those that it has.
    pub fn takes(&self, table: &Table) -> bool {
        fn parquet(table: &Table) -> Option<&parquet::Target> {
            table.unchanged.as_ref()?.parquet.as_ref()
        }
        self.first.fields() == table.fields()
            && match (&self.first.container, &table.container) {
                (Container::Delimited(first), Container::Delimited(next)) => first.style == next.style,
                (Container::Ipc(_), Container::Ipc(_)) => true,
                _ => parquet(&self.first).zip(parquet(table)).is_some_and(|(first, next)| first.takes(next)),
            }
    }

    pub fn write(&mut self, outcome: &mut PieceOutcome) -> io::Result<()> {
        outcome.written.rejected.take().map_or(Ok(()), |rows| self.sink.write(rows))
    }

    pub fn finish(mut self) -> io::Result<EncodingWriter> {
        if let Container::Delimited(layout) = &self.first.container {
            self.sink.write(Encoded::Text(layout.line_break.to_vec()))?;
        }
        self.sink.finish()
    }
}
