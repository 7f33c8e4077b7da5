//! Removes temporary files when a signal ends the run.

use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard, PoisonError};

static TEMPORARY_FILES: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

/// The files that a signal must not leave behind. A signal waits while the list is held.
pub fn temporary_files() -> MutexGuard<'static, Vec<PathBuf>> {
    #[cfg(unix)]
    {
        static WATCHING: std::sync::Once = std::sync::Once::new();
        WATCHING.call_once(unix::watch);
    }
    TEMPORARY_FILES.lock().unwrap_or_else(PoisonError::into_inner)
}

#[cfg(all(unix, feature = "serve"))]
pub use unix::is_ignored;

#[cfg(unix)]
mod unix {
    use std::fs;
    use std::sync::PoisonError;

    use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM, SIGXFSZ};
    use signal_hook::iterator::Signals;

    pub fn watch() {
        let watched = [SIGINT, SIGTERM, SIGHUP, SIGXFSZ].into_iter().filter(|&signal| !is_ignored(signal));
        let Ok(mut signals) = Signals::new(watched) else { return };
        let watch = move || {
            // Caught, SIGXFSZ makes the write fail, which is then reported like a full disk.
            for signal in signals.forever().filter(|&signal| signal != SIGXFSZ) {
                let files = super::TEMPORARY_FILES.lock().unwrap_or_else(PoisonError::into_inner);
                files.iter().for_each(|path| drop(fs::remove_file(path)));
                signal_hook::low_level::emulate_default_handler(signal).ok();
            }
        };
        std::thread::Builder::new().spawn(watch).ok();
    }

    /// Where the system does not tell, the one that `nohup` ignores is taken to be.
    pub fn is_ignored(signal: i32) -> bool {
        ignored_mask().map_or(signal == SIGHUP, |mask| mask >> (signal - 1) & 1 == 1)
    }

    /// From Linux's `/proc`, since asking `sigaction` takes unsafe code.
    fn ignored_mask() -> Option<u128> {
        let status = fs::read_to_string("/proc/self/status").ok()?;
        u128::from_str_radix(status.lines().find_map(|line| line.strip_prefix("SigIgn:"))?.trim(), 16).ok()
    }
}
