//! The embeddings in training. Each is a shared function of the word's pretrained vector, which carries
//! over to languages that the examples lack, plus an offset of the word's own.

use super::super::dense::{Rows, add};
use super::super::math::relu;
use super::super::pooling::{DIMENSIONS, Embedding};
use super::super::vocabulary::UNKNOWN_WORD_ROWS;
use super::backprop::BatchEmbeddings;
use super::layer::{TrainedLayer, back_through_relu};
use super::pretrained::{self, COMPONENTS};
use super::random::Random;

const HIDDEN: usize = 64;
/// The noise in each word's vector, and the noise that a batch's words share, in standard deviations. They
/// lie between the two settings that were tried on the tuning sources, of which the larger did a little better.
const WORD_NOISE: f32 = 0.7;
const LANGUAGE_NOISE: f32 = 0.3;
/// It keeps a rare word's first few gradients from moving it as far as a common word's many. Not tuned.
const ADAGRAD_PRIOR: f32 = 0.02;

pub(super) struct Embedder {
    /// The two layers from a pretrained vector to an embedding. A model that is extended has none,
    /// since its embeddings are all in its offsets.
    pub projection: Vec<TrainedLayer>,
    offsets: Vec<Embedding>,
    /// For each offset, the sum of its squared gradients, for AdaGrad.
    squares: Vec<f32>,
    /// Which rows may learn an offset.
    has_offset: Vec<bool>,
}

/// What [`Embedder::learn`] needs to know of how a batch was embedded.
pub(super) struct Projected {
    vectors: Vec<f32>,
    hidden: Vec<f32>,
    foreign: bool,
}

impl Embedder {
    pub(super) fn new(has_offset: Vec<bool>, random: &mut Random) -> Self {
        let mut offsets = vec![[0.0; DIMENSIONS]; has_offset.len()];
        let marks = &mut offsets[1..usize::from(UNKNOWN_WORD_ROWS)];
        marks.as_flattened_mut().fill_with(|| 0.3 * random.noise());
        let projection = [(COMPONENTS, HIDDEN), (HIDDEN, DIMENSIONS)]
            .map(|(inputs, outputs)| TrainedLayer::random(inputs, outputs, random));
        Self { projection: projection.into(), ..Self::extending(offsets, has_offset) }
    }

    pub(super) fn extending(offsets: Vec<Embedding>, has_offset: Vec<bool>) -> Self {
        Self { projection: Vec::new(), squares: vec![0.0; offsets.len()], offsets, has_offset }
    }

    /// With `noise`, words are embedded as those of an unfamiliar language would be: with no offsets,
    /// and with vectors that are only near the familiar ones.
    pub(super) fn embed(&self, rows: &[u16], noise: Option<&mut Random>) -> (BatchEmbeddings, Projected) {
        let foreign = noise.is_some() && !self.projection.is_empty();
        let mut projected = Projected { vectors: Vec::new(), hidden: Vec::new(), foreign };
        let mut values = vec![[0.0; DIMENSIONS]; rows.len()];
        if let [first, second] = &self.projection[..] {
            let mut vectors: Vec<_> = rows.iter().map(|&row| pretrained::vector(row)).collect();
            if let Some(random) = noise {
                let shift: [f32; COMPONENTS] = std::array::from_fn(|_| LANGUAGE_NOISE * random.noise());
                for vector in vectors.iter_mut().flatten() {
                    add(vector, &shift);
                    random.jitter(vector, WORD_NOISE);
                }
            }
            let vectors: Vec<_> =
                vectors.into_iter().map(|vector| vector.unwrap_or([0.0; COMPONENTS])).collect();
            projected.vectors = vectors.into_flattened();
            projected.hidden = first.dense.apply(Rows::new(&projected.vectors, COMPONENTS));
            relu(&mut projected.hidden);
            values
                .as_flattened_mut()
                .copy_from_slice(&second.dense.apply(Rows::new(&projected.hidden, HIDDEN)));
        }
        for (value, &row) in values.iter_mut().zip(rows).filter(|&(_, &row)| projected.uses_offset(row)) {
            add(value, &self.offsets[usize::from(row)]);
        }
        (BatchEmbeddings { gradients: vec![[0.0; DIMENSIONS]; rows.len()], values }, projected)
    }

    /// Moves the offsets, and adds to the projection's gradient.
    pub(super) fn learn(&mut self, rows: &[u16], gradients: &[Embedding], projected: &Projected, rate: f32) {
        if let [first, second] = &mut self.projection[..] {
            let mut at_hidden =
                second.backpropagate(Rows::new(&projected.hidden, HIDDEN), gradients.as_flattened());
            back_through_relu(&mut at_hidden, &projected.hidden, 1.0);
            first.accumulate(Rows::new(&projected.vectors, COMPONENTS), &at_hidden);
        }
        for (&row, gradient) in rows.iter().zip(gradients) {
            let index = usize::from(row);
            if self.has_offset[index] && projected.uses_offset(row) {
                self.squares[index] += gradient.iter().map(|x| x * x).sum::<f32>() / DIMENSIONS as f32;
                let step = rate / (ADAGRAD_PRIOR + self.squares[index]).sqrt();
                self.offsets[index].iter_mut().zip(gradient).for_each(|(offset, x)| *offset -= step * x);
            }
        }
    }

    /// The embedding of every row.
    pub(super) fn table(&self) -> Vec<Embedding> {
        let rows: Vec<u16> = (0..=u16::MAX).take(self.offsets.len()).collect();
        rows.chunks(1024).flat_map(|rows| self.embed(rows, None).0.values).collect()
    }
}

impl Projected {
    fn uses_offset(&self, row: u16) -> bool {
        !self.foreign || row < UNKNOWN_WORD_ROWS
    }
}
