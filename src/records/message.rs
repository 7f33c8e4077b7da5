//! One model message in a record: where its text is, and where its reasoning is or would go.

use smallvec::SmallVec;

use crate::json::{Kind, New, Step, Value};

pub struct Message<'d> {
    /// The object that `--reasoning-key` adds to, and the path when there is no text.
    pub owner: Value<'d>,
    /// The strings of the visible text, in order.
    pub texts: SmallVec<[Value<'d>; 1]>,
    /// Reasoning that is already apart.
    pub native: Vec<Native<'d>>,
    /// How that reasoning is taken out of the record.
    pub removals: Vec<Removal<'d>>,
    pub home: Home<'d>,
    /// How visible text is added when there is none.
    pub blank: Blank<'d>,
    /// A string that repeats the message's parts run together.
    pub flat_copy: Option<Value<'d>>,
    /// The record holds this message elsewhere too. It is cleaned, but gives no result.
    pub is_copy: bool,
}

pub struct Native<'d> {
    pub text: Value<'d>,
    /// Servers repeat reasoning under several keys, so this may be text that came before.
    pub may_repeat: bool,
}

pub enum Removal<'d> {
    Remove(Value<'d>),
    /// Encrypted reasoning. It can be dropped, but there is no text to inline.
    RemoveOpaque(Value<'d>),
    /// The application expects the key, so only its string or list is emptied.
    Empty(Value<'d>),
}

/// A shape's own place for reasoning.
pub enum Home<'d> {
    /// A string at a path below an object.
    Key { object: Value<'d>, path: SmallVec<[Step; 1]> },
    /// SillyTavern's `extra`, at a path below an object.
    Extra { object: Value<'d>, path: Vec<Step> },
    /// An element of its own, before this one.
    Item { before: Value<'d>, build: fn(Value, New) -> New },
    /// Open WebUI's block in the text itself.
    Details,
    /// A string in a list has no siblings.
    Nowhere,
}

pub enum Blank<'d> {
    Never,
    Key(&'static str),
    Part { list: Value<'d>, build: fn(New) -> New },
}

impl<'d> Message<'d> {
    pub fn new(owner: Value<'d>, home: Home<'d>) -> Self {
        let (texts, native, removals) = Default::default();
        Self { owner, texts, native, removals, home, blank: Blank::Never, flat_copy: None, is_copy: false }
    }

    /// A message whose reasoning belongs under `key` in the same object.
    pub fn beside(owner: Value<'d>, key: &'static str) -> Self {
        Self::new(owner, Home::Key { object: owner, path: SmallVec::from_buf([Step::key(key)]) })
    }

    /// What the result's `path` names.
    pub fn place(&self) -> Value<'d> {
        self.texts.first().copied().unwrap_or(self.owner)
    }

    pub fn add_native(&mut self, text: Value<'d>, may_repeat: bool) -> bool {
        let has_text = text.is(Kind::String) && !text.inner().is_empty();
        if has_text {
            self.native.push(Native { text, may_repeat });
        }
        has_text
    }

    /// Reads reasoning that `object` keeps under `key`.
    pub fn read_key(&mut self, object: Value<'d>, key: &str) {
        // A repeated key would take the place of one that was removed.
        for text in object.get_all(key) {
            if !self.texts.contains(&text) && self.add_native(text, true) {
                self.removals.push(Removal::Remove(text));
            }
        }
    }

    /// Reads a part or item that is all reasoning, with its text in `texts`.
    pub fn read_container(
        &mut self,
        container: Value<'d>,
        texts: impl Iterator<Item = Value<'d>>,
        may_repeat: bool,
    ) {
        let has_text = texts.filter(|&text| self.add_native(text, may_repeat)).count() > 0;
        self.removals.push(if has_text {
            Removal::Remove(container)
        } else {
            Removal::RemoveOpaque(container)
        });
    }
}
