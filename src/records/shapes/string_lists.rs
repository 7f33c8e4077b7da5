//! Replies that are strings in a list. Their reasoning goes to a list beside it, in the same order.

use crate::apis::layout::{COLUMN_SUFFIX, Home, Layout, Removal};
use crate::json::{Kind, PathStep, Value};

/// The replies that are the strings among `texts`, which are somewhere under `key` in `object`.
pub(super) fn replies<'d>(
    object: Value<'d>,
    key: &str,
    texts: impl Iterator<Item = Value<'d>>,
) -> impl Iterator<Item = Layout<'d>> {
    let key = [key, COLUMN_SUFFIX].concat();
    let mut stored = object.items(&key);
    texts.filter(|text| text.is(Kind::String)).enumerate().map(move |(index, text)| {
        let path = vec![PathStep::Key(key.clone().into()), PathStep::Index(index as isize)];
        let mut reply = Layout::of_text(text, text, Home::path(object, path));
        if let Some(reasoning) = stored.next().filter(|&reasoning| reply.add_apart(reasoning, false)) {
            reply.removals.push(Removal::Empty(reasoning));
        }
        reply
    })
}
