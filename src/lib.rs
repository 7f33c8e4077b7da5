//! Splits a language model's output into its reasoning and its answer.
//!
//! No model name is needed, and the tags may be missing, cut short, quoted or in another dialect.
//!
//! ```
//! let split = unthink::split("Half of 30 is 15.\n</think>\n\nFifteen.");
//!
//! assert_eq!(split.reasoning(), "Half of 30 is 15.");
//! assert_eq!(split.content(), "Fifteen.");
//! assert_eq!(split.strategy(), unthink::Strategy::MissingPrefix);
//! ```
//!
//! - [`split`] uses the built-in rules. A [`Splitter`] takes options and a [`Config`], and can
//!   [explain](Splitter::explain) itself.
//! - A [`Split`] is [spans](Split::spans) of the input that cover every byte; text is never rewritten.
//! - A [`StreamClassifier`] splits a message as it arrives.
//!
//! The library does no I/O. Turn off the default `cli` feature to build it without the command line's
//! dependencies.

#![warn(missing_docs)]

mod detect;
#[cfg(feature = "cli")]
#[allow(missing_docs)]
mod json;
#[cfg_attr(not(feature = "train"), allow(dead_code))]
mod learned;
#[cfg(feature = "cli")]
mod providers;
#[cfg(feature = "cli")]
#[allow(missing_docs)]
mod records;
mod rules;
mod split;
mod splitter;
mod stream;
#[cfg(feature = "cli")]
#[allow(missing_docs)]
mod wire;

pub use detect::{Explanation, Note, Remedy, Step, Unclosed};
#[cfg(feature = "train")]
pub use learned::train;
pub use learned::{Model, ModelError};
pub use rules::{Config, ConfigError, Strategy};
pub use split::{Boundary, Span, SpanKind, Split};
pub use splitter::{Splitter, split};
pub use stream::{Due, Notice, StreamClassifier};

/// What the binary and the fuzzers need. It is not part of the API and may change in any release.
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod internal {
    pub mod json {
        pub use crate::json::*;
    }
    pub mod records {
        pub use crate::records::*;
    }
    pub mod wire {
        pub use crate::providers::{Destination, Protocol, UnknownProtocol};
        pub use crate::wire::*;
    }
}
