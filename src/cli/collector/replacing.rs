//! Puts cleaned copies in the places of their inputs.

use std::io;

use super::Collector;
use crate::cli::output::in_place::ReadyFile;
use crate::cli::tally::Tally;

/// An input that was read to its end, and its copy.
pub struct Cleaned {
    pub name: String,
    pub file: ReadyFile,
    pub tally: Tally,
    #[cfg(feature = "tables")]
    pub table: Option<super::tables::CleanedTable>,
}

impl Collector<'_> {
    /// An input keeps its rejected rows until `--rejected-file` is safely written.
    pub(super) fn replace_when_safe(&mut self, cleaned: Cleaned) {
        match self.rejected_file.is_some() && cleaned.tally.rejected_rows > 0 {
            true => self.waiting.push(cleaned),
            false => self.replace(cleaned),
        }
    }

    pub(super) fn replace(&mut self, cleaned: Cleaned) {
        #[cfg(feature = "tables")]
        let path = cleaned.file.replacement.target().to_owned();
        if let Err(error) = cleaned.file.commit(self.options.keeps_backups()) {
            return self.input_failed(
                &cleaned.name,
                &crate::cli::os_error::left_as_it_was(&error),
                cleaned.tally,
            );
        }
        self.tally.add(&Tally { replaced_files: 1, ..cleaned.tally });
        #[cfg(feature = "tables")]
        cleaned.table.inspect(|table| self.follow_table(&path, table));
    }

    pub(super) fn input_failed(&mut self, name: &str, error: &io::Error, tally: Tally) {
        self.any_failed = true;
        self.reporter.file_error(name, error);
        self.tally.add(&if self.output.is_none() { tally.undone() } else { tally });
    }
}
