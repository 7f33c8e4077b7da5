//! The word lists with which mentions and the topic of a block are told.

use std::collections::BTreeMap;
use std::sync::OnceLock;

use regex::Regex;

use super::marker::Marker;
use super::schema::{RulesFile, WordList};

#[derive(Debug)]
pub(crate) struct Words {
    lists: BTreeMap<WordList, (Vec<String>, OnceLock<Option<Regex>>)>,
    /// The pairs of markers between which reasoning tags are text.
    pub verbatim: Vec<[Marker; 2]>,
}

impl Words {
    pub(super) fn new(file: &RulesFile) -> Self {
        let lists = file.words.iter().map(|(&list, words)| {
            (list, (words.iter().map(|word| word.0.clone()).collect(), OnceLock::new()))
        });
        let pairs = file.verbatim.iter().map(|pair| [Marker::new(&pair.open.0), Marker::new(&pair.close.0)]);
        Self { lists: lists.collect(), verbatim: pairs.collect() }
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
