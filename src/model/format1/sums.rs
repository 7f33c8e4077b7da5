//! Running totals over a text's tokens, and its repeats.

use std::ops::Range;

use super::features;
use super::math::mix;
use super::regressions::{Regression, Regressions};
use super::tokens::ModelToken;

/// A regression's running total over the tokens, from which any range is scored at once.
pub(super) struct PrefixSums {
    sums: Vec<i32>,
    scale: f32,
}

impl PrefixSums {
    /// The sums of [`Regression::Style`] and [`Regression::Voice`].
    pub(super) fn style_and_voice(regressions: Regressions, tokens: &[ModelToken]) -> (Self, Self) {
        let (style, voice) = (regressions.table(Regression::Style), regressions.table(Regression::Voice));
        let (mut styles, mut voices) = (vec![0; tokens.len() + 1], vec![0; tokens.len() + 1]);
        let (mut style_sum, mut voice_sum) = (0_i32, 0_i32);
        for (at, sums) in (0..tokens.len()).zip(styles[1..].iter_mut().zip(&mut voices[1..])) {
            let (last, token) = (tokens[at.saturating_sub(1)], tokens[at]);
            let [word, pair] = features::style(last, token);
            style_sum = style_sum.wrapping_add(style.steps(word) + style.steps(pair));
            let [sense, pair] = features::voice(last, token);
            let steps = voice.steps(sense) + voice.steps(pair);
            voice_sum = voice_sum.wrapping_add(steps * i32::from(token.sense != 0));
            (*sums.0, *sums.1) = (style_sum, voice_sum);
        }
        (Self { sums: styles, scale: style.scale }, Self { sums: voices, scale: voice.scale })
    }

    fn sum(&self, range: &Range<usize>) -> f32 {
        self.sums[range.end].wrapping_sub(self.sums[range.start]) as f32 * self.scale
    }

    /// How much a range of tokens reads like reasoning.
    pub(super) fn score(&self, range: Range<usize>) -> f32 {
        self.sum(&range) * features::style_value(range.len())
    }

    /// How much more the first range reads like reasoning than the second. An unfamiliar topic
    /// shifts both scores, but not this.
    pub(super) fn contrast(&self, first: Range<usize>, second: Range<usize>) -> f32 {
        let (a, b) = (first.len() as f32 + 2.0, second.len() as f32 + 2.0);
        (self.sum(&first) / a - self.sum(&second) / b) * (a * b / (a + b)).sqrt()
    }
}

/// The pairs of tokens that occur twice. An answer restates its reasoning, and a draft is said again.
#[derive(Default)]
pub(super) struct Repeats {
    /// For each token, where the pair that it ends last occurred. Zero if it is new.
    pub echo_of: Vec<u32>,
    /// For each token but the first, whether the pair that it ends occurs again.
    pub recurs: Vec<bool>,
}

impl Repeats {
    pub(super) fn new(tokens: &[ModelToken]) -> Self {
        let bits = (tokens.len() * 2).next_power_of_two().trailing_zeros().clamp(4, 16);
        let mut latest = vec![(0_u32, 0_u32); 1 << bits];
        let mut echo_of = vec![0; tokens.len()];
        let mut recurs = vec![false; tokens.len()];
        for at in 1..tokens.len() {
            let hash = mix(tokens[at - 1].hash, tokens[at].hash);
            let slot = &mut latest[(hash >> (32 - bits)) as usize];
            let earlier = std::hint::select_unpredictable(slot.0 == hash, slot.1, 0);
            *slot = (hash, at as u32);
            echo_of[at] = earlier;
            recurs[earlier as usize] = true;
        }
        Self { echo_of, recurs }
    }
}
