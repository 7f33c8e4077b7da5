//! From the command line to `options` that are ready to use.

pub mod flags;
pub mod generate;
pub mod look;
pub mod options;
pub mod settings;
pub mod usage;
