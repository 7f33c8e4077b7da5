//! Chat exports and data sets: bytes, to records, to messages, to spans, and back to bytes.

mod abridge;
mod apart;
mod clean;
mod cutter;
mod details;
mod error;
mod examine;
mod faults;
mod frame;
mod framer;
mod inline;
mod keys;
mod message;
mod mirrors;
mod options;
mod policy;
mod reader;
pub(crate) mod shapes;
mod store;
mod text;
mod turns;
mod unread;
mod verdict;

pub(crate) use cutter::Cutter;
pub use error::{RecordError, RecordErrorKind};
pub use faults::Fault;
pub(crate) use frame::FrameKind;
pub use frame::{Format, Frame};
pub use framer::Framer;
pub use message::{Message, RecordId};
pub use options::RecordOptions;
pub use reader::{RecordReader, Report};
pub use unread::{Unread, UnreadKind};
pub use verdict::Verdict;
