//! The rules as data, and the form that the cascade and the stream classifier both read.

mod channel;
mod config;
mod marker;
mod phrases;
pub(crate) mod quoted;
mod schema;
mod spelling;
mod table;
mod trie;

use std::ops::Range;
use std::sync::OnceLock;

use smallvec::SmallVec;

pub(crate) use channel::{Channel, Header};
pub use config::{Config, ConfigError};
pub(crate) use marker::{Marker, Match};
pub(crate) use phrases::{MarkerSet, Phrase, PhraseKind, Phrases};
pub(crate) use schema::TemplateRow;
use schema::{ChannelRow, MarkerSetRow, Text};
pub(crate) use spelling::Spelling;
use table::MarkerTable;
use trie::Trie;

pub(crate) type MarkerId = usize;
pub(crate) type DialectId = usize;

/// What a marker does. One spelling may do several things.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Role {
    pub opens: Option<DialectId>,
    /// Set only for a closer that is evidence of a block without its opener.
    pub closes: Option<DialectId>,
    /// Set only for an answer wrapper that is evidence without a block before it.
    pub opens_answer: Option<DialectId>,
    pub tool_call: bool,
    pub ends_turn: bool,
    pub starts_header: bool,
    pub ends_message: bool,
}

#[derive(Debug)]
pub(crate) struct Dialect {
    pub name: String,
    pub openers: Vec<MarkerId>,
    pub closers: Vec<MarkerId>,
    /// The closers of the dialect's group, accepted when its own never comes.
    pub other_closers: Vec<MarkerId>,
    pub wrappers: Vec<Wrapper>,
    pub leading: bool,
    pub quoted: bool,
    pub whole_text_only: bool,
}

impl Dialect {
    pub fn closes_with(&self, marker: MarkerId) -> bool {
        self.closers.contains(&marker) || self.other_closers.contains(&marker)
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Wrapper {
    pub open: Option<MarkerId>,
    pub close: MarkerId,
}

/// A marker found in a text.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Token {
    pub marker: MarkerId,
    pub start: usize,
    pub end: usize,
}

impl Token {
    pub fn range(&self) -> Range<usize> {
        self.start..self.end
    }
}

pub(crate) type Tokens = SmallVec<[Token; 8]>;

#[derive(Debug)]
pub(crate) struct Rules {
    pub markers: Vec<Marker>,
    pub roles: Vec<Role>,
    pub dialects: Vec<Dialect>,
    /// Openers of ordinary words that count only at the very start. The scan leaves them out.
    pub opening_words: Vec<MarkerId>,
    pub narration_markers: Vec<String>,
    pub end_markers: Vec<String>,
    pub reasoning_labels: Vec<String>,
    pub answer_labels: Vec<String>,
    pub templates: Vec<TemplateRow>,
    pub model_speakers: Vec<String>,
    pub other_speakers: Vec<String>,
    pub boost_step: u8,
    pub boost_cap: u8,
    disabled: Vec<String>,
    spellings: Vec<(String, Spelling)>,
    channel_formats: Vec<ChannelRow>,
    marker_sets: Vec<MarkerSetRow>,
    /// Built on first use, since tagged replies never need it.
    phrases: OnceLock<Phrases>,
    trie: Trie,
    /// Some marker starts with characters that JSON escapes.
    #[cfg(feature = "cli")]
    has_escaped_start: bool,
}

impl Rules {
    pub fn new(config: &Config) -> Self {
        let file = &config.file;
        let enabled = |name: &Text| !config.is_disabled(&name.0);
        let strings = |texts: &[Text]| texts.iter().map(|text| text.0.clone()).collect();

        let mut table = MarkerTable::default();
        let rows: Vec<_> = file.dialect.iter().filter(|row| enabled(&row.name)).collect();
        let mut dialects = Vec::new();
        for row in &rows {
            dialects.push(table.dialect(row, &dialects));
        }
        for (id, row) in rows.iter().enumerate().filter(|(_, row)| row.group.is_some()) {
            let peers = (0..rows.len()).filter(|&peer| peer != id && rows[peer].group == row.group);
            dialects[id].other_closers = peers.flat_map(|peer| dialects[peer].closers.clone()).collect();
        }
        let channel_formats = file.channel_format.iter().filter(|row| enabled(&row.name));
        channel_formats.clone().for_each(|row| table.channel_format(row));
        file.tool_calls.iter().for_each(|text| table.role(&text.0).tool_call = true);
        file.end_of_turn.iter().for_each(|text| table.role(&text.0).ends_turn = true);

        let pairs = rows.iter().map(|row| (&row.name, row.spelling()));
        let spellings = pairs.chain(channel_formats.clone().map(|row| (&row.name, row.spelling())));

        Self {
            spellings: spellings.filter_map(|(name, spelling)| Some((name.0.clone(), spelling?))).collect(),
            #[cfg(feature = "cli")]
            has_escaped_start: table
                .markers
                .iter()
                .flat_map(|marker| marker.text.bytes().take(2))
                .any(|b| b < 0x20 || b == b'"' || b == b'\\'),
            markers: table.markers,
            roles: table.roles,
            dialects,
            opening_words: table.opening_words,
            narration_markers: strings(&file.narration_markers),
            end_markers: strings(&file.end_markers),
            reasoning_labels: strings(&file.reasoning_labels),
            answer_labels: strings(&file.answer_labels),
            templates: file.template.clone(),
            model_speakers: strings(&file.model_speakers),
            other_speakers: strings(&file.other_speakers),
            boost_step: file.scoring.boost_step.map_or(0, |points| points.0),
            boost_cap: file.scoring.boost_cap.map_or(0, |points| points.0),
            disabled: file.disable.iter().map(|name| name.get_ref().clone()).collect(),
            channel_formats: channel_formats.cloned().collect(),
            marker_sets: file.marker_set.iter().filter(|row| enabled(&row.name)).cloned().collect(),
            phrases: OnceLock::new(),
            trie: table.trie,
        }
    }

