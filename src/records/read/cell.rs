//! A reply that is one cell of a table, read without being spelled as JSON.

use super::keys;
use crate::apis::layout::{Home, Layout};
use crate::json::{self, Kind, Splice, Value};
use crate::records::options::RecordOptions;

/// What cleaning changes in a row whose one reply is a cell.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct CleanedCell {
    /// The cell's new text, if it changes.
    pub text: Option<String>,
    /// A key of the row, perhaps a new one, and the reasoning that goes there.
    pub reasoning: Option<(String, String)>,
}

/// The key beside a cell that its reasoning would go to.
pub(crate) struct CellHome {
    pub key: String,
    /// It is missing or null, and not an empty string.
    pub is_vacant: bool,
}

/// `None` unless `stand_in` is all that there is of `reply`, with room beside it.
pub(crate) fn home<'d>(
    reply: &mut Layout<'d>,
    stand_in: Value<'d>,
    options: &RecordOptions,
) -> Option<CellHome> {
    if let Some(key) = &options.reasoning_key {
        keys::use_key(reply, key);
    }
    let is_alone = reply.texts[..] == [stand_in]
        && reply.apart.is_empty()
        && reply.removals.is_empty()
        && reply.mirrors.is_empty()
        && reply.versions.is_empty()
        && reply.unknown_parts.is_empty()
        && reply.error.is_none()
        && !reply.facts.is_copy;
    let Home::Key { object, key, taken } = &reply.home else { return None };
    let is_vacant = taken.is_none_or(|old| old.is(Kind::Null));
    let has_room = is_vacant || taken.is_some_and(|old| old.raw() == b"\"\"");
    // A key that is there already may be in another letter case.
    let key = || taken.and_then(Value::key).map_or_else(|| key.to_string(), |key| key.text().into_owned());
    (is_alone && has_room && stand_in.parent() == Some(*object)).then(|| CellHome { key: key(), is_vacant })
}

/// `text` with `splices` applied, if that changes it.
pub(crate) fn spliced(text: &str, splices: &[Splice]) -> Option<String> {
    let mut bytes = Vec::new();
    splices.first()?;
    json::apply(text.as_bytes(), splices, &mut bytes);
    simdutf8::basic::from_utf8(&bytes).ok().filter(|&new| new != text).map(str::to_owned)
}
