//! What a reader has to tell.

use super::error::RecordError;
use super::frame::RecordPlace;
use super::message::Message;
use super::read::unread::Unread;

/// What a [`RecordReader`](crate::formats::RecordReader) has to tell, in the order of the input.
#[non_exhaustive]
pub enum Report<'r, 'a> {
    /// One reply of the model's. One that is stored twice is reported once.
    Message(&'r Message<'a>),
    /// Something that may be the model's, and was not read.
    Unread(Unread),
    /// A record that could not be read.
    Error(RecordError),
    /// All has been told of the record at this place, so a caller can keep or leave out whole records.
    End(RecordPlace),
}

pub(crate) type Tell<'t> = &'t mut dyn FnMut(Report);
