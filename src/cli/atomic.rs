//! A file that appears whole or not at all.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use tempfile::TempPath;

/// The temporary files that a signal must not leave behind.
static PENDING: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

fn pending() -> MutexGuard<'static, Vec<PathBuf>> {
    PENDING.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A temporary file beside its target. Dropping it removes it.
pub struct Replacement {
    temporary: TempPath,
    target: PathBuf,
}

impl Replacement {
    /// A symbolic link is followed, so that the file that it names is what gets replaced.
    pub fn create(path: &Path) -> io::Result<(Self, File)> {
        clean_up_on_signals();
        let target = path.canonicalize().or_else(|_| std::path::absolute(path))?;
        let old = fs::metadata(&target).ok();
        let mut builder = tempfile::Builder::new();
        #[cfg(unix)]
        if old.is_none() {
            builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
        }

        let mut pending = pending();
        let directory = target.parent().unwrap_or(Path::new("."));
        let created = builder.prefix(".unthink-").suffix(".tmp").tempfile_in(directory);
        let (file, temporary) = created.map_err(without_path)?.into_parts();
        pending.retain(|path| path.exists());
        pending.push(temporary.to_path_buf());
        if let Some(old) = old {
            #[cfg(unix)]
            {
                use std::os::unix::fs::{MetadataExt, fchown};
                // Only root may give a file away; anyone else can still keep its group.
                fchown(&file, Some(old.uid()), Some(old.gid()))
                    .or_else(|_| fchown(&file, None, Some(old.gid())))
                    .ok();
            }
            file.set_permissions(old.permissions())?;
        }
        Ok((Self { temporary, target }, file))
    }

    pub fn target(&self) -> &Path {
        &self.target
    }

    /// Puts the file, which must have been synced, in the target's place.
    pub fn commit(self) -> io::Result<()> {
        self.temporary.persist(&self.target)?;
        // Not every system can sync a directory, and the file is in place either way.
        self.target
            .parent()
            .map(|directory| File::open(directory).and_then(|directory| directory.sync_all()));
        Ok(())
    }
}

/// The crate's message ends with the temporary file's name, which means nothing to the user.
fn without_path(error: io::Error) -> io::Error {
    let message = error.to_string();
    io::Error::new(error.kind(), message.split(" at path ").next().unwrap_or(&message))
}

#[cfg(unix)]
fn clean_up_on_signals() {
    use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM, SIGXFSZ};

    static INSTALL: std::sync::Once = std::sync::Once::new();
    INSTALL.call_once(|| {
        let Ok(mut signals) = signal_hook::iterator::Signals::new([SIGINT, SIGTERM, SIGHUP, SIGXFSZ]) else {
            return;
        };
        let watch = move || {
            // Caught, SIGXFSZ makes the write fail, which is then reported like a full disk.
            for signal in signals.forever().filter(|&signal| signal != SIGXFSZ) {
                let pending = pending();
                pending.iter().for_each(|path| drop(fs::remove_file(path)));
                signal_hook::low_level::emulate_default_handler(signal).ok();
            }
        };
        std::thread::Builder::new().spawn(watch).ok();
    });
}

#[cfg(not(unix))]
fn clean_up_on_signals() {}
