//! The linear models that each answer one small question about a text.

use super::features::{self, Feature};
use super::tokens::Token;

/// A question, with its own table of weights. A positive score means yes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Judge {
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

impl Judge {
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
pub(super) const JUDGES_BYTES: usize = Judge::Finished.offset() + SCALE_BYTES + Judge::Finished.slots();

/// Appends a table, rounding the weights to a byte each.
pub(super) fn write_table(weights: impl Iterator<Item = f32> + Clone, out: &mut Vec<u8>) {
    let scale = weights.clone().fold(1e-6_f32, |top, weight| top.max(weight.abs())) / 127.0;
    out.extend(scale.to_le_bytes());
    out.extend(weights.map(|weight| ((weight / scale).round() as i8).cast_unsigned()));
}

/// One judge's weights.
#[derive(Clone, Copy)]
pub(super) struct Table<'a> {
    judge: Judge,
    weights: &'a [u8],
    pub scale: f32,
}

impl Table<'_> {
    /// A weight, before scaling.
    #[inline(always)]
    pub(super) fn steps(self, hash: u32) -> i32 {
        self.weights[self.judge.slot(hash)].cast_signed().into()
    }

    /// What a feature adds to the score, before scaling.
    #[inline(always)]
    pub(super) fn weigh(self, feature: Feature) -> f32 {
        self.steps(feature.hash) as f32 * feature.value
    }
}

/// What the judges make of one seam.
#[derive(Clone, Copy, Default)]
pub(super) struct Verdicts {
    pub starts_not_reasoning: f32,
    pub starts_not_answer: f32,
    pub ends_not_reasoning: f32,
    pub ends_not_answer: f32,
}

impl Verdicts {
    /// How much the seam looks like the boundary from close by.
    pub(super) fn total(self) -> f32 {
        let starts = self.starts_not_reasoning + self.starts_not_answer;
        let ends = self.ends_not_reasoning + self.ends_not_answer;
        0.5 * (starts + ends)
    }
}

/// The tables of all the judges: [`JUDGES_BYTES`] bytes.
#[derive(Clone, Copy)]
pub(super) struct Judges<'a>(pub &'a [u8]);

impl<'a> Judges<'a> {
    #[inline(always)]
    pub(super) fn table(self, judge: Judge) -> Table<'a> {
        let bytes = &self.0[judge.offset()..];
        Table {
            judge,
            weights: &bytes[SCALE_BYTES..][..judge.slots()],
            scale: f32::from_le_bytes([bytes[0], bytes[1], bytes[2], bytes[3]]),
        }
    }

    pub(super) fn opening(self, tokens: &[Token]) -> f32 {
        let (table, mut sum) = (self.table(Judge::Opening), 0.0);
        features::opening(tokens, |feature| sum += table.weigh(feature));
        sum * table.scale
    }

    /// The score of [`Judge::Rounded`] or [`Judge::Finished`].
    pub(super) fn ending(self, judge: Judge, tokens: &[Token]) -> f32 {
        let (table, mut sum) = (self.table(judge), 0.0);
        if !tokens.is_empty() {
            features::before(tokens, tokens.len(), |feature| sum += table.weigh(feature));
        }
        sum * table.scale
    }

    pub(super) fn joint(self, tokens: &[Token], at: usize) -> f32 {
        let (table, mut sum) = (self.table(Judge::Joint), 0.0);
        features::joint(tokens, at, |feature| sum += table.weigh(feature));
        sum * table.scale
    }

    pub(super) fn seam(self, tokens: &[Token], at: usize) -> Verdicts {
        let starts = [self.table(Judge::StartsNotReasoning), self.table(Judge::StartsNotAnswer)];
        let ends = [self.table(Judge::EndsNotReasoning), self.table(Judge::EndsNotAnswer)];
        let mut sums = [0.0; 4];
        features::after(tokens, at, |feature| {
            sums[0] += starts[0].weigh(feature);
            sums[1] += starts[1].weigh(feature);
        });
        features::before(tokens, at, |feature| {
            sums[2] += ends[0].weigh(feature);
            sums[3] += ends[1].weigh(feature);
        });
        Verdicts {
            starts_not_reasoning: sums[0] * starts[0].scale,
            starts_not_answer: sums[1] * starts[1].scale,
            ends_not_reasoning: sums[2] * ends[0].scale,
            ends_not_answer: sums[3] * ends[1].scale,
        }
    }
}
