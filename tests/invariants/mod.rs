//! What must hold for any input. The property tests and the fuzzers both call these.

pub mod live;
pub mod records;
pub mod relay;
pub mod settings;

use unthink::{Prefill, SpanKind, Splitter, Strategy, StreamClassifier, Unclosed};

/// Each variant of the options, chosen by the input so that a fuzzer reaches them all.
fn splitter(choice: usize) -> Splitter {
    match choice % 8 {
        0 => Splitter::default().prefill(Prefill::Always),
        1 => Splitter::default().unclosed(Unclosed::Content),
        2 => Splitter::default().unclosed(Unclosed::Reasoning),
        _ => Splitter::default(),
    }
}

/// Whether `part` is `whole` with some of it left out.
fn is_within(part: &[u8], whole: &[u8]) -> bool {
    let mut rest = whole.iter();
    part.iter().all(|byte| rest.any(|other| other == byte))
}

pub fn cascade(bytes: &[u8]) {
    splits_soundly(&splitter(bytes.len()), &String::from_utf8_lossy(bytes));
}

/// The spans cover every byte once, and explaining changes nothing.
fn splits_soundly(splitter: &Splitter, text: &str) {
    let split = splitter.split(text);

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
        assert_eq!((&*split.reasoning(), &*split.content(), split.confidence()), ("", text, 0));
    }
    assert!(split.confidence() <= 100 && split.probability().is_none_or(|probability| probability <= 1.0));

    let (explained, explanation) = splitter.explain(text);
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

/// A text with no marker passes whole, unless it is said to start inside a block.
pub fn classifier(bytes: &[u8]) {
    let text = String::from_utf8_lossy(bytes);
    streams_soundly(&splitter(bytes.len()), &text);

    let splitter = Splitter::default();
    if splitter.explain(&text).1.markers.is_empty() {
        for eager in [false, true] {
            let sides = streamed(StreamClassifier::new(&splitter).eager(eager), &text, 3);
            assert_eq!(sides, (String::new(), text.to_string()), "eager: {eager}");
        }
    }
}

/// However a text is cut the output is the same, and the answer has nothing that the text does not.
fn streams_soundly(splitter: &Splitter, text: &str) {
    for eager in [false, true] {
        let classifier = || StreamClassifier::new(splitter).eager(eager).max_lead(usize::MAX);
        let whole = streamed(classifier(), text, usize::MAX);
        for size in [1, 2, 7] {
            assert_eq!(streamed(classifier(), text, size), whole, "in pieces of {size}, eager: {eager}");
        }
        assert!(is_within(whole.1.as_bytes(), text.as_bytes()), "{whole:?}, eager: {eager}");
    }
}
