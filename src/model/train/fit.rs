//! The training loop.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use super::super::features;
use super::super::lexer::Lexer;
use super::super::network::LAYERS;
use super::super::opening::OPENING_TOKENS;
use super::super::segments::Segmented;
use super::super::tokens::ModelToken;
use super::super::vocabulary::{self, UNKNOWN_WORD_ROWS, Vocabulary};
use super::super::weights::{Calibration, Weights};
use super::backprop::{TrainedNetwork, WholeText};
use super::embedder::Embedder;
use super::layer::{StepSize, TrainedLayer};
use super::messages::TrainingMessage;
use super::random::Random;
use super::samples::{Sample, Sampler};
use super::translation::{Language, languages};
use super::{pretrained, written};

const BATCH: usize = 24;
/// The most that a step's mean gradient may measure.
const GRADIENT_CLIP: f32 = 1.5;
/// The share of batches whose words are embedded as a foreign language's. On the tuning sources, which
/// `docs/accuracy.md` lists, this gained more than any other change: 0.8 was 5 points better than 0.4.
const FOREIGN_SHARE: f32 = 0.7;
/// The share of texts that are translated word for word. There, fewer answers in other languages were lost.
const TRANSLATED_SHARE: f32 = 0.2;
/// The share of words that are blanked. Anything from 0.05 to 0.2 did about as well.
const WORD_DROPOUT: f32 = 0.12;

/// From sweeps on the tuning sources: the temperature has nearly the least log loss, and the rest are the boldest
/// values that kept lost answers and harmed plain ones near their limits.
pub(super) const CALIBRATION: Calibration = Calibration {
    temperature: 1.5,
    answer_bias_after_opener: -5.0,
    answer_bias_untagged: 0.0,
    reasoning_bias: -0.8,
    cut_off_bias: 2.0,
    late_cost: 3.5,
    harm_cost: 60.0,
    risk_scale: 2.0,
    opening_threshold: 1.5,
};

/// How long and how fast to train.
pub(super) struct Schedule {
    /// How many samples are drawn for each message with reasoning.
    epochs: usize,
    steps: RangeInclusive<usize>,
    rate: f32,
    offset_rate: f32,
    decay: f32,
}

/// Accuracy on the tuning sources rose up to 45 epochs, and little from there to 110. Much more decay did worse.
/// Twice the rate did no better, and the offsets' rate lies between two that did alike.
pub(super) const FROM_SCRATCH: Schedule =
    Schedule { epochs: 80, steps: 100..=40_000, rate: 0.004, offset_rate: 0.08, decay: 0.06 };
/// For the model that is only measured. It is a little worse, and takes a third of the time.
pub(super) const TRIAL: Schedule = Schedule { epochs: 30, ..FROM_SCRATCH };
/// Set by extending with 100 messages of a tuning source, and measuring on its others and on other sources.
const EXTENDING: Schedule =
    Schedule { epochs: 15, steps: 60..=2000, rate: 0.0002, offset_rate: 0.04, decay: 20.0 };

struct Trainer<'a> {
    vocabulary: Vocabulary<'a>,
    network: TrainedNetwork,
    embedder: Embedder,
    languages: Vec<Language>,
    random: Random,
}

/// Trains a model from nothing but the pretrained word vectors.
pub(super) fn from_scratch(messages: &[TrainingMessage], schedule: &Schedule) -> Weights {
    let index = vocabulary::index(pretrained::words());
    let vocabulary = Vocabulary(&index);
    let mut random = Random(1);
    let layers = LAYERS.map(|(_, inputs, outputs)| TrainedLayer::random(inputs, outputs, &mut random));
    let familiar = rows_with_offsets(messages, vocabulary, pretrained::rows());
    let languages = languages(messages, vocabulary, &familiar);
    let embedder = Embedder::new(familiar, &mut random);
    let trainer = Trainer { vocabulary, network: TrainedNetwork(layers.into()), embedder, languages, random };
    trainer.run(messages, schedule, "Trained", CALIBRATION)
}

/// Trains a model further, gently enough that it keeps what it knew.
pub(super) fn from_model(base: &Weights, messages: &[TrainingMessage]) -> Weights {
    let layers = (0..LAYERS.len()).map(|index| TrainedLayer::from(base.layer(index).clone()));
    let embeddings = base.embeddings();
    let table: Vec<_> = (0..=u16::MAX).take(embeddings.rows.len()).map(|row| embeddings.get(row)).collect();
    let embedder = Embedder::extending(table, vec![true; embeddings.rows.len()]);
    let network = TrainedNetwork(layers.collect());
    let trainer = Trainer {
        vocabulary: base.vocabulary(),
        network,
        embedder,
        languages: Vec::new(),
        random: Random(1),
    };
    trainer.run(messages, &EXTENDING, "Extended", base.calibration)
}

fn reasoned(messages: &[TrainingMessage]) -> usize {
    messages.iter().filter(|message| message.has_reasoning()).count()
}

