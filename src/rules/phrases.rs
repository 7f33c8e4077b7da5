//! The marker sets: phrases that untagged reasoning uses.

use std::ops::Range;

use super::schema::MarkerSetRow;
use super::trie::Trie;

#[derive(Debug)]
pub(crate) struct MarkerSet {
    pub name: String,
    pub preset: bool,
    /// The phrases count only on lines that look like code.
    pub code: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum PhraseKind {
    Phrase,
    /// A numbered part of a preset; enough of them raise the confidence.
    Section,
    /// Counts only beside a phrase of the same set.
    Symbol,
}

#[derive(Debug)]
pub(crate) struct Phrase {
    pub text: String,
    pub set: usize,
    pub kind: PhraseKind,
}

#[derive(Debug)]
pub(crate) struct Phrases {
    pub sets: Vec<MarkerSet>,
    pub phrases: Vec<Phrase>,
    /// The phrases that count anywhere, and those that count only in code.
    tries: [Trie; 2],
    sections: Trie,
}

impl Phrases {
    pub(super) fn new<'r>(rows: impl Iterator<Item = &'r MarkerSetRow>) -> Self {
        let [anywhere, in_code, sections] = [(); 3].map(|()| Trie::new(false));
        let mut all = Self { sets: Vec::new(), phrases: Vec::new(), tries: [anywhere, in_code], sections };
        for (set, row) in rows.enumerate() {
            all.sets.push(MarkerSet { name: row.name.0.clone(), preset: row.preset, code: row.code });
            for (texts, kind) in [
                (&row.phrases, PhraseKind::Phrase),
                (&row.sections, PhraseKind::Section),
                (&row.symbols, PhraseKind::Symbol),
            ] {
                for text in texts.iter() {
                    all.tries[usize::from(row.code)].insert(text.as_bytes(), all.phrases.len());
                    if kind == PhraseKind::Section {
                        all.sections.insert(text.as_bytes(), all.phrases.len());
                    }
                    all.phrases.push(Phrase { text: text.to_owned(), set, kind });
                }
            }
        }
        all
    }

    /// Whether a section may start anywhere in `text`, which may still be escaped as JSON.
    pub fn may_have_section(&self, text: &[u8]) -> bool {
        self.sections.may_be_in_escaped(text, true)
    }

    /// Calls `found` with the index and place of each phrase that is not part of a longer word.
    ///
    /// It looks either for the phrases of `code` or for the others.
    pub fn for_each(&self, text: &str, code: bool, mut found: impl FnMut(usize, Range<usize>)) {
        let (bytes, trie) = (text.as_bytes(), &self.tries[usize::from(code)]);
        let joined = |at: usize| {
            at > 0 && bytes.get(at - 1..=at).is_some_and(|two| two.iter().all(u8::is_ascii_alphanumeric))
        };
        let mut from = 0;
        while let Some(start) = trie.next_start(bytes, from) {
            if !joined(start) {
                trie.for_each_prefix(&bytes[start..], |id| {
                    let end = start + self.phrases[id].text.len();
                    if !joined(end) {
                        found(id, start..end);
                    }
                });
            }
            from = start + 1;
        }
    }
}
