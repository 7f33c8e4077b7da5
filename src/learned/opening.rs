//! The look at a text's first words, which is all that most ordinary answers pay for.

use super::lexer::{LONGEST_UNSPACED, Lexer};
use super::network::OpeningPass;
use super::slices::head;
use super::tokens::{ModelToken, Script};
use super::weights::Weights;

/// The opening is read no further than this, however few tokens that gives.
const OPENING_BYTES: usize = 1024;
pub(super) const OPENING_TOKENS: usize = 48;

/// After so many tokens, a logit this far below the threshold ends the look. On held-out sources, that
/// ends most looks at the first stage, and costs about 1% of the reasoning that the whole opening finds.
const STAGES: [(usize, f32); 4] = [(4, 4.5), (8, 3.5), (20, 2.5), (OPENING_TOKENS, 0.0)];

/// As much of an opening as was worth reading, and its logit.
pub(super) struct OpeningScore {
    pub tokens: Vec<ModelToken>,
    pub logit: f32,
}

impl OpeningScore {
    pub(super) fn new(weights: &Weights, text: &str) -> Self {
        let mut lexer = Lexer::new(head(text, OPENING_BYTES), weights.vocabulary());
        let (mut tokens, mut logit) = (Vec::with_capacity(OPENING_TOKENS), 0.0);
        for (end, slack) in STAGES {
            let wanted = end - tokens.len();
            tokens.extend(lexer.by_ref().take(wanted));
            logit = logit_of(weights, &tokens);
            if tokens.len() < end || logit < weights.calibration.opening_threshold - slack {
                break;
            }
        }
        Self { tokens, logit }
    }

    pub(super) fn is_reasoning(&self, weights: &Weights) -> bool {
        !self.tokens.is_empty() && self.logit > weights.calibration.opening_threshold
    }

    /// Whether every longer text that starts with this one gets the same score.
    pub(super) fn is_settled(&self, weights: &Weights, text: &str) -> bool {
        let stops = |&(end, slack): &(usize, f32)| {
            self.tokens.len() == end
                && (end == OPENING_TOKENS || self.logit < weights.calibration.opening_threshold - slack)
        };
        // More text could lengthen a token, and a longer word could take an unspaced one's place.
        let is_whole = |token: &ModelToken| {
            let lookahead = if token.script == Script::Unspaced {
                LONGEST_UNSPACED
            } else {
                usize::from(token.length) + 1
            };
            token.length < u8::MAX && token.start as usize + lookahead <= text.len()
        };
        text.len() >= OPENING_BYTES || STAGES.iter().any(stops) && self.tokens.iter().all(is_whole)
    }
}

pub(super) fn logit_of(weights: &Weights, tokens: &[ModelToken]) -> f32 {
    let embeddings = weights.embeddings();
    OpeningPass::new(weights, tokens, |row| embeddings.get(row)).logit
}
