//! How a model's chat template writes reasoning and an answer.

use serde::{Deserialize, Serialize};

const REASONING: &str = "{reasoning}";
const ANSWER: &str = "{answer}";

/// A reply is `open`, the reasoning, `close`, the answer, and `end`.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[serde(try_from = "String", into = "String")]
pub(crate) struct Spelling {
    pub open: String,
    pub close: String,
    pub end: String,
}

impl TryFrom<String> for Spelling {
    type Error = &'static str;

    fn try_from(pattern: String) -> Result<Self, Self::Error> {
        let expected = "expected a text with `{reasoning}` in it, and `{answer}` after that";
        let (open, rest) = pattern.split_once(REASONING).ok_or(expected)?;
        let (close, end) = rest.split_once(ANSWER).ok_or(expected)?;
        Ok(Self { open: open.into(), close: close.into(), end: end.into() })
    }
}

impl From<Spelling> for String {
    fn from(Spelling { open, close, end }: Spelling) -> Self {
        [&open, REASONING, &close, ANSWER, &end].concat()
    }
}
