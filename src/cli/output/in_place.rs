//! Replaces an input with its cleaned copy. Whatever goes wrong, the original stays whole.

use std::fs::{self, File, Metadata};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use super::atomic::{self, Replacement};
use super::writer::EncodingWriter;
use crate::cli::input::sources::Source;
use crate::cli::storage::{self, Storage};

pub enum InPlace {
    /// This many bytes have needed no change. Nothing is written for a file that never does.
    Unchanged(u64),
    Writing(Replacement, Box<EncodingWriter>),
    Failed(io::Error),
}

impl Default for InPlace {
    fn default() -> Self {
        Self::Unchanged(0)
    }
}

impl InPlace {
    pub fn write(&mut self, source: &Source, storage: &Storage, bytes: &[u8], changed: bool) {
        if let Self::Unchanged(len) = self {
            if !changed {
                *len += bytes.len() as u64;
                return;
            }
            *self = start(source, storage, *len).unwrap_or_else(Self::Failed);
        }
        if let Self::Writing(_, writer) = self
            && let Err(error) = writer.write_all(bytes)
        {
            *self = Self::Failed(error);
        }
    }

    /// `None` if the file needs no change.
    pub fn finish(self, storage: &Storage) -> io::Result<Option<ReadyFile>> {
        match self {
            Self::Unchanged(_) => Ok(None),
            Self::Failed(error) => Err(error),
            Self::Writing(replacement, writer) => ReadyFile::new(replacement, *writer, storage).map(Some),
        }
    }
}

/// A copy that is whole and on disk.
pub struct ReadyFile {
    pub replacement: Replacement,
    /// As it was when it was opened.
    pub original: Option<Metadata>,
}

impl ReadyFile {
    pub fn new(replacement: Replacement, writer: EncodingWriter, storage: &Storage) -> io::Result<Self> {
        writer.sync()?;
        Ok(Self { replacement, original: storage.metadata.clone() })
    }

    pub fn commit(self, backup: bool) -> io::Result<()> {
        let target = self.replacement.target();
        if !fs::metadata(target).is_ok_and(|now| self.original.is_some_and(|then| is_same(&then, &now))) {
            return Err(changed_meanwhile());
        }
        if backup {
            back_up(target)?;
        }
        self.replacement.commit()
    }
}

/// A rename would get past the file's permissions, and root gets past them anyway.
pub fn require_writable(path: &Path) -> io::Result<()> {
    let is_denied = |error: io::Error| error.kind() == io::ErrorKind::PermissionDenied;
    if fs::metadata(path)?.permissions().readonly()
        || File::options().write(true).open(path).is_err_and(is_denied)
    {
        return Err(io::Error::other("it is read-only"));
    }
    Ok(())
}

fn changed_meanwhile() -> io::Error {
    io::Error::other("it changed while it was being cleaned")
}

/// Starts the copy with the bytes that came before the first change.
fn start(source: &Source, storage: &Storage, unchanged: u64) -> io::Result<InPlace> {
    let path = source.path.as_deref().ok_or(io::ErrorKind::Unsupported)?;
    require_writable(path)?;
    let (replacement, file) = Replacement::create(path)?;
    let mut writer = EncodingWriter::new(file, storage.compression)?;
    writer.set_encoding(storage.encoding)?;
    if unchanged > 0 {
        let mut original =
            io::BufReader::with_capacity(1 << 17, storage::open(Some(path), None)?.reader.take(unchanged));
        if io::copy(&mut original, &mut writer)? != unchanged {
            return Err(changed_meanwhile());
        }
    }
    Ok(InPlace::Writing(replacement, Box::new(writer)))
}

fn is_same(then: &Metadata, now: &Metadata) -> bool {
    #[cfg(unix)]
    {
        use std::os::unix::fs::MetadataExt;
        if (then.dev(), then.ino()) != (now.dev(), now.ino()) {
            return false;
        }
    }
    then.len() == now.len() && then.modified().ok() == now.modified().ok()
}

/// The first name for a backup that is not taken.
pub fn backup_path(original: &Path) -> PathBuf {
    let name = |number: u64| {
        let mut name = original.as_os_str().to_owned();
        name.push(if number == 0 { ".bak".to_owned() } else { format!(".bak.{number}") });
        PathBuf::from(name)
    };
    (0..).map(name).find(|name| name.symlink_metadata().is_err()).unwrap_or_default()
}

pub fn back_up(original: &Path) -> io::Result<()> {
    let backup = backup_path(original);
    // A link is instant and cannot be partial, but some file systems have none.
    fs::hard_link(original, &backup).or_else(|_| {
        let (replacement, mut copy) = Replacement::create(&backup)?;
        atomic::copy_attributes(original, &copy)?;
        io::copy(&mut File::open(original)?, &mut copy)?;
        copy.sync_all()?;
        replacement.commit()
    })
}
