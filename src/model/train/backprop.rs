//! The losses, and their gradients through the network.

use std::ops::Index;

use super::super::dense::{Dense, Rows, add};
use super::super::features;
use super::super::gru::{self, GATES, GruStep, HiddenState, UNITS};
use super::super::math::{sigmoid, softmax};
use super::super::network::{
    CONTEXT, DIRECTIONS, ENCODED, Layer, OPENING_HIDDEN, OPENING_INPUTS, OPENING_POOLING, OpeningPass,
    REASONING_WEIGHT, SCORES, SEAM_HIDDEN, SEGMENT_INPUTS, SEGMENT_POOLING, Score, TextPass, centring,
    neighbours, segment_inputs, state_in_context,
};
use super::super::pooling::{DIMENSIONS, Embedding, Pooling, mean_weight};
use super::super::segments::Segment;
use super::super::tokens::ModelToken;
use super::layer::{TrainedLayer, back_through_relu};
use super::random::Random;

/// What the two lesser losses weigh beside that of the boundary. On the tuning sources, a style weight of 1.5
/// or 5 did worse.
const OPENING_LOSS_WEIGHT: f32 = 0.4;
const STYLE_LOSS_WEIGHT: f32 = 0.4;
/// Of the hidden layers. None, and 0.25, did no better there.
const DROPOUT: f32 = 0.1;

/// The layers in training, in the order of [`Layer`].
pub(super) struct TrainedNetwork(pub Vec<TrainedLayer>);

impl Index<Layer> for TrainedNetwork {
    type Output = Dense;

    fn index(&self, layer: Layer) -> &Dense {
        &self.0[layer as usize].dense
    }
}

/// The embeddings of one batch's tokens, and the loss's gradient at each.
pub(super) struct BatchEmbeddings {
    pub values: Vec<Embedding>,
    pub gradients: Vec<Embedding>,
}

pub(super) struct WholeText {
    pub segments: Vec<Segment>,
    pub features: Vec<[f32; features::COUNT]>,
    /// The first segment of the answer.
    pub boundary: usize,
}

impl TrainedNetwork {
    fn layer(&mut self, layer: Layer) -> &mut TrainedLayer {
        &mut self.0[layer as usize]
    }

    /// Adds the gradient of the logistic loss on whether a text opens with reasoning.
    pub(super) fn learn_opening(
        &mut self,
        tokens: &[ModelToken],
        is_reasoning: bool,
        batch: &mut BatchEmbeddings,
    ) {
        let pass = OpeningPass::new(self, tokens, |row| batch.values[usize::from(row)]);
        let error = OPENING_LOSS_WEIGHT * (sigmoid(pass.logit) - f32::from(is_reasoning));
        let mut at_hidden =
            self.layer(Layer::OpeningOutput).backpropagate(Rows::new(&pass.hidden, OPENING_HIDDEN), &[error]);
        back_through_relu(&mut at_hidden, &pass.hidden, 1.0);
        let at_input = self
            .layer(Layer::OpeningHidden)
            .backpropagate(Rows::new(&pass.input, OPENING_INPUTS), &at_hidden);
        unpool(OPENING_POOLING, tokens, &pass.input, &at_input, batch);
    }

    /// Adds the gradient of the cross-entropy on the place where the answer starts, and of a logistic
    /// loss on each segment's style, which teaches the embeddings faster.
    pub(super) fn learn_boundary(
        &mut self,
        tokens: &[ModelToken],
        text: &WholeText,
        batch: &mut BatchEmbeddings,
        random: &mut Random,
    ) {
        let inputs =
            segment_inputs(tokens, &text.segments, &text.features, |row| batch.values[usize::from(row)]);
        let inputs = Rows::new(&inputs, SEGMENT_INPUTS);
        let (segments, boundary) = (text.segments.len(), text.boundary);
        let mut steps = DIRECTIONS.map(|_| vec![GruStep::default(); segments]);
        let pass = TextPass::new(
            self,
            self[Layer::Encoder].apply(inputs),
            &text.features,
            |values| random.drop_out(values, DROPOUT),
            |side, at, step| steps[side][at] = *step,
        );
        let kept_scale = 1.0 / (1.0 - DROPOUT);

        let mut errors = pass.logits.clone();
        softmax(&mut errors);
        errors[boundary] -= 1.0;
        let (mut at_scores, mut later_errors) = (vec![[0.0; SCORES]; segments + 1], 0.0);
        for (place, (scores, error)) in at_scores.iter_mut().zip(errors).enumerate().rev() {
            // Products of tiny errors would be subnormal, which is slow.
            let error = if error.abs() < 1e-7 { 0.0 } else { error };
            scores[Score::at(place, segments) as usize] = error;
            scores[Score::Reasoning as usize] = REASONING_WEIGHT * later_errors;
            later_errors += error;
        }
        let mean = centring(segments)
            * at_scores.iter().map(|scores| scores[Score::Reasoning as usize]).sum::<f32>();
        at_scores[..segments].iter_mut().for_each(|scores| scores[Score::Reasoning as usize] -= mean);
        let hidden = Rows::new(&pass.hidden, SEAM_HIDDEN);
        let mut at_hidden = self.layer(Layer::SeamOutput).backpropagate(hidden, at_scores.as_flattened());
        back_through_relu(&mut at_hidden, &pass.hidden, kept_scale);
        let at_pairs = self.layer(Layer::SeamHidden).backpropagate(neighbours(&pass.contexts), &at_hidden);
        // A segment is after one place and before the next.
        let mut at_contexts = vec![[0.0; CONTEXT]; segments];
        for (sum, sides) in at_contexts.iter_mut().zip(at_pairs[CONTEXT..].chunks_exact(2 * CONTEXT)) {
            sides.chunks_exact(CONTEXT).for_each(|side| add(sum, side));
        }

        let encoded = Rows::new(&pass.encoded, ENCODED);
        let weight = STYLE_LOSS_WEIGHT / (segments + 2) as f32;
        let style_error = |(at, logit)| weight * (sigmoid(logit) - f32::from(at < boundary));
        let at_styles: Vec<f32> = pass.styles(self).into_iter().enumerate().map(style_error).collect();
        let mut at_encoded = self.layer(Layer::Style).backpropagate(encoded, &at_styles);
        at_encoded.chunks_exact_mut(ENCODED).zip(&at_contexts).for_each(|(sum, context)| add(sum, context));
        for (side, (input, recurrent, reversed)) in DIRECTIONS.into_iter().enumerate() {
            let at_state = |at: usize| &at_contexts[at][state_in_context(side)];
            let at_gates = back_through_gru(self.layer(recurrent), &steps[side], reversed, at_state);
            add(&mut at_encoded, &self.layer(input).backpropagate(encoded, at_gates.as_flattened()));
        }

        back_through_relu(&mut at_encoded, &pass.encoded, kept_scale);
        let at_inputs = self.layer(Layer::Encoder).backpropagate(inputs, &at_encoded);
        for (at, (segment, at_input)) in
            text.segments.iter().zip(at_inputs.chunks(SEGMENT_INPUTS)).enumerate()
        {
            unpool(SEGMENT_POOLING, &tokens[segment.tokens.clone()], inputs.row(at), at_input, batch);
        }
    }
}

