//! `--reasoning-file`. It is written as reasoning is found, so that it can be followed.

use std::fs::{File, OpenOptions};
use std::io::Write;
use std::path::PathBuf;

use anyhow::{Context, Result};

use super::atomic;
use crate::cli::args::options::Options;

pub struct ReasoningFile {
    name: String,
    file: File,
    /// Where it is, unless it is a pipe or a device.
    on_disk: Option<PathBuf>,
    /// What it held before the run is still there.
    is_stale: bool,
}

impl ReasoningFile {
    /// Fails at once if the file cannot be written, but does not empty it yet.
    ///
    /// When inputs are `replaced` it is added to, since it may hold the only copy of an earlier run's reasoning.
    pub fn open(options: &Options, replaced: bool) -> Result<Option<Self>> {
        let Some(path) = &options.reasoning_file else { return Ok(None) };
        let name = path.display().to_string();
        let is_stale = !replaced && atomic::is_replaceable(path);
        let opened = OpenOptions::new().create(true).write(true).append(!is_stale).truncate(false).open(path);
        let file = opened.with_context(|| name.clone())?;
        let on_disk = path.canonicalize().ok().filter(|path| path.is_file());
        Ok(Some(Self { name, file, on_disk, is_stale }))
    }

    /// Call it before an input is replaced, so that no crash can lose the reasoning from both.
    pub fn sync(&self) -> Result<()> {
        if let Some(path) = &self.on_disk {
            self.file.sync_all().with_context(|| self.name.clone())?;
            atomic::sync_directory_of(path);
        }
        Ok(())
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
