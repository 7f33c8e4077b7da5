//! What must hold for records, templates and transcripts.

use serde_json::json;
use unthink::formats::{
    Destination, Format, Framer, RecordErrorKind, RecordOptions, RecordReader, Report, Verdict,
};
use unthink::{SpanKind, Splitter};

use super::is_within;

pub fn destinations() -> [Destination; 3] {
    [Destination::OwnPlace, Destination::Nowhere, Destination::Inline("think".to_owned())]
}

/// What came of reading some records.
#[derive(Debug, Default, PartialEq)]
pub struct Records {
    /// Each message's reasoning and content.
    pub messages: Vec<(String, String)>,
    pub cleaned: Vec<u8>,
    /// A check would pass: nothing would change, and nothing was unread or refused.
    pub is_clean: bool,
    pub has_broken_json: bool,
    /// A guess was acted on.
    pub has_guessed: bool,
}

/// Reads `bytes` as they arrive in pieces of `size`.
pub fn read(bytes: &[u8], size: usize, format: Format, options: &RecordOptions) -> Records {
    let (mut reader, mut framer) = (RecordReader::new(options).unwrap(), Framer::new(format, options));
    let (mut records, mut buffer) = (Records { is_clean: true, ..Records::default() }, Vec::new());

    for chunk in bytes.chunks(size).chain([&[][..]]) {
        buffer.extend(chunk);
        let mut frames = Vec::new();
        let done = framer.frame(&buffer, chunk.is_empty(), &mut frames);
        let changed =
            reader.read_frames(&buffer[..done], &frames, &mut records.cleaned, |report| match report {
                Report::Message(message) => {
                    let (mut reasoning, mut content) = (Vec::new(), Vec::new());
                    message.write_reasoning_json(&mut reasoning);
                    message.write_content_json(&mut content);
                    let sides =
                        [reasoning, content].map(|json| serde_json::from_slice::<String>(&json).unwrap());
                    assert_eq!(sides, [message.reasoning(), message.content()]);
                    records.messages.push(sides.into());
                    records.is_clean &= message.verdict().is_none_or(|verdict| verdict.was_clean());
                    records.has_guessed |= message.is_guess() && message.verdict() == Some(Verdict::Changed);
                }
                Report::Error(error) => {
                    records.has_broken_json |= matches!(error.kind, RecordErrorKind::Syntax { .. });
                    records.is_clean = false;
                }
                Report::Unread(_) => records.is_clean = false,
                _ => {}
            });
        if !changed {
            records.cleaned.extend(&buffer[..done]);
        }
        buffer.drain(..done);
    }
    assert!(buffer.is_empty(), "the framer left bytes behind");
    records
}

/// Stored data is cleaned on no guess, and is called clean only if nothing changes.
fn cleaned_on_proof(bytes: &[u8], format: Format, options: &RecordOptions) -> Vec<u8> {
    let Records { cleaned, is_clean, has_guessed, .. } = read(bytes, usize::MAX, format, options);
    assert!(!has_guessed && (!is_clean || cleaned == bytes), "{}", cleaned.escape_ascii());
    cleaned
}

/// Reading changes no byte; cleaning keeps JSON valid, and a second run changes nothing.
pub fn splicer(bytes: &[u8]) {
    let options = RecordOptions::new(&Splitter::default());
    // Explaining decodes all of each text, where a plain run skips most.
    let whole = read(bytes, usize::MAX, Format::Json, &options.clone().explain(true));
    assert_eq!(whole.cleaned, bytes);
    assert_eq!(read(bytes, 3, Format::Json, &options), whole, "in pieces, and with little decoded");

    let is_json = |bytes: &[u8]| serde_json::from_slice::<serde_json::Value>(bytes).is_ok();
    assert!(!whole.has_broken_json || !is_json(bytes));
    for destination in destinations() {
        let options = options.clone().clean(destination.clone());
        let once = cleaned_on_proof(bytes, Format::Json, &options);
        let decoded = read(bytes, usize::MAX, Format::Json, &options.clone().explain(true)).cleaned;
        assert!(once == decoded, "{destination:?}, with all decoded: {}", decoded.escape_ascii());
        let twice = read(&once, 7, Format::Json, &options);
        let (first, second) = (once.escape_ascii(), twice.cleaned.escape_ascii());
        assert!(once == twice.cleaned, "{destination:?}:\n{first}\n{second}");
        assert_eq!(twice.has_broken_json, whole.has_broken_json, "{destination:?}: {first}");
        assert!(is_json(&once) || !is_json(bytes), "{destination:?}: {first}");
    }
}

