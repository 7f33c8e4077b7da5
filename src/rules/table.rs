//! Turns the rows of a config into markers with roles.

use std::borrow::Cow;
use std::collections::HashMap;

use super::dialect::{Dialect, MarkerId, Role, Wrapper};
use super::marker::Marker;
use super::schema::{ChannelRow, DialectRow, WrapperRow};
use super::trie::Trie;

/// Gives each spelling one id, however many rows use it.
pub(super) struct MarkerTable<'c> {
    ids: HashMap<Cow<'c, str>, MarkerId>,
    scanned: Vec<bool>,
    pub markers: Vec<Marker>,
    pub roles: Vec<Role>,
    pub opening_words: Vec<MarkerId>,
    pub trie: Trie,
}

impl Default for MarkerTable<'_> {
    fn default() -> Self {
        let (ids, scanned, markers, roles, opening_words) = Default::default();
        Self { ids, scanned, markers, roles, opening_words, trie: Trie::new(true) }
    }
}

impl<'c> MarkerTable<'c> {
    fn id(&mut self, source: impl Into<Cow<'c, str>>) -> MarkerId {
        *self.ids.entry(source.into()).or_insert_with_key(|source| {
            self.markers.push(Marker::new(source));
            self.roles.push(Role::default());
            self.scanned.push(false);
            self.markers.len() - 1
        })
    }

    /// Words are scanned for only when `scan_words` asks: they would stop the scan at every letter.
    fn intern(&mut self, source: impl Into<Cow<'c, str>>, scan_words: bool) -> MarkerId {
        let id = self.id(source);
        let marker = &self.markers[id];
        if (scan_words || !marker.is_words()) && !std::mem::replace(&mut self.scanned[id], true) {
            self.trie.insert(&marker.head()[marker.anchor..], id);
        }
        id
    }

    pub fn role(&mut self, source: impl Into<Cow<'c, str>>) -> &mut Role {
        let id = self.intern(source, true);
        &mut self.roles[id]
    }

    pub fn dialect(
        &mut self,
        row: &'c DialectRow,
        answers: impl Iterator<Item = &'c WrapperRow>,
        earlier: &[Dialect],
    ) -> Dialect {
        let id = earlier.len();
        // Such markers prove no more by themselves than ordinary words do.
        for text in row.open.iter().chain(row.close.iter()).filter(|_| row.leading && row.needs_opener) {
            let marker = self.id(text);
            self.markers[marker].is_words = true;
        }
        let openers: Vec<_> = row.open.iter().map(|text| self.intern(text, !row.leading)).collect();
        let only_at_start = row.leading && openers.iter().all(|&m| self.markers[m].is_words());
        let mut closers: Vec<_> = row.close.iter().map(|text| self.intern(text, !only_at_start)).collect();

        for &closer in &closers {
            // `</details>` closes much else, and so do words.
            let everyday = row.quoted || row.needs_opener || only_at_start && self.markers[closer].is_words();
            if !everyday {
                self.roles[closer].closes = Some(id);
            }
        }
        for &opener in &openers {
            // A second row with the same opener adds a closer; it must not take the first one away.
            if let Some(old) = self.roles[opener].opens.replace(id).and_then(|old| earlier.get(old)) {
                closers.extend(&old.closers);
            }
            if row.leading && self.markers[opener].is_words() {
                self.opening_words.push(opener);
            }
        }
        let mut wrappers = Vec::new();
        for wrapper in answers {
            let open = wrapper.open.as_ref().map(|text| self.intern(&text.0, true));
            if let Some(open) = open.filter(|&m| !self.markers[m].is_tag() && !self.markers[m].is_words()) {
                self.roles[open].opens_answer = Some(id);
            }
            wrappers.push(Wrapper { open, close: self.intern(&wrapper.close.0, true) });
        }

        Dialect {
            name: row.name.0.clone(),
            openers,
            closers,
            other_closers: Vec::new(),
            wrappers,
            leading: row.leading,
            quoted: row.quoted,
            whole_text_only: row.whole_text_only,
        }
    }

    pub fn channel_format(&mut self, row: &'c ChannelRow) {
        self.role(&row.start.0).starts_header = true;
        for name in row.reasoning.iter().chain(row.content.iter()) {
            let id = self.intern(name, false);
            match (self.markers[id].is_words(), &row.body) {
                (false, _) => self.roles[id].starts_header = true,
                (true, Some(body)) => self.role([name, &body.0].concat()).starts_header = true,
                (true, None) => {}
            }
        }
        row.end.iter().for_each(|text| self.role(text).ends_message = true);
    }
}
