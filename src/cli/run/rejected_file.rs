//! `--rejected-file`. Like `--output`, it appears whole or not at all.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
#[cfg(feature = "tables")]
use std::sync::Arc;

use anyhow::{Context, Result};

#[cfg(feature = "tables")]
use super::batch::OpenInput;
#[cfg(feature = "tables")]
use crate::cli::encoding::Encoding;
use crate::cli::output::atomic::Replacement;
use crate::cli::output::in_place;
use crate::cli::output::writer::EncodingWriter;
#[cfg(feature = "tables")]
use crate::cli::tables::{PieceOutcome, RejectedTable, Table};

pub struct RejectedFile {
    path: PathBuf,
    replacement: Option<Replacement>,
    /// It has been taken by a table if it is `None`.
    writer: Option<EncodingWriter>,
    #[cfg(feature = "tables")]
    table: Option<RejectedTable>,
    #[cfg(feature = "tables")]
    columns: Option<(Arc<Table>, Encoding)>,
    has_rows: bool,
}

impl RejectedFile {
    pub fn create(path: &Path) -> Result<Self> {
        let (replacement, writer) =
            EncodingWriter::create(path).with_context(|| path.display().to_string())?;
        Ok(Self {
            path: path.to_owned(),
            replacement,
            writer: Some(writer),
            #[cfg(feature = "tables")]
            table: None,
            #[cfg(feature = "tables")]
            columns: None,
            has_rows: false,
        })
    }

    /// The outer error ends the run. The inner one says that the file cannot take this input's rows.
    pub fn write_records<'r>(&mut self, records: impl Iterator<Item = &'r [u8]>) -> Result<io::Result<()>> {
        let lines: Vec<u8> = records.flat_map(|record| [record, b"\n"]).flatten().copied().collect();
        let Some(writer) = &mut self.writer else { return Ok(Err(other_layout())) };
        self.has_rows = true;
        writer.write_all(&lines).with_context(|| self.path.display().to_string()).map(Ok)
    }

    /// Gives it the columns of `table`, unless it has rows already. Even an empty table needs some.
    #[cfg(feature = "tables")]
    pub fn take_columns(&mut self, table: &Arc<Table>, input: &OpenInput) {
        self.columns = (!self.has_rows).then(|| (Arc::clone(table), input.storage.encoding));
    }

    #[cfg(feature = "tables")]
    fn start_table(&mut self) -> io::Result<()> {
        if let Some((table, encoding)) = self.columns.take().filter(|_| !self.has_rows)
            && let Some(mut writer) = self.writer.take()
        {
            writer.set_encoding(encoding)?;
            self.table = Some(RejectedTable::new(&table, writer)?);
        }
        Ok(())
    }

    /// As [`write_records`](Self::write_records).
    #[cfg(feature = "tables")]
    pub fn write_table(
        &mut self,
        table: &Arc<Table>,
        input: &OpenInput,
        outcome: &mut PieceOutcome,
    ) -> Result<io::Result<()>> {
        self.take_columns(table, input);
        self.start_table().with_context(|| self.path.display().to_string())?;
        let Some(rejected) = self.table.as_mut().filter(|rejected| rejected.takes(table)) else {
            return Ok(Err(other_layout()));
        };
        self.has_rows = true;
        rejected.write(outcome).with_context(|| self.path.display().to_string()).map(Ok)
    }

    /// When inputs are `replaced`, what the file held may be the only copy of an earlier run's rows.
    pub fn finish(mut self, replaced: bool) -> Result<()> {
        let is_precious = replaced && self.path.metadata().is_ok_and(|file| file.is_file() && file.len() > 0);
        if is_precious && !self.has_rows {
            return Ok(());
        }
        self.commit(is_precious).with_context(|| self.path.display().to_string())
    }

    fn commit(&mut self, backup: bool) -> io::Result<()> {
        #[cfg(feature = "tables")]
        {
            self.start_table()?;
            self.writer = self.table.take().map(RejectedTable::finish).transpose()?.or(self.writer.take());
        }
        match (self.writer.take(), self.replacement.take()) {
            (Some(writer), Some(replacement)) => {
                writer.sync()?;
                backup.then(|| in_place::back_up(replacement.target())).transpose()?;
                replacement.commit()
            }
            (writer, _) => writer.map(EncodingWriter::finish).transpose().map(drop),
        }
    }
}

fn other_layout() -> io::Error {
    io::Error::other(
        "left as it was: --rejected-file has rows of another format, or with other columns; clean this input by itself",
    )
}
