//! Parquet. A row group is the unit of work, and a column that it leaves as it was is copied undecoded.

mod encode;
mod layout;
mod target;
mod writer;

pub use encode::{RowGroup, clean};
pub use layout::Layout;
pub use target::Target;
pub use writer::Writer;
