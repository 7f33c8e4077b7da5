//! From paths to bytes of a known format.
//!
//! `sources` lists the inputs. Every mode opens them through the `gate`, which refuses what must not be
//! taken for a model's text. `format` tells records from text and tables.

mod binary;
pub mod buffer;
pub mod containers;
pub mod extension;
pub mod format;
pub mod gate;
pub mod sources;
pub mod table;
pub mod walk;
