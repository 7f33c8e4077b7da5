//! Live streams: of one message's text, and of a protocol's bytes.

use unthink::formats::{Stream, StreamOptions, StreamOutput};
use unthink::{Due, Notice, StreamClassifier};
use wasm_bindgen::prelude::*;

use crate::errors::Result;

#[wasm_bindgen]
pub struct TextStream(StreamClassifier);

impl TextStream {
    pub fn new(classifier: StreamClassifier) -> Self {
        Self(classifier)
    }
}

#[wasm_bindgen]
impl TextStream {
    pub fn feed(&mut self, delta: &str) -> String {
        due_to_json(self.0.feed(delta))
    }

    pub fn finish(mut self, cut_off: bool) -> String {
        due_to_json(if cut_off { self.0.finish_cut_off() } else { self.0.finish() })
    }
}

fn due_to_json(due: Due) -> String {
    let notice = match due.notice {
        Some(Notice::PendingLimit) => Some("pending_limit"),
        Some(Notice::CloserWithoutOpener) => Some("closer_without_opener"),
        Some(Notice::Unclosed) => Some("unclosed"),
        _ => None,
    };
    serde_json::json!([due.reasoning, due.content, notice]).to_string()
}

#[wasm_bindgen]
pub struct WireStream {
    /// `None` once it has finished.
    stream: Option<Stream>,
    errors: Vec<String>,
}

impl WireStream {
    pub fn new(options: &StreamOptions) -> Result<Self> {
        Ok(Self { stream: Some(Stream::new(options).map_err(JsError::from)?), errors: Vec::new() })
    }
}

#[wasm_bindgen]
impl WireStream {
    pub fn feed(&mut self, bytes: &[u8]) -> Vec<u8> {
        self.stream.as_mut().map(|stream| take(stream.feed(bytes), &mut self.errors)).unwrap_or_default()
    }

    pub fn finish(&mut self) -> Vec<u8> {
        self.stream.take().map(|stream| take(&stream.finish(), &mut self.errors)).unwrap_or_default()
    }

    pub fn take_errors(&mut self) -> Vec<String> {
        std::mem::take(&mut self.errors)
    }

    /// Whether an error has ended the stream, so that more input would be lost.
    pub fn is_stopped(&self) -> bool {
        self.stream.as_ref().is_some_and(Stream::is_stopped)
    }
}

fn take(output: &StreamOutput, errors: &mut Vec<String>) -> Vec<u8> {
    errors.extend(output.errors().map(|error| format!("line {}: {error}", error.line)));
    output.bytes().to_vec()
}