/// `bytes` are a text, perhaps a template or a transcript, read by itself and then as the reply in a record.
pub fn reply(bytes: &[u8]) {
    conversation(bytes);
    cell(&String::from_utf8_lossy(bytes));
    fenced(&String::from_utf8_lossy(bytes));
    moved(&String::from_utf8_lossy(bytes));

    let shapes: Vec<_> = include_str!("../../fixtures/shapes.jsonl").lines().collect();
    let (shape, variant) = (shapes[bytes.len() % shapes.len()], bytes.len() / shapes.len());
    let prompt = r#""Why <think>caf\u00e9</think>?\n</think>\nIt is in my log.""#;
    let text = json!(String::from_utf8_lossy(bytes)).to_string();
    let text = if variant % 3 == 2 { in_ascii(&text) } else { text };
    let record = shape.replace("\"PROMPT\"", prompt).replace("\"TEXT\"", &text);
    splicer(record.as_bytes());

    let options = RecordOptions::new(&Splitter::default()).keep_last(variant % 2 == 1);
    let others = [Destination::Key("notes".to_owned()), Destination::Inline("harmony".to_owned())];
    for destination in destinations().into_iter().chain(others) {
        let cleaned = read(record.as_bytes(), usize::MAX, Format::Json, &options.clone().clean(destination));
        let cleaned = String::from_utf8(cleaned.cleaned).unwrap();
        assert_eq!(cleaned.matches(prompt).count(), record.matches(prompt).count(), "{cleaned}");
        let mut values = serde_json::Deserializer::from_str(&cleaned).into_iter::<serde_json::Value>();
        assert!(values.all(|value| value.is_ok()), "{cleaned}");
    }
}

/// JSON as Python writes it.
fn in_ascii(json: &str) -> String {
    let spell = |unit: u16| match u8::try_from(unit) {
        Ok(byte) if byte.is_ascii() => char::from(byte).to_string(),
        _ => format!("\\u{unit:04x}"),
    };
    json.encode_utf16().map(spell).collect()
}

/// What an answer shows in a fence is never cut, even if the fence is left open.
fn fenced(text: &str) {
    let fence = "`".repeat(text.matches('`').count() + 3);
    let options = RecordOptions::new(&Splitter::default()).clean(Destination::Nowhere);
    for end in ["", &fence] {
        let answer = format!("Like so:\n\n{fence}\n{text}\n{end}");
        let record = json!({"role": "assistant", "content": answer}).to_string();
        let cleaned = read(record.as_bytes(), usize::MAX, Format::Json, &options).cleaned;
        assert!(cleaned == record.as_bytes(), "{record}\n{}", cleaned.escape_ascii());
    }
}

/// Moving deletes markers, and a second copy of a block, but none of the model's words.
fn moved(text: &str) {
    let options = RecordOptions::new(&Splitter::default()).clean(Destination::OwnPlace);
    let record = json!({"role": "assistant", "content": text}).to_string();
    let cleaned = read(record.as_bytes(), usize::MAX, Format::Json, &options).cleaned;
    let cleaned = serde_json::from_slice::<serde_json::Value>(&cleaned).unwrap().to_string();
    let split = unthink::split(text);
    let markers = split.spans().iter().filter(|span| span.kind == SpanKind::Marker);
    let markers: String = markers.map(|span| &text[span.range.clone()]).collect();
    for word in text.chars().filter(|character| character.is_alphanumeric() && !character.is_ascii()) {
        assert!(cleaned.contains(word) || markers.contains(word), "{text:?}: {cleaned}");
    }
}

/// The quick way to clean a table's cell gives what cleaning its row does.
fn cell(text: &str) {
    for destination in destinations() {
        let options = RecordOptions::new(&Splitter::default()).clean(destination);
        let mut reader = RecordReader::new(&options).unwrap();
        let Some(cell) = reader.read_cell(br#"{"text":"x"}"#, 1, "text", text, |_| {}) else { continue };
        let mut want = json!({"text": cell.text.as_deref().unwrap_or(text)});
        if let Some((key, reasoning)) = cell.reasoning {
            want[key] = reasoning.into();
        }
        let row = read(json!({"text": text}).to_string().as_bytes(), usize::MAX, Format::Json, &options);
        assert_eq!(serde_json::from_slice::<serde_json::Value>(&row.cleaned).unwrap(), want);
    }
}

/// Each answer is taken from the text, dropping only removes bytes, and a second run changes nothing.
fn conversation(bytes: &[u8]) {
    let options = RecordOptions::new(&Splitter::default());
    for joins in [false, true] {
        let messages = read(bytes, usize::MAX, Format::Text, &options.clone().join_turns(joins)).messages;
        assert!(!joins || messages.len() == 1, "{messages:?}");
        let answers: String = messages.iter().map(|(_, content)| content.as_str()).collect();
        assert!(is_within(answers.as_bytes(), String::from_utf8_lossy(bytes).as_bytes()), "{messages:?}");
    }
    for destination in [Destination::Nowhere, Destination::Inline("think".to_owned())] {
        let options = options.clone().clean(destination.clone());
        let once = cleaned_on_proof(bytes, Format::Text, &options);
        let twice = read(&once, 7, Format::Text, &options).cleaned;
        assert!(once == twice, "{destination:?}:\n{}\n{}", once.escape_ascii(), twice.escape_ascii());
        assert!(destination != Destination::Nowhere || is_within(&once, bytes), "{}", once.escape_ascii());
    }
}
