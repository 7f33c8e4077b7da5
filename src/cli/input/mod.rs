//! From paths to batches of records.
//!
//! `sources` lists the inputs. Every mode opens them through the `gate`, which refuses what must not be
//! taken for a model's text. `format` tells records from text, and `batches` reads them.

pub mod batch;
pub mod batches;
mod binary;
mod extension;
pub mod format;
pub mod gate;
pub mod sources;
mod table;
mod walk;
