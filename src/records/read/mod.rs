//! Finds the replies in a record, and what it holds that is not read.

pub(crate) mod abridge;
pub(crate) mod apart;
pub(crate) mod cell;
pub(crate) mod document;
pub(crate) mod examine;
mod keys;
pub(crate) mod reader;
pub(crate) mod unread;
