//! The rules and options of a split, ready for use on many texts.

use std::sync::{Arc, LazyLock};

use crate::detect::{self, Explanation, Scope, Trace};
use crate::rules::Rules;
use crate::{Config, Model, Split};

/// What a block is when its end cannot be found.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unclosed {
    /// It is reasoning that was cut off.
    Reasoning,
    /// It is left in the answer.
    Content,
}

/// Splits whole texts. Build one and share it: it is cheap to clone and safe across threads.
#[derive(Clone, Debug)]
pub struct Splitter {
    pub(crate) rules: Arc<Rules>,
    pub(crate) model: Model,
    pub(crate) min_confidence: u8,
    pub(crate) unclosed: Option<Unclosed>,
    pub(crate) prefilled: bool,
}

static BUILTIN: LazyLock<Splitter> = LazyLock::new(|| Splitter::new(&Config::default()));

/// Splits `text` with the built-in rules.
pub fn split(text: &str) -> Split<'_> {
    BUILTIN.split(text)
}

impl Default for Splitter {
    /// A splitter with the built-in rules.
    fn default() -> Self {
        BUILTIN.clone()
    }
}

impl Splitter {
    pub(crate) const DEFAULT_MIN_CONFIDENCE: u8 = 51;

    /// A splitter with these rules and the built-in model.
    pub fn new(config: &Config) -> Self {
        Self {
            rules: Arc::new(Rules::new(config)),
            model: Model::builtin(),
            min_confidence: Self::DEFAULT_MIN_CONFIDENCE,
            unclosed: None,
            prefilled: false,
        }
    }

    /// Results below this confidence count as no reasoning. The default is 51.
    #[must_use]
    pub fn min_confidence(self, min_confidence: u8) -> Self {
        Self { min_confidence, ..self }
    }

    /// What a block with no end is. By default, reasoning in a whole text and content in a stream.
    #[must_use]
    pub fn unclosed(self, unclosed: Unclosed) -> Self {
        Self { unclosed: Some(unclosed), ..self }
    }

    /// Says that the prompt already opened the block, so the text starts inside it.
    #[must_use]
    pub fn prefilled(self, prefilled: bool) -> Self {
        Self { prefilled, ..self }
    }

    /// Uses this model where markers do not settle the boundary.
    #[must_use]
    pub fn model(self, model: Model) -> Self {
        Self { model, ..self }
    }

    /// Splits one message.
    pub fn split<'a>(&'a self, text: &'a str) -> Split<'a> {
        detect::run(self, text, Scope::Message, &mut Trace::off())
    }

    /// Splits one message, and records how each decision was made.
    pub fn explain<'a>(&'a self, text: &'a str) -> (Split<'a>, Explanation) {
        let mut trace = Trace::on();
        let split = detect::run(self, text, Scope::Message, &mut trace);
        (split, trace.finish().unwrap_or_default())
    }
}
