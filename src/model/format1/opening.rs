//! The look at a text's opening, which is all that most ordinary answers pay for.

use super::super::slices::head;
use super::features::{self, CUE, PHRASE_TOKENS};
use super::file::Parts;
use super::lexer::Lexer;
use super::regressions::{Regression, Regressions};

/// The opening is read no further than this, however few tokens that gives.
const OPENING_BYTES: usize = 1024;

/// After so many tokens, a score this far below the threshold seldom recovers, and the look ends.
const STAGES: [(usize, f32); 7] =
    [(8, 3.2), (12, 2.8), (16, 2.4), (24, 2.2), (32, 1.6), (40, 1.2), (features::OPENING_TOKENS, 0.0)];

/// The part of a text that its opening is read from.
pub(super) fn opening_text(text: &str) -> &str {
    head(text, OPENING_BYTES)
}

impl Parts<'_> {
    pub fn opens_with_reasoning(self, text: &str) -> bool {
        OpeningScore::new(self.regressions, text, self.opening_threshold).score > self.opening_threshold
    }

    pub fn settled_opening(self, text: &str) -> Option<bool> {
        (text.len() >= OPENING_BYTES).then(|| self.opens_with_reasoning(text))
    }
}

/// What [`Regressions::opening`] makes of as much of a text as is worth analysis.
pub(super) struct OpeningScore {
    pub score: f32,
    /// How many tokens were read.
    pub tokens: usize,
}

impl OpeningScore {
    pub(super) fn new(regressions: Regressions, text: &str, threshold: f32) -> Self {
        let table = regressions.table(Regression::Opening);
        let mut lexer = Lexer::new(opening_text(text));
        let Some(mut last) = lexer.next() else {
            return Self { score: regressions.opening(&[]), tokens: 0 };
        };
        let (mut first, mut tokens) = ([last; PHRASE_TOKENS], 1);
        let [word, cue, _] = features::loose_words(last, last);
        let (mut words, mut cues) = (table.steps(word), table.steps(cue) * i32::from(last.is_cue()));
        let (mut placed, mut score) = (None, 0.0);
        for (end, slack) in STAGES {
            while tokens < end
                && let Some(token) = lexer.next()
            {
                if let Some(slot) = first.get_mut(tokens) {
                    *slot = token;
                }
                let [word, cue, pair] = features::loose_words(last, token);
                words += table.steps(word) + table.steps(pair);
                if token.is_cue() {
                    cues += table.steps(cue);
                }
                (last, tokens) = (token, tokens + 1);
            }
            let placed = *placed.get_or_insert_with(|| {
                let mut sum = 0.0;
                features::first_words(&first[..tokens.min(PHRASE_TOKENS)], |feature| {
                    sum += table.weigh(feature)
                });
                sum
            });
            let loose = (words as f32 + CUE * cues as f32) * features::opening_value(tokens);
            score = (placed + loose) * table.scale;
            if tokens < end || score < threshold - slack {
                break;
            }
        }
        Self { score, tokens }
    }
}