    pub fn is_disabled(&self, name: &str) -> bool {
        self.disabled.iter().any(|disabled| disabled == name)
    }

    /// How the dialect or channel format of this name is written, if it can be.
    pub fn spelling(&self, name: &str) -> Option<Spelling> {
        self.spellings.iter().find(|(known, _)| known == name).map(|(_, spelling)| spelling.clone())
    }

    /// The names that have a [spelling](Self::spelling).
    pub fn spelling_names(&self) -> impl Iterator<Item = &str> {
        self.spellings.iter().map(|(name, _)| name.as_str())
    }

    pub fn phrases(&self) -> &Phrases {
        self.phrases.get_or_init(|| Phrases::new(&self.marker_sets))
    }

    /// Every marker of every dialect in `text`, found in one pass.
    pub fn scan(&self, text: &[u8]) -> Tokens {
        let mut tokens = Tokens::new();
        let mut from = 0;
        while let Some(start) = self.trie.next_start(text, from) {
            let token = self.token_at(text, start);
            from = token.map_or(start + 1, |token| token.end);
            tokens.extend(token);
        }
        tokens
    }

    /// Whether a marker may start anywhere in `text`, judged by no more than two bytes of it.
    #[cfg(feature = "cli")]
    pub fn may_have_marker(&self, text: &[u8]) -> bool {
        self.trie.next_start(text, 0).is_some() || self.has_escaped_start
    }

    /// The longest marker of any dialect at `start`.
    pub fn token_at(&self, text: &[u8], start: usize) -> Option<Token> {
        let mut longest: Option<Token> = None;
        self.trie.for_each_prefix(&text[start..], |marker| {
            if let Match::Full(end) = self.markers[marker].match_at(text, start, true)
                && longest.is_none_or(|best| end >= best.end)
            {
                longest = Some(Token { marker, start, end });
            }
        });
        longest
    }

    /// The longest of `markers` at `at`. `Err` means that more text is needed to tell.
    pub fn longest_at(
        &self,
        markers: impl IntoIterator<Item = MarkerId>,
        text: &[u8],
        at: usize,
        complete: bool,
    ) -> Result<Option<Token>, NeedMore> {
        let mut longest: Option<Token> = None;
        for marker in markers {
            match self.markers[marker].match_at(text, at, complete) {
                Match::Partial => return Err(NeedMore),
                Match::Full(end) if longest.is_none_or(|best| end > best.end) => {
                    longest = Some(Token { marker, start: at, end });
                }
                _ => {}
            }
        }
        Ok(longest)
    }

    pub fn with_role(&self, wanted: impl Fn(&Role) -> bool) -> impl Iterator<Item = MarkerId> {
        (0..self.roles.len()).filter(move |&marker| wanted(&self.roles[marker]))
    }

    pub fn header_at(&self, text: &[u8], at: usize, complete: bool) -> Header {
        channel::header_at(&self.channel_formats, text, at, complete)
    }

    pub fn channel_name(&self, format: usize) -> &str {
        &self.channel_formats[format].name.0
    }
}

/// The text so far ends where the answer depends on what comes next.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct NeedMore;
