//! Cleans one record of JSON, and says what was left alone or not read.

use std::borrow::Cow;

use pyo3::prelude::*;
use unthink::formats::{
    Destination, Format, Message, RecordErrorKind, RecordOptions, RecordReader, Report, Unread, UnreadKind,
    Verdict,
};

use crate::engine::value_error;

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Cleaning {
    mode: String,
    field: Vec<String>,
    to: Option<String>,
    keep_last: bool,
    reasoning_key: Option<String>,
    min_probability: Option<f64>,
}

impl Cleaning {
    pub fn apply_to(self, options: RecordOptions) -> PyResult<RecordOptions> {
        let destination = match &*self.mode {
            "drop" => Destination::Nowhere,
            "inline" => Destination::Inline(self.to.unwrap_or_else(|| "think".to_owned())),
            _ => self.reasoning_key.clone().map_or(Destination::OwnPlace, Destination::Key),
        };
        let mut options = options.clean(destination).keep_last(self.keep_last);
        for path in self.field {
            options =
                options.field(path.parse().map_err(|why| value_error(format!("field {path:?}: {why}")))?);
        }
        options = self.reasoning_key.into_iter().fold(options, RecordOptions::reasoning_key);
        Ok(self.min_probability.into_iter().fold(options, RecordOptions::min_probability))
    }
}

/// The cleaned JSON if it differs, and the warnings.
pub fn clean(json: &[u8], options: &RecordOptions) -> PyResult<(Option<Vec<u8>>, Vec<String>)> {
    let (mut warnings, mut error, mut has_message) = (Vec::new(), None, false);
    let mut reader = RecordReader::new(options).map_err(|why| value_error(format!("to: {why}")))?;
    let cleaned = reader.read(json, Format::Json, |report| match report {
        Report::Message(message) => {
            has_message = true;
            warnings.extend(left_alone(message));
        }
        Report::Unread(unread) => warnings.push(not_read(&unread)),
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
    let why = match message.verdict().filter(|verdict| !verdict.was_clean())? {
        Verdict::Changed => return None,
        Verdict::Weak(confidence) => {
            format!("the split is not sure enough; min_confidence={confidence} applies it")
        }
        Verdict::Trapped(confidence) => {
            format!("its answer seems to be stored as reasoning; min_confidence={confidence} gets it back")
        }
        Verdict::InferredEnd(confidence) => {
            format!("no marker shows where the reasoning ends; min_confidence={confidence} drops it")
        }
        Verdict::Unclosed => "its block never ends; unclosed='reasoning' takes it all for reasoning".into(),
        Verdict::NoAnswer => "it would have no answer; unclosed='reasoning' cleans it all the same".into(),
        Verdict::Ambiguous => "it could be cut in more than one place".into(),
        Verdict::NoPlace => "there is no place for its reasoning; try reasoning_key= or another mode".into(),
        _ => "it is in doubt".into(),
    };
    let mut path = String::new();
    message.write_path(&mut path);
    let path = if matches!(&*path, "" | ".") { "the text" } else { &path };
    Some(format!("{path} was left alone: {why}"))
}

fn not_read(Unread { kind, path, field, .. }: &Unread) -> String {
    match kind {
        UnreadKind::Part => format!("{path} was not read: it is a part whose kind or place is not known"),
        UnreadKind::Conversation => {
            format!("{path} looks like a conversation, but was not read; try field={field:?}")
        }
        _ => format!("{path} holds reasoning, but was not read; field={field:?} reads it"),
    }
}
