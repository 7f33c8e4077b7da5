//! The hashed features that each regression weighs.

use super::math::{log_count, mix};
use super::tokens::{Gap, ModelToken, TokenShape};

/// One clue in the text.
#[derive(Clone, Copy)]
pub(super) struct Feature {
    pub hash: u32,
    pub value: f32,
    /// The token to credit in an explanation.
    pub token: usize,
}

/// The `token` of a feature that belongs to no word.
const NO_TOKEN: usize = usize::MAX;

/// Keeps features of different kinds apart in one table.
#[derive(Clone, Copy)]
enum FeatureKind {
    Bias = 1,
    Word,
    Pair,
    Phrase,
    Outline,
    Length,
    SentenceStart,
    LineStart,
    FarEnd,
    Across,
    Cue,
    Senses,
}

fn salted(kind: FeatureKind, hash: u32) -> u32 {
    mix(hash, (kind as u32).wrapping_mul(0x85EB_CA6B))
}

fn feature(kind: FeatureKind, hash: u32, value: f32, token: usize) -> Feature {
    Feature { hash: salted(kind, hash), value, token }
}

/// How many tokens of a text's opening are read.
pub(super) const OPENING_TOKENS: usize = 56;
/// The longest run of tokens that is one feature.
pub(super) const PHRASE_TOKENS: usize = 5;
/// How many tokens are read on each side of a seam.
const WINDOW: usize = 14;
/// How far to look for the other end of a line or sentence.
const REACH: usize = 60;
/// What a word counts for when only its presence is known, not its place.
const LOOSE: f32 = 0.4;
/// How much more its cue group counts for.
pub(super) const CUE: f32 = 1.5;

/// Stands in for the token before the first of a line.
const LINE_EDGE: u32 = 0x51ED_270B;

fn pair(first: ModelToken, second: ModelToken) -> u32 {
    mix(first.spelling(), second.spelling()).wrapping_add(second.gap as u32)
}

/// The features that a token adds to the style of its passage, given the token before it.
#[inline(always)]
pub(super) fn style(last: ModelToken, token: ModelToken) -> [u32; 2] {
    let context = last.spelling() * u32::from(!token.opens_line());
    let layout = token.gap.min(Gap::Line) as u32 + 4 * u32::from(token.spacing);
    [token.word(), mix(context.wrapping_add(layout), token.spelling())]
}

/// The same from senses alone, which no topic or language can sway. Only for tokens that have one.
#[inline(always)]
pub(super) fn voice(last: ModelToken, token: ModelToken) -> [u32; 2] {
    let context = if token.opens_line() { 256 } else { u32::from(last.sense) };
    [mix(0, token.sense.into()), mix(context + 1, token.sense.into())]
}

/// What each style feature counts for in a passage of this many tokens.
pub(super) fn style_value(tokens: usize) -> f32 {
    1.0 / (tokens as f32 + 4.0).sqrt()
}

/// Ever longer runs of tokens, read away from a seam.
#[inline(always)]
fn phrases(tokens: &[ModelToken], order: impl Iterator<Item = usize>, emit: &mut impl FnMut(Feature)) {
    let (mut phrase, mut outline, mut senses) = (0, 0, 0);
    for (place, at) in order.take(PHRASE_TOKENS).enumerate() {
        let token = tokens[at];
        outline = mix(outline, token.outline());
        emit(feature(FeatureKind::Outline, outline, 0.7, at));
        if place < 3 {
            senses = mix(senses, u32::from(token.sense) ^ LINE_EDGE);
            emit(feature(FeatureKind::Senses, senses, 0.7, at));
        }
        if place < 4 {
            phrase = mix(phrase, token.spelling());
            emit(feature(FeatureKind::Phrase, phrase, 1.0, at));
        }
        outline = outline.wrapping_add(u32::from(place > 0 && token.gap == Gap::None));
    }
}

/// The hashes of a token's word, its cue group, and the pair that it ends.
#[inline(always)]
pub(super) fn loose_words(last: ModelToken, token: ModelToken) -> [u32; 3] {
    [
        salted(FeatureKind::Word, token.word()),
        salted(FeatureKind::Cue, token.sense.into()),
        salted(FeatureKind::Pair, pair(last, token)),
    ]
}

/// The words and pairs of a stretch, in no order.
#[inline(always)]
fn bag(tokens: &[ModelToken], from: usize, to: usize, value: f32, emit: &mut impl FnMut(Feature)) {
    let Some(mut last) = tokens.get(from).copied() else {
        return;
    };
    // Features that do not apply are given no value, which is quicker than a branch.
    for (at, &token) in (from..).zip(&tokens[from..to]) {
        let [word, cue, pair] = loose_words(last, token);
        emit(Feature { hash: word, value, token: at });
        emit(Feature { hash: cue, value: value * CUE * f32::from(token.is_cue()), token: at });
        emit(Feature { hash: pair, value: value * f32::from(at > from), token: at });
        last = token;
    }
}

