//! A gated recurrent unit, which carries what it has read from segment to segment.

use multiversion::multiversion;

use super::dense::{Dense, Rows, add_product};
use super::math::tanh;

pub(super) const UNITS: usize = 32;
/// The reset gate, the update gate and the candidate.
pub(super) const GATES: usize = 3 * UNITS;

pub(super) type HiddenState = [f32; UNITS];

/// One step's result, and what training needs to go back through it.
#[derive(Clone, Copy, Default)]
#[cfg_attr(not(feature = "train"), allow(dead_code))]
pub(super) struct GruStep {
    pub state: HiddenState,
    pub reset: HiddenState,
    pub update: HiddenState,
    pub candidate: HiddenState,
    /// The previous state's part in the candidate, before the reset gate.
    pub recalled: HiddenState,
}

/// The places of a sequence, in the order in which they are read.
pub(super) fn order(length: usize, reversed: bool) -> impl DoubleEndedIterator<Item = usize> {
    (0..length).map(move |step| if reversed { length - 1 - step } else { step })
}

/// The step at each place of `sequence`.
#[multiversion(targets("x86_64+avx2"))]
pub(super) fn run(input: &Dense, recurrent: &Dense, sequence: Rows<'_>, reversed: bool) -> Vec<GruStep> {
    let from_inputs = input.apply(sequence);
    let (from_inputs, _) = from_inputs.as_chunks::<GATES>();
    let (weights, biases) = recurrent.weights_and_biases();
    let mut steps = vec![GruStep::default(); from_inputs.len()];
    let mut state = HiddenState::default();
    for at in order(steps.len(), reversed) {
        let (from_input, step) = (&from_inputs[at], &mut steps[at]);
        let mut from_state = [0.0; GATES];
        from_state.copy_from_slice(biases);
        add_product(Rows::new(&state, UNITS), weights, &mut from_state);
        let gate = |at: usize| 0.5 + 0.5 * tanh(0.5 * (from_input[at] + from_state[at]));
        for unit in 0..UNITS {
            step.reset[unit] = gate(unit);
            step.update[unit] = gate(UNITS + unit);
            step.recalled[unit] = from_state[2 * UNITS + unit];
            step.candidate[unit] =
                tanh(from_input[2 * UNITS + unit] + step.reset[unit] * step.recalled[unit]);
            state[unit] += step.update[unit] * (step.candidate[unit] - state[unit]);
        }
        step.state = state;
    }
    steps
}
