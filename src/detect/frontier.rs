//! How far the markers prove the split of a text that is still arriving.
//!
//! The cascade reads such a text as it does any other, and notes here each judgement that more text could change.

use std::cell::Cell;

/// What a judgement waits for.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Until {
    MoreText,
    /// Text with no marker changes nothing.
    Marker,
    /// The same, in a block whose body starts here and is reasoning unless the reply proves to have no closer.
    Closer(usize),
}

#[derive(Default)]
pub(super) struct Frontier {
    /// Where the text is first in doubt.
    first: Cell<Option<(usize, Until)>>,
    /// Where it first waits for any text at all.
    restless: Cell<Option<usize>>,
}

impl Frontier {
    pub fn wait(&self, from: usize, until: Until) {
        if self.first.get().is_none_or(|(first, _)| from < first) {
            self.first.set(Some((from, until)));
        }
        if until == Until::MoreText {
            self.restless.set(Some(self.restless.get().map_or(from, |earlier| earlier.min(from))));
        }
    }

    pub fn first(&self) -> Option<(usize, Until)> {
        self.first.get()
    }

    #[cfg(feature = "formats")]
    pub fn restless(&self) -> Option<usize> {
        self.restless.get()
    }
}
