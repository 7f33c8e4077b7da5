//! The word lists with which mentions and the topic of a block are told.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::OnceLock;

use regex::Regex;

use super::marker::{Marker, Match};
use super::schema::{RulesFile, WordList};
use super::trie::Trie;

#[derive(Debug)]
pub(crate) struct Words {
    lists: BTreeMap<WordList, (Vec<String>, OnceLock<Option<Regex>>)>,
    /// Each opener of text in which reasoning tags are text, and then its closer.
    verbatim: Vec<Marker>,
    verbatim_trie: Trie,
}

impl Words {
    pub(super) fn new(file: &RulesFile) -> Self {
        let lists = file.words.iter().map(|(&list, words)| {
            (list, (words.iter().map(|word| word.0.clone()).collect(), OnceLock::new()))
        });
        let markers = file.verbatim.iter().flat_map(|pair| [&pair.open.0, &pair.close.0]);
        let verbatim: Vec<_> = markers.map(|text| Marker::new(text)).collect();
        let mut verbatim_trie = Trie::new(true);
        verbatim.iter().enumerate().for_each(|(id, marker)| verbatim_trie.insert(marker.head(), id));
        Self { lists: lists.collect(), verbatim, verbatim_trie }
    }

    pub fn verbatim_pairs(&self) -> usize {
        self.verbatim.len() / 2
    }

    /// Calls `found` for each marker of a verbatim pair, with the pair's number and whether it is the closer.
    pub fn for_each_verbatim(&self, text: &[u8], mut found: impl FnMut(usize, bool, Range<usize>)) {
        let mut from = 0;
        while let Some(start) = self.verbatim_trie.next_start(text, from) {
            self.verbatim_trie.for_each_prefix(&text[start..], |id| {
                if let Match::Full(end) = self.verbatim[id].match_at(text, start, true) {
                    found(id / 2, id % 2 == 1, start..end);
                }
            });
            from = start + 1;
        }
    }

    pub fn of(&self, list: WordList) -> impl Iterator<Item = &str> + Clone {
        self.lists.get(&list).map_or(&[][..], |(words, _)| words).iter().map(String::as_str)
    }

    /// The words of `list` that need no space beside them.
    pub fn unspaced(&self, list: WordList) -> impl Iterator<Item = &str> + Clone {
        self.of(list).filter(|word| word.starts_with(|c| is_unspaced(c) || c == '、'))
    }

    pub fn has(&self, list: WordList, word: &str) -> bool {
        self.of(list).any(|known| known == word)
    }

    pub fn has_in_any_case(&self, list: WordList, word: &str) -> bool {
        self.of(list).any(|known| known.eq_ignore_ascii_case(word))
            || !word.is_ascii() && self.has(list, &word.to_lowercase())
    }

    /// Whether `text` has a word of `list`, in any case. A `*` that ends a word stands for any letters.
    pub fn is_in(&self, list: WordList, text: &str) -> bool {
        let lowered = text.to_lowercase().replace('’', "'");
        let in_word = |c: char| c.is_alphanumeric() && !is_unspaced(c);
        self.of(list).any(|word| {
            let stem = word.trim_end_matches('*');
            lowered.match_indices(stem).any(|(at, _)| {
                let runs_on = word.ends_with(in_word) && lowered[at + stem.len()..].starts_with(in_word);
                !(runs_on || word.starts_with(in_word) && lowered[..at].ends_with(in_word))
            })
        })
    }

    /// Each place where `text` has a word of `list`, in any case.
    pub fn find<'t>(&self, list: WordList, text: &'t str) -> impl Iterator<Item = regex::Match<'t>> {
        let regex =
            self.lists.get(&list).filter(|(words, _)| !words.is_empty()).and_then(|(words, regex)| {
                let alternatives = || words.iter().map(|word| pattern(word)).collect::<Vec<_>>().join("|");
                regex.get_or_init(|| Regex::new(&alternatives()).ok()).as_ref()
            });
        regex.into_iter().flat_map(move |regex| regex.find_iter(text))
    }
}

fn pattern(word: &str) -> String {
    if !word.is_ascii() {
        return regex::escape(word);
    }
    let in_word = |c: char| c.is_alphanumeric() || c == '*';
    let [start, end] =
        [word.starts_with(in_word), word.ends_with(in_word)].map(|on| if on { r"\b" } else { "" });
    format!("(?i-u:{start}{}{end})", regex::escape(word).replace(r"\*", "[a-z]*"))
}

/// Whether `c` is a letter of a script that sets no space between a tag and the word beside it.
pub(crate) fn is_unspaced(c: char) -> bool {
    matches!(c, '\u{0e00}'..='\u{0eff}' | '\u{3040}'..='\u{30ff}' | '\u{4e00}'..='\u{9fff}' | '\u{ac00}'..='\u{d7af}')
}
