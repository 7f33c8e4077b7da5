//! What went wrong with a table, in words for people.

use std::cell::Cell;
use std::fmt::Display;
use std::io;
use std::panic::{self, AssertUnwindSafe};

/// Keeps the system's own errors, such as a full disk or a closed pipe, apart from the format's.
fn system_error(error: &(dyn std::error::Error + 'static)) -> Option<io::Error> {
    let mut causes = std::iter::successors(Some(error), |error| error.source());
    causes
        .find_map(|cause| cause.downcast_ref::<io::Error>()?.raw_os_error())
        .map(io::Error::from_raw_os_error)
}

pub fn unreadable(error: impl std::error::Error + 'static) -> io::Error {
    system_error(&error).unwrap_or_else(|| damaged(error))
}

pub fn unwritable(error: impl std::error::Error + 'static) -> io::Error {
    system_error(&error).unwrap_or_else(|| io::Error::other(format!("the table cannot be written ({error})")))
}

pub fn damaged(cause: impl Display) -> io::Error {
    io::Error::other(format!("the table is truncated, damaged or encrypted ({cause})"))
}

/// The decoders of Parquet and Arrow panic on some damaged files, which must cost that file and no more.
pub fn guarded<T>(decode: impl FnOnce() -> io::Result<T>) -> io::Result<T> {
    thread_local!(static IS_GUARDED: Cell<bool> = const { Cell::new(false) });
    static HOOK: std::sync::Once = std::sync::Once::new();
    HOOK.call_once(|| {
        let print = panic::take_hook();
        panic::set_hook(Box::new(move |panic| {
            if !IS_GUARDED.get() {
                print(panic);
            }
        }));
    });

    let was_guarded = IS_GUARDED.replace(true);
    let result = panic::catch_unwind(AssertUnwindSafe(decode));
    IS_GUARDED.set(was_guarded);
    result.unwrap_or_else(|panic| {
        let words = panic.downcast_ref::<String>().map(String::as_str);
        Err(damaged(words.or(panic.downcast_ref::<&str>().copied()).unwrap_or("it cannot be decoded")))
    })
}
