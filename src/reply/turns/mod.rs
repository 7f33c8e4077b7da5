//! Texts that are a whole conversation: rendered chat templates, and transcripts.

mod boundaries;
mod template;
mod transcript;

pub(crate) use boundaries::ModelTurn;

use super::{Facts, Reply};
use crate::{Span, SpanKind, Split, Splitter, Strategy};

/// How far into a text its first turn token or label may be. A system prompt often has none before it.
const MAX_PREAMBLE: usize = 16 << 10;

/// The model's turns in `text`, unless it is one reply. With none, the text is to be left whole.
pub(crate) fn find(text: &str, splitter: &Splitter) -> Option<Vec<ModelTurn>> {
    let (rules, first) = (&splitter.rules, text.len() - text.trim_start().len());
    if rules.token_at(text.as_bytes(), first).is_some_and(|token| rules.roles[token.marker].opens.is_some()) {
        return None;
    }
    template::find(text, splitter).or_else(|| transcript::find(text, splitter))
}

impl Reply<'_, '_> {
    /// The model's turns, if its text may be a whole conversation, and is.
    pub fn turns(&self, splitter: &Splitter) -> Option<Vec<ModelTurn>> {
        self.facts.is_flat.then(|| find(self.text, splitter))?
    }

    /// One of those as a reply. The row's reasoning goes with the last, but says nothing of one among several.
    pub fn turn(&self, turns: &[ModelTurn], index: usize) -> Self {
        let (turn, is_last) = (&turns[index], index + 1 == turns.len());
        let facts = Facts {
            is_flat: false,
            is_earlier: turn.is_earlier || self.facts.is_earlier,
            hit_token_limit: is_last && self.facts.hit_token_limit,
            ..self.facts
        };
        Self {
            text: &self.text[turn.range.clone()],
            apart: if turns.len() == 1 { self.apart } else { "" },
            trap: None,
            has_field: is_last && self.has_field,
            is_turn: true,
            facts,
            ..*self
        }
    }
}

/// One split of the whole text, in which only the model's turns are cut. It bears the weakest one's strategy.
pub(crate) fn split_each<'a>(text: &'a str, turns: &[ModelTurn], splitter: &'a Splitter) -> Split<'a> {
    let (mut whole, mut end) = (Split::none(text), 0);
    whole.spans.clear();
    let content = |range: std::ops::Range<usize>| {
        (!range.is_empty()).then_some(Span { kind: SpanKind::Content, range, frames_answer: false })
    };
    for ModelTurn { range, .. } in turns {
        let mut split = splitter.split(&text[range.clone()]);
        let mut spans = std::mem::take(&mut whole.spans);
        spans.extend(content(end..range.start));
        let shifted =
            |span: Span| Span { range: range.start + span.range.start..range.start + span.range.end, ..span };
        spans.extend(split.spans.drain(..).map(shifted));
        let is_weakest = whole.strategy == Strategy::None || split.confidence < whole.confidence;
        // None of the answers is lost only if every turn's guess holds.
        let guesses = whole.thousandths.into_iter().chain(split.thousandths);
        let thousandths = guesses.reduce(|a, b| (u32::from(a) * u32::from(b) / 1000) as u16);
        whole = Split {
            text,
            spans,
            thousandths,
            ..if split.strategy != Strategy::None && is_weakest { split } else { whole }
        };
        end = range.end;
    }
    whole.spans.extend(content(end..text.len()));
    whole
}
