//! Puts row groups together as a file.

use std::io;
use std::sync::Arc;

use ::parquet::column::writer::ColumnCloseResult;
use ::parquet::errors::ParquetError;
use ::parquet::file::writer::SerializedFileWriter;

use super::encode::{Chunk, RowGroup};
use super::target::Target;
use crate::cli::tables::errors::unwritable;
use crate::cli::tables::written::Out;

pub struct Writer(SerializedFileWriter<Out>);

impl Writer {
    pub fn new(target: &Target, out: Out) -> io::Result<Self> {
        let properties = Arc::clone(&target.properties);
        SerializedFileWriter::new(out, target.schema.root_schema_ptr(), properties)
            .map(Self)
            .map_err(unwritable)
    }

    pub fn write(&mut self, group: RowGroup) -> io::Result<()> {
        if group.rows == 0 { Ok(()) } else { self.append(group).map_err(unwritable) }
    }

    pub fn finish(self) -> io::Result<Out> {
        self.0.into_inner().map_err(unwritable)
    }

    fn append(&mut self, RowGroup { rows, chunks, input }: RowGroup) -> Result<(), ParquetError> {
        let mut group = self.0.next_row_group()?;
        for chunk in chunks {
            match chunk {
                Chunk::New(chunk) => chunk.append_to_row_group(&mut group)?,
                Chunk::Same(metadata) => {
                    let closed = ColumnCloseResult {
                        bytes_written: metadata.compressed_size().unsigned_abs(),
                        rows_written: rows as u64,
                        metadata: *metadata,
                        bloom_filter: None,
                        column_index: None,
                        offset_index: None,
                    };
                    group.append_column(&input, closed)?;
                }
            }
        }
        group.close().map(drop)
    }
}
