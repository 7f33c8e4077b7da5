//! A model in format 2: a description in TOML, and then the tensors that it lists.
//!
//! The large tensors are used in place, and a layer is decoded when it is first needed.

use std::borrow::Cow;
use std::ops::{Index, Range};
use std::sync::OnceLock;

use serde::{Deserialize, Serialize};

use super::dense::Dense;
use super::features;
use super::file::{self, BODY_AT, ModelError};
use super::network::{LAYERS, Layer};
use super::pooling::{DIMENSIONS, Embedding};
use super::vocabulary::{SLOTS, Vocabulary};

/// What turns logits into probabilities and decisions.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Calibration {
    /// The logits are divided by this.
    pub temperature: f32,
    /// Added to the logit of "all answer" after an opener, and with no tags.
    pub answer_bias_after_opener: f32,
    pub answer_bias_untagged: f32,
    /// Added to the logit of "all reasoning" if the text ends as a sentence or line might, and if it does not.
    pub reasoning_bias: f32,
    pub cut_off_bias: f32,
    /// How many right cuts it is worth giving up to avoid one that loses part of the answer.
    pub late_cost: f32,
    /// The same for one that harms an untagged text with no reasoning at all.
    pub harm_cost: f32,
    /// The odds that a guess loses part of the answer are multiplied by this when they are reported.
    pub risk_scale: f32,
    /// The opening's logit above which a text is taken to open with reasoning.
    pub opening_threshold: f32,
}

#[derive(Serialize, Deserialize)]
struct Description {
    about: String,
    /// The inputs that follow a segment's pooled embeddings.
    features: Vec<String>,
    /// An embedding is its bytes times this.
    embedding_scale: f32,
    calibration: Calibration,
    tensor: Vec<Tensor>,
}

#[derive(PartialEq, Serialize, Deserialize)]
struct Tensor {
    name: String,
    r#type: Element,
    shape: [usize; 2],
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Element {
    I8,
    U16,
    F32,
}

impl Tensor {
    fn bytes(&self) -> usize {
        let element = match self.r#type {
            Element::I8 => 1,
            Element::U16 => 2,
            Element::F32 => 4,
        };
        self.shape[0] * self.shape[1] * element
    }
}

/// The tensors of a model with this many embeddings, in the file's order.
fn tensors(rows: usize) -> Vec<Tensor> {
    let layers = LAYERS.map(|(name, inputs, outputs)| (name, Element::F32, [inputs + 1, outputs]));
    let tables = [("vocabulary", Element::U16, [SLOTS, 2]), ("embeddings", Element::I8, [rows, DIMENSIONS])];
    let tensor = |(name, r#type, shape): (&str, _, _)| Tensor { name: name.to_owned(), r#type, shape };
    layers.into_iter().chain(tables).map(tensor).collect()
}

pub(super) struct Weights {
    pub bytes: Cow<'static, [u8]>,
    pub calibration: Calibration,
    embedding_scale: f32,
    /// Where each tensor is.
    ranges: Vec<Range<usize>>,
    layers: [OnceLock<Dense>; LAYERS.len()],
}

impl Weights {
    /// The caller checks the preamble.
    pub(super) fn read(bytes: Cow<'static, [u8]>) -> Result<Self, ModelError> {
        let describe = || {
            let length = file::number(&bytes, BODY_AT)? as usize;
            let text = bytes.get(BODY_AT + 4..)?.get(..length)?;
            let description: Description = toml::from_str(str::from_utf8(text).ok()?).ok()?;
            let rows = u16::try_from(description.tensor.last()?.shape[0]).ok()?;
            let known = description.tensor == tensors(rows.into()) && description.features == features::NAMES;
            known.then_some((description, BODY_AT + 4 + length))
        };
        let (Description { embedding_scale, calibration, tensor, .. }, mut end) =
            describe().ok_or(ModelError::Damaged)?;
        let place = |tensor: &Tensor| {
            end += tensor.bytes();
            end - tensor.bytes()..end
        };
        let ranges = tensor.iter().map(place).collect();
        if end != bytes.len() {
            return Err(ModelError::Damaged);
        }
        Ok(Self { bytes, calibration, embedding_scale, ranges, layers: Default::default() })
    }

    fn tensor(&self, index: usize) -> &[u8] {
        &self.bytes[self.ranges[index].clone()]
    }

    pub(super) fn vocabulary(&self) -> Vocabulary<'_> {
        Vocabulary(self.tensor(LAYERS.len()).as_chunks().0)
    }

    pub(super) fn embeddings(&self) -> Embeddings<'_> {
        Embeddings { rows: self.tensor(LAYERS.len() + 1).as_chunks().0, scale: self.embedding_scale }
    }

    pub(super) fn layer(&self, index: usize) -> &Dense {
        self.layers[index].get_or_init(|| {
            let (_, inputs, outputs) = LAYERS[index];
            let (numbers, _) = self.tensor(index).as_chunks();
            Dense { inputs, outputs, parameters: numbers.iter().copied().map(f32::from_le_bytes).collect() }
        })
    }

    /// Rounds the embeddings to a byte a number, and puts the file together.
    #[cfg(feature = "train")]
    pub(super) fn assemble(
        about: String,
        calibration: Calibration,
        layers: &[Dense],
        vocabulary: Vocabulary,
        embeddings: &[Embedding],
    ) -> Self {
        /// The description is padded to a multiple of this.
        const ALIGNMENT: usize = 64;

        let values = embeddings.as_flattened();
        let embedding_scale = values.iter().fold(1e-6_f32, |top, value| top.max(value.abs())) / 127.0;
        let features = features::NAMES.map(str::to_owned).into();
        let description =
            Description { about, features, embedding_scale, calibration, tensor: tensors(embeddings.len()) };
        let mut text = toml::to_string(&description).expect("the description is plain data");
        text += &"\n".repeat(ALIGNMENT - (BODY_AT + 4 + text.len()) % ALIGNMENT);

        let mut body = [&(text.len() as u32).to_le_bytes(), text.as_bytes()].concat();
        body.extend(layers.iter().flat_map(|layer| &layer.parameters).flat_map(|value| value.to_le_bytes()));
        body.extend(vocabulary.0.as_flattened());
        body.extend(values.iter().map(|value| ((value / embedding_scale).round() as i8).cast_unsigned()));
        Self::read(file::with_preamble(&body).into()).expect("the tensors are those described")
    }
}

impl Index<Layer> for Weights {
    type Output = Dense;

    fn index(&self, layer: Layer) -> &Dense {
        self.layer(layer as usize)
    }
}

#[derive(Clone, Copy)]
pub(super) struct Embeddings<'a> {
    pub rows: &'a [[u8; DIMENSIONS]],
    scale: f32,
}

impl Embeddings<'_> {
    #[inline(always)]
    pub(super) fn get(self, row: u16) -> Embedding {
        let bytes = self.rows.get(usize::from(row)).unwrap_or(&[0; DIMENSIONS]);
        let mut embedding = [0.0; DIMENSIONS];
        for (value, byte) in embedding.iter_mut().zip(bytes) {
            *value = f32::from(byte.cast_signed()) * self.scale;
        }
        embedding
    }
}
