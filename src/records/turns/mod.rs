//! Texts that are a whole conversation: rendered chat templates, and transcripts.

mod boundaries;
mod template;
mod transcript;

pub(super) use boundaries::ModelTurn;

use crate::rules::Rules;
use crate::{Span, SpanKind, Split, Splitter, Strategy};

/// The model's turns in `text`, unless it is one reply. With none, the text is to be left whole.
pub(super) fn find(text: &str, rules: &Rules) -> Option<Vec<ModelTurn>> {
    template::find(text, rules).or_else(|| transcript::find(text, rules))
}

/// Whether `reasoning` holds what would end or start a turn, if it were put in a block at `at`.
pub(super) fn would_change(text: &str, at: usize, reasoning: &str, rules: &Rules) -> bool {
    let ends = |reasoning: &str| {
        let text = [&text[..at], "<think>\n", reasoning, "\n</think>\n\n", &text[at..]].concat();
        find(&text, rules)
            .map(|turns| turns.iter().map(|turn| text.len() - turn.range.end).collect::<Vec<_>>())
    };
    ends(reasoning) != ends("Hm.")
}

/// One split of the whole text, in which only the model's turns are cut. It bears the weakest one's strategy.
pub(super) fn split_each<'a>(text: &'a str, turns: &[ModelTurn], splitter: &'a Splitter) -> Split<'a> {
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
