//! What every format is asked to write of some rows, and what it gives back.

use std::io::{self, BufWriter};

use crate::cli::output::writer::EncodingWriter;

pub type Out = BufWriter<EncodingWriter>;

/// The layouts in which a piece's rows are to be written.
#[derive(Clone, Copy)]
pub struct Targets<T> {
    pub kept: Option<T>,
    pub rejected: Option<T>,
}

impl<T> Targets<T> {
    pub const NONE: Self = Self { kept: None, rejected: None };

    pub fn filter_map<U>(self, part: impl Fn(T) -> Option<U>) -> Targets<U> {
        Targets { kept: self.kept.and_then(&part), rejected: self.rejected.and_then(&part) }
    }
}

pub struct Written<T> {
    /// An error says that the rows do not fit their target.
    pub kept: Option<io::Result<T>>,
    pub rejected: Option<T>,
}

impl<T> Written<T> {
    pub fn map<U>(self, wrap: fn(T) -> U) -> Written<U> {
        Written { kept: self.kept.map(|kept| kept.map(wrap)), rejected: self.rejected.map(wrap) }
    }
}
