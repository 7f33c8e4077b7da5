//! The linear models that each answer one small question about a text.

use super::features::{self, Feature};
use super::tokens::ModelToken;

/// A question, with its own table of weights. A positive score means yes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Regression {
    /// Does this passage read like reasoning?
    Style,
    /// The same, going only by cue words and marks.
    Voice,
    /// Does this text open like reasoning?
    Opening,
    /// Does an answer start here, rather than more reasoning?
    StartsNotReasoning,
    /// Does an answer start here, rather than go on?
    StartsNotAnswer,
    /// Does the reasoning end here, rather than go on?
    EndsNotReasoning,
    /// Is this the end of reasoning, rather than a line of the answer?
    EndsNotAnswer,
    /// Do two texts meet at this seam?
    Joint,
    /// Does the text end where a paragraph might, rather than in the middle of one?
    Rounded,
    /// Does the text end like an answer, rather than reasoning that was cut off?
    Finished,
}

impl Regression {
    /// In the order of their tables in a model file.
    pub(super) const ALL: [Self; 10] = [
        Self::Style,
        Self::Voice,
        Self::Opening,
        Self::StartsNotReasoning,
        Self::StartsNotAnswer,
        Self::EndsNotReasoning,
        Self::EndsNotAnswer,
        Self::Joint,
        Self::Rounded,
        Self::Finished,
    ];

    /// How many weights its table has: a power of two.
    pub(super) const fn slots(self) -> usize {
        match self {
            Self::Style => 1 << 18,
            Self::Opening => 1 << 17,
            Self::Joint | Self::Voice => 1 << 14,
            _ => 1 << 16,
        }
    }

    pub(super) const fn slot(self, hash: u32) -> usize {
        (hash >> (32 - self.slots().trailing_zeros())) as usize
    }

    /// Where its table starts. A table is an `f32` scale, then an `i8` for each slot.
    const fn offset(self) -> usize {
        let (mut offset, mut index) = (0, 0);
        while index < self as usize {
            offset += SCALE_BYTES + Self::ALL[index].slots();
            index += 1;
        }
        offset
    }
}

const SCALE_BYTES: usize = 4;

/// The size of all the tables together.
pub(super) const REGRESSIONS_BYTES: usize =
    Regression::Finished.offset() + SCALE_BYTES + Regression::Finished.slots();

/// One regression's weights.
#[derive(Clone, Copy)]
pub(super) struct Table<'a> {
    regression: Regression,
    weights: &'a [u8],
    pub scale: f32,
}

impl Table<'_> {
    /// A weight, before scaling.
    #[inline(always)]
    pub(super) fn steps(self, hash: u32) -> i32 {
        self.weights[self.regression.slot(hash)].cast_signed().into()
    }

    /// What a feature adds to the score, before scaling.
    #[inline(always)]
    pub(super) fn weigh(self, feature: Feature) -> f32 {
        self.steps(feature.hash) as f32 * feature.value
    }
}

/// What the regressions make of one seam.
#[derive(Clone, Copy, Default)]
pub(super) struct SeamLogits {
    pub starts_not_reasoning: f32,
    pub starts_not_answer: f32,
    pub ends_not_reasoning: f32,
    pub ends_not_answer: f32,
}

impl SeamLogits {
    /// How much the seam looks like the boundary from close by.
    pub(super) fn total(self) -> f32 {
        let starts = self.starts_not_reasoning + self.starts_not_answer;
        let ends = self.ends_not_reasoning + self.ends_not_answer;
        0.5 * (starts + ends)
    }
}

/// The tables of all the regressions: [`REGRESSIONS_BYTES`] bytes.
#[derive(Clone, Copy)]
pub(super) struct Regressions<'a>(pub &'a [u8]);

impl<'a> Regressions<'a> {
    #[inline(always)]
    pub(super) fn table(self, regression: Regression) -> Table<'a> {
        let bytes = &self.0[regression.offset()..];
        Table {
            regression,
            weights: &bytes[SCALE_BYTES..][..regression.slots()],
            scale: f32::from_le_bytes([bytes[0], bytes[1], bytes[2], bytes[3]]),
        }
    }

    pub(super) fn opening(self, tokens: &[ModelToken]) -> f32 {
        let (table, mut sum) = (self.table(Regression::Opening), 0.0);
        features::opening(tokens, |feature| sum += table.weigh(feature));
        sum * table.scale
    }

    /// The score of [`Regression::Rounded`] or [`Regression::Finished`].
    pub(super) fn ending(self, regression: Regression, tokens: &[ModelToken]) -> f32 {
        let (table, mut sum) = (self.table(regression), 0.0);
        if !tokens.is_empty() {
            features::before(tokens, tokens.len(), |feature| sum += table.weigh(feature));
        }
        sum * table.scale
    }

    pub(super) fn joint(self, tokens: &[ModelToken], at: usize) -> f32 {
        let (table, mut sum) = (self.table(Regression::Joint), 0.0);
        features::joint(tokens, at, |feature| sum += table.weigh(feature));
        sum * table.scale
    }

    pub(super) fn seam(self, tokens: &[ModelToken], at: usize) -> SeamLogits {
        let starts = [self.table(Regression::StartsNotReasoning), self.table(Regression::StartsNotAnswer)];
        let ends = [self.table(Regression::EndsNotReasoning), self.table(Regression::EndsNotAnswer)];
        let mut sums = [0.0; 4];
        features::after(tokens, at, |feature| {
            sums[0] += starts[0].weigh(feature);
            sums[1] += starts[1].weigh(feature);
        });
        features::before(tokens, at, |feature| {
            sums[2] += ends[0].weigh(feature);
            sums[3] += ends[1].weigh(feature);
        });
        SeamLogits {
            starts_not_reasoning: sums[0] * starts[0].scale,
            starts_not_answer: sums[1] * starts[1].scale,
            ends_not_reasoning: sums[2] * ends[0].scale,
            ends_not_answer: sums[3] * ends[1].scale,
        }
    }
}
