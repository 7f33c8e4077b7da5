//! One home for each API: its request, its whole response and its stream events.

mod destination;
pub(crate) mod errors;
pub(crate) mod events;
pub(crate) mod parts;

pub use destination::Destination;
