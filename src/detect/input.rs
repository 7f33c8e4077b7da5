//! What the strategies are given, and what they give back.

use super::layout::Cuts;
use super::situation::Situation;
use crate::model::Model;
use crate::rules::{Rules, Strategy, Token};
use crate::split::Boundary;

/// The confidence of anything that rests on the learned model.
pub(super) const LEARNED_CONFIDENCE: u8 = 70;

/// What a block is when its end cannot be found.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unclosed {
    /// It is reasoning that was cut off.
    Reasoning,
    /// It is left in the answer.
    Content,
}

/// Whether the prompt already opened the block, so that the text starts inside it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Prefill {
    /// It did not, unless a closer in a whole text shows that it did.
    #[default]
    Never,
    /// It did.
    Always,
    /// It may have, and the learned model tells from the text. A stream whose opening reads like reasoning
    /// is held until a closer or its end, and a whole text may be reasoning that was cut off.
    Auto,
}

/// The rules and options of a split.
#[derive(Clone, Copy)]
pub(crate) struct CascadeOptions<'a> {
    pub rules: &'a Rules,
    pub model: &'a Model,
    pub min_confidence: u8,
    pub unclosed: Option<Unclosed>,
    pub prefill: Prefill,
}

/// One message and all that the strategies know about it.
#[derive(Clone, Copy)]
pub(super) struct Input<'a, 't> {
    pub options: &'t CascadeOptions<'a>,
    pub rules: &'a Rules,
    pub text: &'a str,
    pub tokens: &'t [Token],
    pub situation: Situation,
}

impl<'t> Input<'_, 't> {
    pub fn tokens_from(&self, offset: usize) -> &'t [Token] {
        &self.tokens[self.tokens.partition_point(|token| token.start < offset)..]
    }

    pub fn allows(&self, strategy: Strategy) -> bool {
        !self.rules.is_disabled(strategy.name())
    }
}

/// Reasoning stops at `reasoning` and the answer starts at `answer`. Between them are only markers.
#[derive(Clone, Copy, Debug)]
pub(super) struct End {
    pub reasoning: usize,
    pub answer: usize,
    pub boundary: Boundary,
    /// For a guess, that it loses none of the answer.
    pub probability: Option<f32>,
}

impl End {
    pub fn at(offset: usize, boundary: Boundary) -> Self {
        Self { reasoning: offset, answer: offset, boundary, probability: None }
    }

    pub fn is_found(&self) -> bool {
        self.boundary != Boundary::None
    }
}

/// What a strategy found.
pub(super) struct Finding<'a> {
    pub cuts: Cuts,
    pub strategy: Strategy,
    pub confidence: u8,
    pub boundary: Boundary,
    pub dialect: Option<&'a str>,
    pub stray_closer: bool,
    pub probability: Option<f32>,
}

impl Finding<'_> {
    pub fn new(strategy: Strategy, confidence: u8, boundary: Boundary) -> Self {
        Self {
            cuts: Cuts::new(),
            strategy,
            confidence,
            boundary,
            dialect: None,
            stray_closer: false,
            probability: None,
        }
    }

    pub fn ending_at(strategy: Strategy, confidence: u8, end: End) -> Self {
        Self { probability: end.probability, ..Self::new(strategy, confidence, end.boundary) }
    }
}
