//! The keys under which records and stream events alike keep reasoning apart.

use crate::json::Value;

/// In the order in which they are read.
pub(crate) const REASONING_KEYS: [&str; 3] = ["reasoning_content", "reasoning", "thinking"];

pub(crate) fn is_reasoning_key(key: Value) -> bool {
    REASONING_KEYS.iter().any(|name| key.is_word(name))
}
