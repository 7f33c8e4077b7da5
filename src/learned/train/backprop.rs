//! Trains a network to choose one of several seams, or none.

use super::super::evidence::{Evidence, INPUTS};
use super::super::math::softmax_with_none;
use super::super::network::{BIAS_ROW, HIDDEN, OUTPUT_ROW, ROWS, Row, hidden, output};
use super::random::Random;

const BATCH: usize = 32;
const RATE: f32 = 0.004;
/// The share of hidden units that sit out each choice.
const DROPOUT: f32 = 0.2;
/// The range of a random shift of each scaled input, the same for all the options of a choice. An
/// unfamiliar source shifts them so.
const NOISE: f32 = 1.2;
/// Few choices are gone over more often, so that they too make this many steps.
const LEAST_STEPS: usize = 300;

type Weights = [Row; ROWS];

/// A choice, with its right answer.
pub(super) struct Choice {
    pub options: Vec<Evidence>,
    pub right: Option<usize>,
    pub weight: f32,
}

/// Returns the network as it lies in a model file.
pub(super) fn train_network(mut choices: Vec<Choice>, epochs: usize, decay: f32) -> Vec<u8> {
    let scaling = Scaling::of(&choices);
    for evidence in choices.iter_mut().flat_map(|choice| &mut choice.options) {
        scaling.apply(evidence);
    }
    let mut random = Random(4);
    let mut weights: Weights =
        std::array::from_fn(|_| std::array::from_fn(|_| (random.fraction() - 0.5) * 0.2));
    let mut adam = Adam { mean: [[0.0; HIDDEN]; ROWS], square: [[1e-2; HIDDEN]; ROWS], decay };
    let batches = choices.len().div_ceil(BATCH).max(1);
    let epochs = epochs.max(LEAST_STEPS.div_ceil(batches));
    for epoch in 0..epochs {
        random.shuffle(&mut choices);
        for (index, batch) in choices.chunks(BATCH).enumerate() {
            let mut gradient = [[0.0; HIDDEN]; ROWS];
            for choice in batch {
                add_gradient(&weights, choice, &mut random, &mut gradient);
            }
            let progress = (epoch * batches + index) as f32 / (epochs * batches) as f32;
            adam.step(&mut weights, &gradient, RATE * (1.0 - progress));
        }
    }
    scaling.fold_into(&mut weights);
    weights.as_flattened().iter().flat_map(|weight| weight.to_le_bytes()).collect()
}

fn add_gradient(weights: &Weights, choice: &Choice, random: &mut Random, gradient: &mut Weights) {
    let kept: Row =
        std::array::from_fn(|_| if random.fraction() < DROPOUT { 0.0 } else { 1.0 / (1.0 - DROPOUT) });
    let outputs: Row = std::array::from_fn(|unit| weights[OUTPUT_ROW][unit] * kept[unit]);
    let shift: Evidence = std::array::from_fn(|_| (random.fraction() - 0.5) * NOISE);
    let shifted = |evidence: &Evidence| std::array::from_fn(|input| evidence[input] + shift[input]);
    let options: Vec<Evidence> = choice.options.iter().map(shifted).collect();
    let layers: Vec<Row> = options.iter().map(|evidence| hidden(|row| weights[row], evidence)).collect();
    let mut odds: Vec<f32> = layers.iter().map(|layer| output(&outputs, layer)).collect();
    softmax_with_none(&mut odds);
    for (option, (evidence, layer)) in options.iter().zip(&layers).enumerate() {
        let error = (odds[option] - f32::from(choice.right == Some(option))) * choice.weight;
        if error.abs() < 2e-3 {
            continue;
        }
        let blame: Row =
            std::array::from_fn(|unit| if layer[unit] > 0.0 { error * outputs[unit] } else { 0.0 });
        add(&mut gradient[OUTPUT_ROW], &std::array::from_fn(|unit| layer[unit] * kept[unit]), error);
        add(&mut gradient[BIAS_ROW], &blame, 1.0);
        for (row, &value) in gradient.iter_mut().zip(evidence) {
            add(row, &blame, value);
        }
    }
}

fn add(row: &mut Row, other: &Row, times: f32) {
    for (sum, value) in row.iter_mut().zip(other) {
        *sum += value * times;
    }
}

/// The Adam optimiser, with weight decay.
struct Adam {
    mean: Weights,
    square: Weights,
    decay: f32,
}

impl Adam {
    fn step(&mut self, weights: &mut Weights, gradient: &Weights, rate: f32) {
        let moments = self.mean.as_flattened_mut().iter_mut().zip(self.square.as_flattened_mut());
        let weights = weights.as_flattened_mut().iter_mut().zip(gradient.as_flattened());
        for ((weight, gradient), (mean, square)) in weights.zip(moments) {
            // The small constants keep idle units out of the slow subnormal numbers.
            *mean = 0.9 * *mean + 0.1 * gradient + 1e-20;
            *square = 0.99 * *square + 0.01 * gradient * gradient + 1e-8;
            *weight -= rate * (*mean / square.sqrt() + self.decay * *weight);
        }
    }
}

/// Brings every input to the same range during training.
struct Scaling {
    mean: Evidence,
    factor: Evidence,
}

impl Scaling {
    fn of(choices: &[Choice]) -> Self {
        let (mut count, mut sums, mut squares) = (1e-9_f64, [0.0_f64; INPUTS], [0.0_f64; INPUTS]);
        for evidence in choices.iter().flat_map(|choice| &choice.options) {
            count += 1.0;
            for (input, value) in evidence.map(f64::from).into_iter().enumerate() {
                sums[input] += value;
                squares[input] += value * value;
            }
        }
        let mean = sums.map(|sum| sum / count);
        let variance = |input: usize| squares[input] / count - mean[input] * mean[input];
        Self {
            mean: mean.map(|mean| mean as f32),
            // The constant stops an input that hardly varied from being blown up.
            factor: std::array::from_fn(|input| 1.0 / (variance(input) + 0.05).sqrt() as f32),
        }
    }

    fn apply(&self, evidence: &mut Evidence) {
        for (input, value) in evidence.iter_mut().enumerate() {
            *value = (*value - self.mean[input]) * self.factor[input];
        }
    }

    /// Changes the weights so that they give the same scores on unscaled inputs.
    fn fold_into(&self, weights: &mut Weights) {
        for input in 0..INPUTS {
            let row = weights[input].map(|weight| weight * self.factor[input]);
            add(&mut weights[BIAS_ROW], &row, -self.mean[input]);
            weights[input] = row;
        }
    }
}
