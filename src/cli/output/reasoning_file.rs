//! `--reasoning-file`. It is written as reasoning is found, so that it can be followed.

use std::fs::{File, OpenOptions};
use std::io::Write;
use std::path::Path;

use anyhow::{Context, Result};

use super::atomic;

pub struct ReasoningFile {
    name: String,
    file: File,
    /// What it held before the run is still there.
    is_stale: bool,
}

impl ReasoningFile {
    /// Fails at once if the file cannot be written, but does not empty it yet.
    pub fn create(path: &Path) -> Result<Self> {
        let name = path.display().to_string();
        let is_stale = atomic::is_replaceable(path);
        let opened = OpenOptions::new().create(true).write(true).append(!is_stale).truncate(false).open(path);
        Ok(Self { file: opened.with_context(|| name.clone())?, name, is_stale })
    }

    pub fn write(&mut self, bytes: &[u8]) -> Result<()> {
        if !bytes.is_empty() {
            self.clear_stale()?;
        }
        self.file.write_all(bytes).with_context(|| self.name.clone())
    }

    /// Call it once input has been read, so that an earlier run's reasoning is not taken for this one's.
    pub fn clear_stale(&mut self) -> Result<()> {
        if std::mem::take(&mut self.is_stale) {
            self.file.set_len(0).with_context(|| self.name.clone())?;
        }
        Ok(())
    }
}
