//! The terms in which a provider describes its stream: what an event means, and how one is written.

pub(crate) mod logprobs;
mod reading;
mod writing;

pub(crate) use reading::{
    EventItem, EventItems, has_item, index, kind, read_finish_reason, read_part, read_stored,
};
pub(crate) use writing::{
    BlockStep, BlockSyntax, Cleaning, DeltaSyntax, EventCopy, EventPlan, Located, NewEvent, Side, StreamTurn,
    Writer, Writing,
};

use crate::json::{Key, Value};

/// One stream protocol.
pub(crate) struct EventSyntax {
    /// What a user calls it.
    pub name: &'static str,
    /// Every event has one of these keys, if any are listed.
    pub keys: &'static [Key],
    pub recognises: fn(Value) -> bool,
    /// Whether an event that it recognises could not be a whole record as well.
    pub is_fragment: fn(Value) -> bool,
    /// Lists reasoning before text, and both before the end of either.
    pub read: for<'d> fn(Value<'d>, &mut EventItems<'d>),
    /// A run of reasoning may be signed after its text has come.
    pub signs_late: bool,
    pub writing: Writing,
}
