//! The WebAssembly half of the npm package. Settings come in and results go out as JSON text; the
//! TypeScript in `src/` checks the types of arguments, and is the only caller.

mod errors;
mod reports;
mod streams;

use std::borrow::Cow;

use unthink::formats::{Format, FrontEnd, RecordOptions, RecordReader, Report, Settings};
use unthink::{Splitter, Unclosed};
use wasm_bindgen::prelude::*;

use errors::{Result, record_error, settings_error};
use streams::{TextStream, WireStream};

/// Rules, a model and the detection options.
#[wasm_bindgen]
pub struct Detector {
    splitter: Splitter,
    min_confidence: Option<u8>,
    unclosed: Option<Unclosed>,
}

fn parse(json: &str) -> Result<Settings> {
    Ok(Settings { front_end: FrontEnd::JavaScript, ..serde_json::from_str(json).map_err(JsError::from)? })
}

impl Detector {
    /// The settings of one call, with the detection options that also bear on cleaning and on streams.
    fn settings(&self, json: &str) -> Result<Settings> {
        Ok(Settings { min_confidence: self.min_confidence, unclosed: self.unclosed, ..parse(json)? })
    }

    fn records(&self, settings: &str) -> Result<RecordOptions> {
        self.settings(settings)?.records(&self.splitter).map_err(settings_error)
    }
}

#[wasm_bindgen]
impl Detector {
    #[wasm_bindgen(constructor)]
    pub fn new(settings: &str, model: Option<Vec<u8>>) -> Result<Self> {
        let settings = Settings { model: model.map(|bytes| ("model".to_owned(), bytes)), ..parse(settings)? };
        let splitter = settings.splitter().map_err(settings_error)?;
        Ok(Self { splitter, min_confidence: settings.min_confidence, unclosed: settings.unclosed })
    }

    /// Gives a list of one result.
    pub fn split(&self, mut text: String, explain: bool) -> Result<String> {
        // The reader takes one line break for the end of the input, and not for part of the text.
        text.push_str("\r\n");
        let options = RecordOptions::new(&self.splitter).join_turns(true).explain(explain);
        split_all(&text, Format::Text, &options)
    }

    /// Gives a list of results.
    pub fn split_record(&self, json: &str, settings: &str) -> Result<String> {
        split_all(json, Format::Json, &self.records(settings)?)
    }

    /// Gives the cleaned text, a list of each message's outcome if that is wanted, and then each warning.
    pub fn clean(&self, json: &str, settings: &str, wants_outcomes: bool) -> Result<Vec<String>> {
        let (mut outcomes, mut warnings) = (Vec::new(), Vec::new());
        let cleaned = read(json, Format::Json, &self.records(settings)?, |report| match report {
            Report::Message(message) => {
                outcomes.extend(wants_outcomes.then(|| reports::outcome(message)));
                warnings.extend(reports::left_alone(message));
            }
            Report::Unread(unread) => warnings.push(reports::not_read(&unread)),
            _ => {}
        })?;
        let cleaned = String::from_utf8(cleaned.into_owned()).map_err(JsError::from)?;
        Ok([cleaned, format!("[{}]", outcomes.join(","))].into_iter().chain(warnings).collect())
    }

    pub fn text_stream(&self, settings: &str) -> Result<TextStream> {
        self.settings(settings)?.classifier(&self.splitter).map(TextStream::new).map_err(settings_error)
    }

    pub fn wire_stream(&self, settings: &str) -> Result<WireStream> {
        WireStream::new(&self.settings(settings)?.streams(&self.splitter).map_err(settings_error)?)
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
            results.push(reports::result(message, (format != Format::Text).then(|| message.line())));
        }
    })?;
    Ok(format!("[{}]", results.join(",")))
}
