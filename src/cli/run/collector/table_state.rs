//! What the collector remembers of tables.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;

use crate::cli::tables::{DatasetFolders, Growth, Table, TableCopy};

/// What is known of the tables of a run.
#[derive(Default)]
pub struct Tables {
    pub copy: Option<TableCopy>,
    pub folders: DatasetFolders,
    /// For each folder, whether a table with replies kept its columns, and whether one gained any.
    pub shards: HashMap<Option<PathBuf>, [bool; 2]>,
}

/// A table whose copy has taken the place of a file, or is about to.
pub struct CleanedTable {
    pub table: Arc<Table>,
    pub growth: Growth,
}

impl Tables {
    /// Shards are loaded with the columns of the first.
    pub fn fill_hint(&self) -> Option<&'static str> {
        self.shards.values().any(|&seen| seen == [true, true]).then_some(
            "only some tables of a folder gained a column; if they are shards of one data set, \
             it will load only after another run with --fill",
        )
    }
}
