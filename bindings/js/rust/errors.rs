//! The library's errors as JavaScript's own.

use std::fmt::Display;

use unthink::formats::{RecordError, RecordErrorKind};
use wasm_bindgen::prelude::*;

pub type Result<T> = std::result::Result<T, JsValue>;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_name = RangeError)]
    fn range_error(message: &str) -> JsValue;
    #[wasm_bindgen(js_name = SyntaxError)]
    fn syntax_error(message: &str) -> JsValue;
    #[wasm_bindgen(js_name = TypeError)]
    fn type_error(message: &str) -> JsValue;
}

/// For `map_err`: the option of this name has a value that the library refuses.
pub fn bad_option<E: Display>(name: &str) -> impl Fn(E) -> JsValue {
    move |cause| range_error(&format!("{name}: {cause}"))
}

pub fn record_error(error: RecordError) -> JsValue {
    match error.kind {
        RecordErrorKind::Syntax { .. } => syntax_error(&error.to_string()),
        RecordErrorKind::UnknownShape(_) => type_error(&format!("{error}; name it with the option `field`")),
        RecordErrorKind::StreamEvent => type_error(&format!("{error}; use cleanStream")),
        RecordErrorKind::TooLarge(_) => range_error(&error.to_string()),
        RecordErrorKind::UnknownDialect(..) => bad_option("to")(error),
        _ => JsError::from(error).into(),
    }
}