/// The first few tokens of a sentence or line that lies before `end`.
#[inline(always)]
fn start(kind: FeatureKind, tokens: &[ModelToken], from: usize, end: usize, emit: &mut impl FnMut(Feature)) {
    let mut phrase = 0;
    emit(feature(kind, tokens[from].sense.into(), 0.7, from));
    for (at, token) in tokens.iter().enumerate().take(end).skip(from).take(3) {
        phrase = mix(phrase, token.spelling());
        emit(feature(kind, phrase, 0.7, at));
    }
}

fn length(tokens: usize) -> Feature {
    feature(FeatureKind::Length, (log_count(tokens) * 2.0) as u32, 0.7, NO_TOKEN)
}

/// How the line goes on from token `at`.
#[inline(always)]
pub(super) fn after(tokens: &[ModelToken], at: usize, mut emit: impl FnMut(Feature)) {
    let reach = tokens.len().min(at + REACH);
    let line_end = (at + 1..reach).find(|&next| tokens[next].opens_line()).unwrap_or(reach);
    emit(feature(FeatureKind::Bias, 0, 1.0, NO_TOKEN));
    phrases(tokens, at..line_end, &mut emit);
    bag(tokens, at, line_end.min(at + WINDOW), LOOSE, &mut emit);
    emit(length(line_end - at));
    if line_end - at < REACH {
        let last = tokens[line_end - 1].outline();
        emit(feature(FeatureKind::FarEnd, last, 0.7, line_end - 1));
        emit(feature(FeatureKind::Across, mix(last, tokens[at].outline()), 0.7, line_end - 1));
    }
}

/// How the line runs up to token `end`, which must not be zero.
#[inline(always)]
pub(super) fn before(tokens: &[ModelToken], end: usize, mut emit: impl FnMut(Feature)) {
    let reach = end.saturating_sub(REACH);
    let line = (reach..end).rfind(|&at| tokens[at].opens_line());
    let from = line.unwrap_or(reach);
    let sentence = (from + 1..end.saturating_sub(2)).rfind(|&at| {
        tokens[at - 1].shape == TokenShape::Stop
            && (tokens[at].gap == Gap::Space || tokens[at].shape.is_cjk())
    });
    emit(feature(FeatureKind::Bias, 0, 1.0, NO_TOKEN));
    phrases(tokens, (from..end).rev(), &mut emit);
    bag(tokens, from.max(end.saturating_sub(WINDOW)), end, LOOSE, &mut emit);
    emit(length(end - from));
    if let Some(line) = line {
        start(FeatureKind::LineStart, tokens, line, end, &mut emit);
    }
    if let Some(sentence) = sentence.or(line) {
        start(FeatureKind::SentenceStart, tokens, sentence, end, &mut emit);
    }
}

/// What meets at the seam before token `at`, which must not be zero.
#[inline(always)]
pub(super) fn joint(tokens: &[ModelToken], at: usize, mut emit: impl FnMut(Feature)) {
    let (last, next) = (tokens[at - 1], tokens[at]);
    let earlier = at.checked_sub(2).map_or(LINE_EDGE, |at| tokens[at].outline());
    let later = tokens.get(at + 1).map_or(LINE_EDGE, |token| token.outline().wrapping_add(token.gap as u32));
    let spacing = next.spacing.into();
    let left = mix(last.outline(), last.gap.min(Gap::Line) as u32);
    let both = mix(left, next.outline());
    let clues = [
        spacing,
        left,
        next.outline(),
        both,
        mix(earlier, left),
        mix(next.outline(), later),
        mix(earlier, both),
        mix(both, later),
        mix(mix(earlier, both), later),
    ];
    for (place, clue) in (0..).zip(clues) {
        emit(feature(FeatureKind::Across, mix(mix(place, next.gap as u32), clue), 1.0, at));
    }
}

/// How a text opens: its [`first_words`], and the [`loose_words`] of all its opening.
pub(super) fn opening(tokens: &[ModelToken], mut emit: impl FnMut(Feature)) {
    let count = tokens.len().min(OPENING_TOKENS);
    first_words(tokens, &mut emit);
    bag(tokens, 0, count, opening_value(count), &mut emit);
}

/// Reads no more than [`PHRASE_TOKENS`] tokens.
#[inline(always)]
pub(super) fn first_words(tokens: &[ModelToken], mut emit: impl FnMut(Feature)) {
    emit(feature(FeatureKind::Bias, 0, 1.0, NO_TOKEN));
    phrases(tokens, 0..tokens.len(), &mut emit);
}

/// What each word counts for in an opening of this many tokens.
pub(super) fn opening_value(tokens: usize) -> f32 {
    2.5 * style_value(tokens)
}
