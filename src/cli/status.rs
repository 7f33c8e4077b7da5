//! The exit statuses.

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Status {
    Done = 0,
    /// `--check` found something to clean.
    Found = 1,
    Failed = 2,
}
