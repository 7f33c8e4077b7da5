//! Sends a large file to the disk while it is being written, so that its last sync has little to wait for.

use std::fs::File;
use std::io;
use std::thread::{Builder, JoinHandle};

const STRETCH: usize = 32 << 20;

pub struct Writeback {
    file: File,
    unsynced: usize,
    running: Option<JoinHandle<io::Result<()>>>,
}

impl Writeback {
    pub fn new(file: &File) -> io::Result<Self> {
        Ok(Self { file: file.try_clone()?, unsynced: 0, running: None })
    }

    pub fn wrote(&mut self, len: usize) -> io::Result<()> {
        self.unsynced += len;
        if self.unsynced >= STRETCH && self.running.as_ref().is_none_or(JoinHandle::is_finished) {
            self.wait()?;
            let file = self.file.try_clone()?;
            // With no thread to be had, the last sync does it all.
            (self.running, self.unsynced) = (Builder::new().spawn(move || file.sync_data()).ok(), 0);
        }
        Ok(())
    }

    /// The system tells of a failed write only once, so it may be this sync that hears of it.
    pub fn wait(&mut self) -> io::Result<()> {
        self.running.take().map_or(Ok(()), |sync| sync.join().unwrap_or(Err(io::ErrorKind::Other.into())))
    }
}