/// Marks, and the words that the reasoning of several sources uses. An offset for any other word would
/// learn a topic, or that a language with no reasoning among the examples is always an answer.
fn rows_with_offsets(messages: &[TrainingMessage], vocabulary: Vocabulary, rows: usize) -> Vec<bool> {
    let mut used = BTreeMap::<&str, Vec<u16>>::new();
    for message in messages.iter().filter(|message| message.has_reasoning()) {
        let words = Lexer::new(message.reasoning, vocabulary).map(|token| token.row);
        used.entry(message.source).or_default().extend(words);
    }
    let needed = (used.len() / 8).min(3);
    let mut sources = vec![0; rows];
    for mut words in used.into_values() {
        words.sort_unstable();
        words.dedup();
        words.into_iter().for_each(|row| sources[usize::from(row)] += 1);
    }
    (0..rows).map(|row| row < UNKNOWN_WORD_ROWS.into() || sources[row] >= needed).collect()
}

/// A sample as the network reads it.
struct Labelled {
    tokens: Vec<ModelToken>,
    /// Whether it opens with reasoning, unless its opening is made up.
    opening: Option<bool>,
    whole: WholeText,
}

impl Labelled {
    /// `None` if the answer starts at no seam.
    fn new(Sample { text, answer, has_real_opening }: Sample, vocabulary: Vocabulary) -> Option<Self> {
        let document = Segmented::new(&text, vocabulary)?;
        let boundary = match text[answer..].trim() {
            "" => document.segments.len(),
            _ => document.offsets().position(|offset| offset == answer)?,
        };
        let whole = WholeText { features: features::of(&document), segments: document.segments, boundary };
        Some(Self { tokens: document.tokens, opening: has_real_opening.then_some(answer > 0), whole })
    }
}

impl Trainer<'_> {
    fn run(
        mut self,
        messages: &[TrainingMessage],
        schedule: &Schedule,
        how: &str,
        calibration: Calibration,
    ) -> Weights {
        let sampler = Sampler::new(&written::after(messages));
        let steps = (reasoned(messages) * schedule.epochs / BATCH)
            .clamp(*schedule.steps.start(), *schedule.steps.end());
        for step in 0..steps {
            let warm_up = ((step + 1) as f32 / 30.0).min(1.0);
            let pace = warm_up * (1.0 - step as f32 / steps as f32);
            let samples = (0..BATCH).filter_map(|_| sampler.draw(&mut self.random));
            let batch = samples.filter_map(|sample| Labelled::new(sample, self.vocabulary)).collect();
            self.learn(batch, schedule.offset_rate * pace.sqrt());

            let mut layers: Vec<_> = self.network.0.iter_mut().chain(&mut self.embedder.projection).collect();
            let norm = layers.iter().flat_map(|layer| &layer.gradient).map(|x| x * x).sum::<f32>().sqrt();
            let scale = 1.0 / norm.max(GRADIENT_CLIP * BATCH as f32);
            let size = StepSize { rate: schedule.rate * pace, decay: schedule.decay, scale };
            layers.iter_mut().for_each(|layer| layer.step(size));
        }
        let (reasoned, plain) = (reasoned(messages), messages.len() - reasoned(messages));
        let about = format!(
            "Finds where a language model's answer starts. {how} by unthink on {reasoned} messages with \
             reasoning and {plain} without. Its embeddings derive from \
             sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2 (Apache-2.0)."
        );
        let layers: Vec<_> = self.network.0.into_iter().map(|layer| layer.dense).collect();
        Weights::assemble(about, calibration, &layers, self.vocabulary, &self.embedder.table())
    }

    fn learn(&mut self, mut batch: Vec<Labelled>, offset_rate: f32) {
        for Labelled { tokens, .. } in &mut batch {
            let language = self.languages.get(self.random.below(self.languages.len()));
            if let Some(language) = language.filter(|_| self.random.chance(TRANSLATED_SHARE)) {
                tokens
                    .iter_mut()
                    .for_each(|token| token.row = language.translate(token.row, &mut self.random));
            }
        }
        let rows = self.renumber(&mut batch);
        let foreign = self.random.chance(FOREIGN_SHARE);
        let (mut embeddings, projected) = self.embedder.embed(&rows, foreign.then_some(&mut self.random));
        for Labelled { tokens, opening, whole } in &batch {
            self.network.learn_boundary(tokens, whole, &mut embeddings, &mut self.random);
            if let Some(is_reasoning) = *opening {
                let read = if self.random.chance(0.4) { 3 + self.random.below(20) } else { OPENING_TOKENS };
                self.network.learn_opening(&tokens[..read.min(tokens.len())], is_reasoning, &mut embeddings);
            }
        }
        self.embedder.learn(&rows, &embeddings.gradients, &projected, offset_rate);
    }

    /// Lists the rows that a batch uses, and points its tokens into that list. Some words are dropped.
    fn renumber(&mut self, batch: &mut [Labelled]) -> Vec<u16> {
        let (mut rows, mut places) = (vec![0], vec![0_u16; 1 << 16]);
        for token in batch.iter_mut().flat_map(|labelled| &mut labelled.tokens) {
            let place = &mut places[usize::from(token.row)];
            if *place == 0 {
                *place = rows.len() as u16;
                rows.push(token.row);
            }
            token.row = if token.shape.is_word() && self.random.chance(WORD_DROPOUT) { 0 } else { *place };
        }
        rows
    }
}
