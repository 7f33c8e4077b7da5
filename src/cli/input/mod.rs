//! From paths to batches of records.
//!
//! `sources` lists the inputs. Every mode opens them through the `gate`, which refuses what must not be
//! taken for a model's text. `format` tells records from text and tables, and `batches` reads them.

pub mod batch;
pub mod batches;
mod binary;
mod containers;
pub mod extension;
pub mod format;
pub mod gate;
pub mod sources;
pub mod table;
pub mod walk;
