//! Says why the model decided as it did.

use std::ops::Range;

use super::super::guess::{CANDIDATES_SHOWN, CutReport, Lead, OpeningReport, heaviest};
use super::analysis::Analysis;
use super::decide::Decision;
use super::features::{self, Feature};
use super::file::Parts;
use super::lexer::Lexer;
use super::opening::{OpeningScore, opening_text};
use super::regressions::{Regression, Regressions};
use super::tokens::{Gap, ModelToken};

impl Parts<'_> {
    pub fn explain_opening(self, text: &str) -> OpeningReport {
        let text = opening_text(text);
        let opening = OpeningScore::new(self.regressions, text, self.opening_threshold);
        let tokens: Vec<ModelToken> = Lexer::new(text).take(opening.tokens).collect();
        let mut words = WordWeights::new(text, &tokens, self.regressions);
        features::opening(&tokens, |feature| words.credit(&[Regression::Opening], feature));
        OpeningReport {
            score: opening.score,
            threshold: self.opening_threshold,
            words: heaviest(words.weights),
        }
    }

    pub fn explain_cut(self, text: &str, lead: Lead) -> CutReport {
        let decision = Decision::new(self, text, lead);
        let mut choices: Vec<_> = (0..).map(Some).zip(decision.probabilities.seams.iter().copied()).collect();
        choices.push((None, decision.probabilities.none));
        choices.sort_by(|a, b| b.1.total_cmp(&a.1));
        choices.truncate(CANDIDATES_SHOWN);

        let tokens = &decision.analysis.tokens;
        let mut words = WordWeights::new(text, tokens, self.regressions);
        if let Some(choice) = decision.chosen.or_else(|| choices.iter().find_map(|choice| choice.0)) {
            let at = decision.token(choice);
            let ends = [Regression::EndsNotReasoning, Regression::EndsNotAnswer];
            let starts = [Regression::StartsNotReasoning, Regression::StartsNotAnswer];
            features::before(tokens, at, |feature| words.credit(&ends, feature));
            features::after(tokens, at, |feature| words.credit(&starts, feature));
        }
        let offset = |choice: Option<usize>| {
            choice.map_or(lead.presumed_answer(text), |choice| decision.offset(choice))
        };
        CutReport {
            paragraphs: paragraphs(text, &decision.analysis),
            candidates: choices
                .iter()
                .map(|&(choice, probabilities)| (offset(choice), probabilities))
                .collect(),
            words: heaviest(words.weights),
        }
    }
}

fn paragraphs(text: &str, analysis: &Analysis) -> Vec<(Range<usize>, f32)> {
    let tokens = &analysis.tokens;
    let mut from = 0;
    let describe = |paragraph: &[ModelToken]| {
        let to = from + paragraph.len();
        let bytes = tokens[from].start as usize..token_bytes(text, tokens[to - 1]).end;
        let style = analysis.style.score(from..to);
        from = to;
        (bytes, style)
    };
    tokens.chunk_by(|_, next| next.gap != Gap::Blank).map(describe).collect()
}

fn token_bytes(text: &str, token: ModelToken) -> Range<usize> {
    let start = token.start as usize;
    start..start + Lexer::first_length(&text[start..])
}

/// Lists the weight that each word carries.
struct WordWeights<'a> {
    text: &'a str,
    tokens: &'a [ModelToken],
    regressions: Regressions<'a>,
    weights: Vec<(&'a str, f32)>,
}

impl<'a> WordWeights<'a> {
    fn new(text: &'a str, tokens: &'a [ModelToken], regressions: Regressions<'a>) -> Self {
        Self { text, tokens, regressions, weights: Vec::new() }
    }

    fn credit(&mut self, regressions: &[Regression], feature: Feature) {
        let Some(&token) = self.tokens.get(feature.token) else {
            return;
        };
        let word = &self.text[token_bytes(self.text, token)];
        let tables = regressions.iter().map(|&regression| self.regressions.table(regression));
        let weight: f32 = tables.map(|table| table.weigh(feature) * table.scale).sum();
        self.weights.push((word, weight));
    }
}
