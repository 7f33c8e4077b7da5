//! What a relay is told of each streamed reply, so that it can put the reasoning back.

use std::fmt;
use std::sync::Arc;

use crate::apis::events::EventItem;
use crate::apis::parts::own_key;

/// Longer reasoning is not put back. It is about a million tokens.
const MAX_KEPT: usize = 4 << 20;

#[derive(Default)]
pub(crate) struct SentReply {
    /// The first text that had reasoning in it, as it came.
    pub text: String,
    /// The reasoning that came out of the text, and that which came apart.
    pub leaked: String,
    pub apart: String,
    /// Where the latter was: under a key, or in a part of its own.
    pub key: Option<Option<String>>,
    /// The latter is signed or encrypted.
    pub is_sealed: bool,
    /// The answer went out as reasoning too.
    pub repeats_answer: bool,
}

impl SentReply {
    #[inline]
    pub(super) fn take_item(&mut self, item: EventItem) {
        if let EventItem::Store { holder, .. } = item {
            self.key.get_or_insert_with(|| own_key(holder));
        }
    }

    #[inline]
    pub(super) fn take_reasoning(&mut self, reasoning: &str, is_leaked: bool) {
        let kept = if is_leaked { &mut self.leaked } else { &mut self.apart };
        if kept.len() < MAX_KEPT {
            kept.push_str(reasoning);
        }
    }
}

/// Hears of each reply that has ended.
#[derive(Clone)]
pub(super) struct Listener(pub Arc<dyn Fn(&SentReply) + Send + Sync>);

impl fmt::Debug for Listener {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("Listener")
    }
}
