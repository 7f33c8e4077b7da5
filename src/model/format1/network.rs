//! A network with one hidden layer, which turns the evidence for a seam into one score.

use super::evidence::{Evidence, INPUTS};

const HIDDEN: usize = 48;

/// A row for each input, then one of hidden biases and one of output weights.
const ROWS: usize = INPUTS + 2;
const BIAS_ROW: usize = INPUTS;
const OUTPUT_ROW: usize = INPUTS + 1;

/// The size of a network in a model file.
pub(super) const NETWORK_BYTES: usize = ROWS * HIDDEN * size_of::<f32>();

type Row = [f32; HIDDEN];

/// The hidden layer's values.
#[inline(always)]
fn hidden(row: impl Fn(usize) -> Row, evidence: &Evidence) -> Row {
    let mut sums = row(BIAS_ROW);
    for (input, value) in evidence.iter().enumerate() {
        for (sum, weight) in sums.iter_mut().zip(row(input)) {
            *sum += weight * value;
        }
    }
    sums.map(|sum| sum.max(0.0))
}

fn output(weights: &Row, hidden: &Row) -> f32 {
    weights.iter().zip(hidden).map(|(weight, value)| weight * value).sum()
}

/// A network as it lies in a model file: [`NETWORK_BYTES`] bytes.
#[derive(Clone, Copy)]
pub(super) struct Network<'a>(pub &'a [u8]);

impl Network<'_> {
    pub(super) fn score(self, evidence: &Evidence) -> f32 {
        let (weights, _) = self.0.as_chunks::<4>();
        let (rows, _) = weights.as_chunks::<HIDDEN>();
        let row = |index: usize| {
            let bytes = &rows[index];
            std::array::from_fn(|unit| f32::from_le_bytes(bytes[unit]))
        };
        output(&row(OUTPUT_ROW), &hidden(row, evidence))
    }
}
