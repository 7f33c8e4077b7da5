//! What must hold for any input. The property tests and the fuzzers both call these.

use std::sync::LazyLock;

use unthink::internal::json;
use unthink::internal::records::{self, Content, Format, Framer, Mode, Policy, Reader, Selector};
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

/// Each message's reasoning and content as a result spells them, and the cleaned bytes.
pub fn read(
    bytes: &[u8],
    size: usize,
    mode: Option<Mode>,
    raw_text: bool,
) -> (Vec<(String, String)>, Vec<u8>) {
    static SPLITTER: LazyLock<Splitter> = LazyLock::new(Splitter::default);
    let clean = mode.map(|mode| Policy { mode, min_confidence: None });
    let settings = records::Settings {
        splitter: SPLITTER.clone(),
        selector: Selector::default(),
        clean,
        explain: false,
        raw_text,
    };
    let (mut reader, mut framer) = (Reader::new(&settings), Framer::new(Format::Json, usize::MAX));
    let (mut messages, mut cleaned, mut buffer) = (Vec::new(), Vec::new(), Vec::new());

    for chunk in bytes.chunks(size).chain([&[][..]]) {
        buffer.extend(chunk);
        let (mut frames, mut splices) = (Vec::new(), Vec::new());
        let done = framer.frame(&buffer, chunk.is_empty(), &mut frames);
        for frame in frames {
            let Content::Json(element) = frame.content else { continue };
            let report = reader.json(&buffer[frame.range.clone()], element, &mut |examined, _| {
                let (mut reasoning, mut content) = (Vec::new(), Vec::new());
                examined.write_reasoning(&mut reasoning);
                examined.write_content(&mut content);
                let (reasoning, content) = (json::string::decode(&reasoning), json::string::decode(&content));
                assert!(raw_text || reasoning == examined.reasoning() && content == examined.split.content());
                messages.push((reasoning, content));
            });
            splices.extend(report.splices.into_iter().map(|splice| splice.shifted(frame.range.start)));
        }
        json::apply(&buffer[..done], &splices, &mut cleaned);
        buffer.drain(..done);
    }
    assert!(buffer.is_empty(), "the framer left bytes behind");
    (messages, cleaned)
}

/// Reading changes no byte; cleaning keeps JSON valid, and a second run changes nothing.
pub fn splicer(bytes: &[u8]) {
    let (messages, copy) = read(bytes, usize::MAX, None, false);
    assert_eq!(copy, bytes);
    assert_eq!(read(bytes, 3, None, true), (messages, copy), "in pieces, and with little decoded");

    let is_json = |bytes: &[u8]| json::Tape::default().parse(bytes).is_ok();
    let by_serde = serde_json::from_slice::<serde_json::Value>(bytes).is_ok();
    assert!(is_json(bytes) || !by_serde);
    for mode in [Mode::Move, Mode::Drop, Mode::Inline] {
        let (_, once) = read(bytes, usize::MAX, Some(mode), false);
        let (_, twice) = read(&once, 7, Some(mode), false);
        assert!(once == twice, "{mode:?}:\n{}\n{}", once.escape_ascii(), twice.escape_ascii());
        assert_eq!(is_json(&once), is_json(bytes), "{mode:?}: {}", once.escape_ascii());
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
