//! One line of JSON for each message.

use serde_json::{Value, json};
use unthink::formats::{Fault, Message, RecordId};
use unthink::{Explanation, Note, Span};

use super::{Place, line_and_column, strategy};

/// An explanation lists no more spans, so that a million blocks cannot fill memory.
const MAX_SPANS: usize = 10_000;

pub fn result(message: &Message, place: &Place, out: &mut Vec<u8>) {
    out.extend_from_slice(b"{\"reasoning\":");
    message.write_reasoning_json(out);
    out.extend_from_slice(b",\"content\":");
    message.write_content_json(out);
    name("strategy", Some(strategy(message)), out);
    number("confidence", Some(message.confidence().into()), out);
    if let Some(probability) = message.probability() {
        member("probability", json!(probability).to_string().as_bytes(), out);
    }
    name("boundary", message.boundary().map(|boundary| boundary.name()), out);
    text("dialect", message.dialect(), out);
    text("file", place.file, out);
    number("line", place.line, out);
    text("path", Some(place.path).filter(|path| !path.is_empty()), out);
    match message.id() {
        Some(RecordId::Number(id)) => member("id", id.as_bytes(), out),
        Some(RecordId::Text(id)) => text("id", Some(&id), out),
        None => {}
    }
    let mut faults = message.faults().map(Fault::name).peekable();
    if faults.peek().is_some() {
        member("faults", Value::from_iter(faults).to_string().as_bytes(), out);
    }
    text("error", message.error(), out);
    if let Some((text, spans, explanation)) = message.explanation() {
        member("explain", explain(message, text, spans, explanation).to_string().as_bytes(), out);
    }
    out.extend_from_slice(b"}\n");
}

pub fn due(choice: usize, reasoning: &str, content: &str, out: &mut Vec<u8>) {
    out.extend_from_slice(b"{\"reasoning\":");
    quote(reasoning, out);
    text("content", Some(content), out);
    number("choice", (choice > 0).then_some(choice as u64), out);
    out.extend_from_slice(b"}\n");
}

pub fn quote(text: &str, out: &mut Vec<u8>) {
    serde_json::to_writer(out, text).expect("a string is valid JSON, and a vector takes any bytes");
}

#[inline(always)]
fn member(key: &str, value: &[u8], out: &mut Vec<u8>) {
    // One by one, their lengths are known when this is compiled.
    out.extend_from_slice(b",\"");
    out.extend_from_slice(key.as_bytes());
    out.extend_from_slice(b"\":");
    out.extend_from_slice(value);
}

/// A word of the library's own, which needs no escaping.
#[inline(always)]
fn name(key: &str, value: Option<&'static str>, out: &mut Vec<u8>) {
    if let Some(value) = value {
        member(key, b"\"", out);
        out.extend_from_slice(value.as_bytes());
        out.push(b'"');
    }
}

#[inline(always)]
fn text(key: &str, value: Option<&str>, out: &mut Vec<u8>) {
    if let Some(value) = value {
        member(key, b"", out);
        quote(value, out);
    }
}

#[inline(always)]
fn number(key: &str, value: Option<u64>, out: &mut Vec<u8>) {
    if let Some(value) = value {
        member(key, itoa::Buffer::new().format(value).as_bytes(), out);
    }
}

fn explain(message: &Message, text: &str, spans: &[Span], explanation: &Explanation) -> Value {
    let notes = |notes: &[Note]| -> Vec<Value> {
        let note = |note: &Note| match &note.span {
            Some(span) => {
                let (line, column) = line_and_column(&text.as_bytes()[..span.start]);
                let excerpt = super::explain::head(&text[span.clone()], 80);
                json!({"span": [span.start, span.end], "line": line, "column": column, "text": excerpt, "note": note.text})
            }
            None => json!({"note": note.text}),
        };
        notes.iter().map(note).collect()
    };
    let steps = explanation.steps.iter().map(|step| {
        json!({"strategy": step.strategy.name(), "passed": step.passed, "reason": step.reason, "notes": notes(&step.notes)})
    });
    let listed = spans.iter().take(MAX_SPANS);
    let listed =
        listed.map(|span| json!({"kind": span.kind.name(), "span": [span.range.start, span.range.end]}));
    let mut object = json!({
        "markers": notes(&explanation.markers),
        "steps": steps.collect::<Vec<_>>(),
        "spans": listed.collect::<Vec<_>>(),
        "advice": super::explain::advice(message, explanation),
    });
    if spans.len() > MAX_SPANS {
        object["more_spans"] = json!(spans.len() - MAX_SPANS);
    }
    object
}
