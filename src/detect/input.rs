//! What the strategies are given, and what they give back.

use super::layout::Cuts;
use super::situation::Situation;
use crate::learned::Model;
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

/// The rules and options of a split.
#[derive(Clone, Copy)]
pub(crate) struct CascadeOptions<'a> {
    pub rules: &'a Rules,
    pub model: &'a Model,
    pub min_confidence: u8,
    pub unclosed: Option<Unclosed>,
    pub prefilled: bool,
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

/// What a strategy found.
pub(super) struct Finding<'a> {
    pub cuts: Cuts,
    pub strategy: Strategy,
    pub confidence: u8,
    pub boundary: Boundary,
    pub dialect: Option<&'a str>,
    pub stray_closer: bool,
}

impl Finding<'_> {
    pub fn new(strategy: Strategy, confidence: u8, boundary: Boundary) -> Self {
        Self { cuts: Cuts::new(), strategy, confidence, boundary, dialect: None, stray_closer: false }
    }
}