/// Backpropagation through time. Gives the gradient at the outputs of the GRU's input layer.
fn back_through_gru<'a>(
    recurrent: &mut TrainedLayer,
    steps: &[GruStep],
    reversed: bool,
    at_state: impl Fn(usize) -> &'a [f32],
) -> Vec<[f32; GATES]> {
    let mut previous = vec![HiddenState::default(); steps.len()];
    for (before, at) in gru::order(steps.len(), reversed).zip(gru::order(steps.len(), reversed).skip(1)) {
        previous[at] = steps[before].state;
    }
    let (mut at_inputs, mut at_recurrent) =
        (vec![[0.0; GATES]; steps.len()], vec![[0.0; GATES]; steps.len()]);
    let mut carried = HiddenState::default();
    for at in gru::order(steps.len(), reversed).rev() {
        let (GruStep { reset, update, candidate, recalled, .. }, gates) = (&steps[at], &mut at_inputs[at]);
        let (previous, at_recurrent) = (&previous[at], &mut at_recurrent[at]);
        add(&mut carried, at_state(at));
        for unit in 0..UNITS {
            let gradient = if carried[unit].abs() < 1e-12 { 0.0 } else { carried[unit] };
            let at_candidate = gradient * update[unit] * (1.0 - candidate[unit] * candidate[unit]);
            gates[unit] = at_candidate * recalled[unit] * reset[unit] * (1.0 - reset[unit]);
            gates[UNITS + unit] =
                gradient * (candidate[unit] - previous[unit]) * update[unit] * (1.0 - update[unit]);
            gates[2 * UNITS + unit] = at_candidate;
            carried[unit] = gradient * (1.0 - update[unit]);
        }
        *at_recurrent = *gates;
        at_recurrent[2 * UNITS..].iter_mut().zip(reset).for_each(|(gradient, reset)| *gradient *= reset);
        add(&mut carried, &recurrent.back(at_recurrent));
    }
    recurrent.accumulate(Rows::new(previous.as_flattened(), UNITS), at_recurrent.as_flattened());
    at_inputs
}

/// Hands the gradient at a pooled input to the embeddings that it was made from.
fn unpool(
    pooling: Pooling,
    tokens: &[ModelToken],
    pooled: &[f32],
    gradient: &[f32],
    batch: &mut BatchEmbeddings,
) {
    let ([at_mean, at_most, at_kept @ ..], [_, most, ..]) =
        (gradient.as_chunks::<DIMENSIONS>().0, pooled.as_chunks::<DIMENSIONS>().0)
    else {
        return;
    };
    let (at_mean, mut at_most) = (at_mean.map(|gradient| gradient * mean_weight(tokens.len())), *at_most);
    for token in tokens {
        let (value, sum) =
            (&batch.values[usize::from(token.row)], &mut batch.gradients[usize::from(token.row)]);
        for lane in 0..DIMENSIONS {
            let claimed = if value[lane] == most[lane] { at_most[lane] } else { 0.0 };
            sum[lane] += at_mean[lane] + claimed;
            at_most[lane] -= claimed;
        }
    }
    for (token, gradient) in pooling.kept(tokens).zip(at_kept) {
        if let Some(token) = token {
            add(&mut batch.gradients[usize::from(token.row)], gradient);
        }
    }
}
