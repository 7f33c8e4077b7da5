//! The WebAssembly half of the npm package. Options come in and results go out as JSON text; the
//! TypeScript in `src/` checks the types of arguments, and is the only caller.

mod errors;
mod explain;
mod options;
mod results;
mod streams;
mod warnings;

use std::borrow::Cow;

use unthink::formats::{Format, RecordOptions, RecordReader, Report};
use wasm_bindgen::prelude::*;

use errors::{Result, record_error};
use options::Options;
use streams::{TextStream, WireStream};

/// Rules, a model and the detection options.
#[wasm_bindgen]
pub struct Detector {
    splitter: unthink::Splitter,
    min_confidence: Option<u8>,
}

#[wasm_bindgen]
impl Detector {
    #[wasm_bindgen(constructor)]
    pub fn new(options: &str, model: Option<Vec<u8>>) -> Result<Self> {
        let options = Options::parse(options)?;
        Ok(Self { splitter: options.splitter(model.as_deref())?, min_confidence: options.min_confidence })
    }

    /// Gives a list of one result.
    pub fn split(&self, mut text: String, explain: bool) -> Result<String> {
        // The reader takes one line break for the end of the input, and not for part of the text.
        text.push_str("\r\n");
        let options = RecordOptions::new(&self.splitter).join_turns(true).explain(explain);
        split_all(&text, Format::Text, &options)
    }

    /// Gives a list of results.
    pub fn split_record(&self, json: &str, options: &str) -> Result<String> {
        split_all(json, Format::Json, &Options::parse(options)?.records(&self.splitter)?)
    }

    /// Gives the cleaned text, and then each warning.
    pub fn clean(&self, json: &str, options: &str) -> Result<Vec<String>> {
        let options = Options::parse(options)?.cleaning(&self.splitter, self.min_confidence)?;
        let mut warnings = Vec::new();
        let cleaned = read(json, Format::Json, &options, |report| match report {
            Report::Message(message) => warnings.extend(warnings::left_alone(message)),
            Report::Unread(unread) => warnings.push(warnings::not_read(&unread)),
            _ => {}
        })?;
        let cleaned = String::from_utf8(cleaned.into_owned()).map_err(JsError::from)?;
        Ok(std::iter::once(cleaned).chain(warnings).collect())
    }

    pub fn text_stream(&self, options: &str) -> Result<TextStream> {
        Ok(TextStream::new(Options::parse(options)?.classifier(&self.splitter)))
    }

    pub fn wire_stream(&self, options: &str) -> Result<WireStream> {
        WireStream::new(&Options::parse(options)?.wire(&self.splitter)?)
    }
}

/// Gives the input, cleaned if the options say so. It fails with the first record that cannot be read.
fn read<'i>(
    input: &'i str,
    format: Format,
    options: &RecordOptions,
    mut tell: impl FnMut(Report),
) -> Result<Cow<'i, [u8]>> {
    let mut reader = RecordReader::new(options).map_err(record_error)?;
    let mut first_error = None;
    let cleaned = reader.read(input.as_bytes(), format, |report| match report {
        Report::Error(error) => drop(first_error.get_or_insert(error)),
        report => tell(report),
    });
    first_error.map_or(Ok(cleaned), |error| Err(record_error(error)))
}

fn split_all(input: &str, format: Format, options: &RecordOptions) -> Result<String> {
    let mut results = Vec::new();
    read(input, format, options, |report| {
        if let Report::Message(message) = report {
            results.push(results::to_json(message, format != Format::Text));
        }
    })?;
    let results = results.into_iter().collect::<serde_json::Result<Vec<_>>>().map_err(JsError::from)?;
    Ok(format!("[{}]", results.join(",")))
}
