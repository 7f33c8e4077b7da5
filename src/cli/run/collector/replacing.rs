//! Puts cleaned copies in the places of their inputs.

use std::io;

use anyhow::Result;

use super::{Cleaned, Collector};
use crate::cli::os_error;
use crate::cli::report::tally::Tally;

impl Collector<'_> {
    /// An input keeps its reasoning and its rejected rows until their own files are safely written.
    pub(super) fn replace_when_safe(&mut self, cleaned: Cleaned) -> Result<()> {
        if let Some(file) = &self.reasoning_file {
            file.sync()?;
        }
        if self.rejected_file.is_some() && cleaned.tally.rejected_rows > 0 {
            self.waiting.push(cleaned);
        } else {
            self.replace(cleaned);
        }
        Ok(())
    }

    pub(super) fn replace(&mut self, cleaned: Cleaned) {
        #[cfg(feature = "tables")]
        let path = cleaned.file.replacement.target().to_owned();
        if let Err(error) = cleaned.file.commit(self.options.keeps_backups()) {
            return self.input_failed(&cleaned.name, &os_error::left_as_it_was(&error), cleaned.tally);
        }
        self.tally.add(&Tally { replaced_files: 1, ..cleaned.tally });
        #[cfg(feature = "tables")]
        if let Some(table) = &cleaned.table {
            self.follow_table(&path, table);
        }
    }

    pub(super) fn input_failed(&mut self, name: &str, error: &io::Error, tally: Tally) {
        self.any_failed = true;
        self.reporter.file_error(name, error);
        self.tally.add(&if self.output.is_none() { tally.undone() } else { tally });
    }
}
