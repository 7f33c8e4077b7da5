//! Turns any number of token embeddings into one input of fixed size.

use super::math::larger;
use super::tokens::ModelToken;

/// The size of an embedding.
pub(super) const DIMENSIONS: usize = 32;

pub(super) type Embedding = [f32; DIMENSIONS];

/// The mean of the embeddings, their maximum, and those of the first and last few tokens.
#[derive(Clone, Copy)]
pub(super) struct Pooling {
    pub first: usize,
    pub last: usize,
}

impl Pooling {
    pub(super) const fn width(self) -> usize {
        (2 + self.first + self.last) * DIMENSIONS
    }

    /// The token at each kept position, if there are enough.
    #[inline(always)]
    pub(super) fn kept(self, tokens: &[ModelToken]) -> impl Iterator<Item = Option<&ModelToken>> {
        let first = (0..self.first).map(|at| tokens.get(at));
        first.chain((0..self.last).map(|back| tokens.iter().nth_back(back)))
    }

    #[inline(always)]
    pub(super) fn append(
        self,
        tokens: &[ModelToken],
        embed: impl Fn(u16) -> Embedding,
        input: &mut Vec<f32>,
    ) {
        let (mut sum, mut most) = ([0.0; DIMENSIONS], [0.0; DIMENSIONS]);
        for token in tokens {
            let embedding = embed(token.row);
            for lane in 0..DIMENSIONS {
                sum[lane] += embedding[lane];
                most[lane] = larger(most[lane], embedding[lane]);
            }
        }
        let weight = mean_weight(tokens.len());
        input.extend(sum.map(|sum| sum * weight));
        input.extend(most);
        for token in self.kept(tokens) {
            input.extend(token.map_or([0.0; DIMENSIONS], |token| embed(token.row)));
        }
    }
}

/// A mean of many embeddings is small, so it is doubled, and that of a few is drawn towards zero.
pub(super) fn mean_weight(tokens: usize) -> f32 {
    2.0 / (tokens + 2) as f32
}
