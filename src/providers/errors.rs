//! The many ways in which providers report an error.

use crate::json::{Kind, Value};

/// The provider's own words, if this event reports an error. `name` is its SSE type.
pub(crate) fn error_in(event: Value, name: &[u8]) -> Option<String> {
    let nested = || event.object("response").filter(|_| event.has("type", "response.failed"));
    let error = (event
        .get("error")
        .filter(|error| matches!(error.kind(), Kind::Object | Kind::String) && error.inner().len() > 2))
    .or_else(|| nested().map(|response| response.object("error").unwrap_or(response)))
    .or_else(|| event.get("detail").filter(|_| event.child_count() == 1))
    .or_else(|| {
        (name == b"error" || event.has("type", "error") || event.has("object", "error")).then_some(event)
    })?;
    let words = error.string("message").unwrap_or(error);
    Some(
        if words.is(Kind::String) { words.text() } else { String::from_utf8_lossy(words.raw()) }.into_owned(),
    )
}
