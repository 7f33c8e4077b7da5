//! Logistic regression on hashed features, for every fold at once.

use std::ops::Range;

use super::super::judges::Judge;
use super::super::math::sigmoid;
use super::messages::Message;
use super::random::Random;

/// How many versions of each judge are trained, each without one fold of the messages.
pub(super) const FOLDS: usize = 8;

/// One number for each fold. The folds share every look-up, so eight cost little more than one.
pub(super) type PerFold = [f32; FOLDS];

const EPOCHS: usize = 5;
/// The share of features hidden from each step, so that no judge leans on a few that one source favours.
const DROPOUT: f32 = 0.6;
/// An opening is often known by a few words alone.
const OPENING_DROPOUT: f32 = 0.3;

struct Sample {
    features: Range<usize>,
    yes: bool,
    weight: f32,
    fold: usize,
}

/// What one judge learns from.
pub(super) struct Samples {
    judge: Judge,
    /// The slot and value of every sample's features.
    features: Vec<(u32, f32)>,
    samples: Vec<Sample>,
}

#[derive(Clone, Copy)]
#[repr(align(64))]
struct Slot {
    weights: PerFold,
    /// The squared gradients so far: a feature that is often seen takes small steps.
    history: PerFold,
}

impl Samples {
    pub(super) fn new(judge: Judge) -> Self {
        Self { judge, features: Vec::new(), samples: Vec::new() }
    }

    /// Adds a feature to the sample that [`Samples::finish`] will end.
    pub(super) fn push(&mut self, hash: u32, value: f32) {
        if value != 0.0 {
            self.features.push((self.judge.slot(hash) as u32, value));
        }
    }

    pub(super) fn finish(&mut self, yes: bool, weight: f32, message: &Message) {
        let from = self.samples.last().map_or(0, |sample| sample.features.end);
        self.samples.push(Sample {
            features: from..self.features.len(),
            yes,
            weight: weight * message.weight,
            fold: message.fold,
        });
    }

    /// The weights of each slot, by AdaGrad.
    pub(super) fn fit(mut self) -> Vec<PerFold> {
        let rate = if matches!(self.judge, Judge::Style | Judge::Voice) { 0.1 } else { 0.15 };
        let dropout = if self.judge == Judge::Opening { OPENING_DROPOUT } else { DROPOUT };
        let mut random = Random(2);
        let mut slots = vec![Slot { weights: [0.0; FOLDS], history: [0.3; FOLDS] }; self.judge.slots()];
        let mut kept = Vec::new();
        for _ in 0..EPOCHS {
            random.shuffle(&mut self.samples);
            for sample in &self.samples {
                let features = self.features[sample.features.clone()].iter();
                kept.clear();
                kept.extend(
                    features
                        .filter(|_| random.fraction() >= dropout)
                        .map(|&(slot, value)| (slot as usize, value / (1.0 - dropout))),
                );
                learn(&mut slots, &kept, sample, rate);
            }
        }
        slots.iter().map(|slot| slot.weights).collect()
    }
}

fn learn(slots: &mut [Slot], features: &[(usize, f32)], sample: &Sample, rate: f32) {
    let mut scores = [0.0; FOLDS];
    for &(slot, value) in features {
        for (score, weight) in scores.iter_mut().zip(slots[slot].weights) {
            *score += weight * value;
        }
    }
    let mut errors = scores.map(|score| (sigmoid(score) - f32::from(sample.yes)) * sample.weight);
    errors[sample.fold] = 0.0;
    if errors.iter().all(|error| error.abs() < 1e-3) {
        return;
    }
    for &(slot, value) in features {
        let Slot { weights, history } = &mut slots[slot];
        for fold in 0..FOLDS {
            let gradient = errors[fold] * value;
            history[fold] += gradient * gradient;
            weights[fold] -= rate * gradient / history[fold].sqrt();
        }
    }
}
