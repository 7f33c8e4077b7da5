//! One line of JSON for each message.

use serde_json::{Value, json};
use unthink::internal::json::{Kind, string};
use unthink::internal::records::Examined;
use unthink::{Explanation, Note};

use super::{Place, line_and_column};

pub fn result(examined: &Examined, place: &Place, out: &mut Vec<u8>) {
    out.extend_from_slice(b"{\"reasoning\":\"");
    examined.write_reasoning(out);
    out.extend_from_slice(b"\",\"content\":\"");
    examined.write_content(out);
    out.push(b'"');
    text("strategy", Some(examined.strategy()), out);
    number("confidence", Some(examined.confidence().into()), out);
    text("boundary", examined.split.boundary().map(|boundary| boundary.name()), out);
    text("dialect", examined.split.dialect(), out);
    text("file", place.file, out);
    number("line", place.line, out);
    text("path", Some(place.path).filter(|path| !path.is_empty()), out);
    match examined.id() {
        Some(id) if id.is(Kind::Number) => member("id", id.raw(), out),
        id => text("id", id.map(|id| id.text()).as_deref(), out),
    }
    if let Some(explanation) = &examined.explanation {
        member("explain", explain(examined, explanation).to_string().as_bytes(), out);
    }
    out.extend_from_slice(b"}\n");
}

pub fn due(choice: usize, reasoning: &str, content: &str, out: &mut Vec<u8>) {
    out.extend_from_slice(b"{\"reasoning\":");
    string::quote_into(reasoning, out);
    text("content", Some(content), out);
    number("choice", (choice > 0).then_some(choice as u64), out);
    out.extend_from_slice(b"}\n");
}

#[inline(always)]
fn member(key: &str, value: &[u8], out: &mut Vec<u8>) {
    for piece in [b",\"", key.as_bytes(), b"\":", value] {
        out.extend_from_slice(piece);
    }
}

#[inline(always)]
fn text(key: &str, value: Option<&str>, out: &mut Vec<u8>) {
    if let Some(value) = value {
        member(key, b"", out);
        string::quote_into(value, out);
    }
}

fn number(key: &str, value: Option<u64>, out: &mut Vec<u8>) {
    if let Some(value) = value {
        member(key, itoa::Buffer::new().format(value).as_bytes(), out);
    }
}

fn explain(examined: &Examined, explanation: &Explanation) -> Value {
    let text = examined.text();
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
    let spans = examined
        .split
        .spans()
        .iter()
        .map(|span| json!({"kind": span.kind.name(), "span": [span.range.start, span.range.end]}));
    json!({
        "markers": notes(&explanation.markers),
        "steps": steps.collect::<Vec<_>>(),
        "spans": spans.collect::<Vec<_>>(),
        "advice": super::explain::advice(examined, explanation),
    })
}
