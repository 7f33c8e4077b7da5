//! The system's errors, as people read them.

use std::io;

/// The system's own words, without the number that `Display` adds.
pub fn describe(error: &io::Error) -> String {
    error.raw_os_error().map_or_else(|| error.to_string(), |code| errno::Errno(code).to_string())
}

/// Says that `error` has cost a file its cleaning, and nothing more.
pub fn left_as_it_was(error: &io::Error) -> io::Error {
    io::Error::other(format!("left as it was: {}", describe(error)))
}
