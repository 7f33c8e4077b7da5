//! Tells when cleaned output would need `--fill` to load in Hugging Face's `datasets`.

use unthink::formats::Format;

use super::batch::{Batch, OpenInput};
use super::worker::FirstReasoning;

/// `datasets` takes the columns of JSONL from its first so many bytes.
const FIRST_CHUNK: u64 = 10 << 20;

#[derive(Default)]
pub struct FillHint {
    /// How many bytes of this output have no reasoning, until some has.
    passed: u64,
    is_settled: bool,
    is_late: bool,
}

impl FillHint {
    pub fn watch(&mut self, input: &OpenInput, batch: &Batch, first: Option<FirstReasoning>) {
        // An array is loaded whole.
        let is_array = self.passed == 0 && batch.bytes().trim_ascii_start().starts_with(b"[");
        if let Some(first) = first.filter(|_| !self.is_settled) {
            let is_jsonl = matches!(input.format, Some(Format::Json | Format::JsonLines)) && !is_array;
            self.is_late |= is_jsonl && first.was_moved && self.passed + first.offset as u64 > FIRST_CHUNK;
        }
        self.is_settled |= is_array || first.is_some();
        self.passed += batch.bytes().len() as u64;
        if batch.ending.is_some() && input.source.is_replaced {
            (self.passed, self.is_settled) = (0, false);
        }
    }

    pub fn hint(&self) -> Option<&'static str> {
        self.is_late.then_some(
            "the first reasoning comes after 10 MiB of rows with none, so Hugging Face's datasets will fail to load \
             the result; --fill gives every message the key",
        )
    }
}
