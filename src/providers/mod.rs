//! One home for each API: its request, its whole response and its stream events.

mod destination;
pub(crate) mod parts;

pub use destination::Destination;
