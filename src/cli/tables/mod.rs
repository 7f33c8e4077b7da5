//! Parquet, Arrow, CSV and TSV.
//!
//! A table is read in pieces, which go through the pipeline as batches do. Each of a piece's `rows` is
//! spelled as a JSON object, so that the library reads it as it reads any record, and the members that
//! cleaning changes go back into the table's own format. The `copy` puts the pieces together.

mod columns;
mod copy;
mod delimited;
mod hugging_face;
mod ipc;
mod parquet;
mod piece;
mod reader;
mod rows;
mod sink;
mod store;

use std::cell::Cell;
use std::fmt::Display;
use std::io;
use std::panic::{self, AssertUnwindSafe};

use arrow_schema::Fields;

use super::input::table::TableFormat;
pub use columns::Growth;
pub use copy::{Copied, TableCopy};
pub use hugging_face::DatasetFolders;
pub use piece::{Piece, PieceOutcome};
pub use reader::TableReader;
use rows::Names;
pub use sink::RejectedTable;
use store::Store;

/// A table that is being read.
pub struct Table {
    format: TableFormat,
    container: Container,
    names: Names,
    /// Its bytes, if they may be needed again.
    store: Option<Store>,
    /// The column that the first rows have their one reply in.
    reply_column: Option<usize>,
    /// What the first rows suggest that its cleaned copy will look like.
    plan: Option<Target>,
    /// How its rejected rows are written.
    unchanged: Option<Target>,
}

enum Container {
    Delimited(delimited::Layout),
    Ipc(ipc::Layout),
    Parquet(parquet::Layout),
}

/// The layout of an output.
struct Target {
    growth: Growth,
    parquet: Option<parquet::Target>,
}

impl Table {
    pub fn format(&self) -> TableFormat {
        self.format
    }

    /// Whether its columns had to be given names.
    pub fn lacks_header(&self) -> bool {
        matches!(&self.container, Container::Delimited(layout) if layout.lacks_header())
    }

    fn fields(&self) -> &Fields {
        match &self.container {
            Container::Delimited(layout) => &layout.fields,
            Container::Ipc(layout) => layout.schema.fields(),
            Container::Parquet(layout) => layout.fields(),
        }
    }

    /// Its columns before any has grown.
    fn growth(&self) -> Growth {
        let keeps_dictionaries =
            !matches!(&self.container, Container::Ipc(layout) if layout.shares_dictionaries);
        Growth::new(self.fields(), keeps_dictionaries)
    }

    /// `filters` says that rows may be left out.
    fn target(&self, growth: Growth, filters: bool) -> io::Result<Target> {
        let parquet = match &self.container {
            Container::Parquet(layout) => Some(parquet::Target::new(layout, &growth, filters)?),
            _ => None,
        };
        Ok(Target { growth, parquet })
    }

    fn store(&self) -> io::Result<&Store> {
        self.store.as_ref().ok_or_else(|| io::Error::other("the table cannot be read again"))
    }
}

/// Keeps the system's own errors, such as a full disk or a closed pipe, apart from the format's.
fn system_error(error: &(dyn std::error::Error + 'static)) -> Option<io::Error> {
    let mut causes = std::iter::successors(Some(error), |error| error.source());
    causes
        .find_map(|cause| cause.downcast_ref::<io::Error>()?.raw_os_error())
        .map(io::Error::from_raw_os_error)
}

fn unreadable(error: impl std::error::Error + 'static) -> io::Error {
    system_error(&error).unwrap_or_else(|| damaged(error))
}

fn unwritable(error: impl std::error::Error + 'static) -> io::Error {
    system_error(&error).unwrap_or_else(|| io::Error::other(format!("the table cannot be written ({error})")))
}

fn damaged(cause: impl Display) -> io::Error {
    io::Error::other(format!("the table is truncated, damaged or encrypted ({cause})"))
}

/// The decoders of Parquet and Arrow panic on some damaged files, which must cost that file and no more.
fn guarded<T>(decode: impl FnOnce() -> io::Result<T>) -> io::Result<T> {
    thread_local!(static IS_GUARDED: Cell<bool> = const { Cell::new(false) });
    static HOOK: std::sync::Once = std::sync::Once::new();
    HOOK.call_once(|| {
        let print = panic::take_hook();
        panic::set_hook(Box::new(move |panic| {
            if !IS_GUARDED.get() {
                print(panic);
            }
        }));
    });

    let was_guarded = IS_GUARDED.replace(true);
    let result = panic::catch_unwind(AssertUnwindSafe(decode));
    IS_GUARDED.set(was_guarded);
    result.unwrap_or_else(|panic| {
        let words = panic.downcast_ref::<String>().map(String::as_str);
        Err(damaged(words.or(panic.downcast_ref::<&str>().copied()).unwrap_or("it cannot be decoded")))
    })
}
