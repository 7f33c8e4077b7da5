//! What must hold for any stream. The property tests and the fuzzer both call these.

use unthink::formats::{Destination, Stream, StreamItem, StreamOptions, StreamOutput};

/// All that came of a stream. The two texts are those of choice 0.
#[derive(Debug, Default, PartialEq)]
pub struct Heard {
    pub reasoning: String,
    pub content: String,
    pub written: Vec<u8>,
    pub errors: Vec<String>,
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
    let cleanings = destinations().map(|destination| StreamOptions::default().clean(destination));
    for options in cleanings.iter().chain([&StreamOptions::default()]) {
        let whole = listen(bytes, usize::MAX, options);
        for size in [1, 5] {
            assert_eq!(listen(bytes, size, options), whole, "in pieces of {size}");
        }
    }
}
