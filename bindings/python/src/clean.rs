//! Cleans one record of JSON, and says what was left alone or not read.

use std::borrow::Cow;

use pyo3::prelude::*;
use unthink::formats::{Format, FrontEnd, Message, RecordErrorKind, RecordOptions, RecordReader, Report};

use crate::errors::value_error;

/// The cleaned JSON if it differs, and the warnings.
pub fn clean(json: &[u8], options: &RecordOptions) -> PyResult<(Option<Vec<u8>>, Vec<String>)> {
    let (mut warnings, mut error, mut has_message) = (Vec::new(), None, false);
    let mut reader = RecordReader::new(options).map_err(value_error)?;
    let cleaned = reader.read(json, Format::Json, |report| match report {
        Report::Message(message) => {
            has_message = true;
            warnings.extend(left_alone(message));
        }
        Report::Unread(unread) => warnings.push(FrontEnd::Python.unread(&unread)),
        Report::Error(found) if error.as_ref().is_none_or(is_unknown_shape) => error = Some(found.kind),
        _ => {}
    });
    match error {
        // In a list of rows, one of no known shape is passed over. Any block in it was reported as unread.
        Some(cause) if is_unknown_shape(&cause) && has_message => {}
        Some(cause) if is_unknown_shape(&cause) => {
            let hint = warnings.first().map_or("field= names where the text is", String::as_str);
            return Err(value_error(format!("{cause}; {hint}")));
        }
        Some(cause) => return Err(value_error(cause)),
        None => {}
    }
    Ok((if let Cow::Owned(cleaned) = cleaned { Some(cleaned) } else { None }, warnings))
}

fn is_unknown_shape(cause: &RecordErrorKind) -> bool {
    matches!(cause, RecordErrorKind::UnknownShape(_))
}

fn left_alone(message: &Message) -> Option<String> {
    let why = FrontEnd::Python.doubt(message.verdict()?)?;
    let mut path = String::new();
    message.write_path(&mut path);
    let path = if matches!(&*path, "" | ".") { "the text" } else { &path };
    Some(format!("{path} was left alone: {why}"))
}
