//! One home for each API: its request, its whole response and its stream events.

mod destination;
pub(crate) mod errors;
pub(crate) mod events;
pub(crate) mod parts;
pub(crate) mod plain;
pub(crate) mod protocol;
pub(crate) mod repeats;
mod streams;

pub use destination::Destination;
pub use protocol::{Protocol, UnknownProtocol};
