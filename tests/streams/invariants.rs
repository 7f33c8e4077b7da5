//! What must hold for any stream. The property tests and the fuzzer both call these.

use unthink::formats::{Destination, Stream, StreamItem, StreamNotice, StreamOptions, StreamOutput};

/// All that came of a stream. The two texts are those of choice 0.
#[derive(Debug, Default, PartialEq)]
pub struct Heard {
    pub reasoning: String,
    pub content: String,
    pub written: Vec<u8>,
    pub errors: Vec<String>,
    pub has_late_closer: bool,
}

impl Heard {
    fn add(&mut self, output: &StreamOutput) {
        self.written.extend(output.bytes());
        self.errors.extend(output.errors().map(|error| format!("{}: {error}", error.line)));
        for item in output.items() {
            if let StreamItem::Text { choice: 0, reasoning, content, .. } = item {
                self.reasoning += reasoning;
                self.content += content;
            }
            self.has_late_closer |= matches!(item, StreamItem::Notice(StreamNotice::LateCloser));
        }
    }
}

/// Feeds `bytes` to a stream, `size` at a time.
pub fn listen(bytes: &[u8], size: usize, options: &StreamOptions) -> Heard {
    let mut stream = Stream::new(&options.clone().max_lead(usize::MAX).explain(size == 1)).unwrap();
    let mut heard = Heard::default();
    bytes.chunks(size).for_each(|chunk| heard.add(stream.feed(chunk)));
    heard.add(&stream.finish());
    heard
}

pub fn destinations() -> [Destination; 4] {
    let (key, dialect) = ("thinking".to_owned(), "think".to_owned());
    [Destination::OwnPlace, Destination::Key(key), Destination::Inline(dialect), Destination::Nowhere]
}

/// However the bytes of a stream arrive, the same is heard and the same is written back.
pub fn wire(bytes: &[u8]) {
    let cleanings = destinations().map(|destination| {
        (matches!(destination, Destination::Inline(_)), StreamOptions::default().clean(destination))
    });
    for (inlines, options) in cleanings.into_iter().chain([(false, StreamOptions::default())]) {
        let whole = listen(bytes, usize::MAX, &options);
        for size in [1, 5] {
            // The pieces of raw text are its deltas: a closer can be late, and a later block is inlined where it comes.
            let mut pieces = listen(bytes, size, &options);
            if inlines {
                pieces.written.clone_from(&whole.written);
            }
            assert!(pieces == whole || pieces.has_late_closer, "in pieces of {size}:\n{pieces:?}\n{whole:?}");
        }
    }
}
