//! Says why the model decided as it did.

use std::ops::Range;

use super::decide::{Decision, Lead};
use super::features::{self, Feature};
use super::file::Model;
use super::glance::{Glance, opening_text};
use super::judges::{Judge, Judges};
use super::lexer::Lexer;
use super::reading::Reading;
use super::tokens::{Gap, Token};

const WORDS_SHOWN: usize = 8;
const CANDIDATES_SHOWN: usize = 4;

/// Why a text does or does not open with reasoning.
#[derive(Clone, Debug)]
pub(crate) struct OpeningReport {
    pub score: f32,
    /// The text opens with reasoning if its score is above this.
    pub threshold: f32,
    /// The heaviest words first. Positive means reasoning.
    pub words: Vec<(String, f32)>,
}

/// Why a text was cut where it was, or not at all.
#[derive(Clone, Debug)]
pub(crate) struct CutReport {
    /// The bytes of each paragraph, and its score. Positive reads like reasoning.
    pub paragraphs: Vec<(Range<usize>, f32)>,
    /// What [`Model::cut`] returns. It need not be the first candidate: a close call goes to the
    /// earlier cut, and an untagged text may be judged an answer after all.
    pub chosen: Option<usize>,
    /// The likeliest cuts first, with their probabilities. `None` is no boundary.
    pub candidates: Vec<(Option<usize>, f32)>,
    /// The heaviest words around the chosen cut, or else the likeliest. Positive favours the cut.
    pub words: Vec<(String, f32)>,
}

impl Model {
    pub(crate) fn explain_opening(&self, text: &str) -> OpeningReport {
        let parts = self.parts();
        let text = opening_text(text);
        let glance = Glance::new(parts.judges, text, parts.opening_threshold);
        let tokens: Vec<Token> = Lexer::new(text).take(glance.tokens).collect();
        let mut words = Words::new(text, &tokens, parts.judges);
        features::opening(&tokens, |feature| words.credit(&[Judge::Opening], feature));
        OpeningReport { score: glance.score, threshold: parts.opening_threshold, words: words.heaviest() }
    }

    pub(crate) fn explain_cut(&self, text: &str, lead: Lead) -> CutReport {
        let parts = self.parts();
        let decision = Decision::new(parts, text, lead);
        let mut choices: Vec<_> = (0..).map(Some).zip(decision.odds.seams.iter().copied()).collect();
        choices.push((None, decision.odds.none));
        choices.sort_by(|a, b| b.1.total_cmp(&a.1));
        choices.truncate(CANDIDATES_SHOWN);

        let tokens = &decision.reading.tokens;
        let mut words = Words::new(text, tokens, parts.judges);
        if let Some(choice) = decision.chosen.or_else(|| choices.iter().find_map(|choice| choice.0)) {
            let at = decision.token(choice);
            let ends = [Judge::EndsNotReasoning, Judge::EndsNotAnswer];
            let starts = [Judge::StartsNotReasoning, Judge::StartsNotAnswer];
            features::before(tokens, at, |feature| words.credit(&ends, feature));
            features::after(tokens, at, |feature| words.credit(&starts, feature));
        }
        let offset = |choice: Option<usize>| choice.map(|choice| decision.offset(choice));
        CutReport {
            paragraphs: paragraphs(text, &decision.reading),
            chosen: offset(decision.chosen),
            candidates: choices.iter().map(|&(choice, odds)| (offset(choice), odds)).collect(),
            words: words.heaviest(),
        }
    }
}

fn paragraphs(text: &str, reading: &Reading) -> Vec<(Range<usize>, f32)> {
    let tokens = &reading.tokens;
    let mut from = 0;
    let describe = |paragraph: &[Token]| {
        let to = from + paragraph.len();
        let bytes = tokens[from].start as usize..token_bytes(text, tokens[to - 1]).end;
        let style = reading.style.score(from..to);
        from = to;
        (bytes, style)
    };
    tokens.chunk_by(|_, next| next.gap != Gap::Blank).map(describe).collect()
}

fn token_bytes(text: &str, token: Token) -> Range<usize> {
    let start = token.start as usize;
    start..start + Lexer::first_length(&text[start..])
}

/// Adds up the weight that each word carries.
struct Words<'a> {
    text: &'a str,
    tokens: &'a [Token],
    judges: Judges<'a>,
    weights: Vec<(&'a str, f32)>,
}

impl<'a> Words<'a> {
    fn new(text: &'a str, tokens: &'a [Token], judges: Judges<'a>) -> Self {
        Self { text, tokens, judges, weights: Vec::new() }
    }

    fn credit(&mut self, judges: &[Judge], feature: Feature) {
        let Some(&token) = self.tokens.get(feature.token) else {
            return;
        };
        let word = &self.text[token_bytes(self.text, token)];
        let tables = judges.iter().map(|&judge| self.judges.table(judge));
        let weight: f32 = tables.map(|table| table.weigh(feature) * table.scale).sum();
        match self.weights.iter_mut().find(|entry| entry.0 == word) {
            Some(entry) => entry.1 += weight,
            None => self.weights.push((word, weight)),
        }
    }

    fn heaviest(mut self) -> Vec<(String, f32)> {
        self.weights.sort_by(|a, b| b.1.abs().total_cmp(&a.1.abs()));
        let shown = self.weights.into_iter().take(WORDS_SHOWN);
        shown.map(|(word, weight)| (word.to_owned(), weight)).collect()
    }
}
