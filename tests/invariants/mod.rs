//! What must hold for any input. The property tests and the fuzzers both call these.

use unthink::formats::{Destination, Format, Framer, RecordErrorKind, RecordOptions, RecordReader, Report};
use unthink::{Model, SpanKind, Splitter, Strategy, StreamClassifier, Unclosed};

/// Each variant of the options, chosen by the input so that a fuzzer reaches them all.
fn splitter(choice: usize) -> Splitter {
    match choice % 8 {
        0 => Splitter::default().prefilled(true),
        1 => Splitter::default().unclosed(Unclosed::Content),
        2 => Splitter::default().unclosed(Unclosed::Reasoning),
        _ => Splitter::default(),
    }
}

/// The spans cover every byte once, and explaining changes nothing.
pub fn cascade(bytes: &[u8]) {
    let text = String::from_utf8_lossy(bytes);
    let splitter = splitter(bytes.len());
    let split = splitter.split(&text);

    let mut end = 0;
    for span in split.spans() {
        assert!(span.range.start == end && !span.range.is_empty(), "{:?}", split.spans());
        end = span.range.end;
        let piece = &text[span.range.clone()];
        match span.kind {
            SpanKind::Whitespace => assert_eq!(piece.trim(), ""),
            SpanKind::Reasoning => assert_eq!(piece.trim(), piece),
            _ => {}
        }
    }
    assert_eq!(end, text.len());
    if split.strategy() == Strategy::None {
        assert_eq!((&*split.reasoning(), &*split.content(), split.confidence()), ("", &*text, 0));
    }

    let (explained, explanation) = splitter.explain(&text);
    assert_eq!(explained, split);
    for note in explanation.markers.iter().chain(explanation.steps.iter().flat_map(|step| &step.notes)) {
        assert!(note.span.clone().is_none_or(|span| text.get(span).is_some()), "{note:?}");
    }
}

/// The joined reasoning and content of `text` fed `size` characters at a time.
pub fn streamed(mut classifier: StreamClassifier, text: &str, size: usize) -> (String, String) {
    let (mut reasoning, mut content) = (String::new(), String::new());
    for delta in text.chars().collect::<Vec<_>>().chunks(size) {
        let due = classifier.feed(&String::from_iter(delta));
        reasoning += due.reasoning;
        content += due.content;
    }
    let due = classifier.finish();
    (reasoning + due.reasoning, content + due.content)
}

/// However a text is cut the output is the same, and a text with no marker passes whole.
pub fn classifier(bytes: &[u8]) {
    let text = String::from_utf8_lossy(bytes);
    let splitter = splitter(bytes.len());
    for eager in [false, true] {
        let classifier = || StreamClassifier::new(&splitter).eager(eager).max_lead(usize::MAX);
        let whole = streamed(classifier(), &text, usize::MAX);
        for size in [1, 2, 7] {
            assert_eq!(streamed(classifier(), &text, size), whole, "in pieces of {size}, eager: {eager}");
        }
        if !bytes.len().is_multiple_of(8) && text.starts_with(['x', '0']) {
            assert_eq!(whole, (String::new(), text.to_string()));
        }
    }
}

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
                }
                Report::Error(error) => {
                    records.has_broken_json |= matches!(error.kind, RecordErrorKind::Syntax { .. });
                    records.is_clean = false;
                }
                _ => records.is_clean = false,
            });
        if !changed {
            records.cleaned.extend(&buffer[..done]);
        }
        buffer.drain(..done);
    }
    assert!(buffer.is_empty(), "the framer left bytes behind");
    records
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
        let once = read(bytes, usize::MAX, Format::Json, &options).cleaned;
        let twice = read(&once, 7, Format::Json, &options);
        let (first, second) = (once.escape_ascii(), twice.cleaned.escape_ascii());
        assert!(once == twice.cleaned, "{destination:?}:\n{first}\n{second}");
        assert_eq!(twice.has_broken_json, whole.has_broken_json, "{destination:?}: {first}");
        assert!(is_json(&once) || !is_json(bytes), "{destination:?}: {first}");
    }
}

/// A file is refused or usable. `bytes` overwrite the built-in model, so that they get past its header.
pub fn model(bytes: &[u8]) {
    assert!(Model::from_bytes(bytes).is_err() || bytes.len() > 64);

    let mut file = Model::builtin().as_bytes().to_vec();
    for patch in bytes.as_chunks::<7>().0 {
        let [a, b, c, value @ ..] = *patch;
        let at = u32::from_le_bytes([a, b, c, 0]) as usize % (file.len() - 8);
        file[at..at + 4].copy_from_slice(&value);
    }
    let checksum = crc32fast::hash(&file[16..]);
    file[12..16].copy_from_slice(&checksum.to_le_bytes());
    if let Ok(model) = Model::from_bytes(&file) {
        let splitter = Splitter::default().model(model);
        for text in [
            "<think>The user wants tea.\nI should say so.Tea.\n\nIt is ready.",
            "Okay, the user asks.\n\n好的。",
        ] {
            assert_eq!(splitter.explain(text).0, splitter.split(text));
        }
    }
}
