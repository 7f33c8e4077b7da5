//! What must hold for any stream. The property tests and the fuzzer both call these.

use unthink::internal::wire::{self, Rewrite, Session, Sink};
use unthink::{Notice, Splitter};

#[derive(Debug, Default, PartialEq)]
pub struct Heard {
    pub reasoning: String,
    pub content: String,
    pub written: Vec<u8>,
    pub errors: Vec<String>,
}

impl Sink for Heard {
    fn due(&mut self, choice: usize, reasoning: &str, content: &str) {
        if choice == 0 {
            self.reasoning += reasoning;
            self.content += content;
        }
    }

    fn raw(&mut self, bytes: &[u8]) {
        self.written.extend(bytes);
    }

    fn error(&mut self, _: u64, cause: &str) {
        self.errors.push(cause.to_owned());
    }

    fn notice(&mut self, _: Notice) {}

    fn log(&mut self, _: &str) {}
}

pub fn listen(bytes: &[u8], size: usize, rewrite: Option<Rewrite>) -> Heard {
    let mut session = Session::new(&wire::Settings {
        splitter: Splitter::default(),
        eager: false,
        max_pending: None,
        max_lead: Some(usize::MAX),
        framing: None,
        fields: Vec::new(),
        rewrite,
        explain: size == 1,
        max_event: usize::MAX,
    });
    let mut heard = Heard::default();
    bytes.chunks(size).for_each(|chunk| session.feed(chunk, &mut heard));
    session.finish(&mut heard);
    heard
}

/// However the bytes of a stream arrive, the same is heard and the same is written back.
pub fn wire(bytes: &[u8]) {
    for rewrite in [None, Some(false), Some(true)] {
        let rewrite = || rewrite.map(|drop| Rewrite { drop, reasoning_key: None });
        let whole = listen(bytes, usize::MAX, rewrite());
        for size in [1, 5] {
            assert_eq!(listen(bytes, size, rewrite()), whole, "in pieces of {size}");
        }
    }
}
