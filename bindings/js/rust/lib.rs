//! The WebAssembly half of the npm package. Options come in and results go out as JSON text; the
//! TypeScript in `src/` checks the types of arguments, and is the only caller.

mod errors;
mod explain;
mod options;
mod results;
mod streams;

use unthink::formats::{self, Format, RecordOptions, RecordReader, Report};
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
        read(&text, Format::Text, &options)
    }

    /// Gives a list of results.
    pub fn split_record(&self, json: &str, options: &str) -> Result<String> {
        read(json, Format::Json, &Options::parse(options)?.records(&self.splitter)?)
    }

    pub fn clean(&self, json: &str, options: &str) -> Result<String> {
        let options = Options::parse(options)?.cleaning(&self.splitter, self.min_confidence)?;
        let cleaned = formats::clean(json.as_bytes(), &options).map_err(record_error)?;
        Ok(String::from_utf8(cleaned).map_err(JsError::from)?)
    }

    pub fn text_stream(&self, options: &str) -> Result<TextStream> {
        Ok(TextStream::new(Options::parse(options)?.classifier(&self.splitter)))
    }

    pub fn wire_stream(&self, options: &str) -> Result<WireStream> {
        WireStream::new(&Options::parse(options)?.wire(&self.splitter)?)
    }
}

fn read(input: &str, format: Format, options: &RecordOptions) -> Result<String> {
    let (mut results, mut first_error) = (Vec::new(), None);
    RecordReader::new(options).map_err(record_error)?.read(input.as_bytes(), format, |report| match report {
        Report::Message(message) => results.push(results::to_json(message, format != Format::Text)),
        Report::Error(error) => drop(first_error.get_or_insert(error)),
        _ => {}
    });
    if let Some(error) = first_error {
        return Err(record_error(error));
    }
    let results = results.into_iter().collect::<serde_json::Result<Vec<_>>>().map_err(JsError::from)?;
    Ok(format!("[{}]", results.join(",")))
}
