//! An explanation as JSON, with offsets in UTF-16 units.

use std::ops::Range;

use serde_json::{Value, json};
use unthink::{Explanation, Note, Span};

/// As on the command line.
const MAX_SPANS: usize = 10_000;
const EXCERPT_CHARACTERS: usize = 80;

pub fn to_json(text: &str, spans: &[Span], explanation: &Explanation) -> Value {
    let places = Places::new(text);
    let notes = |notes: &[Note]| notes.iter().map(|note| places.note(note)).collect::<Value>();
    let steps = explanation.steps.iter().map(|step| {
        let (strategy, notes) = (step.strategy.name(), notes(&step.notes));
        json!({"strategy": strategy, "passed": step.passed, "reason": step.reason, "notes": notes})
    });
    let (listed, more) = spans.split_at(spans.len().min(MAX_SPANS));
    let listed =
        listed.iter().map(|span| json!({"kind": span.kind.name(), "span": places.span(&span.range)}));
    let mut object = json!({
        "markers": notes(&explanation.markers),
        "steps": steps.collect::<Value>(),
        "spans": listed.collect::<Value>(),
        "advice": explanation.remedies.iter().map(ToString::to_string).collect::<Value>(),
    });
    if !more.is_empty() {
        object["more_spans"] = more.len().into();
    }
    object
}

/// Each counts UTF-16 units or lines from 0.
#[derive(Clone, Copy, Default)]
struct Place {
    offset: usize,
    line: usize,
    column: usize,
}

impl Place {
    fn after(self, bytes: &[u8]) -> Self {
        bytes.iter().fold(self, |Self { offset, line, column }, &byte| {
            let units = match byte {
                b'\n' => return Self { offset: offset + 1, line: line + 1, column: 0 },
                0x80..0xc0 => 0,
                0xf0.. => 2,
                _ => 1,
            };
            Self { offset: offset + units, line, column: column + units }
        })
    }
}

/// Finds the place of a byte without counting from the start each time.
struct Places<'t> {
    text: &'t str,
    block_starts: Vec<Place>,
}

impl<'t> Places<'t> {
    const BLOCK: usize = 256;

    fn new(text: &'t str) -> Self {
        let mut block_starts = vec![Place::default()];
        for (index, block) in text.as_bytes().chunks(Self::BLOCK).enumerate() {
            block_starts.push(block_starts[index].after(block));
        }
        Self { text, block_starts }
    }

    fn at(&self, byte: usize) -> Place {
        let block = byte / Self::BLOCK;
        self.block_starts[block].after(&self.text.as_bytes()[block * Self::BLOCK..byte])
    }

    fn span(&self, range: &Range<usize>) -> [usize; 2] {
        [range.start, range.end].map(|byte| self.at(byte).offset)
    }

    fn note(&self, note: &Note) -> Value {
        let Some(range) = &note.span else { return json!({"note": note.text}) };
        let Place { line, column, .. } = self.at(range.start);
        let (span, text) = (self.span(range), excerpt(&self.text[range.clone()]));
        json!({"span": span, "line": line + 1, "column": column + 1, "text": text, "note": note.text})
    }
}

fn excerpt(text: &str) -> String {
    let first_line = text.trim_start_matches(['\r', '\n']).lines().next().unwrap_or_default();
    let shown: String = first_line.chars().take(EXCERPT_CHARACTERS).collect();
    let ellipsis = if shown.trim().len() < text.trim().len() { "…" } else { "" };
    [shown.trim_end(), ellipsis].concat()
}
